//! A value that a program reports again and again, such as the depth of a queue.

use std::time::Duration;

/// What the readings of one gauge come to.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gauge {
    /// Such as `queue`.
    pub name: String,
    /// How often it was set.
    pub readings: u64,
    /// The sum of the values.
    pub sum: f64,
    /// The least value.
    pub least: f64,
    /// The greatest value.
    pub most: f64,
    /// The latest value. Of merged runs, it is that of the last one.
    pub last: f64,
    /// The time from the first reading to the end. It is zero in a file that does not say.
    pub time: Duration,
    /// The sum of the values, each times the seconds for which it stood.
    pub integral: f64,
}

impl Gauge {
    /// The mean over time, in which each value stands until the next is set. If no time is known to
    /// have passed, it is the mean of the readings.
    #[must_use]
    pub fn mean(&self) -> f64 {
        match self.time.is_zero() {
            true => self.sum / self.readings.max(1) as f64,
            // Rounding must not take it past the values.
            false => (self.integral / self.time.as_secs_f64())
                .max(self.least)
                .min(self.most),
        }
    }

    /// Takes in a value that stood for a `time`.
    #[doc(hidden)]
    pub fn hold(&mut self, value: f64, time: Duration) {
        self.time = self.time.saturating_add(time);
        self.integral += value * time.as_secs_f64();
    }

    /// Takes in the readings of `later`.
    #[doc(hidden)]
    pub fn add(&mut self, later: &Self) {
        if later.readings == 0 {
            return;
        }
        if self.readings == 0 {
            (self.least, self.most) = (later.least, later.most);
        }
        self.readings = self.readings.saturating_add(later.readings);
        self.sum += later.sum;
        self.time = self.time.saturating_add(later.time);
        self.integral += later.integral;
        self.least = self.least.min(later.least);
        self.most = self.most.max(later.most);
        self.last = later.last;
    }
}
