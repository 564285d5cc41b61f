//! The nested report: the table that a profile prints as, and that the tree view adds to.

use super::measured::cells;
use super::remainders::Remainders;
use super::{Caption, Cell, Table, Tone, notes, text};
use crate::model::Metric;
use crate::{Profile, Row};

/// A row with this share of the run as its self time is stressed.
const HOT_SHARE: f64 = 0.1;

impl<'a> Table<'a> {
    /// The nested report of the rows of `profile` for which `is_shown` holds, with lines for the
    /// time that they leave unexplained. An item is a row's [index](Row::index).
    ///
    /// `extend` may add columns, which come after the usual ones and before the share.
    pub fn tree(
        profile: &'a Profile,
        is_shown: impl Fn(Row<'a>) -> bool,
        extend: impl FnOnce(&mut Self),
    ) -> Self {
        let whole_ticks = profile.whole_ticks();
        let share = move |ticks: u64| ticks as f64 / whole_ticks.max(1) as f64;
        let remainders = Remainders {
            profile,
            whole_ticks,
            wall_heading: if has_busy_time(profile) {
                "wall"
            } else {
                "total"
            },
        };
        let lines_under = |parent, hidden: &[_]| remainders.under(parent, hidden);
        let mut table = Self::with_remainders(profile, &is_shown, "scope", lines_under);
        table.change_captions(move |at, caption| {
            let row = profile.row_at(at);
            caption.is_stressed = !row.is_wait() && share(row.totals().self_ticks) >= HOT_SHARE;
            add_marks(caption, row, profile);
        });

        let share = move |at| Cell::Share(share(profile.row_at(at).totals().ticks));
        table.add_first_fields(profile, share);
        table.add_first_figures(profile, remainders.wall_heading);
        extend(&mut table);
        table.add_percentile_fields(profile);
        table.add_measured(profile);
        table.figure("share", share);

        table.title = notes::title(&profile.header);
        if profile.nodes().is_empty() {
            table.if_empty = "No scopes were recorded.".into();
        }
        let shown = Vec::from_iter(table.items.iter().map(|&at| profile.row_at(at)));
        table.notes = notes::of_overruns(profile);
        table.notes.extend(notes::of_gauges(profile));
        table.notes.extend(notes::of_rows(profile, &shown));
        table.notes.extend(notes::caveats(profile));
        table
    }

    /// These keep their order, since a CSV file may be read by position.
    fn add_first_fields(&mut self, profile: &'a Profile, share: impl Fn(usize) -> Cell + 'a) {
        let row = |at| profile.row_at(at);
        self.field("shape", move |at| Cell::Text(row(at).label().shape.clone()));
        self.add_fields(profile, &[Metric::Time, Metric::SelfTime, Metric::Calls]);
        self.field("share", share);
        self.add_fields(profile, &[Metric::Ops]);
        self.field("mflops", move |at| mflops(row(at), profile));
        self.add_fields(profile, &[Metric::Bytes]);
        self.field("busy_s", move |at| busy(row(at), profile));
        self.add_fields(
            profile,
            &[Metric::Shortest, Metric::Longest, Metric::OpenCalls],
        );
    }

    fn add_fields(&mut self, profile: &'a Profile, metrics: &[Metric]) {
        for &metric in metrics {
            self.field(metric.key(), cells(metric, profile));
        }
    }

    fn add_first_figures(&mut self, profile: &'a Profile, wall_heading: &'static str) {
        let row = |at| profile.row_at(at);
        self.figure(wall_heading, cells(Metric::Time, profile));
        self.figure("busy", move |at| {
            let differs = differ(row(at).totals().ticks, row(at).busy_ticks());
            differs.then(|| busy(row(at), profile)).into()
        });
        if profile.header.nested {
            let is_parallel = profile.rows().any(|row| threads(row).is_some());
            let heading = if is_parallel { "self busy" } else { "self" };
            self.figure(heading, cells(Metric::SelfTime, profile));
        }
        self.figure("calls", cells(Metric::Calls, profile));
        self.figure("mean", move |at| {
            let mean = seconds(row(at), profile) / row(at).calls() as f64;
            (row(at).calls() > 0).then_some(Cell::Seconds(mean)).into()
        });
        self.figure("MFLOP/s", move |at| mflops(row(at), profile));
    }
}

fn seconds(row: Row<'_>, profile: &Profile) -> f64 {
    profile.header.seconds(row.totals().ticks)
}

fn busy(row: Row<'_>, profile: &Profile) -> Cell {
    Cell::Seconds(profile.header.seconds(row.busy_ticks()))
}

fn mflops(row: Row<'_>, profile: &Profile) -> Cell {
    Cell::rate(row.covered_ops() as f64 / 1e6, seconds(row, profile))
}

fn add_marks(caption: &mut Caption, row: Row<'_>, profile: &Profile) {
    if row.is_wait() {
        caption.tone = Tone::Waiting;
        caption.add_remark("[wait]");
    }
    if let Some(threads) = threads(row).filter(|&threads| threads >= 1.05) {
        caption.add_remark(&format!("[{threads:.1} threads]"));
    }
    match row.open_calls() {
        0 => {}
        calls if calls == row.calls() => caption.add_remark("[open]"),
        calls => caption.add_remark(&format!("[{} open]", text::count(calls))),
    }
    if is_distorted(row, profile) {
        caption.add_remark("*");
    }
}

/// Whether wall time and busy time differ by more than rounding can explain.
pub(super) fn differ(wall_ticks: u64, busy_ticks: u64) -> bool {
    wall_ticks.abs_diff(busy_ticks) > wall_ticks / 100
}

pub(super) fn has_busy_time(profile: &Profile) -> bool {
    (profile.rows()).any(|row| differ(row.totals().ticks, row.busy_ticks()))
}

/// How many threads worked under `row` on average, if that is more than one.
pub(super) fn threads(row: Row<'_>) -> Option<f64> {
    let (wall, busy) = (row.totals().ticks, row.busy_ticks());
    (wall > 0 && busy > wall && differ(wall, busy)).then(|| busy as f64 / wall as f64)
}

/// Whether a row's own scopes, with those inside them, cost over a tenth of its time.
pub(super) fn is_distorted(row: Row<'_>, profile: &Profile) -> bool {
    let cost = profile.header.scope_cost_ticks.unwrap_or(0.0) * row.covered_calls() as f64;
    row.busy_ticks() > 0 && cost > row.busy_ticks().max(row.totals().ticks) as f64 / 10.0
}
