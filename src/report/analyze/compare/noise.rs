//! Tells a change from the scatter of repeated runs, by the Mann–Whitney test: of all pairs of a
//! run from each side, nearly every one must point the same way.
//!
//! Timings have long tails. One stalled run would swamp a variance, but spoils only its own pairs.

/// A normal variable exceeds this many standard deviations once in a hundred times.
const ONE_PERCENT: f64 = 2.33;

/// A larger sample is thinned evenly, since pairs grow with its square.
const MOST_RUNS: usize = 32;

/// One figure from each run of one side, none of them negative.
pub struct RunFigures {
    /// Runs that lack the row are only counted, since there may be thousands for each row.
    zeros: usize,
    /// In ascending order.
    values: Vec<f64>,
}

impl RunFigures {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(f64::total_cmp);
        Self { zeros: 0, values }
    }

    /// With zeros for the runs that it lacks.
    pub fn padded(self, runs: usize) -> Self {
        let zeros = runs - self.values.len();
        Self { zeros, ..self }
    }

    fn len(&self) -> usize {
        self.zeros + self.values.len()
    }

    fn ranked(&self, rank: usize) -> f64 {
        (rank.checked_sub(self.zeros)).map_or(0.0, |at| self.values[at])
    }

    /// 0 if there are no values.
    pub fn median(&self) -> f64 {
        match self.len() {
            0 => 0.0,
            len => self.ranked((len - 1) / 2).midpoint(self.ranked(len / 2)),
        }
    }

    /// How far runs lie from the median, if there are several.
    fn scatter(&self) -> Option<Vec<f64>> {
        let (step, median) = (self.len().div_ceil(MOST_RUNS), self.median());
        let ranks = (self.len() > 1).then(|| (step / 2..self.len()).step_by(step))?;
        Some(ranks.map(|rank| self.ranked(rank) - median).collect())
    }
}

/// How far apart the medians must be to count. It is unknown with one run on each side.
pub fn margin(old: &RunFigures, new: &RunFigures) -> Option<f64> {
    let mut sides = [old, new];
    sides.sort_by(|a, b| a.median().total_cmp(&b.median()));
    let (faster, slower, excused) = match sides.map(RunFigures::scatter) {
        [None, None] => return None,
        // A lone run may have strayed as far as any of the other side's.
        [Some(scatter), None] | [None, Some(scatter)] => (scatter.clone(), scatter, 0),
        [Some(faster), Some(slower)] => {
            let excused = excused_pairs(faster.len(), slower.len());
            (faster, slower, excused)
        }
    };
    let mut overlaps: Vec<_> = (faster.iter())
        .flat_map(|fast| slower.iter().map(move |slow| fast - slow))
        .collect();
    let (_, overlap, _) = overlaps.select_nth_unstable_by(excused, |a, b| b.total_cmp(a));
    Some(overlap.max(0.0))
}

/// How many pairs may be in the wrong order. With few runs, none may.
fn excused_pairs(runs: usize, other_runs: usize) -> usize {
    let pairs = (runs * other_runs) as f64;
    let deviation = (pairs * (runs + other_runs + 1) as f64 / 12.0).sqrt();
    (pairs / 2.0 - ONE_PERCENT * deviation).max(0.0) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identical_code_stands_clear_about_once_in_a_hundred_times() {
        let mut random = fastrand::Rng::with_seed(7);
        for runs in [5, 10, 100] {
            // Skewed, as timings are.
            let mut sample = || RunFigures::new((0..runs).map(|_| 1.0 - random.f64().ln()));
            let pairs = (0..2000).map(|_| (sample(), sample()));
            let is_clear = |(old, new): &(RunFigures, RunFigures)| {
                new.median() - old.median() > margin(old, new).unwrap()
            };
            let alarms = pairs.filter(is_clear).count();
            let expected = if runs > MOST_RUNS { 0..=30 } else { 8..=30 };
            assert!(expected.contains(&alarms), "{alarms} with {runs} runs");
        }
    }
}
