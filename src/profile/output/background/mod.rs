//! The recorder's own threads. They take none of the program's signals, cores or priority.

mod pace;
mod scheduling;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

#[cfg(target_os = "linux")]
pub use self::pace::has_time;
pub use self::pace::{Awaited, give_way, giving_way, on_disk};
#[cfg(unix)]
pub use self::pace::{Stall, after_fork, wait_until};
use crate::file::signal_mask;
use crate::mutex::lock;

/// Starts a thread that takes no signals. A program that blocks one, to wait for it, would
/// otherwise be killed by its arrival here.
///
/// `work` should call [`give_way`] in its long loops. Don't join the thread: it needs the dynamic
/// loader's lock to start, and a library's destructor runs with that held.
pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let thread = thread::Builder::new().name("sigprof".into());
    signal_mask::with_all_blocked(|| scheduling::spawn_aside(thread, work))
}

/// Has a thread of ours rest wherever `work` calls [`give_way`].
pub fn in_bursts<T>(work: impl FnOnce() -> T) -> T {
    pace::begin_round(false);
    work()
}

/// A thread that repeats a job until it is stopped or dropped.
pub struct Periodic<State> {
    shared: Arc<Shared<State>>,
    thread: Thread,
}

struct Shared<State> {
    /// Locked while the job runs.
    state: Mutex<Option<State>>,
    is_stopped: AtomicBool,
}

impl<State: Send + 'static> Periodic<State> {
    /// Runs `job` after `pause`, and again after each pause that it returns. A job that asks for
    /// no pause is behind with its work, and does not [`give_way`] in its next round.
    pub fn spawn(
        state: State,
        mut pause: Duration,
        job: fn(&mut State) -> Duration,
    ) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            state: Mutex::new(Some(state)),
            is_stopped: AtomicBool::new(false),
        });
        let ours = shared.clone();
        let mut is_behind = false;
        let repeat = move || {
            loop {
                thread::park_timeout(pause);
                if ours.is_stopped.load(Ordering::Acquire) {
                    return;
                }
                pace::begin_round(is_behind);
                pause = lock(&ours.state).as_mut().map_or(Duration::ZERO, job);
                is_behind = pause.is_zero();
            }
        };
        let thread = spawn(repeat)?.thread().clone();
        Ok(Self { shared, thread })
    }

    /// Cuts the pause short. A signal's handler may call this.
    pub fn wake(&self) {
        self.thread.unpark();
    }

    /// Waits for the job if it is running, but not for the thread, and returns the job's state.
    pub fn stop(self) -> io::Result<State> {
        self.shared.is_stopped.store(true, Ordering::Release);
        let _awaited = Awaited::begin();
        let state = self.shared.state.lock().ok().and_then(|mut it| it.take());
        state.ok_or_else(|| io::Error::other("the writing thread panicked"))
    }
}

impl<State> Drop for Periodic<State> {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::Release);
        self.thread.unpark();
    }
}
