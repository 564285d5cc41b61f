//! Keeps signals from the calling thread for a while.

cfg_if::cfg_if! {
    if #[cfg(unix)] {
        pub use self::unix::{with_all_blocked, without_write_signals};
    } else {
        pub fn with_all_blocked<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        pub fn without_write_signals<T>(write: impl FnOnce() -> T) -> T {
            write()
        }
    }
}

#[cfg(unix)]
pub use self::unix::{set_of, unblock};

#[cfg(unix)]
#[allow(unsafe_code)]
mod unix {
    use std::ffi::c_int;
    use std::{io, mem};

    use libc::sigset_t;

    /// What a write raises at a pipe with no reader, and at the limit on a file's size.
    const OF_WRITES: [(c_int, c_int); 2] =
        [(libc::EPIPE, libc::SIGPIPE), (libc::EFBIG, libc::SIGXFSZ)];

    pub fn with_all_blocked<T>(work: impl FnOnce() -> T) -> T {
        let mut all = set_of(&[]);
        // SAFETY: the pointer is to a set.
        unsafe { libc::sigfillset(&raw mut all) };
        with_blocked(&all, work)
    }

    /// Has a write fail with an error, where it would otherwise end the process.
    pub fn without_write_signals<T>(write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let take_back = |error: &io::Error| {
            let raised = OF_WRITES
                .iter()
                .find(|it| error.raw_os_error() == Some(it.0));
            let Some(&(_, signal)) = raised else { return };
            let (mut pending, mut taken) = (set_of(&[]), 0);
            // SAFETY: the pointers are to sets and an integer.
            unsafe {
                libc::sigpending(&raw mut pending);
                if libc::sigismember(&raw const pending, signal) == 1 {
                    libc::sigwait(&set_of(&[signal]), &raw mut taken);
                }
            }
        };
        let signals = set_of(&OF_WRITES.map(|(_, signal)| signal));
        with_blocked(&signals, || write().inspect_err(take_back))
    }

    pub fn unblock(signal: c_int) {
        change(libc::SIG_UNBLOCK, &set_of(&[signal]));
    }

    pub fn set_of(signals: &[c_int]) -> sigset_t {
        // SAFETY: a set is all integers, and each pointer is to one.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigemptyset(&raw mut set);
            for &signal in signals {
                libc::sigaddset(&raw mut set, signal);
            }
            set
        }
    }

    fn with_blocked<T>(signals: &sigset_t, work: impl FnOnce() -> T) -> T {
        let before = change(libc::SIG_BLOCK, signals);
        let value = work();
        change(libc::SIG_SETMASK, &before);
        value
    }

    /// Returns the mask as it was.
    fn change(how: c_int, signals: &sigset_t) -> sigset_t {
        let mut before = set_of(&[]);
        // SAFETY: both pointers are to sets.
        unsafe { libc::pthread_sigmask(how, signals, &raw mut before) };
        before
    }
}
