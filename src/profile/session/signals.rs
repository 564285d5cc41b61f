//! Stands in for the default action of the signals that ask a program to end.
//!
//! A signal that the program handles or ignores stays the program's. A process may hold several
//! copies of the recorder, so each passes the signal on to the one that it replaced.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{mem, process, ptr};

use libc::sighandler_t;

use super::keeper;
use crate::file::signal_mask::{set_of, unblock};

const ENDING: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// A handler that blocks the first of these and not the second is known to be a recorder's.
const MARK: [c_int; 2] = [libc::SIGURG, libc::SIGWINCH];

/// For each of [`ENDING`], what our handler replaced.
static REPLACED: [AtomicUsize; 3] = [const { AtomicUsize::new(libc::SIG_DFL) }; 3];

/// Whether we are in the chain of handlers of each.
static IS_CAUGHT: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];

/// Catches those that would end the process.
pub fn catch() {
    // The kernel ends a container's first process by no default action.
    if process::id() == 1 {
        return;
    }
    for (at, signal) in ENDING.into_iter().enumerate() {
        let found = exchange(signal, None);
        let is_free = found.sa_sigaction == libc::SIG_DFL
            || (is_a_recorders(&found) && !IS_CAUGHT[at].load(Ordering::SeqCst));
        if is_free {
            REPLACED[at].store(found.sa_sigaction, Ordering::SeqCst);
            IS_CAUGHT[at].store(
                replace(signal, found.sa_sigaction, ours()),
                Ordering::SeqCst,
            );
        }
    }
}

/// Puts back what [`catch`] replaced, unless ours has been replaced in turn.
pub fn release() {
    for (at, signal) in ENDING.into_iter().enumerate() {
        let before = REPLACED[at].load(Ordering::SeqCst);
        if exchange(signal, None).sa_sigaction == ours() && replace(signal, ours(), before) {
            IS_CAUGHT[at].store(false, Ordering::SeqCst);
        }
    }
}

/// Has `signal` do what it would have done.
pub fn pass_on(signal: c_int) {
    release();
    // SAFETY: neither call takes a pointer.
    unsafe { libc::kill(libc::getpid(), signal) };
}

extern "C" fn on_signal(signal: c_int) {
    // signal-hook and tokio call the handler that they replace.
    if exchange(signal, None).sa_sigaction == ours() && keeper::finish_before(signal) {
        pass_on(signal);
        // The thread may have had it unblocked only for the length of a `ppoll`.
        unblock(signal);
    }
}

fn ours() -> sighandler_t {
    on_signal as extern "C" fn(c_int) as sighandler_t
}

fn is_a_recorders(action: &libc::sigaction) -> bool {
    // SAFETY: the pointer is to a set.
    let blocks = MARK.map(|signal| unsafe { libc::sigismember(&raw const action.sa_mask, signal) });
    action.sa_sigaction != libc::SIG_IGN && blocks == [1, 0]
}

/// Undoes the change, and returns false, if the program has just installed a handler of its own.
fn replace(signal: c_int, expected: sighandler_t, handler: sighandler_t) -> bool {
    // SAFETY: it is valid when zeroed.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler;
    if handler != libc::SIG_DFL {
        (action.sa_mask, action.sa_flags) = (set_of(&MARK[..1]), libc::SA_RESTART);
    }
    let found = exchange(signal, Some(&action));
    let is_as_expected = found.sa_sigaction == expected;
    if !is_as_expected {
        exchange(signal, Some(&found));
    }
    is_as_expected
}

fn exchange(signal: c_int, action: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: an action is valid when zeroed. Our handler calls only what a handler may.
    unsafe {
        let mut found = mem::zeroed();
        libc::sigaction(
            signal,
            action.map_or(ptr::null(), ptr::from_ref),
            &raw mut found,
        );
        found
    }
}
