//! Writes any trace as Chrome trace-event JSON, with its exact totals after the events.

use std::io::{self, Write};

use anyhow::Result;
use foldhash::HashMap;
use sigprof_core::__private::chrome::{self, Event, Track};

use super::{Format, Writer};
use crate::analyze::{Timeline, TreeSink, WithTimeline};
use crate::calls::{Call, Ending, Names, Run, TextId};
use crate::job::Job;

pub const FORMAT: Format = Format {
    name: "chrome",
    help: "Trace-event JSON, for Perfetto and speedscope (needs a trace)",
    extension: None,
    writer: Writer::Profile(write),
};

const FLUSH_AT: usize = 1 << 16;

fn write(job: &Job<'_>) -> Result<()> {
    let mut sink = WithTimeline::<TreeSink>::default();
    let names = job.stream(&mut sink)?;
    let (mut timeline, tree) = (sink.timeline, sink.totals);
    let limits = job.limits(timeline.levels());
    timeline.apply(&limits);
    let totals = limits.prune(tree.into_profile(&names).tree);
    job.output.write(|out| {
        write_events(&timeline, &names, out)?;
        chrome::close(out, Some(&totals))
    })
}

fn write_events(timeline: &Timeline, names: &Names, out: &mut dyn Write) -> io::Result<()> {
    let mut buffer = Vec::new();
    let mut pids = HashMap::<(usize, TextId), u64>::default();
    for (tid, calls) in (1..).zip(timeline.calls.chunk_by(|a, b| a.thread == b.thread)) {
        let thread = &names[calls[0].thread];
        let next_pid = pids.len() as u64 + 1;
        let pid = *pids.entry((thread.run, thread.process)).or_insert_with(|| {
            let name = process_name(&timeline.runs[thread.run], &names[thread.process]);
            let declare = if next_pid == 1 {
                chrome::open
            } else {
                chrome::process_name
            };
            declare(&mut buffer, next_pid, &name);
            next_pid
        });
        let track = Track { pid, tid };
        chrome::thread_name(&mut buffer, track, &names[thread.name]);
        for call in children_first(calls) {
            chrome::event(&mut buffer, &event(call, track, names));
            if buffer.len() >= FLUSH_AT {
                out.write_all(&buffer)?;
                buffer.clear();
            }
        }
    }
    if pids.is_empty() {
        chrome::open(&mut buffer, 1, "");
    }
    out.write_all(&buffer)
}

/// The order in which calls end, which is how a reader tells apart two with equal extents.
fn children_first(calls: &[Call]) -> impl Iterator<Item = &Call> {
    let mut upcoming = calls.iter().peekable();
    let mut open: Vec<&Call> = Vec::new();
    std::iter::from_fn(move || {
        while let Some(call) =
            upcoming.next_if(|next| open.last().is_none_or(|top| next.depth > top.depth))
        {
            open.push(call);
        }
        open.pop()
    })
}

fn process_name(run: &Run, process: &str) -> String {
    let known = [process, &run.header.program]
        .into_iter()
        .find(|name| !name.is_empty());
    let name = known.unwrap_or(&run.file);
    (run.header.rank).map_or_else(|| name.into(), |rank| format!("{name}, rank {rank}"))
}

fn event<'a>(call: &Call, track: Track, names: &'a Names) -> Event<'a> {
    Event {
        track,
        name: &names[call.label.name],
        shape: &names[call.label.shape],
        detail: &names[call.detail],
        ops: call.ops,
        start_ns: call.start,
        duration_ns: (call.ending != Ending::Instant).then(|| call.ticks()),
        open: call.ending == Ending::Open,
    }
}
