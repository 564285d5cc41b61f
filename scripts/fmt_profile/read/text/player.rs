//! Pairs a trace's entries with their exits, and adds up its rows in case it was cut short.

use std::collections::BTreeMap;

use sigprof_core::__private::{Header, Totals};

use super::head::Head;
use crate::calls::{
    ActiveCalls, Ending, Entry, Feed, Irregular, LabelId, RowId, Rows, Suspended, ThreadId,
};
use crate::read::fault::{Fault, Result};

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub index: u64,
    pub edge: Edge,
    pub at: u64,
    pub thread: u64,
    /// The index of the enclosing entry, or 0, where the file says.
    pub parent: Option<u64>,
    pub row: Option<RowId>,
    pub entry: Entry,
}

#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Enter,
    Exit { entry: u64 },
    Instant,
}

pub struct Player {
    lanes: BTreeMap<u64, Lane>,
    ledger: Ledger,
    latest: u64,
}

struct Lane {
    thread: ThreadId,
    /// Indices rise towards the innermost call.
    stack: Vec<Open>,
}

/// What all threads share.
struct Ledger {
    /// Handed-out work is booked under a row of another thread, which only these can show.
    rows: Rows,
    /// Calls that outlived the one they began in, by index.
    detached: BTreeMap<u64, (Open, Suspended)>,
    active: ActiveCalls,
    is_ours: bool,
    is_nested: bool,
}

#[derive(Clone, Copy)]
struct Open {
    index: u64,
    row: Option<RowId>,
    start: u64,
    ops: u64,
    children_ticks: u64,
    /// Whether it ran inside another call of its row, once it has left the stack.
    is_inner: bool,
}

impl Player {
    pub fn new(head: &Head) -> Self {
        Self {
            lanes: BTreeMap::new(),
            ledger: Ledger {
                rows: Rows::default(),
                detached: BTreeMap::new(),
                active: ActiveCalls::default(),
                is_ours: head.is_ours,
                is_nested: head.header.nested,
            },
            latest: 0,
        }
    }

    pub fn declare_thread(&mut self, id: u64, name: &str, feed: &mut Feed<'_>) {
        (self.lanes.entry(id)).or_insert_with(|| Lane::new(id, name, feed));
    }

    pub fn declare_row(&mut self, parent: Option<RowId>, label: LabelId) -> RowId {
        self.ledger.rows.child(parent, label)
    }

    pub fn label(&self, row: RowId) -> LabelId {
        self.ledger.rows[row].label
    }

    pub fn play(&mut self, record: &Record, feed: &mut Feed<'_>) -> Result<()> {
        self.latest = self.latest.max(record.at);
        let lane = self.lanes.entry(record.thread);
        let lane = lane.or_insert_with(|| Lane::new(record.thread, "", feed));
        match record.edge {
            Edge::Enter => self.ledger.enter(record, lane, feed)?,
            Edge::Exit { entry } => self.ledger.exit(entry, record.at, lane, feed),
            Edge::Instant => {
                (self.ledger).book(Open::new(record), record.at, Ending::Instant);
                feed.instant(lane.thread, record.entry, record.at);
            }
        }
        Ok(())
    }

    /// Ends them at `end`, if it is known, or else with the last record. Returns how many.
    pub fn close_open_calls(&mut self, end: Option<u64>, feed: &mut Feed<'_>) -> usize {
        let end = self.latest.max(end.unwrap_or(0));
        let mut count = self.ledger.detached.len();
        for (open, call) in std::mem::take(&mut self.ledger.detached).into_values() {
            self.ledger.book(open, end, Ending::Open);
            feed.finish(call, end, Ending::Open);
        }
        for lane in self.lanes.values_mut() {
            count += lane.stack.len();
            while !lane.stack.is_empty() {
                self.ledger.end_innermost(end, Ending::Open, lane, feed);
            }
        }
        count
    }

    /// Ends a run whose file has no totals of its own.
    pub fn finish(mut self, mut header: Header, feed: &mut Feed<'_>) -> Result<()> {
        for _ in 0..self.close_open_calls(None, feed) {
            feed.warnings.count(Irregular::BeginWithoutEnd);
        }
        let mut rows = self.ledger.rows;
        if rows.is_empty() {
            header.nested = true;
        } else {
            header.run_ticks = Some(self.latest);
            // With a granularity, a call that was open at the end may have no line yet.
            rows.bottom_up(|_, totals, below| {
                if totals.calls == 0 {
                    totals.ticks = below;
                }
            });
            feed.totals(&rows)?;
        }
        feed.end_run(header);
        Ok(())
    }
}

impl Lane {
    fn new(id: u64, name: &str, feed: &mut Feed<'_>) -> Self {
        Self {
            thread: match name {
                "" => feed.add_thread("", &format!("thread {id}")),
                name => feed.add_thread("", name),
            },
            stack: Vec::new(),
        }
    }
}

impl Ledger {
    fn enter(&mut self, record: &Record, lane: &mut Lane, feed: &mut Feed<'_>) -> Result<()> {
        if (lane.stack.last()).is_some_and(|top| top.index >= record.index) {
            return Err(Fault::unusable("the index is not above those before it"));
        }
        if let Some(parent) = record.parent {
            self.detach_after(parent, record.at, lane, feed);
        }
        feed.enter(lane.thread, record.entry, record.at)?;
        if let Some(row) = record.row {
            self.active.enter(lane.thread, row);
        }
        lane.stack.push(Open::new(record));
        Ok(())
    }

    fn exit(&mut self, entry: u64, at: u64, lane: &mut Lane, feed: &mut Feed<'_>) {
        if (lane.stack.binary_search_by_key(&entry, |open| open.index)).is_ok() {
            self.detach_after(entry, at, lane, feed);
            self.end_innermost(at, Ending::Returned, lane, feed);
        } else if let Some((open, call)) = self.detached.remove(&entry) {
            if !self.is_ours {
                feed.warnings.count(Irregular::PartialOverlap);
            }
            self.book(open, at, Ending::Returned);
            feed.finish(call, at, Ending::Returned);
        } else {
            feed.warnings.count(Irregular::EndWithoutBegin);
        }
    }

    /// Takes the calls that began after entry `index` off the stack.
    fn detach_after(&mut self, index: u64, at: u64, lane: &mut Lane, feed: &mut Feed<'_>) {
        while lane.stack.last().is_some_and(|top| top.index > index)
            && let Some(open) = self.pop(at, lane)
        {
            let call = feed.suspend(lane.thread, at);
            self.detached.insert(open.index, (open, call));
        }
    }

    fn end_innermost(&mut self, at: u64, ending: Ending, lane: &mut Lane, feed: &mut Feed<'_>) {
        if let Some(open) = self.pop(at, lane) {
            self.book(open, at, ending);
            feed.exit(lane.thread, at, ending);
        }
    }

    fn pop(&mut self, at: u64, lane: &mut Lane) -> Option<Open> {
        let mut open = lane.stack.pop()?;
        if let Some(parent) = lane.stack.last_mut() {
            parent.children_ticks = (parent.children_ticks).saturating_add(at.abs_diff(open.start));
        }
        if let Some(row) = open.row {
            open.is_inner = !self.active.leave(lane.thread, row).is_outermost();
        }
        Some(open)
    }

    fn book(&mut self, open: Open, end: u64, ending: Ending) {
        let Some(row) = open.row else { return };
        let elapsed = end.abs_diff(open.start);
        let finished = (ending != Ending::Open).then_some(elapsed);
        let (ticks, self_ticks) = match (self.is_nested, open.is_inner) {
            (true, _) => (elapsed, elapsed.saturating_sub(open.children_ticks)),
            (false, false) => (elapsed, elapsed),
            (false, true) => (0, 0),
        };
        self.rows[row].totals.add(&Totals {
            calls: 1,
            open_calls: finished.is_none().into(),
            ticks,
            self_ticks,
            ops: open.ops,
            bytes: 0,
            shortest: finished,
            longest: finished,
            ..Totals::default()
        });
    }
}

impl Open {
    fn new(record: &Record) -> Self {
        Self {
            index: record.index,
            row: record.row,
            start: record.at,
            ops: record.entry.ops,
            children_ticks: 0,
            is_inner: false,
        }
    }
}
