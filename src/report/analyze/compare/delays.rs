//! How much of a change in a row's long calls may be chance.
//!
//! Other programs hold up a call now and then. With few runs, they may by chance do so in the same
//! row of every new run and of no old one, and the scatter of those runs would not show it.

use distrs::Normal;

use super::reading::{RunReading, sides};
use super::sample::{Design, median};

/// What one row's calls took beyond its typical time, in seconds a run.
pub struct Delays {
    /// How much more that is on the new side.
    pub growth: f64,
    /// The standard deviation of `growth`, if each call is held up regardless of the others.
    deviation: f64,
    /// How much of `growth` comes from scaling the loop counts, although a cold start does not
    /// come again in a longer loop.
    pub from_scaling: f64,
}

impl Delays {
    pub fn of(row: &[RunReading], design: Design) -> Self {
        let sides = sides(row, design);
        let medians = |of: fn(&RunReading) -> f64| sides.map(|side| median(side.iter().map(of)));
        let [old, new] = medians(RunReading::delay);
        let squares = medians(|it| it.squared_delays);
        let variances = [0, 1].map(|side| squares[side] / design.runs[side] as f64);
        Self {
            growth: new - old,
            deviation: variances.iter().sum::<f64>().sqrt(),
            from_scaling: medians(|it| it.scaled_delay).iter().sum(),
        }
    }

    /// The growth that would be passed with this `chance` if nothing had changed. Many calls that
    /// are a little longer pass it, and a few that are far longer do not.
    pub fn margin(&self, chance: f64) -> f64 {
        deviations(chance) * self.deviation
    }
}

/// The most by which the delays of any row differ between the runs of one side.
pub fn greatest_range(rows: &[Vec<RunReading>], design: Design) -> f64 {
    let ranges = rows.iter().flat_map(|row| sides(row, design)).map(|side| {
        let delays = side.iter().map(RunReading::delay);
        delays.clone().fold(0.0, f64::max) - delays.fold(f64::INFINITY, f64::min)
    });
    ranges.fold(0.0, f64::max)
}

/// Whether too many of all the late calls are on the new side to be there with this `chance`.
pub fn has_more_overruns(row: &[RunReading], design: Design, chance: f64) -> bool {
    let [[old_late, old_all], [new_late, new_all]] = sides(row, design).map(|side| {
        let counts = side.iter().filter_map(|it| it.late);
        [0, 1].map(|at| counts.clone().map(|it| it[at] as f64).sum::<f64>())
    });
    let (share, late) = (new_all / (old_all + new_all), old_late + new_late);
    new_late - late * share > deviations(chance) * (late * share * (1.0 - share)).sqrt()
}

fn deviations(chance: f64) -> f64 {
    Normal::ppf(1.0 - chance, 0.0, 1.0)
}
