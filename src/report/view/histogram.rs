//! The histogram view: how many calls of a row took how long.

use std::cmp::Reverse;
use std::rc::Rc;

use sigprof_core::Row;
use sigprof_core::internal::table::{Caption, Cell, Table, Tone, text};
use sigprof_core::model::Metric;

use super::{View, columns, runs};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::calls::Rows;
use crate::choice::Choice;
use crate::error::Result;

const MOST_BINS: f64 = 20.0;
/// A narrower bin would show the recorder's buckets, and not the program.
const LEAST_BIN_RATIO: f64 = 1.05;
const LONGEST_BAR: f64 = 40.0;
/// Shorter calls share the first bin, since the scale is logarithmic.
const LEAST_SECONDS: f64 = 1e-9;

impl View {
    /// The durations of one row's calls, in bins on a logarithmic scale.
    pub const HISTOGRAM: Self = Self {
        name: "histogram",
        help: "How many calls of one row took how long; --filter picks the row",
        takes: &[Choice::Top],
        plan: |_| Plan::rows(Rows::WithPercentiles),
        prepare: |_, _| Ok(()),
        table,
    };
}

pub struct Bin<'a> {
    row: Row<'a>,
    pub from: f64,
    pub to: f64,
    pub calls: u64,
    /// Its calls and those of the row's earlier bins.
    calls_so_far: u64,
    /// The calls of the row's fullest bin.
    most_calls: u64,
    pub is_late: bool,
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let passes = |row: &Row<'_>| options.selection().passes_filter(row.name());
    let mut rows = Vec::from_iter(findings.profile.rows().filter(passes));
    let has_match = !rows.is_empty();
    rows.retain(|&row| finished(row) > 0);
    // With no filter, this puts a program's frames first.
    rows.sort_by_key(|&it| {
        Reverse((
            it.budget().is_some(),
            finished(it) > 1,
            !it.is_wait(),
            it.total(),
        ))
    });
    let others = rows.drain(options.top.unwrap_or(1).min(rows.len())..).len();
    let bins = Rc::new(Vec::from_iter(rows.iter().copied().flat_map(bins)));
    let of = |cell: fn(&Bin<'_>) -> Cell| {
        let bins = bins.clone();
        move |at: usize| cell(&bins[at])
    };

    let drawn = bins.clone();
    let mut table = Table::new(0..bins.len(), "histogram", move |at| bar(&drawn[at]));
    table
        .field("path", of(|it| Cell::path(it.row)))
        .field("shape", of(|it| Cell::Text(it.row.label().shape.clone())))
        .column("from_s", "from", of(|it| Cell::Seconds(it.from)))
        .column("to_s", "to", of(|it| Cell::Seconds(it.to)))
        .column("calls", "calls", of(|it| Cell::Count(it.calls)))
        .column(
            "share_so_far",
            "so far",
            of(|it| Cell::Share(it.calls_so_far as f64 / finished(it.row) as f64)),
        )
        .field("is_late", of(|it| Cell::Flag(it.is_late)));
    let mut first = 0;
    for of_row in bins.chunk_by(|a, b| a.row.index() == b.row.index()) {
        table.add_line(first, heading(of_row[0].row).into());
        first += of_row.len();
    }
    if has_match {
        table.if_empty = "This profile has no durations of finished calls for these rows.".into();
    }
    table.notes.extend((others > 0).then(|| {
        let [filter, top] = [Choice::Filter, Choice::Top].map(|it| options.name(it));
        let others = text::count(others as u64);
        format!("Other rows: {others}. Pick one with {filter}, or show more with {top}.")
    }));
    table.notes.extend(runs::totals_notes(findings));
    Ok(table)
}

fn finished(row: Row<'_>) -> u64 {
    row.totals().durations.calls()
}

/// The row must have durations. If it has a budget, a bin ends there.
pub fn bins(row: Row<'_>) -> Vec<Bin<'_>> {
    let seconds = |time: Option<std::time::Duration>| time.map(|time| time.as_secs_f64());
    let least = seconds(row.shortest().or(row.percentile(0.0))).unwrap_or(0.0);
    let most = seconds(row.longest().or(row.percentile(1.0))).map_or(least, |it| it.max(least));
    let [low, high] = [least, most].map(|it| it.max(LEAST_SECONDS));
    let step = ((high / low).ln() / MOST_BINS).max(LEAST_BIN_RATIO.ln());
    let budget = seconds(row.budget());
    // Calls past the tightest of several budgets need not be late.
    let has_late_calls = budget.is_some() && row.totals().get(Metric::Overruns) != Some(0);
    let anchor = budget.unwrap_or(high).max(LEAST_SECONDS);
    // Bin 0 ends at the anchor, and includes it.
    let number = |seconds: f64| ((seconds.clamp(low, high) / anchor).ln() / step).ceil() as i64;
    let edge = |number: i64| (anchor * (number as f64 * step).exp()).clamp(least, most);

    let first = number(low);
    let mut calls = vec![0_u64; (number(high) - first) as usize + 1];
    for (seconds, count) in row.totals().durations.buckets() {
        let bin = &mut calls[(number(seconds) - first) as usize];
        *bin = bin.saturating_add(count);
    }
    let (most_calls, mut calls_so_far) = (calls.iter().copied().max().unwrap_or(0), 0_u64);
    let bin = |(calls, number): (u64, i64)| {
        calls_so_far = calls_so_far.saturating_add(calls);
        Bin {
            row,
            from: if number == first {
                least
            } else {
                edge(number - 1)
            },
            to: edge(number),
            calls,
            calls_so_far,
            most_calls,
            is_late: has_late_calls && number > 0,
        }
    };
    calls.into_iter().zip(first..).map(bin).collect()
}

/// Even one call in a million has a mark.
fn bar(bin: &Bin<'_>) -> Caption {
    let length = (bin.calls as f64 / bin.most_calls as f64 * LONGEST_BAR).ceil() as usize;
    let mut caption = Caption::named(format!("│{}", "█".repeat(length)));
    if bin.is_late && bin.calls > 0 {
        caption.tone = Tone::Slower;
        caption.add_remark("[late]");
    }
    caption
}

fn heading(row: Row<'_>) -> Caption {
    let mut caption = Caption::named(columns::path(row));
    caption.is_stressed = true;
    if let Some(budget) = row.budget() {
        caption.remark = format!("budget {}", text::duration(budget.as_secs_f64()));
    }
    caption
}
