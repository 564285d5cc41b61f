//! Gathers, for each row, the estimates by which it can be judged.

use super::Figures;
use super::delays::{self, Delays};
use super::noise::{Estimate, Noise};
use super::reading::{RunReading, sides};
use super::sample::{median, median_of_runs};

/// With fewer calls in a run, its 99th percentile is just its longest call.
const FEWEST_CALLS_FOR_P99: u64 = 100;

/// Interrupts alone move a 99th percentile by less than this.
const LEAST_P99_SECONDS: f64 = 100e-6;

/// A row is safely past what other programs do if it grew by this many times the most that is seen.
const RANGES_BEYOND_CHANCE: f64 = 2.0;

/// An estimate is `None` where it says nothing of the row.
pub struct Evidence {
    /// Medians over the runs of the baseline, and of the new side.
    pub figures: [Figures; 2],
    pub has_runs: [bool; 2],
    pub is_wait: bool,
    /// Of all its work.
    pub total: Option<Estimate>,
    /// With the baseline's typical time.
    pub typical: Option<(Estimate, f64)>,
    pub p99: Option<Estimate>,
    pub overruns: Option<Estimate>,
    pub self_time: Option<Estimate>,
    /// Only of an instant.
    pub calls: Option<Estimate>,
}

/// One for each of `rows`.
pub fn gather(
    rows: &[Vec<RunReading>],
    is_leaf: impl Fn(usize) -> bool,
    noise: Noise,
) -> impl Iterator<Item = Evidence> {
    let design = noise.design;
    let estimates = |applies: fn(&RunReading) -> bool, figure: fn(&RunReading) -> f64| {
        let series = |row: &Vec<_>| row.iter().all(applies).then(|| noise.series(row, figure))?;
        noise.estimates(rows.iter().map(series))
    };
    let total = estimates(|_| true, |it| it.figures.work);
    let self_time = estimates(|_| true, |it| it.figures.self_time);
    let p99 = estimates(
        |it| it.timed_calls >= FEWEST_CALLS_FOR_P99,
        |it| it.figures.p99.unwrap_or(0.0),
    );
    let overruns = estimates(|it| it.late.is_some(), share_of_late_calls);
    let calls = estimates(
        |it| it.figures.total == 0.0,
        |it| it.figures.calls.unwrap_or(0.0),
    );
    let typical = Vec::from_iter(rows.iter().map(|row| noise.series(row, typical_time(row))));
    let typical = noise.estimates_despite_drift(&typical, is_leaf);

    let chance = |of: &[Option<Estimate>]| noise.chance(of.iter().flatten().count());
    let (chance_of_time, chance_of_overruns) = (chance(&total), chance(&overruns));
    let beyond_chance = RANGES_BEYOND_CHANCE * delays::greatest_range(rows, design);
    rows.iter().enumerate().map(move |(at, row)| {
        let sides = sides(row, design);
        let figures = [0, 1].map(|side| medians(sides[side], design.runs[side]));
        let delays = Delays::of(row, design);
        let by_chance = |chance| delays.margin(chance).min(beyond_chance);
        let total = total[at].map(|total| {
            let floors = [chance_of_time, noise.chance(1)].map(by_chance);
            of_medians(
                total,
                figures.map(|it| it.work),
                floors,
                delays.from_scaling,
            )
        });
        // With neither durations nor repeats, the typical time is the total over again.
        let says_more = design.all_runs() > 2 || row.iter().all(|it| it.knows_typical);
        let old_typical = median_of_runs(sides[0].iter().map(typical_time(row)), design.runs[0]);
        let [old_p99, new_p99] = figures.map(|it| it.p99.unwrap_or(0.0));
        let has_longer_calls = new_p99 - old_p99 > LEAST_P99_SECONDS
            && delays.growth > delays.margin(chance_of_time) + delays.from_scaling;
        Evidence {
            figures,
            has_runs: sides.map(|side| !side.is_empty()),
            is_wait: row.iter().all(|it| it.is_wait),
            total,
            typical: (typical[at].filter(|_| says_more)).map(|it| (it, old_typical)),
            p99: p99[at].filter(|_| has_longer_calls),
            overruns: overruns[at]
                .filter(|_| delays::has_more_overruns(row, design, chance_of_overruns)),
            self_time: self_time[at],
            calls: calls[at],
        }
    })
}

/// All runs must give the same figure, so one that has no durations decides for the others.
fn typical_time(row: &[RunReading]) -> fn(&RunReading) -> f64 {
    match row.iter().all(|it| it.knows_typical) {
        true => |it| it.typical,
        false => |it| it.figures.work,
    }
}

/// Half a call more keeps a run with no late call within reach of one with a few.
fn share_of_late_calls(reading: &RunReading) -> f64 {
    (reading.late).map_or(0.0, |[late, all]| (late as f64 + 0.5) / all.max(1) as f64)
}

fn medians(side: &[RunReading], runs: usize) -> Figures {
    let figures = || side.iter().map(|it| it.figures);
    let of_all = |pick: fn(Figures) -> f64| median_of_runs(figures().map(pick), runs);
    let where_known = |pick: fn(Figures) -> Option<f64>| {
        (figures().any(|it| pick(it).is_some())).then(|| median(figures().filter_map(pick)))
    };
    let knows_calls = figures().all(|it| it.calls.is_some());
    Figures {
        total: of_all(|it| it.total),
        work: of_all(|it| it.work),
        self_time: of_all(|it| it.self_time),
        calls: knows_calls.then(|| of_all(|it| it.calls.unwrap_or(0.0))),
        p99: where_known(|it| it.p99),
        overruns: where_known(|it| it.overruns),
    }
}

/// Restates an estimate as one of the medians that the report shows, and no surer than it was.
/// The noise and the doubt are at least the seconds in `floors`, and both get `added` seconds more.
fn of_medians(estimate: Estimate, [old, new]: [f64; 2], floors: [f64; 2], added: f64) -> Estimate {
    if old <= 0.0 || new <= 0.0 {
        return estimate;
    }
    let change = (new / old).ln();
    let overstated = ((change - estimate.change) * change.signum()).max(0.0);
    let ratio = |seconds: f64| (seconds / old.min(new)).ln_1p();
    let widened = |margin: f64, floor| (margin + overstated).max(ratio(floor)) + ratio(added);
    let noise = estimate.noise.or((added > 0.0).then_some(0.0));
    Estimate {
        change,
        noise: noise.map(|noise| widened(noise, floors[0])),
        doubt: widened(estimate.doubt, floors[1]),
    }
}
