//! Rewrites an accumulate file while the program runs, so that a killed program leaves a profile.

use std::io;
use std::time::{Duration, Instant};

use super::background::{Periodic, giving_way};
use super::{TotalsOutput, warn};
use crate::Profile;
use crate::usage::system::cpu_ns;

const SHORTEST_INTERVAL: Duration = Duration::from_millis(1);
const USUAL_INTERVAL: Duration = Duration::from_secs(1);

/// Pausing for this many times what a write cost keeps the writing to 5% of a core.
const PAUSE_PER_COST: u32 = 19;

/// A short run is written only as it begins and ends.
const FIRST_PAUSE: Duration = Duration::from_millis(500);

pub struct Flusher {
    output: TotalsOutput,
    snapshot: Box<dyn Fn() -> Profile + Send>,
    /// What the user asked for.
    interval: Option<Duration>,
    has_warned: bool,
}

impl Flusher {
    pub fn spawn(
        output: TotalsOutput,
        interval: Option<Duration>,
        snapshot: impl Fn() -> Profile + Send + 'static,
    ) -> io::Result<Periodic<Self>> {
        let flusher = Self {
            output,
            snapshot: Box::new(snapshot),
            interval: interval.map(|interval| interval.max(SHORTEST_INTERVAL)),
            has_warned: false,
        };
        let first_pause = flusher
            .interval
            .map_or(FIRST_PAUSE, |it| it.min(FIRST_PAUSE));
        Periodic::spawn(flusher, first_pause, Self::flush)
    }

    fn flush(&mut self) -> Duration {
        let (began, before) = (Instant::now(), cpu_ns());
        let profile = (self.snapshot)();
        if let Err(error) = self.output.write(&profile)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            warn(format_args!("{error}; the program goes on"));
        }
        profile
            .into_nodes()
            .into_iter()
            .for_each(|it| giving_way(&it));
        let used = cpu_ns().zip(before).map(|(after, before)| after - before);
        let cost = used.map_or(began.elapsed(), Duration::from_nanos);
        (self.interval).unwrap_or_else(|| usual_pause(began.elapsed(), cost))
    }
}

fn usual_pause(took: Duration, cost: Duration) -> Duration {
    (USUAL_INTERVAL.saturating_sub(took)).max(cost * PAUSE_PER_COST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_written_every_second_unless_that_takes_over_a_twentieth_of_a_core() {
        let ms = Duration::from_millis;
        assert_eq!(usual_pause(ms(300), ms(2)), ms(700));
        assert_eq!(usual_pause(ms(400), ms(400)), ms(7600));
    }
}
