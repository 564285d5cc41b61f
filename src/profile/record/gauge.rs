//! One thread's readings of one gauge.

use super::single_writer::SingleWriter;
use super::thread;
use crate::Category;
use crate::model::Gauge;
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
    last: SingleWriter,
    last_at: SingleWriter,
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
    pub(super) fn note(&self, value: f64, now: u64, resets: u64) {
        let (readings, [sum, least, most, _]) = match self.readings.get() {
            1.. if self.resets.get() == resets => (self.readings.get(), self.floats()),
            _ => (0, [0.0, value, value, value]),
        };
        self.sum.set((sum + value).to_bits());
        self.least.set(least.min(value).to_bits());
        self.most.set(most.max(value).to_bits());
        self.last.set(value.to_bits());
        self.last_at.set(now);
        self.readings.publish(readings + 1);
        self.resets.publish(resets);
    }

    fn floats(&self) -> [f64; 4] {
        [&self.sum, &self.least, &self.most, &self.last].map(|bits| f64::from_bits(bits.get()))
    }

    /// The readings since the last of `resets`, if there are any, and when the last was taken.
    pub fn read(&self, name: &str, resets: u64) -> Option<(u64, Gauge)> {
        let is_current = self.resets.get_published() == resets;
        let readings = self.readings.get_published();
        let [sum, least, most, last] = self.floats();
        let gauge = Gauge {
            name: name.to_owned(),
            readings,
            sum,
            least,
            most,
            last,
        };
        (is_current && readings > 0).then(|| (self.last_at.get(), gauge))
    }
}
