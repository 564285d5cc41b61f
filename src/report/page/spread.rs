//! How the calls of each row vary: their histogram, their budget and the worst overruns.

use serde::Serialize;
use sigprof_core::{Profile, Row};

use super::table::Positions;

const MOST_BINS: usize = 48;

/// A bin spans at least this much of an octave, which is no finer than durations are recorded.
const LEAST_BIN_OCTAVES: f64 = 1.0 / 24.0;

/// Calls that took no time have no place on a logarithmic axis, and count as this many seconds.
const SHORTEST_CALL: f64 = 1e-9;

#[derive(Serialize)]
pub(super) struct CallSpread {
    row: u32,
    histogram: Option<Bins>,
    budget: Option<f64>,
    late: Vec<LateBar>,
}

/// Each bin ends at the same multiple of its beginning.
#[derive(Serialize)]
struct Bins {
    least: f64,
    most: f64,
    counts: Vec<u64>,
    median: f64,
    p99: f64,
}

#[derive(Serialize)]
struct LateBar {
    start: f64,
    seconds: f64,
}

/// Of the rows that are shown, and have a budget or several calls.
pub(super) fn all(profile: &Profile, positions: &Positions) -> impl Iterator<Item = CallSpread> {
    profile.rows().filter_map(|row| {
        let budget = row.budget().map(|budget| budget.as_secs_f64());
        let mut late = Vec::from_iter(row.worst_overruns().iter().map(|overrun| LateBar {
            start: overrun.start.as_secs_f64(),
            seconds: overrun.duration.as_secs_f64(),
        }));
        late.sort_by(|a, b| a.start.total_cmp(&b.start));
        let spread = CallSpread {
            row: positions.of(row.index())?,
            histogram: Bins::new(row, budget),
            budget,
            late,
        };
        (spread.histogram.is_some() || budget.is_some()).then_some(spread)
    })
}

impl Bins {
    /// They reach as far as the budget, so that the margin shows.
    fn new(row: Row<'_>, budget: Option<f64>) -> Option<Self> {
        let durations = Some(&row.totals().durations).filter(|it| it.calls() > 1)?;
        let octave = |seconds: f64| seconds.max(SHORTEST_CALL).log2();
        let octaves = || {
            (durations
                .buckets()
                .map(|(seconds, _)| seconds)
                .chain(budget))
            .map(octave)
        };
        let first = octaves().reduce(f64::min)? - LEAST_BIN_OCTAVES;
        let span = octaves().reduce(f64::max)? + LEAST_BIN_OCTAVES - first;
        let bins = MOST_BINS.min((span / LEAST_BIN_OCTAVES) as usize).max(1);
        let mut counts = vec![0_u64; bins];
        for (seconds, calls) in durations.buckets() {
            let bin = ((octave(seconds) - first) / span * bins as f64) as usize;
            let count = &mut counts[bin.min(bins - 1)];
            *count = count.saturating_add(calls);
        }
        Some(Self {
            least: first.exp2(),
            most: (first + span).exp2(),
            counts,
            median: row.percentile(0.5)?.as_secs_f64(),
            p99: row.percentile(0.99)?.as_secs_f64(),
        })
    }
}
