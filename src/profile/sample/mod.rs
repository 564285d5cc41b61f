//! Finds out where in the code each thread is, some hundreds of times a second.
//!
//! ```text
//! a timer on each thread's CPU clock ─▶ the handler ─▶ queue ─▶ libraries ─▶ the collector
//!                                                                   └──────▶ builds
//! ```
//!
//! Nothing here knows a function's name. A sample is an offset in one build of a file.

pub mod builds;
mod libraries;
mod queue;
mod timers;

cfg_if::cfg_if! {
    if #[cfg(all(
        target_os = "linux",
        target_env = "gnu",
        target_pointer_width = "64",
        any(target_arch = "x86_64", target_arch = "aarch64"),
    ))] {
        mod linux;
        use self::linux as system;
    } else {
        mod elsewhere;
        use self::elsewhere as system;
    }
}

use std::sync::Arc;
use std::time::Duration;

use self::libraries::Libraries;
pub use self::system::ShownRow;
pub use self::timers::Timers;
use crate::model::samples::Site;

/// Samples a second, unless the kernel ticks less often.
pub const USUAL_SAMPLE_RATE: u32 = 1000;

pub struct Sample {
    pub site: Site,
    /// The address of the innermost open row, or 0.
    pub row: usize,
    /// How long ago it was taken.
    pub age: Duration,
    /// The processor time that it stands for.
    pub time: Duration,
}

/// Takes the samples from the queue.
pub struct Sampler {
    timers: Arc<Timers>,
    libraries: Libraries,
    /// Older samples are of an earlier session, or from before a reset.
    since: Duration,
    /// The process's time at that moment, and that of all samples after it.
    accounted_for: Duration,
}

impl Sampler {
    pub fn new(timers: Arc<Timers>) -> Self {
        Self {
            timers,
            libraries: Libraries::default(),
            since: system::now(),
            accounted_for: system::process_time(),
        }
    }

    pub fn reset(&mut self) {
        (self.since, self.accounted_for) = (system::now(), system::process_time());
    }

    /// Those that have come since the last call.
    pub fn take(&mut self) -> Vec<Sample> {
        let taken = Vec::from_iter(queue::drain().filter(|it| it.at >= self.since));
        self.libraries.check(taken.iter().map(|it| it.address));
        let (now, mut samples) = (system::now(), Vec::new());
        for raw in taken {
            let time = self.timers.period.saturating_mul(raw.periods);
            self.accounted_for += time;
            samples.extend((!raw.is_ours).then(|| Sample {
                site: self.libraries.site(raw.address),
                row: raw.row,
                age: now.saturating_sub(raw.at),
                time,
            }));
        }
        samples
    }

    /// The process's time that no sample stands for.
    pub fn missed(&self) -> Duration {
        system::process_time().saturating_sub(self.accounted_for)
    }

    /// The builds that have had their first sample since the last call.
    pub fn new_builds(&mut self) -> Vec<Site> {
        std::mem::take(&mut self.libraries.newly_seen)
    }
}
