//! How many calls took how long.

use smallvec::SmallVec;

/// A bucket is the leading bits of a duration as an `f64`: the exponent, and seven bits more.
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - 7;

/// Durations in buckets that are 1/128 of an octave wide, so that each is known within 0.4%.
///
/// The buckets are fixed in seconds and not in ticks. Histograms from any clocks therefore merge
/// exactly, however often.
///
/// ```
/// # use sigprof_core as sigprof;
/// let mut durations = sigprof::internal::Histogram::default();
/// durations.record(0.001, 99);
/// durations.record(0.150, 1);
/// let near = |fraction, seconds: f64| (durations.percentile(fraction).unwrap() / seconds - 1.0).abs();
/// assert!(near(0.5, 0.001) < 0.004 && near(0.99, 0.150) < 0.004);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Histogram {
    /// The buckets that have calls, in order. A row of one call allocates nothing.
    buckets: SmallVec<[(u32, u64); 1]>,
}

impl Histogram {
    /// Counts `calls` that took `seconds` each.
    #[inline]
    pub fn record(&mut self, seconds: f64, calls: u64) {
        if calls > 0 {
            let seconds = if seconds > 0.0 { seconds } else { 0.0 };
            self.count(
                (seconds.min(f64::MAX).to_bits() >> DROPPED_BITS) as u32,
                calls,
            );
        }
    }

    #[inline]
    fn count(&mut self, bucket: u32, calls: u64) {
        match (self.buckets).binary_search_by_key(&bucket, |&(known, _)| known) {
            Ok(at) => self.buckets[at].1 = self.buckets[at].1.saturating_add(calls),
            Err(at) => self.buckets.insert(at, (bucket, calls)),
        }
    }

    /// Counts the calls of `other` too.
    pub fn add(&mut self, other: &Self) {
        for &(bucket, calls) in &other.buckets {
            self.count(bucket, calls);
        }
    }

    /// The seconds at the middle of each bucket that has calls, and how many; shortest first.
    pub fn buckets(&self) -> impl Iterator<Item = (f64, u64)> {
        let middle = |bucket: u32| match bucket {
            0 => 0.0,
            _ => f64::from_bits((u64::from(bucket) << DROPPED_BITS) | (1 << (DROPPED_BITS - 1))),
        };
        (self.buckets.iter()).map(move |&(bucket, calls)| (middle(bucket), calls))
    }

    /// How many calls it has counted.
    #[must_use]
    pub fn calls(&self) -> u64 {
        (self.buckets.iter()).fold(0, |sum, &(_, calls)| sum.saturating_add(calls))
    }

    /// The seconds of the call that has this `fraction` of all calls before it, as `llvm-xray`
    /// picks it. It is `None` if there are no calls.
    #[must_use]
    pub fn percentile(&self, fraction: f64) -> Option<f64> {
        let calls = self.calls();
        let mut before = ((calls as f64 * fraction) as u64).min(calls.checked_sub(1)?);
        self.buckets().find_map(|(seconds, calls)| {
            let is_here = before < calls;
            before = before.saturating_sub(calls);
            is_here.then_some(seconds)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_percentiles_are_those_of_all_the_calls_sorted() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut all = Vec::from_iter((0..5000).map(|_| 10f64.powf(random.f64() * 9.0 - 8.0)));
        let mut merged = Histogram::default();
        for run in all.chunks(700) {
            let mut histogram = Histogram::default();
            run.iter().for_each(|&seconds| histogram.record(seconds, 1));
            merged.add(&histogram);
        }
        all.sort_by(f64::total_cmp);
        for (fraction, rank) in [(0.0, 0), (0.5, 2500), (0.999, 4995), (1.0, 4999)] {
            let error = merged.percentile(fraction).unwrap() / all[rank] - 1.0;
            assert!(error.abs() < 0.004, "{error} at {fraction}");
        }
    }

    #[test]
    fn calls_that_took_no_time_stay_at_zero() {
        let mut histogram = Histogram::default();
        assert_eq!(histogram.percentile(0.5), None);
        histogram.record(0.0, 3);
        assert_eq!(histogram.percentile(0.5), Some(0.0));
    }
}
