//! The recorder's own threads.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Starts a thread that takes no signals. A program that blocks one, to wait for it, would
/// otherwise be killed by its arrival here.
pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    with_signals_blocked(|| thread::Builder::new().name("sigprof".into()).spawn(work))
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn with_signals_blocked<T>(work: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (
        std::mem::MaybeUninit::zeroed(),
        std::mem::MaybeUninit::zeroed(),
    );
    // SAFETY: each pointer is to a `sigset_t`, which is valid when zeroed.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
    }
    let value = work();
    // SAFETY: `before` is the thread's own mask.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut()) };
    value
}

#[cfg(not(unix))]
fn with_signals_blocked<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// A thread that repeats a job until it is stopped.
pub struct Periodic<State> {
    /// Nothing is sent: dropping it wakes the thread.
    running: Sender<()>,
    thread: JoinHandle<State>,
}

impl<State: Send + 'static> Periodic<State> {
    /// Runs `job` after `pause`, and again after each pause that it returns.
    pub fn spawn(
        mut state: State,
        mut pause: Duration,
        job: fn(&mut State) -> Duration,
    ) -> io::Result<Self> {
        let (running, stopped) = mpsc::channel();
        let thread = spawn(move || {
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                pause = job(&mut state);
            }
            state
        })?;
        Ok(Self { running, thread })
    }

    /// Waits for the job if it is running, and returns its state.
    pub fn stop(self) -> io::Result<State> {
        drop(self.running);
        self.thread
            .join()
            .map_err(|_| io::Error::other("the writing thread panicked"))
    }
}
