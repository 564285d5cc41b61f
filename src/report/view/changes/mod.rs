//! The tree view of a comparison: what changed in each row.

pub mod gate;
mod phrases;
mod summary;

use sigprof_core::internal::table::{Cell, Table, Tone};

use self::phrases::{counts, difference, figure, noise, whole_calls, word};
use crate::Options;
use crate::analyze::{Change, Comparison, Symptom, Verdict};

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
    add_times(&mut table, changes);
    add_self_time_and_calls(&mut table, changes, profile.header.nested);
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

/// Each change stands to the left of its noise, so that a verdict can be read off its line.
fn add_times<'a>(table: &mut Table<'a>, changes: &'a [Change]) {
    let of = |value: fn(&Change) -> Option<Cell>| move |row: usize| value(&changes[row]).into();
    table
        .column(
            "baseline_total_s",
            "baseline",
            of(|c| Some(Cell::Seconds(c.old.total))),
        )
        .column("total_s", "total", of(|c| Some(Cell::Seconds(c.new.total))))
        .column(
            "change",
            "change",
            of(|c| relative(c.old.total, c.new.total)),
        )
        .figure(
            "without waits",
            of(|c| relative(c.old.work, c.new.work).filter(|_| has_waits(c))),
        )
        .figure("noise", of(|c| c.total.map(noise)))
        .figure("typical", of(|c| Some(Cell::Change(c.typical?.change()))))
        .figure("noise", of(|c| c.typical.map(noise)))
        .field("noise", of(|c| c.finding?.noise().map(Cell::Share)))
        .field(
            "judged_by",
            of(|c| Some(Cell::Text(figure(c.symptom()?).into()))),
        )
        .field(
            "judged_change",
            of(|c| Some(Cell::Change(c.finding?.change()))),
        );
}

fn add_self_time_and_calls<'a>(table: &mut Table<'a>, changes: &'a [Change], has_self_time: bool) {
    let of = |value: fn(&Change) -> Cell| move |row: usize| value(&changes[row]);
    table
        .field("baseline_self_s", of(|c| Cell::Seconds(c.old.self_time)))
        .field("self_s", of(|c| Cell::Seconds(c.new.self_time)))
        .field(
            "baseline_calls",
            of(|c| whole_calls(c)[0].map(Cell::Count).into()),
        )
        .field("calls", of(|c| whole_calls(c)[1].map(Cell::Count).into()));
    if has_self_time {
        table.figure(
            "self change",
            of(|c| difference(c.new.self_time - c.old.self_time)),
        );
    }
    table.figure(
        "calls",
        of(|c| {
            counts(whole_calls(c))
                .map(|it| Cell::Text(it.into()))
                .into()
        }),
    );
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
        of(|c| is_about_slow_calls(c).then(|| Cell::Text(phrases::finding(c).into()))),
    );
}

fn is_about_slow_calls(change: &Change) -> bool {
    matches!(change.symptom(), Some(Symptom::P99 | Symptom::Overruns))
}

fn has_waits(change: &Change) -> bool {
    change.total.is_some() && [change.old, change.new].iter().any(|it| it.work < it.total)
}

fn relative(old: f64, new: f64) -> Option<Cell> {
    (old > 0.0).then(|| Cell::Change((new - old) / old))
}

/// Rows that stayed the same get no word, so that the others stand out.
fn remark(change: &Change) -> Cell {
    match change.verdict {
        Verdict::Same => Cell::Absent,
        Verdict::TooSmall => Cell::Text("too small".into()),
        _ if change.is_over_limit => Cell::Text("over limit".into()),
        verdict => Cell::Text(word(verdict).into()),
    }
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Same
        | Verdict::TooSmall
        | Verdict::WithinNoise
        | Verdict::More
        | Verdict::Fewer => Tone::Plain,
        Verdict::Wait => Tone::Waiting,
        Verdict::Slower => Tone::Slower,
        Verdict::Faster => Tone::Faster,
        Verdict::Came => Tone::New,
        Verdict::Gone => Tone::Gone,
    }
}
