//! Columns and names that several views share.

use sigprof_core::internal::table::{Cell, Table, Tone};
use sigprof_core::model::{Label, Metric};
use sigprof_core::{Profile, Row};

use crate::Options;
use crate::calls::By;

/// A longer path is named by its end.
const MOST_LEVELS_NAMED: usize = 8;

/// Such as `vmmul:vmul C,C 480`.
pub fn path(row: Row<'_>) -> String {
    let around = row.ancestry().take(MOST_LEVELS_NAMED).skip(1);
    let mut names = Vec::from_iter(around.map(Row::name));
    if row.depth() >= MOST_LEVELS_NAMED {
        names.push("…");
    }
    let prefix = String::from_iter(names.into_iter().rev().flat_map(|name| [name, ":"]));
    format!("{prefix}{}", row.label())
}

/// The times, calls and share, where an item is a row of `profile`.
pub fn add_times<'a>(table: &mut Table<'a>, profile: &'a Profile, whole_ticks: u64) {
    let add = |table: &mut Table<'a>, metric: Metric, heading| {
        table.column(metric.key(), heading, move |at| {
            Cell::of(metric, profile.row_at(at))
        });
    };
    add(table, Metric::Time, "total");
    table.show_busy_time(profile);
    add(table, Metric::SelfTime, "self");
    add(table, Metric::Calls, "calls");
    table.column("share", "share", move |at| {
        Cell::share(profile.row_at(at), whole_ticks)
    });
}

/// Sets off the items that wait from those that work.
pub fn mark_waits<'a>(table: &mut Table<'a>, is_wait: impl Fn(usize) -> bool + 'a) {
    table.change_captions(move |at, caption| {
        if is_wait(at) {
            caption.tone = Tone::Waiting;
            caption.add_remark("[wait]");
        }
    });
}

/// The first `count` items that pass the filter, with the columns that tell them apart.
pub fn named_table<'a>(
    count: usize,
    label: impl Fn(usize) -> Label + Copy + 'a,
    options: &Options,
) -> Table<'a> {
    let passing = (0..count).filter(|&at| options.selection().passes_filter(&label(at).name));
    let mut table = Table::new(passing, "name", move |at| (&label(at)).into());
    table.field("name", move |at| Cell::Text(label(at).name));
    let key = match options.by.unwrap_or_default() {
        By::Name => return table,
        By::Shape => "shape",
        By::Detail => "detail",
    };
    table.field(key, move |at| Cell::Text(label(at).shape));
    if !table.items.is_empty() && table.items.iter().all(|&at| label(at).shape.is_empty()) {
        let note = format!("No call here has a {key}, so there is a row for each name.");
        table.notes.push(note);
    }
    table
}
