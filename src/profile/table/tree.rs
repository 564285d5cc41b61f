//! The nested report: the table that a profile prints as, and that the tree view adds to.

use super::remainders::Remainders;
use super::times::{SHARE, TOTAL, WALL, cells};
use super::{Caption, Cell, Table, Tone, notes, text};
use crate::model::Metric;
use crate::{Profile, Row};

/// A row with this share as its self time is stressed.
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
        let (whole_ticks, has_one_time) = (profile.whole_ticks(), profile.has_one_time());
        let remainders = Remainders {
            profile,
            whole_ticks,
            has_one_time,
        };
        let lines_under = |parent, has_rows, hidden: &[_]| match has_rows {
            true => remainders.under(parent, hidden),
            false => remainders.alone(parent, hidden),
        };
        let mut table = Self::with_remainders(profile, &is_shown, "scope", lines_under);
        table.change_captions(move |at, caption| {
            let row = profile.row_at(at);
            caption.is_stressed =
                row.totals().self_ticks as f64 >= HOT_SHARE * whole_ticks.max(1) as f64;
            add_marks(caption, row, profile);
        });

        let share = move |at| Cell::share(profile.row_at(at), whole_ticks);
        let wall = |at| Cell::wall(profile.row_at(at));
        table.add_first_fields(profile, share);
        match has_one_time {
            true => table.figure(TOTAL, cells(Metric::Time, profile)),
            false => table.figure(WALL, wall),
        };
        table.add_first_figures(profile);
        extend(&mut table);
        table.add_percentile_fields(profile);
        table.add_measured(profile);
        table.field("wall_s", wall).figure(SHARE, share);

        table.title = notes::title(&profile.header);
        if profile.nodes().is_empty() {
            table.if_empty = "No scopes were recorded.".into();
        }
        let shown = Vec::from_iter(table.items.iter().map(|&at| profile.row_at(at)));
        table.notes = notes::of_overruns(profile);
        table.notes.extend(notes::of_gauges(profile));
        table.notes.extend(notes::of_rows(profile, &shown));
        let of_functions = notes::of_functions(&table, profile);
        table.notes.extend(of_functions);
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
        self.field("mflops", move |at| mflops(row(at)));
        self.add_fields(profile, &[Metric::Bytes, Metric::Busy]);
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

    fn add_first_figures(&mut self, profile: &'a Profile) {
        let row = |at| profile.row_at(at);
        self.show_busy_time(profile);
        if profile.header.nested {
            self.figure("self", cells(Metric::SelfTime, profile));
        }
        self.figure("calls", cells(Metric::Calls, profile));
        self.figure("mean", move |at| {
            let totals = row(at).totals();
            let less = |all: u64, metric| all.saturating_sub(totals.get(metric).unwrap_or(0));
            let calls = less(totals.calls, Metric::Abandoned);
            let mean = profile
                .header
                .seconds(less(totals.ticks, Metric::AbandonedTime))
                / calls as f64;
            ((calls > 0 && !totals.lacks_calls).then_some(Cell::Seconds(mean))).into()
        });
        self.figure("MFLOP/s", move |at| mflops(row(at)));
    }
}

fn mflops(row: Row<'_>) -> Cell {
    Cell::rate_of(row.covered_ops() as f64 / 1e6, row)
}

fn add_marks(caption: &mut Caption, row: Row<'_>, profile: &Profile) {
    if row.is_wait() {
        caption.tone = Tone::Waiting;
        caption.add_remark("[wait]");
    }
    if let Some(threads) = row.threads().filter(|&threads| threads >= 1.05) {
        caption.add_remark(&format!("[{threads:.1} threads]"));
    }
    match row.open_calls() {
        0 => {}
        calls if calls == row.calls() => caption.add_remark("[open]"),
        calls => caption.add_remark(&format!("[{} open]", text::count(calls))),
    }
    if row.get(Metric::UntimedCalls).is_some() {
        caption.add_remark("[estimated]");
    }
    if is_distorted(row, profile) {
        caption.add_remark("*");
    }
}

/// Whether a row's own scopes, with those inside them, cost over a tenth of its time.
pub(super) fn is_distorted(row: Row<'_>, profile: &Profile) -> bool {
    let cost = profile.header.scope_cost_ticks.unwrap_or(0.0) * row.covered_calls() as f64;
    row.busy_ticks() > 0 && cost > row.busy_ticks().max(row.totals().ticks) as f64 / 10.0
}
