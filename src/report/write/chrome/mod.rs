//! Writes any trace as Chrome trace-event JSON, with its exact totals after the events.

mod events;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use foldhash::HashMap;
use sigprof_core::internal::format::chrome::{self, Activity, Event, Pending, ThreadTracks, Track};
use sigprof_core::internal::format::escape;

use self::events::{call_event, flow_id, merged};
use super::{Format, Writer};
use crate::Options;
use crate::analyze::{Findings, Kept, Plan, TimedCall, TimedFlow};
use crate::calls::{DeclaredId, Names, Run, TextId, ThreadId, Visit};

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
    let mut totals = options.limits().prune(&findings.profile);
    // The events now count from their origin.
    let origin = findings.timeline.origins.first().copied().unwrap_or(0);
    let origin = totals.header.ticks_in(Duration::from_nanos(origin));
    (totals.header.reset_ticks.iter_mut()).for_each(|reset| *reset = reset.saturating_sub(origin));
    chrome::close(out, Some(&totals))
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
        pending: Pending::default(),
        pids: HashMap::default(),
        tracks: HashMap::default(),
    };
    for (thread, (calls, mut visits)) in threads {
        visits.sort_by_key(|visit| (visit.start, Reverse(visit.end)));
        file.thread(thread, calls, &visits)?;
    }
    for flow in &timeline.flows {
        file.flow(flow)?;
    }
    for reading in &timeline.readings {
        let (track, name) = (file.track(reading.thread), &findings.names[reading.name]);
        chrome::gauge(
            &mut file.pending.bytes,
            track,
            name,
            reading.at,
            reading.value,
        );
        file.flush_if_full()?;
    }
    if file.pids.is_empty() {
        chrome::open(&mut file.pending.bytes, 1, "");
    }
    file.out.write_all(&file.pending.bytes)
}

struct ChromeFile<'a> {
    findings: &'a Findings,
    out: &'a mut dyn Write,
    pending: Pending,
    /// By run and process.
    pids: HashMap<(usize, TextId), u64>,
    tracks: HashMap<ThreadId, Track>,
}

impl ChromeFile<'_> {
    fn thread(&mut self, id: ThreadId, calls: &[TimedCall], visits: &[&Visit]) -> io::Result<()> {
        let (findings, (home, mut tracks)) = (self.findings, self.add_track(id));
        // By when they end, and the inner first of those that end together.
        let mut open = BTreeMap::new();
        // What the calls inside each of those are under, outermost first.
        let mut around: Vec<(u64, Option<DeclaredId>)> = Vec::new();
        let mut events = merged(calls, visits, findings);
        loop {
            let next = events.next();
            let now = next.map_or(u64::MAX, |(event, _)| event.start_ns);
            while let Some(due) = open
                .first_entry()
                .filter(|it| matches!(it.key(), &(end, _) if end <= now))
            {
                let ((_, Reverse(number)), (event, within)): (_, (Event<'_>, Option<String>)) =
                    due.remove_entry();
                around.truncate(
                    around
                        .binary_search_by_key(&number, |it| it.0)
                        .unwrap_or(around.len()),
                );
                tracks.end(
                    &mut self.pending,
                    number,
                    &Event {
                        within: within.as_deref(),
                        ..event
                    },
                );
            }
            let Some((event, row)) = next else { break };
            let is_visit = matches!(event.activity, Activity::Visit | Activity::PoolWait);
            let row_around = around.last().and_then(|&(_, row)| row);
            let parent = row.map(|row| findings.names[row].parent);
            let within = (parent.filter(|&parent| is_visit || parent != row_around))
                .map(|parent| path(parent, &findings.names));
            let event = Event {
                track: home,
                ..event
            };
            if event.duration_ns.is_some() {
                let number = tracks.begin(&mut self.pending, now);
                around.push((number, row.filter(|_| event.activity != Activity::PoolWait)));
                open.insert((event.end_ns(), Reverse(number)), (event, within));
            } else {
                chrome::event(
                    &mut self.pending.bytes,
                    &Event {
                        within: within.as_deref(),
                        ..event
                    },
                );
            }
            self.flush_if_full()?;
        }
        tracks.advance(&mut self.pending, u64::MAX);
        Ok(())
    }

    fn flow(&mut self, flow: &TimedFlow) -> io::Result<()> {
        let id = flow_id(flow.id, flow.call.thread, self.findings);
        let stages = self.findings.timeline.stages(flow).iter();
        let stages = Vec::from_iter(stages.map(|stage| (self.track(stage.thread), stage.start)));
        let mut whole = call_event(&flow.call, self.findings);
        whole.track.pid = self.pid(flow.call.thread);
        whole.track.tid = stages.first().map_or(0, |(track, _)| track.tid);
        chrome::flow(&mut self.pending.bytes, id, &whole, &stages);
        self.flush_if_full()
    }

    fn track(&mut self, id: ThreadId) -> Track {
        (self.tracks.get(&id).copied()).unwrap_or_else(|| self.add_track(id).0)
    }

    fn add_track(&mut self, id: ThreadId) -> (Track, ThreadTracks) {
        let (pid, names) = (self.pid(id), &self.findings.names);
        let track = Track {
            pid,
            tid: self.tracks.len() as u64 + 1,
        };
        self.tracks.insert(id, track);
        (
            track,
            ThreadTracks::new(&mut self.pending, track, &names[names[id].name]),
        )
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
            declare(&mut self.pending.bytes, pid, &name);
            pid
        })
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.pending.bytes.len() >= FLUSH_AT {
            self.out.write_all(&self.pending.bytes)?;
            self.pending.bytes.clear();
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

/// The top level's is empty.
fn path(row: Option<DeclaredId>, names: &Names) -> String {
    let mut path = String::new();
    for label in row.into_iter().flat_map(|row| names.path(row)) {
        escape::push_level(&mut path, &names[label.name], &names[label.shape]);
    }
    path
}
