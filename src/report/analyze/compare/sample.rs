//! The statistics of one figure over repeated runs.
//!
//! Timings have long tails, and one stalled run would swamp a mean and its variance. So the highest
//! and lowest fifth of the runs are left out, as in Yuen's form of Student's t-test.

use distrs::StudentsT;

/// One in this many values is left out at each end.
const TRIMMED: usize = 5;

/// How the runs were made. They are numbered with the baseline's first.
#[derive(Clone, Copy, Debug)]
pub struct Design {
    /// How many the baseline has, and the new side.
    pub runs: [usize; 2],
    /// Whether the nth runs of the two sides were made one after the other, in random order.
    pub is_paired: bool,
}

/// How far the new side's values lie above the baseline's, and how well that is known.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub size: f64,
    /// That of `size`.
    pub variance: f64,
    /// The degrees of freedom behind `variance`. One run on each side has none.
    pub freedom: f64,
}

impl Design {
    pub fn all_runs(self) -> usize {
        self.runs[0] + self.runs[1]
    }

    /// `values` has one for each run.
    pub fn shift(self, values: &[f64]) -> Shift {
        let (old, new) = values.split_at(self.runs[0]);
        if self.is_paired {
            let pairs = Middle::of(old.iter().zip(new).map(|(old, new)| new - old));
            return Shift::of(pairs.mean, &[pairs]);
        }
        let [old, new] = [old, new].map(|side| Middle::of(side.iter().copied()));
        Shift::of(new.mean - old.mean, &[old, new])
    }
}

impl Shift {
    fn of(size: f64, samples: &[Middle]) -> Self {
        let sum = |term: fn(&Middle) -> f64| samples.iter().map(term).sum::<f64>();
        let freedom = sum(|it| it.count - 1.0);
        Self {
            size,
            variance: sum(|it| it.squares) / freedom.max(1.0) * sum(|it| it.count.recip()),
            freedom,
        }
    }

    /// The size that would be passed with this `chance` if nothing had changed.
    pub fn margin(self, chance: f64) -> Option<f64> {
        (self.freedom > 0.0)
            .then(|| StudentsT::ppf(1.0 - chance, self.freedom) * self.variance.sqrt())
    }
}

/// What is left of some values after trimming.
struct Middle {
    count: f64,
    mean: f64,
    /// The sum of squared deviations, with each value that was left out moved to the nearest end.
    squares: f64,
}

impl Middle {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let values = sorted(values);
        let left_out = values.len() / TRIMMED;
        let kept = &values[left_out..values.len() - left_out];
        let moved = (values.iter()).map(|it| it.max(kept[0]).min(kept[kept.len() - 1]));
        let centre = moved.clone().sum::<f64>() / values.len() as f64;
        Self {
            count: kept.len() as f64,
            mean: kept.iter().sum::<f64>() / kept.len() as f64,
            squares: moved.map(|it| (it - centre).powi(2)).sum(),
        }
    }
}

/// 0 if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    median_of_runs(values, 0)
}

/// The median of `values`, none of them negative, and of zeros for the rest of the `runs`. Those
/// are only counted, since there may be thousands for each row.
pub fn median_of_runs(values: impl IntoIterator<Item = f64>, runs: usize) -> f64 {
    let values = sorted(values);
    let zeros = runs.saturating_sub(values.len());
    let ranked = |rank: usize| rank.checked_sub(zeros).map_or(0.0, |at| values[at]);
    match zeros + values.len() {
        0 => 0.0,
        count => ranked((count - 1) / 2).midpoint(ranked(count / 2)),
    }
}

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identical_code_passes_the_margin_about_as_often_as_asked() {
        let mut random = fastrand::Rng::with_seed(7);
        for (runs, is_paired) in [(3, false), (10, false), (10, true), (40, true)] {
            let design = Design {
                runs: [runs; 2],
                is_paired,
            };
            let mut is_clear = || {
                // Skewed, as timings are.
                let values = (0..2 * runs).map(|_| (1.0 - random.f64().ln()).ln());
                let shift = design.shift(&Vec::from_iter(values));
                shift.size > shift.margin(0.01).unwrap()
            };
            let alarms = (0..10_000).filter(|_| is_clear()).count();
            assert!((60..=140).contains(&alarms), "{alarms} with {design:?}");
        }
    }
}
