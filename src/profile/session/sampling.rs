//! The thread that looks for new threads to sample, and empties the queue of samples.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::collect::Collector;
use crate::mutex::lock;
use crate::output::background::Periodic;
use crate::sample::Timers;
use crate::sample::builds::Copies;

/// A new thread that opens no scope goes unsampled for up to this long.
const PAUSE: Duration = Duration::from_millis(20);

pub struct Sampling(Periodic<Round>);

struct Round {
    timers: Arc<Timers>,
    collector: Arc<Mutex<Collector>>,
    copies: Option<Copies>,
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
        };
        let thread = Periodic::spawn(round, PAUSE, Round::go)?;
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
        self.timers.update();
        let mut collector = lock(&self.collector);
        collector.take_samples();
        let builds = collector.new_builds();
        drop(collector);
        // A report says which builds it cannot find.
        (self.copies.iter()).for_each(|copies| builds.iter().for_each(|it| _ = copies.keep(it)));
        PAUSE
    }
}
