//! Writes any trace as Chrome trace-event JSON, with its exact totals after the events.

use std::io::{self, Write};

use foldhash::HashMap;
use sigprof_core::format::chrome::{self, Event, Track};

use super::{Format, Writer};
use crate::Options;
use crate::analyze::{Findings, Kept, Plan, TimedCall};
use crate::calls::{Ending, Run, TextId};

impl Format {
    /// Trace-event JSON for Perfetto and speedscope, which can be read again. It needs a trace.
    pub const CHROME: Self = Self {
        plan: Some(Plan {
            calls: Kept::Timeline,
            ..Plan::tree()
        }),
        ..Self::new(
            "chrome",
            "Trace-event JSON, for Perfetto and speedscope (needs a trace)",
            Writer::Profile(write),
        )
    };
}

const FLUSH_AT: usize = 1 << 16;

fn write(findings: &Findings, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    write_events(findings, out)?;
    chrome::close(out, Some(&options.limits().prune(&findings.profile)))
}

fn write_events(findings: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let Findings {
        timeline,
        names,
        runs,
        ..
    } = findings;
    let mut buffer = Vec::new();
    let mut pids = HashMap::<(usize, TextId), u64>::default();
    for (tid, calls) in (1..).zip(timeline.calls.chunk_by(|a, b| a.thread == b.thread)) {
        let thread = &names[calls[0].thread];
        let next_pid = pids.len() as u64 + 1;
        let pid = *pids.entry((thread.run, thread.process)).or_insert_with(|| {
            let name = process_name(&runs[thread.run], &names[thread.process]);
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
        for call in calls {
            chrome::event(&mut buffer, &event(call, track, findings));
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

fn process_name(run: &Run, process: &str) -> String {
    let known = [process, &run.header.program]
        .into_iter()
        .find(|name| !name.is_empty());
    let name = known.unwrap_or(&run.file);
    (run.header.rank).map_or_else(|| name.into(), |rank| format!("{name}, rank {rank}"))
}

fn event<'a>(call: &TimedCall, track: Track, findings: &'a Findings) -> Event<'a> {
    let names = &findings.names;
    let duration = (call.ending != Ending::Instant).then_some(call.duration);
    let mut event = Event::new(track, &names[call.label.name], call.start, duration);
    (event.shape, event.detail) = (&names[call.label.shape], &names[call.detail]);
    event.counts = findings.timeline.counts(call);
    (event.open, event.exact_end) = (call.ending == Ending::Open, true);
    event
}
