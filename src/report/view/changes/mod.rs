//! The tree view of a comparison: what changed in each row.

pub mod gate;
mod phrases;
mod summary;

use sigprof_core::internal::table::{Cell, Table, Tone};

use self::phrases::{counts, difference, whole_calls, word};
use crate::Options;
use crate::analyze::{Change, Comparison, Verdict};

pub fn table<'a>(comparison: &'a Comparison, options: &Options) -> Table<'a> {
    let Comparison {
        profile, changes, ..
    } = comparison;
    let is_shown = (options.limits()).shown_of(profile, profile.header.run_ticks.unwrap_or(0));
    let mut table = Table::nested(profile, is_shown, "scope");
    table.change_captions(|row, caption| {
        caption.tone = tone(changes[row].verdict);
        caption.is_stressed = changes[row].is_cause;
    });
    table.field("shape", |row| {
        Cell::Text(profile.row_at(row).label().shape.clone())
    });
    add_figures(&mut table, changes, profile.header.nested);
    table
        .field("verdict", |row| {
            Cell::Text(word(changes[row].verdict).into())
        })
        .field("is_cause", |row| Cell::Flag(changes[row].is_cause))
        .field("over_limit", |row| Cell::Flag(changes[row].is_over_limit));
    add_real_time_columns(&mut table, changes);
    table.figure("verdict", |row| remark(&changes[row]));
    table.notes = summary::notes(comparison, options);
    table
}

fn add_figures<'a>(table: &mut Table<'a>, changes: &'a [Change], has_self_time: bool) {
    let of = |value: fn(&Change) -> Cell| move |row: usize| value(&changes[row]);
    table
        .column(
            "baseline_total_s",
            "baseline",
            of(|c| Cell::Seconds(c.old.total)),
        )
        .column("total_s", "total", of(|c| Cell::Seconds(c.new.total)))
        .column(
            "change",
            "change",
            of(|c| {
                relative(c.new.total - c.old.total, c.old.total)
                    .map(Cell::Change)
                    .into()
            }),
        )
        .column(
            "noise",
            "noise",
            of(|c| {
                c.noise
                    .and_then(|noise| relative(noise, c.judged[0]))
                    .map(Cell::Share)
                    .into()
            }),
        )
        .field("baseline_self_s", of(|c| Cell::Seconds(c.old.self_time)))
        .field("self_s", of(|c| Cell::Seconds(c.new.self_time)))
        .field("baseline_calls", of(|c| Cell::Count(whole_calls(c)[0])))
        .field("calls", of(|c| Cell::Count(whole_calls(c)[1])));
    if has_self_time {
        table.figure(
            "self change",
            of(|c| difference(c.new.self_time - c.old.self_time)),
        );
    }
    table.figure("calls", of(|c| Cell::Text(counts(whole_calls(c)).into())));
}

/// These come last, and only for runs that have them.
fn add_real_time_columns<'a>(table: &mut Table<'a>, changes: &'a [Change]) {
    let of = |value: fn(&Change) -> Option<Cell>| move |row: usize| value(&changes[row]).into();
    if changes.iter().any(|c| c.old.p99.or(c.new.p99).is_some()) {
        table
            .field("baseline_p99_s", of(|c| c.old.p99.map(Cell::Seconds)))
            .field("p99_s", of(|c| c.new.p99.map(Cell::Seconds)));
    }
    if changes
        .iter()
        .any(|c| c.old.overruns.or(c.new.overruns).is_some())
    {
        let count = |count: f64| Cell::Count(count.round() as u64);
        table
            .field("baseline_overruns", move |row| {
                changes[row].old.overruns.map(count).into()
            })
            .field("overruns", move |row| {
                changes[row].new.overruns.map(count).into()
            })
            .figure(
                "overruns",
                of(|c| Some(Cell::Text(phrases::overruns(c)?.into()))),
            );
    }
    table.figure(
        "judged by",
        of(|c| (c.is_beyond_totals()).then(|| Cell::Text(phrases::finding(c).into()))),
    );
}

fn relative(seconds: f64, baseline: f64) -> Option<f64> {
    (baseline > 0.0).then(|| seconds / baseline)
}

/// Rows that stayed the same get no word, so that the others stand out.
fn remark(change: &Change) -> Cell {
    match change.verdict {
        Verdict::Same => Cell::Absent,
        _ if change.is_over_limit => Cell::Text("over limit".into()),
        verdict => Cell::Text(word(verdict).into()),
    }
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Same | Verdict::WithinNoise | Verdict::More | Verdict::Fewer => Tone::Plain,
        Verdict::Wait => Tone::Waiting,
        Verdict::Slower => Tone::Slower,
        Verdict::Faster => Tone::Faster,
        Verdict::Came => Tone::New,
        Verdict::Gone => Tone::Gone,
    }
}
