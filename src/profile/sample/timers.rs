//! Gives each thread of the process a timer on its own CPU clock.
//!
//! One timer for the process would be simpler. But its signal can go to a thread that is waiting in
//! a system call, and it makes the program's own readings of the process's clock coarse.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use super::queue;
use super::system::{self, ThreadId, Threads, Timer};
use crate::mutex::lock;

pub struct Timers {
    pub(super) period: Duration,
    tick: Duration,
    /// `None` once they have been stopped.
    running: Mutex<Option<Running>>,
}

#[derive(Default)]
struct Running {
    threads: Threads,
    timers: BTreeMap<ThreadId, Timer>,
}

impl Timers {
    /// None is running yet. The error says why there can be no samples.
    pub fn new(rate: u32) -> Result<Self, &'static str> {
        let tick = system::prepare()?;
        (queue::prepare().then_some(())).ok_or("there is no memory for them")?;
        Ok(Self {
            period: tick.max(Duration::from_secs(1) / rate),
            tick,
            running: Mutex::new(Some(Running::default())),
        })
    }

    /// Starts one for each new thread, and frees those of the threads that have ended.
    /// Returns whether any was new.
    pub fn update(&self) -> bool {
        let mut running = lock(&self.running);
        let Some(Running { threads, timers }) = &mut *running else {
            return false;
        };
        let Some(alive) = threads.list() else {
            return false;
        };
        timers.retain(|thread, _| alive.contains(thread));
        let known = timers.len();
        (alive.into_iter()).for_each(|thread| self.add(timers, thread));
        timers.len() > known
    }

    /// Saves the calling thread the wait for the next update, unless that is going on.
    pub fn add_this_thread(&self) {
        if let Ok(Some(running)) = self.running.try_lock().as_deref_mut() {
            self.add(&mut running.timers, system::this_thread());
        }
    }

    fn add(&self, timers: &mut BTreeMap<ThreadId, Timer>, thread: ThreadId) {
        if !timers.contains_key(&thread) {
            // Threads that live for less than a period then get their fair number of samples.
            let chance = f64::from((thread as u32).wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX);
            let first = (self.period - self.tick).mul_f64(chance) + Duration::from_nanos(1);
            timers.extend(Timer::start(thread, first, self.period).map(|timer| (thread, timer)));
        }
    }

    pub fn stop(&self) {
        *lock(&self.running) = None;
    }
}
