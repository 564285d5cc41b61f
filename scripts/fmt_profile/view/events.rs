//! The events view: each call in order.

use std::fmt;

use anyhow::Result;
use sigprof_core::__private::text;

use super::{Print, Sheet, Title, Value, View, runs};
use crate::analyze::Timeline;
use crate::calls::{Call, Ending, Names, Run};
use crate::job::Job;

pub const VIEW: View = View {
    name: "events",
    help: "Each call in order, thread by thread (needs a trace)",
    options: &["--depth", "--min-percent", "--no-times"],
    show,
};

/// Deeper lines state their depth instead of indenting further, so output stays linear.
const MAX_INDENT: u32 = 64;

fn show(job: &Job<'_>, print: Print<'_>) -> Result<()> {
    let mut timeline = Timeline::default();
    let names = &job.stream(&mut timeline)?;
    timeline.apply(&job.limits(timeline.levels()));
    let Timeline { calls, runs, .. } = &timeline;
    let has_times = !job.options.no_times;
    let thread = |row: usize| runs::thread_name(calls[row].thread, names, runs);

    let mut sheet = Sheet::new(0..calls.len(), "call", |row| title(&calls[row], names));
    sheet
        .figure("thread", "thread", |row| Value::Text(thread(row).into()))
        .data("depth", |row| Value::Count(calls[row].depth.into()))
        .data("name", |row| Value::text(&names[calls[row].label.name]))
        .data("shape", |row| Value::text(&names[calls[row].label.shape]))
        .data("detail", |row| Value::text(&names[calls[row].detail]))
        .data("open", |row| Value::Flag(calls[row].ending == Ending::Open));
    if has_times {
        sheet
            .figure("start_s", "start", |row| {
                Value::Seconds(seconds(calls[row].start))
            })
            .figure("duration_s", "duration", |row| duration(&calls[row]));
    }
    sheet.notes = runs::trace_notes(runs);
    sheet.text = Some(Box::new(move |out, _| {
        write_text(out, calls, runs, names, has_times)
    }));
    print(&sheet)
}

fn write_text(
    out: &mut dyn fmt::Write,
    calls: &[Call],
    runs: &[Run],
    names: &Names,
    has_times: bool,
) -> fmt::Result {
    if has_times {
        writeln!(out, "{:>14}  {:>8}  call", "start (s)", "duration")?;
    }
    for thread in calls.chunk_by(|a, b| a.thread == b.thread) {
        if thread.len() < calls.len() {
            let name = runs::thread_name(thread[0].thread, names, runs);
            writeln!(out, "[{}]", text::printable(&name))?;
        }
        for call in thread {
            if has_times {
                let duration = duration(call).to_string();
                write!(out, "{:>14.9}  {duration:>8}  ", seconds(call.start))?;
            }
            let Title { guides, name, .. } = title(call, names);
            writeln!(out, "{guides}{}", text::printable(&name))?;
        }
    }
    (runs::trace_notes(runs).iter()).try_for_each(|note| writeln!(out, "{note}"))
}

/// Such as `| | vmul C,C 480 (pulse 7)`.
fn title(call: &Call, names: &Names) -> Title {
    let mut guides = "| ".repeat(call.depth.min(MAX_INDENT) as usize);
    if call.depth > MAX_INDENT {
        guides += &format!("[level {}] ", call.depth + 1);
    }
    let mut name = names[call.label.name].to_string();
    let (shape, detail) = (&names[call.label.shape], &names[call.detail]);
    if !shape.is_empty() {
        name += &format!(" {shape}");
    }
    if !detail.is_empty() {
        name += &format!(" ({detail})");
    }
    if call.ending == Ending::Open {
        name += " [open]";
    }
    Title {
        guides,
        name,
        ..Title::default()
    }
}

fn duration(call: &Call) -> Value {
    ((call.ending != Ending::Instant).then(|| Value::Seconds(seconds(call.ticks())))).into()
}

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}
