//! Measures how one figure changed in every row, and how much of that chance could explain.
//!
//! The work is done on logarithms, so that a change is a ratio and rows of any size are alike.

use super::reading::{RunReading, sides};
use super::sample::{Design, Shift, median};

/// How often identical code may seem clearly slower, in any row at all.
const CHANCE: f64 = 0.01;

/// Pairs are judged again as more come in, which gives chance about this many tries.
const TRIES_WITH_PAIRS: f64 = 4.0;

/// Few runs can agree by luck. So a row is taken to have this many more, which scatter as much as
/// the median row's do.
const BORROWED_RUNS: f64 = 2.0;

/// With fewer, one row's own change would pass for the machine's.
const FEWEST_ROWS_FOR_PACE: usize = 3;

/// Zero has no logarithm, and counts as this much of the row's least other value.
const NEXT_TO_NOTHING: f64 = 1e-3;

/// How a figure changed. Each field is the logarithm of a ratio.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub change: f64,
    /// The most that chance does to any row. It is unknown with one run on each side.
    pub noise: Option<f64>,
    /// The most that it does to this one, which is less.
    pub doubt: f64,
}

/// The logarithm of a figure in each run. It is `None` for a row that is not to be judged by it.
pub type Series = Option<Vec<f64>>;

#[derive(Clone, Copy)]
pub struct Noise {
    pub design: Design,
    /// What the user says that it is at least, as a fraction.
    pub stated: Option<f64>,
}

impl Noise {
    /// The chance that is left for each of so many rows.
    pub fn chance(self, rows: usize) -> f64 {
        let tries = match self.design.is_paired {
            true => TRIES_WITH_PAIRS,
            false => 1.0,
        };
        CHANCE / tries / rows.max(1) as f64
    }

    /// A run without the row counts as zero. Where most runs are such, there is nothing to judge.
    pub fn series(self, row: &[RunReading], figure: impl Fn(&RunReading) -> f64) -> Series {
        let [old, new] = sides(row, self.design);
        let is_common =
            2 * old.len() >= self.design.runs[0] || 2 * new.len() >= self.design.runs[1];
        if old.is_empty() || new.is_empty() || !is_common {
            return None;
        }
        let positive = row.iter().map(&figure).filter(|&it| it > 0.0);
        let least = positive.reduce(f64::min)? * NEXT_TO_NOTHING;
        let mut series = vec![least.ln(); self.design.all_runs()];
        for reading in row {
            series[reading.run] = figure(reading).max(least).ln();
        }
        Some(series)
    }

    /// One for each row.
    pub fn estimates(self, rows: impl Iterator<Item = Series>) -> Vec<Option<Estimate>> {
        let shifts = Vec::from_iter(rows.map(|series| Some(self.design.shift(&series?))));
        let usual = median(shifts.iter().flatten().map(|shift| shift.variance));
        let chance = self.chance(shifts.iter().flatten().count());
        let stated = self.stated.map(f64::ln_1p);
        let estimate = |mut shift: Shift| {
            if shift.freedom > 0.0 {
                let squares = shift.variance * shift.freedom + usual * BORROWED_RUNS;
                shift.freedom += BORROWED_RUNS;
                shift.variance = shift.variance.max(squares / shift.freedom);
            }
            Estimate {
                change: shift.size,
                noise: shift
                    .margin(chance)
                    .into_iter()
                    .chain(stated)
                    .reduce(f64::max),
                doubt: shift.margin(CHANCE).unwrap_or(0.0),
            }
        };
        shifts.into_iter().map(|it| it.map(estimate)).collect()
    }

    /// As [`estimates`](Self::estimates), for a figure that follows the machine's speed. Where that
    /// drifts, all rows move together, and one that moves against the others stands out sooner.
    pub fn estimates_despite_drift(
        self,
        rows: &[Series],
        is_leaf: impl Fn(usize) -> bool,
    ) -> Vec<Option<Estimate>> {
        let mut estimates = self.estimates(rows.iter().cloned());
        let leaves = (0..rows.len()).filter(|&row| is_leaf(row));
        let Some(pace) = pace(&Vec::from_iter(leaves.filter_map(|row| rows[row].as_ref()))) else {
            return estimates;
        };
        let Some(drift) = self.design.shift(&pace).margin(self.chance(2)) else {
            return estimates;
        };
        let at_one_pace =
            |series: &Vec<f64>| series.iter().zip(&pace).map(|(a, b)| a - b).collect();
        let relative = self.estimates(rows.iter().map(|row| row.as_ref().map(at_one_pace)));
        for (own, relative) in (estimates.iter_mut().flatten()).zip(relative.iter().flatten()) {
            let shared = (own.change - relative.change) * own.change.signum();
            let noise = relative.noise.map(|it| it + shared.max(0.0).min(drift));
            own.noise = own.noise.zip(noise).map(|(a, b)| a.min(b));
        }
        estimates
    }
}

/// How slow each run was: the median over the rows of how far each lies above its usual value.
fn pace(rows: &[&Vec<f64>]) -> Option<Vec<f64>> {
    let runs = rows.get(FEWEST_ROWS_FOR_PACE - 1)?.len();
    let usual = Vec::from_iter(rows.iter().map(|row| median(row.iter().copied())));
    let of_run = |run| median(rows.iter().zip(&usual).map(|(row, usual)| row[run] - usual));
    Some((0..runs).map(of_run).collect())
}
