//! One thread's readings of one gauge.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::single_writer::SingleWriter;
use super::thread;
use crate::Category;
use crate::model::{Gauge, Header};
use crate::record::gate;

/// Floats are kept as their bits.
#[derive(Debug, Default)]
pub struct GaugeCounters {
    /// How many resets came before these readings. The writer starts afresh when it finds another.
    resets: SingleWriter,
    readings: SingleWriter,
    sum: SingleWriter,
    least: SingleWriter,
    most: SingleWriter,
    /// Of the values that this thread's readings replaced: how long they stood, and the sum of each
    /// times its ticks.
    held_ticks: SingleWriter,
    integral: SingleWriter,
    pub in_force: OnceLock<Arc<InForce>>,
}

/// A gauge's latest reading on any thread. A queue's two ends may each set its depth.
#[derive(Debug, Default)]
pub struct InForce {
    /// One more than the tick, or 0.
    since: AtomicU64,
    value: AtomicU64,
}

/// Notes a reading of the gauge of this name, as [`gauge!`](crate::gauge!) does.
///
/// A value that is not finite is ignored.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| sigprof::set_gauge("gain", 0.5))?;
/// assert_eq!(profile.gauges[0].last, 0.5);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[inline]
pub fn set_gauge(name: &str, value: f64) {
    if gate::is_on(Category::User) && value.is_finite() {
        thread::with(|state| state.recorder_for(Category::User)?.set_gauge(name, value));
    }
}

impl GaugeCounters {
    /// There have been so many `resets`, of which the last was at tick `reset_at`.
    pub(super) fn note(
        &self,
        value: f64,
        now: u64,
        in_force: &InForce,
        [resets, reset_at]: [u64; 2],
    ) {
        let is_current = self.readings.get() > 0 && self.resets.get() == resets;
        let (readings, held_ticks, [sum, least, most, integral]) = match is_current {
            true => (self.readings.get(), self.held_ticks.get(), self.floats()),
            false => (0, 0, [0.0, value, value, 0.0]),
        };
        let since = in_force.since.fetch_max(now + 1, Ordering::Relaxed);
        let before = f64::from_bits(in_force.value.swap(value.to_bits(), Ordering::Relaxed));
        let held = if since > reset_at {
            (now + 1).saturating_sub(since)
        } else {
            0
        };
        self.held_ticks.set(held_ticks + held);
        self.integral
            .set((integral + before * held as f64).to_bits());
        self.sum.set((sum + value).to_bits());
        self.least.set(least.min(value).to_bits());
        self.most.set(most.max(value).to_bits());
        self.readings.publish(readings + 1);
        self.resets.publish(resets);
    }

    fn floats(&self) -> [f64; 4] {
        [&self.sum, &self.least, &self.most, &self.integral].map(|bits| f64::from_bits(bits.get()))
    }

    /// The readings since the last of `resets`, if there are any, and when the last value was set. The
    /// time for which that has stood is not yet in them.
    pub fn read(&self, name: &str, resets: u64, header: &Header) -> Option<(Gauge, u64)> {
        let is_current = self.resets.get_published() == resets;
        let (readings, in_force) = (self.readings.get_published(), self.in_force.get()?);
        let [sum, least, most, integral] = self.floats();
        let gauge = Gauge {
            name: name.to_owned(),
            readings,
            sum,
            least,
            most,
            last: f64::from_bits(in_force.value.load(Ordering::Relaxed)),
            time: header.duration(self.held_ticks.get()),
            integral: integral * header.seconds(1),
        };
        let since = in_force.since.load(Ordering::Relaxed).saturating_sub(1);
        (is_current && readings > 0).then_some((gauge, since))
    }
}
