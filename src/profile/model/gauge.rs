//! A value that a program reports again and again, such as the depth of a queue.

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
}

impl Gauge {
    /// The mean of the readings, each of which counts the same however long it stood.
    #[must_use]
    pub fn mean(&self) -> f64 {
        self.sum / self.readings.max(1) as f64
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
        self.least = self.least.min(later.least);
        self.most = self.most.max(later.most);
        self.last = later.last;
    }
}
