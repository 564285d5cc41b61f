//! Runs a function before `SIGTERM` ends the process.
//!
//! A handler written in Python would not do. It waits for the interpreter, so a process in a long
//! native call would outlive the signal.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering};
use std::{mem, process, ptr, thread};

/// The process whose thread reads [`WAKE_UP`]. The child of a `fork` has the handler, but no thread.
static WATCHED: AtomicU32 = AtomicU32::new(0);
static WAKE_UP: AtomicI32 = AtomicI32::new(-1);

/// Does nothing the second time, or if the program handles or ignores the signal. The program can
/// still do so later.
pub fn before_sigterm(last_words: fn()) -> Option<()> {
    let ours = on_sigterm as extern "C" fn(c_int) as libc::sighandler_t;
    // SAFETY: zeros are a valid `sigaction`, and with a null action the call only fills it in.
    let mut action = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGTERM, ptr::null(), &raw mut action);
        action
    };
    let is_watched = WATCHED.load(Ordering::SeqCst) == process::id();
    if is_watched || ![libc::SIG_DFL, ours].contains(&action.sa_sigaction) {
        return None;
    }
    let (mut woken, wake_up) = io::pipe().ok()?;
    let watch = move || {
        if woken.read_exact(&mut [0]).is_ok() {
            last_words();
            end_process();
        }
    };
    (thread::Builder::new()
        .name("sigprof-sigterm".into())
        .spawn(watch))
    .ok()?;
    WAKE_UP.store(wake_up.into_raw_fd(), Ordering::SeqCst);
    WATCHED.store(process::id(), Ordering::SeqCst);
    action.sa_sigaction = ours;
    action.sa_flags = libc::SA_RESETHAND | libc::SA_RESTART;
    // SAFETY: the handler calls only functions that a handler may.
    unsafe { libc::sigaction(libc::SIGTERM, &raw const action, ptr::null_mut()) };
    Some(())
}

extern "C" fn on_sigterm(_: c_int) {
    // SAFETY: it reads one byte, of a string that has one.
    let wake = || unsafe { libc::write(WAKE_UP.load(Ordering::SeqCst), c"!".as_ptr().cast(), 1) };
    if WATCHED.load(Ordering::SeqCst) != process::id() || wake() != 1 {
        end_process();
    }
}

/// `SA_RESETHAND` has put the default action back by now.
fn end_process() {
    // SAFETY: neither call takes a pointer.
    unsafe { libc::kill(libc::getpid(), libc::SIGTERM) };
}
