//! How the calls of each row vary: their histogram, their budget and the worst overruns.

use serde::Serialize;
use sigprof_core::{Profile, Row};

use super::table::Positions;
use crate::view::histogram;

#[derive(Serialize)]
pub(super) struct CallSpread {
    row: u32,
    histogram: Option<Histogram>,
    budget: Option<f64>,
    late: Vec<LateBar>,
}

#[derive(Serialize)]
struct Histogram {
    /// Those of the histogram view that have calls: from, to, how many, and whether they are late.
    bins: Vec<(f64, f64, u64, bool)>,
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
            histogram: Histogram::new(row),
            budget,
            late,
        };
        (spread.histogram.is_some() || budget.is_some()).then_some(spread)
    })
}

impl Histogram {
    fn new(row: Row<'_>) -> Option<Self> {
        if row.totals().durations.calls() < 2 {
            return None;
        }
        let bins = histogram::bins(row).into_iter().filter(|bin| bin.calls > 0);
        Some(Self {
            bins: Vec::from_iter(bins.map(|bin| (bin.from, bin.to, bin.calls, bin.is_late))),
            median: row.percentile(0.5)?.as_secs_f64(),
            p99: row.percentile(0.99)?.as_secs_f64(),
        })
    }
}
