//! What one call says that it did: a number for each metric whose source is the call.

use super::metric::{Metric, Source};

/// Operations, bytes and so on. A trace keeps these for each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts(pub(crate) [u64; Self::LEN]);

impl Counts {
    pub(crate) const LEN: usize = Metric::count_from(Source::Call);

    /// The metrics that a call can give.
    pub const METRICS: [Metric; Self::LEN] = Metric::all_from(Source::Call);

    /// No count at all.
    pub const ZERO: Self = Self([0; Self::LEN]);

    /// The one of [`METRICS`](Self::METRICS) with this key.
    #[must_use]
    pub const fn metric_named(key: &[u8]) -> Option<Metric> {
        let mut at = 0;
        while at < Self::LEN {
            if are_equal(Self::METRICS[at].key().as_bytes(), key) {
                return Some(Self::METRICS[at]);
            }
            at += 1;
        }
        None
    }

    /// As [`set`](Self::set).
    #[inline(always)]
    #[must_use]
    pub fn with(mut self, metric: Metric, count: u64) -> Self {
        self.set(metric, count);
        self
    }

    /// Does nothing unless `metric` is one of [`METRICS`](Self::METRICS).
    #[inline(always)]
    pub fn set(&mut self, metric: Metric, count: u64) {
        if let Some(at) = Self::METRICS.iter().position(|&known| known == metric) {
            self.0[at] = count;
        }
    }

    /// 0 unless it has been set.
    #[inline]
    #[must_use]
    pub fn get(&self, metric: Metric) -> u64 {
        (self.iter().find(|&(given, _)| given == metric)).map_or(0, |(_, count)| count)
    }

    /// The counts that are not zero.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Metric, u64)> + use<> {
        (Self::METRICS.into_iter().zip(self.0)).filter(|&(_, count)| count > 0)
    }

    /// Each count with that of `more` added.
    #[must_use]
    pub fn plus(self, more: Self) -> Self {
        Self(std::array::from_fn(|at| {
            self.0[at].saturating_add(more.0[at])
        }))
    }

    /// A copy made number by number. Passing this to a slow path lets the quick path keep the
    /// counts in registers.
    #[inline(always)]
    pub(crate) fn rebuilt(&self) -> Self {
        Self(std::array::from_fn(|at| self.0[at]))
    }
}

/// `==` cannot be used in a constant.
const fn are_equal(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([first, a @ ..], [other, b @ ..]) => *first == *other && are_equal(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}
