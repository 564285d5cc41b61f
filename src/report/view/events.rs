//! The events view: each call in order.

use sigprof_core::internal::Counts;
use sigprof_core::internal::table::{Caption, Cell, Table, Tone};

use super::{View, runs};
use crate::Options;
use crate::analyze::{Findings, Kept, Plan, TimedCall};
use crate::calls::{Budget, Ending, TextId};
use crate::choice::Choice;
use crate::error::Result;

/// Deeper lines state their depth instead of indenting further, so output stays linear.
const MAX_INDENT: u32 = 64;

impl View {
    /// Each call of a trace in order, thread by thread, and then each flow.
    pub const EVENTS: Self = Self {
        name: "events",
        help: "Each call in order, thread by thread (needs a trace, or late calls)",
        takes: &[Choice::Depth, Choice::MinPercent, Choice::NoTimes],
        plan: |_| Plan::calls(Kept::Timeline),
        prepare: |_, _| Ok(()),
        table,
    };
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let Findings {
        timeline, names, ..
    } = findings;
    let (calls, flows) = (&timeline.calls, &timeline.flows);
    let count = calls.len() + flows.len();
    let call = move |at: usize| (calls.get(at)).unwrap_or_else(|| &flows[at - calls.len()].call);
    let text = |id: TextId| Cell::Text(names[id].clone());
    let thread = move |at: usize| runs::thread_name(call(at).thread, findings);

    let mut table = Table::new(0..count, "call", move |at| caption(call(at), findings));
    table
        .field("thread", move |at| Cell::Text(thread(at).into()))
        .field("depth", move |at| Cell::Count(call(at).depth.into()))
        .field("name", move |at| text(call(at).label.name))
        .field("shape", move |at| text(call(at).label.shape))
        .field("detail", move |at| text(call(at).detail))
        .field("open", move |at| {
            Cell::Flag(call(at).ending == Ending::Open)
        });
    if !options.no_times {
        table
            .column("start_s", "start", move |at| {
                Cell::Moment(seconds(call(at).start))
            })
            .column("duration_s", "duration", move |at| duration(call(at)));
    }
    for metric in Counts::METRICS {
        table.field(metric.key(), move |at| {
            let counts = timeline.particulars(call(at)).counts;
            let is_known = !findings.has_stretches || counts != Counts::default();
            is_known.then(|| Cell::Count(counts.get(metric))).into()
        });
    }
    let budget = move |at| timeline.particulars(call(at)).budget.map(Budget::ticks);
    table
        .field("is_wait", move |at| Cell::Flag(call(at).is_wait))
        .field("budget_s", move |at| {
            budget(at).map(|it| Cell::Seconds(seconds(it))).into()
        })
        .field("abandoned", move |at| {
            Cell::Flag(call(at).ending == Ending::Abandoned)
        });
    let is_first = |&at: &usize| at == 0 || call(at).thread != call(at - 1).thread;
    if (1..count).any(|at| is_first(&at)) {
        for first in (0..count).filter(is_first) {
            let mut heading = Caption::named(format!("[{}]", thread(first)));
            heading.tone = Tone::Remainder;
            table.add_line(first, heading.into());
        }
    }
    table.notes = runs::trace_notes(findings);
    Ok(table)
}

/// Such as `| | vmul C,C 480 (pulse 7)`.
fn caption(
    call: &TimedCall,
    Findings {
        names, timeline, ..
    }: &Findings,
) -> Caption {
    let mut caption = Caption::named(names.label(call.label).to_string());
    caption.depth = call.depth as usize;
    caption.guides = "| ".repeat(call.depth.min(MAX_INDENT) as usize);
    if call.depth > MAX_INDENT {
        caption.guides += &format!("[level {}] ", call.depth + 1);
    }
    if !names[call.detail].is_empty() {
        caption.name += &format!(" ({})", names[call.detail]);
    }
    let budget = timeline.particulars(call).budget;
    caption.name += match call.ending {
        Ending::Open => " [open]",
        Ending::Abandoned => " [abandoned]",
        _ if budget.is_some_and(|budget| call.duration > budget.ticks()) => " [late]",
        _ => "",
    };
    caption
}

fn duration(call: &TimedCall) -> Cell {
    ((call.ending != Ending::Instant).then(|| Cell::Seconds(seconds(call.duration)))).into()
}

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}
