//! Pairs the entries of a text trace with their exits.

use std::collections::BTreeMap;
use std::ops::Range;

use sigprof_core::model::SystemUse;

use crate::calls::{Call, CallStream, Ending, Entry, Irregular, Suspended, TextId, ThreadId};
use crate::read::fault::{Fault, ReadResult};

/// A line of a trace.
#[derive(Clone, Copy, Debug)]
pub struct TraceRecord {
    pub index: u64,
    pub edge: Edge,
    pub at: u64,
    pub thread: u64,
    /// The index of the enclosing entry, or 0, where the file says.
    pub parent: Option<u64>,
    /// On an exit, a detail or counts that came only then.
    pub entry: Entry,
}

#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Enter,
    Exit { entry: u64 },
    Instant,
}

#[derive(Default)]
pub struct Pairing {
    threads: BTreeMap<u64, OpenEntries>,
    /// Calls that outlived the one they began in, by index.
    detached: BTreeMap<u64, Suspended>,
    /// The time of the last record.
    pub latest: u64,
    /// Whether calls are meant to overlap, as our sections are.
    allows_overlaps: bool,
    /// Whether the file tells of visits as they begin, and not only as they end.
    has_beginnings: bool,
}

struct OpenEntries {
    thread: ThreadId,
    /// They rise towards the innermost call.
    indices: Vec<u64>,
    /// The start of each open visit, with how many calls are open around it.
    visits: Vec<(u64, usize)>,
    /// For a file without beginnings: the calls that a visit may turn out to hold.
    unclaimed: UnclaimedCalls,
}

/// The calls since a thread's last visit whose row is not under that of the call around them.
#[derive(Default)]
struct UnclaimedCalls {
    ticks: u64,
    last_visit_end: u64,
}

impl Pairing {
    pub fn new(allows_overlaps: bool) -> Self {
        Self {
            allows_overlaps,
            ..Self::default()
        }
    }

    /// The thread with the file's number `id`, which gets `name` if it is new.
    pub fn thread(&mut self, id: u64, name: &str, stream: &mut CallStream<'_>) -> ThreadId {
        let open = self.threads.entry(id);
        (open.or_insert_with(|| OpenEntries::new(id, name, stream))).thread
    }

    /// Comes before the record is [added](Self::add). The call's detail is kept only if it has a budget.
    pub fn annotate(
        &mut self,
        record: &TraceRecord,
        detail: &str,
        system: Option<SystemUse>,
        stream: &mut CallStream<'_>,
    ) -> Option<()> {
        let thread = self.thread(record.thread, "", stream);
        let (start, budget) = match record.edge {
            Edge::Exit { entry } if self.threads[&record.thread].indices.last() == Some(&entry) => {
                let call = stream.innermost_mut(thread);
                (call.start, call.budget)
            }
            Edge::Enter => (record.at, record.entry.budget),
            Edge::Exit { .. } | Edge::Instant => return None,
        };
        let annotation = budget.and_then(|_| stream.annotation(thread, start, record.entry.row))?;
        if !detail.is_empty() {
            detail.clone_into(&mut annotation.detail);
        }
        annotation.system = system;
        Some(())
    }

    pub fn see(&mut self, at: u64) {
        self.latest = self.latest.max(at);
    }

    pub fn add(&mut self, record: &TraceRecord, stream: &mut CallStream<'_>) -> ReadResult<()> {
        let &TraceRecord {
            index, at, entry, ..
        } = record;
        self.see(at);
        let open = self.threads.entry(record.thread);
        let open = open.or_insert_with(|| OpenEntries::new(record.thread, "", stream));
        match record.edge {
            Edge::Enter => {
                if open.indices.last().is_some_and(|&top| top >= index) {
                    return Err(Fault::unusable("the index is not above those before it"));
                }
                if let Some(parent) = record.parent {
                    open.detach_after(parent, at, &mut self.detached, stream);
                }
                stream.enter(open.thread, entry, at)?;
                open.indices.push(index);
            }
            Edge::Exit { entry: index } if open.indices.binary_search(&index).is_ok() => {
                open.detach_after(index, at, &mut self.detached, stream);
                open.indices.pop();
                open.end_visits_in(open.indices.len() + 1, at, stream);
                complete(stream.innermost_mut(open.thread), &entry);
                if !self.has_beginnings {
                    let ticks = stream.time_away(open.thread, at);
                    open.unclaimed.ticks = open.unclaimed.ticks.saturating_add(ticks);
                }
                stream.exit(open.thread, at, Ending::Returned);
            }
            Edge::Exit { entry: index } => match self.detached.remove(&index) {
                Some(mut call) => {
                    if !self.allows_overlaps {
                        stream.warnings.count(Irregular::PartialOverlap);
                    }
                    complete(call.call_mut(), &entry);
                    stream.finish(call, at, Ending::Returned);
                }
                None => stream.warnings.count(Irregular::EndWithoutBegin),
            },
            Edge::Instant => stream.instant(open.thread, entry, at),
        }
        Ok(())
    }

    pub fn begin_visit(
        &mut self,
        thread: u64,
        entry: Entry,
        at: u64,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        self.has_beginnings = true;
        self.see(at);
        let open =
            (self.threads.entry(thread)).or_insert_with(|| OpenEntries::new(thread, "", stream));
        stream.enter(open.thread, entry, at)?;
        open.visits.push((at, open.indices.len()));
        Ok(())
    }

    /// A visit that has ended with the call around it is passed over.
    pub fn end_visit(
        &mut self,
        thread: u64,
        entry: Entry,
        times: Range<u64>,
        stream: &mut CallStream<'_>,
    ) {
        self.see(times.end);
        let open =
            (self.threads.entry(thread)).or_insert_with(|| OpenEntries::new(thread, "", stream));
        if !self.has_beginnings {
            // A visit inside this one has had its time already.
            let start = times
                .start
                .max(open.unclaimed.last_visit_end)
                .min(times.end);
            let inside = open.unclaimed.ticks.min(times.end - start);
            (open.unclaimed.ticks, open.unclaimed.last_visit_end) = (0, times.end);
            return stream.past_visit(open.thread, entry, start..times.end, inside);
        }
        if let Some(at) = open
            .visits
            .iter()
            .rposition(|&(start, _)| start == times.start)
        {
            let around = open.visits[at]
                .1
                .checked_sub(1)
                .map_or(0, |it| open.indices[it]);
            open.detach_after(around, times.end, &mut self.detached, stream);
            for _ in open.visits.drain(at..) {
                stream.exit(open.thread, times.end, Ending::Returned);
            }
        }
    }

    /// Ends the calls that are still open at `end`. Returns how many.
    pub fn close_open_calls(self, end: u64, stream: &mut CallStream<'_>) -> usize {
        let mut count = self.detached.len();
        for call in self.detached.into_values() {
            stream.finish(call, end, Ending::Open);
        }
        for OpenEntries {
            thread,
            indices,
            visits,
            ..
        } in self.threads.into_values()
        {
            count += indices.len();
            (0..indices.len() + visits.len()).for_each(|_| stream.exit(thread, end, Ending::Open));
            stream.end_thread(thread);
        }
        count
    }
}

/// Adds what a call's exit says of it.
fn complete(call: &mut Call, exit: &Entry) {
    if exit.detail != TextId::default() {
        call.detail = exit.detail;
    }
    call.counts = call.counts.plus(exit.counts);
}

impl OpenEntries {
    fn new(id: u64, name: &str, stream: &mut CallStream<'_>) -> Self {
        Self {
            thread: match name {
                "" => stream.add_thread("", &format!("thread {id}")),
                name => stream.add_thread("", name),
            },
            indices: Vec::new(),
            visits: Vec::new(),
            unclaimed: UnclaimedCalls::default(),
        }
    }

    /// Takes the calls that began after entry `index` off the stack.
    fn detach_after(
        &mut self,
        index: u64,
        at: u64,
        detached: &mut BTreeMap<u64, Suspended>,
        stream: &mut CallStream<'_>,
    ) {
        while let Some(top) = self.indices.pop_if(|top| *top > index) {
            self.end_visits_in(self.indices.len() + 1, at, stream);
            detached.insert(top, stream.suspend(self.thread, at));
        }
    }

    /// Ends the visits that are inside so many calls, or more.
    fn end_visits_in(&mut self, calls: usize, at: u64, stream: &mut CallStream<'_>) {
        while self.visits.pop_if(|(_, around)| *around >= calls).is_some() {
            stream.exit(self.thread, at, Ending::Returned);
        }
    }
}
