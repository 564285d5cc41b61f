//! The Chrome trace format: an event for each call as it ends, then totals for each name.

use std::cmp::Reverse;
use std::io;
use std::sync::Arc;

use hashbrown::HashMap;

use super::Format;
use super::replay::{Call, TraceRow};
use crate::Profile;
use crate::format::chrome::{self, Event, Track};
use crate::model::Header;
use crate::record::journal::ThreadName;

/// Each total takes a thread of its own in a viewer.
const MOST_TOTALS: usize = 1000;

pub struct ChromeFormat {
    pending: Vec<u8>,
    header: Header,
    last_thread: u32,
    /// Of each row, by its id less one: its place in `totals`.
    names_of_rows: Vec<u32>,
    names: HashMap<Arc<str>, u32>,
    totals: Vec<Outermost>,
    /// How many calls are open, by thread and name.
    open: HashMap<(u32, u32), u32>,
}

/// The calls of a name that were not inside another of that name.
#[derive(Clone, Copy, Default)]
struct Outermost {
    calls: u64,
    ticks: u64,
}

impl ChromeFormat {
    pub fn new(header: Header) -> Self {
        let mut pending = Vec::new();
        let rank = header
            .rank
            .map_or(String::new(), |rank| format!(" (rank {rank})"));
        chrome::open(
            &mut pending,
            header.pid.unwrap_or(0).into(),
            &format!("{}{rank}", header.program),
        );
        Self {
            pending,
            header,
            last_thread: 0,
            names_of_rows: Vec::new(),
            names: HashMap::new(),
            totals: Vec::new(),
            open: HashMap::new(),
        }
    }

    fn track(&self, thread: u32) -> Track {
        Track {
            pid: self.header.pid.unwrap_or(0).into(),
            tid: thread.into(),
        }
    }

    /// Rounds both ends rather than the duration, so that a child stays inside its parent.
    fn event<'a>(
        &self,
        call: &'a Call,
        row: &'a TraceRow,
        end: Option<u64>,
        open: bool,
    ) -> Event<'a> {
        let start_ns = self.header.nanoseconds(call.start);
        Event {
            track: self.track(call.thread),
            name: &row.label().name,
            shape: &row.label().shape,
            detail: &call.detail,
            ops: call.ops,
            start_ns,
            duration_ns: end.map(|end| self.header.nanoseconds(end).saturating_sub(start_ns)),
            open,
        }
    }

    fn push(&mut self, call: &Call, row: &TraceRow, end: Option<u64>, open: bool) {
        let event = self.event(call, row, end, open);
        chrome::event(&mut self.pending, &event);
    }
}

impl Format for ChromeFormat {
    fn pending(&mut self) -> &mut Vec<u8> {
        &mut self.pending
    }

    fn row(&mut self, row: &TraceRow, _parent: Option<&TraceRow>) {
        let next = self.names.len() as u32;
        self.names_of_rows
            .push(*self.names.entry(row.label().name.clone()).or_insert(next));
        self.totals.resize(self.names.len(), Outermost::default());
    }

    fn thread(&mut self, thread: &ThreadName) {
        self.last_thread = self.last_thread.max(thread.id);
        let track = self.track(thread.id);
        chrome::thread_name(&mut self.pending, track, &thread.name);
    }

    fn enter(&mut self, _: &Call, _: &TraceRow) -> u64 {
        1
    }

    fn exit(&mut self, call: &Call, row: &TraceRow, end: u64) {
        self.push(call, row, Some(end), false);
    }

    fn instant(&mut self, call: &Call, row: &TraceRow) {
        self.push(call, row, None, false);
    }

    fn tally(&mut self, call: &Call, row: &TraceRow, end: Option<u64>) {
        let name = self.names_of_rows[row.id - 1];
        let open = self.open.entry((call.thread, name)).or_default();
        match end {
            None => *open += 1,
            Some(_) if *open > 1 => *open -= 1,
            Some(end) => {
                self.open.remove(&(call.thread, name));
                self.totals[name as usize].calls += 1;
                self.totals[name as usize].ticks += end - call.start;
            }
        }
    }

    fn left_open(&mut self, call: &Call, row: &TraceRow, end: u64) {
        self.push(call, row, Some(end), true);
    }

    fn provisional_end(
        &self,
        open: &mut dyn Iterator<Item = (&Call, &TraceRow)>,
        now: u64,
    ) -> Vec<u8> {
        let mut ending = Vec::new();
        open.for_each(|(call, row)| {
            chrome::event(&mut ending, &self.event(call, row, Some(now), true))
        });
        // Writing to a vector cannot fail.
        let _ = chrome::close(&mut ending, None);
        ending
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()> {
        let named = self
            .names
            .iter()
            .map(|(name, &at)| (name, self.totals[at as usize]));
        let mut longest: Vec<_> = named.filter(|(_, total)| total.calls > 0).collect();
        longest.sort_unstable_by_key(|&(name, total)| (Reverse(total.ticks), name));
        for ((name, total), thread) in longest
            .into_iter()
            .take(MOST_TOTALS)
            .zip(self.last_thread + 1..)
        {
            let (track, total_ns) = (self.track(thread), self.header.nanoseconds(total.ticks));
            chrome::total(&mut self.pending, track, name, total.calls, total_ns);
        }
        out.write_all(&self.pending)?;
        chrome::close(out, Some(totals))
    }
}
