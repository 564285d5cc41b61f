//! A background thread that repeats a job until it is stopped.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub struct Periodic<State> {
    /// Nothing is sent: dropping it wakes the thread.
    running: Sender<()>,
    thread: JoinHandle<State>,
}

impl<State: Send + 'static> Periodic<State> {
    /// Runs `job` at once and after every `interval`, or without a pause while it returns true.
    pub fn spawn(
        mut state: State,
        interval: Duration,
        mut job: impl FnMut(&mut State) -> bool + Send + 'static,
    ) -> io::Result<Self> {
        let (running, stopped) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("sigprof".into())
            .spawn(move || {
                loop {
                    let pause = if job(&mut state) {
                        Duration::ZERO
                    } else {
                        interval
                    };
                    if stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                        return state;
                    }
                }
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
