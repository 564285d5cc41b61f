//! The events view: each call in order.

use sigprof_core::model::Counts;
use sigprof_core::table::{Caption, Cell, Table, Tone};

use super::{View, runs};
use crate::Options;
use crate::analyze::{Findings, Kept, Plan, TimedCall};
use crate::calls::{Ending, Names, TextId};
use crate::error::Result;

/// Deeper lines state their depth instead of indenting further, so output stays linear.
const MAX_INDENT: u32 = 64;

impl View {
    /// Each call of a trace in order, thread by thread.
    pub const EVENTS: Self = Self {
        name: "events",
        help: "Each call in order, thread by thread (needs a trace)",
        takes: &["depth", "min_percent", "no_times"],
        plan: |_| Plan::calls(Kept::Timeline),
        prepare: |_, _| Ok(()),
        table,
    };
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let Findings {
        timeline, names, ..
    } = findings;
    let calls = &timeline.calls;
    let text = |id: TextId| Cell::Text(names[id].clone());
    let thread = |at: usize| runs::thread_name(calls[at].thread, findings);

    let mut table = Table::new(0..calls.len(), "call", |at| caption(&calls[at], names));
    table
        .field("thread", move |at| Cell::Text(thread(at).into()))
        .field("depth", |at| Cell::Count(calls[at].depth.into()))
        .field("name", move |at| text(calls[at].label.name))
        .field("shape", move |at| text(calls[at].label.shape))
        .field("detail", move |at| text(calls[at].detail))
        .field("open", |at| Cell::Flag(calls[at].ending == Ending::Open));
    if !options.no_times {
        table
            .column("start_s", "start", |at| {
                Cell::Moment(seconds(calls[at].start))
            })
            .column("duration_s", "duration", |at| duration(&calls[at]));
    }
    for &metric in Counts::METRICS {
        table.field(metric.key(), move |at| {
            Cell::Count(timeline.counts(&calls[at]).get(metric))
        });
    }
    let mut first = 0;
    for of_thread in calls.chunk_by(|a, b| a.thread == b.thread) {
        if of_thread.len() < calls.len() {
            let mut heading = Caption::named(format!("[{}]", thread(first)));
            heading.tone = Tone::Remainder;
            table.add_line(first, heading.into());
        }
        first += of_thread.len();
    }
    table.notes = runs::trace_notes(findings);
    Ok(table)
}

/// Such as `| | vmul C,C 480 (pulse 7)`.
fn caption(call: &TimedCall, names: &Names) -> Caption {
    let mut caption = Caption::named(names.label(call.label).to_string());
    caption.depth = call.depth as usize;
    caption.guides = "| ".repeat(call.depth.min(MAX_INDENT) as usize);
    if call.depth > MAX_INDENT {
        caption.guides += &format!("[level {}] ", call.depth + 1);
    }
    if !names[call.detail].is_empty() {
        caption.name += &format!(" ({})", names[call.detail]);
    }
    if call.ending == Ending::Open {
        caption.name += " [open]";
    }
    caption
}

fn duration(call: &TimedCall) -> Cell {
    ((call.ending != Ending::Instant).then(|| Cell::Seconds(seconds(call.duration)))).into()
}

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}
