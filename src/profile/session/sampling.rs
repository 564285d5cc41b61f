//! The thread that looks for new threads to sample, and empties the queue of samples.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::collect::Collector;
use crate::mutex::lock;
use crate::output::background::Periodic;
use crate::sample::Timers;
use crate::sample::builds::Copies;
use crate::usage::system::cpu_ns;

/// A new thread that opens no scope goes unsampled for up to this long.
const USUAL_PAUSE: Duration = Duration::from_millis(20);

/// After a new thread, since a program that starts one often starts more. It then grows again.
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);

/// Keeps the looking to a hundredth of a core, however many threads there are.
const PAUSE_PER_COST: u64 = 100;

pub struct Sampling(Periodic<Round>);

struct Round {
    timers: Arc<Timers>,
    collector: Arc<Mutex<Collector>>,
    copies: Option<Copies>,
    pause: Duration,
}

impl Sampling {
    /// With `copies`, it keeps the builds that have samples.
    pub fn start(
        timers: Arc<Timers>,
        collector: Arc<Mutex<Collector>>,
        copies: Option<Copies>,
    ) -> io::Result<Self> {
        let round = Round {
            timers: timers.clone(),
            collector,
            copies,
            pause: USUAL_PAUSE,
        };
        let thread = Periodic::spawn(round, SHORTEST_PAUSE, Round::go)?;
        timers.update();
        Ok(Self(thread))
    }

    /// Follows the end of the timers.
    pub fn stop(self) {
        if let Ok(mut round) = self.0.stop() {
            round.go();
        }
    }
}

impl Round {
    fn go(&mut self) -> Duration {
        let before = cpu_ns().unwrap_or(0);
        self.pause = match self.timers.update() {
            true => SHORTEST_PAUSE,
            false => USUAL_PAUSE.min(self.pause + self.pause / 10),
        };
        let cost = cpu_ns().unwrap_or(0).saturating_sub(before);
        let mut collector = lock(&self.collector);
        collector.take_samples();
        let builds = collector.new_builds();
        drop(collector);
        // A report says which builds it cannot find.
        (self.copies.iter()).for_each(|copies| builds.iter().for_each(|it| _ = copies.keep(it)));
        (self.pause).max(Duration::from_nanos(cost * PAUSE_PER_COST))
    }
}
