//! The tree view of a comparison: what changed in each row.

mod summary;

use sigprof_core::table::{Cell, Table, Tone, text};

use crate::Options;
use crate::analyze::{Change, Comparison, Verdict};

pub use self::summary::failure;

pub fn table<'a>(comparison: &'a Comparison, options: &Options) -> Table<'a> {
    let Comparison {
        profile, changes, ..
    } = comparison;
    let mut table = Table::nested(profile, options.limits().shown(profile), "scope");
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
        .field("over_limit", |row| Cell::Flag(changes[row].is_over_limit))
        .figure("verdict", |row| remark(&changes[row]));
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
            of(|c| c.relative(c.seconds()).map(Cell::Change).into()),
        )
        .column(
            "noise",
            "noise",
            of(|c| c.noise.and_then(|n| c.relative(n)).map(Cell::Share).into()),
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
    table.figure("calls", of(|c| Cell::Text(calls(c).into())));
}

fn whole_calls(change: &Change) -> [u64; 2] {
    [change.old, change.new].map(|side| side.calls.round() as u64)
}

/// Such as `480`, or `480 → 960`.
fn calls(change: &Change) -> String {
    match whole_calls(change).map(text::count) {
        [old, new] if old == new => new,
        [old, new] => format!("{old} → {new}"),
    }
}

fn difference(seconds: f64) -> Cell {
    // Less is what converting clock rates leaves behind.
    const LEAST: f64 = 1e-11;
    Cell::Difference(if seconds.abs() < LEAST { 0.0 } else { seconds })
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Same => "same",
        Verdict::WithinNoise => "within noise",
        Verdict::Slower => "slower",
        Verdict::Faster => "faster",
        Verdict::Came => "new",
        Verdict::Gone => "gone",
    }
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
        Verdict::Same | Verdict::WithinNoise => Tone::Plain,
        Verdict::Slower => Tone::Slower,
        Verdict::Faster => Tone::Faster,
        Verdict::Came => Tone::New,
        Verdict::Gone => Tone::Gone,
    }
}
