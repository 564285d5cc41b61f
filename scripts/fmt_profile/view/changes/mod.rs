//! The tree view with `--baseline`: what changed in each row.

mod summary;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::text;

use super::{Print, Sheet, Title, Value, tree};
use crate::analyze::{Change, Comparison, Verdict, levels};
use crate::job::Job;

pub use self::summary::{OverLimit, gate};

pub(super) fn show(job: &Job<'_>, print: Print<'_>) -> Result<()> {
    let comparison = job.compare(job.loader.each_run(&job.options.inputs)?)?;
    let outline = Outline::new(&comparison.tree);
    let shown = job.limits(levels(&comparison.tree)).shown(&outline);
    print(&sheet(&comparison, &outline, &shown))?;
    Ok(gate(&comparison)?)
}

pub fn sheet<'a>(
    comparison: &'a Comparison,
    outline: &'a Outline<'a>,
    shown: &[bool],
) -> Sheet<'a> {
    let Comparison { tree, changes, .. } = comparison;
    let mut sheet = tree::nested_sheet(outline, shown, "scope");
    let title = sheet.title;
    sheet.title = Box::new(move |row| Title {
        style: style(&changes[row]),
        ..title(row)
    });
    sheet.data("shape", |row| Value::text(&tree.nodes[row].label.shape));
    add_figures(&mut sheet, changes, tree.header.nested);
    sheet
        .data("verdict", |row| {
            Value::Text(word(changes[row].verdict).into())
        })
        .data("is_cause", |row| Value::Flag(changes[row].is_cause))
        .data("over_limit", |row| Value::Flag(changes[row].is_over_limit))
        .column(None, Some("verdict"), |row| remark(&changes[row]));
    sheet.notes = summary::notes(comparison);
    sheet
}

fn add_figures<'a>(sheet: &mut Sheet<'a>, changes: &'a [Change], has_self_time: bool) {
    let of = |value: fn(&Change) -> Value| move |row: usize| value(&changes[row]);
    sheet
        .figure(
            "baseline_total_s",
            "baseline",
            of(|c| Value::Seconds(c.old.total)),
        )
        .figure("total_s", "total", of(|c| Value::Seconds(c.new.total)))
        .figure(
            "change",
            "change",
            of(|c| c.relative(c.seconds()).map(Value::Change).into()),
        )
        .figure(
            "noise",
            "noise",
            of(|c| c.noise.and_then(|n| c.relative(n)).map(Value::Share).into()),
        )
        .data("baseline_self_s", of(|c| Value::Seconds(c.old.self_time)))
        .data("self_s", of(|c| Value::Seconds(c.new.self_time)))
        .data("baseline_calls", of(|c| Value::Count(whole_calls(c)[0])))
        .data("calls", of(|c| Value::Count(whole_calls(c)[1])));
    if has_self_time {
        sheet.column(
            None,
            Some("self change"),
            of(|c| difference(c.new.self_time - c.old.self_time)),
        );
    }
    sheet.column(None, Some("calls"), of(|c| Value::Text(calls(c).into())));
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

fn difference(seconds: f64) -> Value {
    // Less is what converting clock rates leaves behind.
    const LEAST: f64 = 1e-11;
    Value::Difference(if seconds.abs() < LEAST { 0.0 } else { seconds })
}

pub fn word(verdict: Verdict) -> &'static str {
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
fn remark(change: &Change) -> Value {
    match change.verdict {
        Verdict::Same => Value::Absent,
        _ if change.is_over_limit => Value::Text("over limit".into()),
        verdict => Value::Text(word(verdict).into()),
    }
}

fn style(change: &Change) -> Style {
    let style = match change.verdict {
        Verdict::Same | Verdict::WithinNoise => Style::new(),
        Verdict::Slower => AnsiColor::Red.on_default(),
        Verdict::Faster => AnsiColor::Green.on_default(),
        Verdict::Came | Verdict::Gone => AnsiColor::Yellow.on_default(),
    };
    if change.is_cause { style.bold() } else { style }
}
