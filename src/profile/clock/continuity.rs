//! Notices when the processor's counter goes back, as it may after a suspend.

use std::time::{Duration, Instant};

use super::Clock;

/// The counters of two cores may differ by this much.
const TOLERANCE: Duration = Duration::from_millis(1);

/// The system's clock may be slewed, but it never runs this much faster than the counter.
const LEAST_PACE: f64 = 0.8;

pub(crate) const WENT_BACK: &str = "The clock went back during this run, as it may after a suspend. \
    Calls that were open at that moment have only their children's time.";

pub(crate) struct Continuity {
    clock: Clock,
    latest: (u64, Instant),
    /// The ticks that have really passed.
    elapsed: u64,
    has_broken: bool,
}

impl Continuity {
    pub fn new(clock: &Clock) -> Self {
        Self {
            clock: clock.clone(),
            latest: (clock.now(), Instant::now()),
            elapsed: 0,
            has_broken: false,
        }
    }

    /// The ticks since the start or the last [`reset`](Self::reset), if the clock cannot tell them.
    pub fn elapsed_if_broken(&mut self) -> Option<u64> {
        // In this order, a delay between the readings never looks like a step back.
        let (since, now) = (self.latest.1.elapsed(), self.clock.now());
        let (passed, tolerance) = match self.clock {
            Clock::Counter => (self.clock.ticks_in(since), self.clock.ticks_in(TOLERANCE)),
            Clock::Monotonic(_) | Clock::Fake(_) => (0, 0),
        };
        let least = self.latest.0 + (passed as f64 * LEAST_PACE) as u64;
        if now + tolerance < least {
            (self.elapsed, self.has_broken) = (self.elapsed + passed, true);
        } else {
            self.elapsed += now.saturating_sub(self.latest.0);
        }
        self.latest = (now, Instant::now());
        self.has_broken.then_some(self.elapsed)
    }

    pub fn reset(&mut self) {
        self.elapsed_if_broken();
        self.elapsed = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_that_has_lost_a_minute_gives_way_to_the_systems_clock() {
        let clock = Clock::best();
        let mut continuity = Continuity::new(&clock);
        assert_eq!(continuity.elapsed_if_broken(), None);
        let began = Instant::now();
        continuity.latest.0 += clock.ticks_in(Duration::from_secs(60));
        continuity.reset();
        let elapsed = clock.duration(continuity.elapsed_if_broken().unwrap());
        assert!(elapsed <= 2 * began.elapsed());
    }
}
