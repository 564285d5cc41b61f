//! Decides whether one row has changed.

use super::align::Readings;
use super::noise::{self, Sample};
use super::{Change, Figures, Verdict};

/// A smaller change is not worth a remark, unless the limit is smaller still.
const NOTABLE: f64 = 0.05;

/// The most that converting clock rates and loop counts can alter a figure, as a fraction.
const ROUNDING: f64 = 1e-9;

pub struct Judge {
    /// How many runs the baseline has, and the new side, whose runs come after them.
    pub runs: [usize; 2],
    pub limit: Option<f64>,
    /// A row that takes less on both sides is not judged.
    pub least_seconds: f64,
}

impl Judge {
    pub fn change(&self, readings: &Readings) -> Change {
        let first_new = readings.partition_point(|&(run, _)| run < self.runs[0]);
        let sides: [_; 2] = readings.split_at(first_new).into();
        let samples = |pick: fn(Figures) -> f64| {
            [0, 1].map(|side| {
                Sample::new(sides[side].iter().map(|&(_, it)| pick(it))).padded(self.runs[side])
            })
        };
        let totals = samples(|figures| figures.total);
        let self_times = samples(|figures| figures.self_time);
        let calls = samples(|figures| figures.calls);
        let [old, new] = [0, 1].map(|side| Figures {
            total: totals[side].median(),
            self_time: self_times[side].median(),
            calls: calls[side].median(),
        });
        let verdict = match sides.map(|side| !side.is_empty()) {
            [false, _] => Verdict::Came,
            [_, false] => Verdict::Gone,
            _ => self.verdict(&totals),
        };
        let exceeds = |limit| is_beyond(new.total - old.total, old.total * limit);
        Change {
            old,
            new,
            noise: noise::margin(&totals[0], &totals[1]),
            verdict,
            self_verdict: self.verdict(&self_times),
            is_cause: false,
            is_over_limit: verdict == Verdict::Slower && self.limit.is_some_and(exceeds),
        }
    }

    fn verdict(&self, [old, new]: &[Sample; 2]) -> Verdict {
        let (before, after) = (old.median(), new.median());
        let size = (after - before).abs();
        let notable = before * self.limit.map_or(NOTABLE, |limit| limit.min(NOTABLE));
        if before.max(after) < self.least_seconds
            || !is_beyond(size, notable.max(before * ROUNDING))
        {
            Verdict::Same
        } else if noise::margin(old, new).is_some_and(|margin| !is_beyond(size, margin)) {
            Verdict::WithinNoise
        } else if after > before {
            Verdict::Slower
        } else {
            Verdict::Faster
        }
    }
}

/// A change of exactly the limit is not above it, however the floats round.
fn is_beyond(size: f64, bound: f64) -> bool {
    size > bound * (1.0 + ROUNDING)
}
