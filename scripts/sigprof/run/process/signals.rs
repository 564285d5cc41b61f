//! The signals that are meant for the program, and how this process found them.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, ptr};

use libc::{pid_t, sighandler_t, sigset_t};

/// Job control must stop this process along with the program, and a fault here is our own.
const OUR_OWN: [c_int; 9] = [
    libc::SIGTSTP,
    libc::SIGTTIN,
    libc::SIGTTOU,
    libc::SIGCONT,
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGSYS,
];

const AT_ONCE: libc::timespec = libc::timespec {
    tv_sec: 0,
    tv_nsec: 0,
};

/// What SIGPIPE did before Rust's start-up code had it ignored.
static INHERITED_PIPE_ACTION: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn note_pipe_action() {
        // SAFETY: Rust is about to do the same.
        let action = unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
        INHERITED_PIPE_ACTION.store(action, Ordering::Relaxed);
    }
    note_pipe_action
};

#[derive(Clone, Copy)]
pub struct Signals {
    taken: sigset_t,
    inherited_mask: sigset_t,
    inherited_child_action: sighandler_t,
}

fn set_of(signal: c_int) -> sigset_t {
    // SAFETY: a set is empty when zeroed.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigaddset(&raw mut set, signal);
        set
    }
}

impl Signals {
    /// Blocks them, so that they wait for [`Self::next`].
    pub fn take_over() -> Self {
        // SAFETY: each pointer is to a set, which is valid when zeroed.
        unsafe {
            let (mut taken, mut inherited_mask) = (mem::zeroed(), mem::zeroed());
            libc::sigfillset(&raw mut taken);
            for signal in OUR_OWN {
                libc::sigdelset(&raw mut taken, signal);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, &raw const taken, &raw mut inherited_mask);
            Self {
                taken,
                inherited_mask,
                // If it were ignored, the program's exit status would be thrown away.
                inherited_child_action: libc::signal(libc::SIGCHLD, libc::SIG_DFL),
            }
        }
    }

    /// Makes them as this process found them. The child of a `fork` may call it.
    pub fn give_back(&self) {
        // SAFETY: each action is the default, or to ignore, and the pointer is to a set.
        unsafe {
            libc::signal(libc::SIGCHLD, self.inherited_child_action);
            libc::signal(libc::SIGPIPE, INHERITED_PIPE_ACTION.load(Ordering::Relaxed));
            libc::pthread_sigmask(
                libc::SIG_SETMASK,
                &raw const self.inherited_mask,
                ptr::null_mut(),
            );
        }
    }

    /// Waits for one, and returns it with the process that sent it.
    pub fn next(&self) -> (c_int, pid_t) {
        // SAFETY: the description is valid when zeroed. It fails only when it is interrupted.
        unsafe {
            let mut details = mem::zeroed();
            while libc::sigwaitinfo(&raw const self.taken, &raw mut details) == -1 {}
            (details.si_signo, details.si_pid())
        }
    }
}

/// Returns whether this blocked signal was pending. The child of a `fork` may call it.
pub fn take_pending(signal: c_int) -> bool {
    // SAFETY: it only reads the set and the time.
    unsafe { libc::sigtimedwait(&set_of(signal), ptr::null_mut(), &AT_ONCE) > 0 }
}

/// It leaves no core, which would take the place of the program's.
pub fn die_of(signal: c_int) {
    // SAFETY: only the set is passed by pointer.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of(signal), ptr::null_mut());
        libc::raise(signal);
    }
}
