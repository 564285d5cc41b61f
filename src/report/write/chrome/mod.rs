//! Writes any trace as Chrome trace-event JSON, with its exact totals after the events.

mod events;
mod placement;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use foldhash::HashMap;
use sigprof_core::format::chrome::{self, Event, Track};

use self::events::{call_event, extent, merged};
use self::placement::{SideTrack, place};
use super::{Format, Writer};
use crate::Options;
use crate::analyze::{Findings, Kept, Plan, TimedCall, TimedFlow};
use crate::calls::{Run, TextId, ThreadId, Visit};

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
        .with_percentiles()
    };
}

const FLUSH_AT: usize = 1 << 16;

fn write(findings: &Findings, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    write_events(findings, out)?;
    chrome::close(out, Some(&options.limits().prune(&findings.profile)))
}

fn write_events(findings: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let timeline = &findings.timeline;
    let mut threads = BTreeMap::<ThreadId, (&[TimedCall], Vec<&Visit>)>::new();
    for calls in timeline.calls.chunk_by(|a, b| a.thread == b.thread) {
        threads.entry(calls[0].thread).or_default().0 = calls;
    }
    for visit in &timeline.visits {
        threads.entry(visit.thread).or_default().1.push(visit);
    }
    let mut file = ChromeFile {
        findings,
        out,
        buffer: Vec::new(),
        pids: HashMap::default(),
        tracks: HashMap::default(),
        last_tid: 0,
    };
    for (thread, (calls, mut visits)) in threads {
        visits.sort_by_key(|visit| (visit.start, Reverse(visit.end)));
        file.thread(thread, calls, &visits)?;
    }
    for (id, flow) in (1..).zip(&timeline.flows) {
        file.flow(id, flow)?;
    }
    for reading in &timeline.readings {
        let (track, name) = (file.track(reading.thread), &findings.names[reading.name]);
        chrome::gauge(&mut file.buffer, track, name, reading.at, reading.value);
        file.flush_if_full()?;
    }
    if file.pids.is_empty() {
        chrome::open(&mut file.buffer, 1, "");
    }
    file.out.write_all(&file.buffer)
}

struct ChromeFile<'a> {
    findings: &'a Findings,
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    /// By run and process.
    pids: HashMap<(usize, TextId), u64>,
    tracks: HashMap<ThreadId, Track>,
    last_tid: u64,
}

impl ChromeFile<'_> {
    fn thread(&mut self, id: ThreadId, calls: &[TimedCall], visits: &[&Visit]) -> io::Result<()> {
        let (home, findings) = (self.track(id), self.findings);
        let name = &findings.names[findings.names[id].name];
        let events = || merged(calls, visits, findings);
        let mut side_tids = HashMap::default();
        let extents = events().map(|it| it.duration_ns.map(|_| extent(&it)));
        // Each is written as it ends, as the recorder and clang do, except that of two with equal
        // extents the outer comes first.
        let mut open: Vec<Event<'_>> = Vec::new();
        for (mut event, placement) in events().zip(place(extents)) {
            (event.track, event.exact_end) = (home, placement.shares_its_end);
            let (start, end) = extent(&event);
            let is_due =
                |top: &mut Event<'_>| extent(top).1 <= start || extent(top) == (start, end);
            while let Some(due) = open.pop_if(is_due) {
                self.event(&due)?;
            }
            let Some(side) = placement.side_track else {
                open.push(event);
                continue;
            };
            event.track.tid = *side_tids.entry(side).or_insert_with(|| {
                self.last_tid += 1;
                let name = match side {
                    SideTrack::Overlapping(_) => format!("{name}, overlapping"),
                    SideTrack::Empty => format!("{name}, calls of no length"),
                };
                let track = Track {
                    tid: self.last_tid,
                    ..home
                };
                chrome::side_track(&mut self.buffer, track, home.tid, &name);
                track.tid
            });
            self.event(&event)?;
        }
        open.iter().rev().try_for_each(|event| self.event(event))
    }

    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        chrome::event(&mut self.buffer, event);
        self.flush_if_full()
    }

    fn flow(&mut self, id: u64, flow: &TimedFlow) -> io::Result<()> {
        let stages = self.findings.timeline.stages(flow).iter();
        let stages = Vec::from_iter(stages.map(|stage| (self.track(stage.thread), stage.start)));
        let mut whole = call_event(&flow.call, self.findings);
        whole.track.pid = self.pid(flow.call.thread);
        whole.track.tid = stages.first().map_or(0, |(track, _)| track.tid);
        chrome::flow(&mut self.buffer, id, &whole, &stages);
        self.flush_if_full()
    }

    /// Names the thread when it is first met.
    fn track(&mut self, id: ThreadId) -> Track {
        let (pid, names) = (self.pid(id), &self.findings.names);
        *self.tracks.entry(id).or_insert_with(|| {
            self.last_tid += 1;
            let track = Track {
                pid,
                tid: self.last_tid,
            };
            chrome::thread_name(&mut self.buffer, track, &names[names[id].name]);
            track
        })
    }

    fn pid(&mut self, id: ThreadId) -> u64 {
        let Findings { names, runs, .. } = self.findings;
        let (thread, pid) = (&names[id], self.pids.len() as u64 + 1);
        *(self.pids.entry((thread.run, thread.process))).or_insert_with(|| {
            let name = process_name(&runs[thread.run], &names[thread.process]);
            let declare = if pid == 1 {
                chrome::open
            } else {
                chrome::process_name
            };
            declare(&mut self.buffer, pid, &name);
            pid
        })
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.buffer.len() >= FLUSH_AT {
            self.out.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }
}

fn process_name(run: &Run, process: &str) -> String {
    let known = [process, &run.header.program]
        .into_iter()
        .find(|name| !name.is_empty());
    let name = known.unwrap_or(&run.file);
    (run.header.rank).map_or_else(|| name.into(), |rank| format!("{name}, rank {rank}"))
}
