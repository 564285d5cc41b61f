//! One thread's part of a recording: its rows, its open calls and its journal.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use hashbrown::HashMap;

use super::call::Call;
use super::counters::DropCounters;
use super::journal::{Journal, Record};
use super::nesting::{Nesting, OpenCall, Ticket, VisitTicket, Visitor};
use super::recording::{LaneId, Recording};
use super::rows::{Cap, ROOT, RowId, Rows};
use crate::clock::Clock;
use crate::tree::Label;

pub struct Lane {
    pub recording: Arc<Recording>,
    id: LaneId,
    clock: Clock,
    rows: Rows,
    nesting: Nesting,
    journal: Option<Journal>,
    pub dropped: Arc<DropCounters>,
    /// Remembered so that handing out work, and taking it, allocate only the first time.
    origins: HashMap<RowId, Arc<Origin>>,
    hosts: HashMap<(LaneId, RowId), RowId>,
}

/// A row in a form that any thread can find its own copy of.
pub struct Origin {
    pub recording: Arc<Recording>,
    lane: LaneId,
    row: RowId,
    path: Vec<Label>,
}

/// When a detail's closure should run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Describe {
    Never,
    Now,
    /// The trace keeps the call only if it lasts long enough.
    IfItLasts,
}

/// Unique in the process, so that no lane mistakes another's tickets for its own.
fn fresh_nesting() -> Nesting {
    static KEYS: AtomicU32 = AtomicU32::new(0);
    Nesting::new(KEYS.fetch_add(1, Ordering::Relaxed))
}

impl Lane {
    pub fn new(recording: Arc<Recording>, id: LaneId, dropped: Arc<DropCounters>) -> Self {
        Self {
            id,
            clock: recording.clock.clone(),
            rows: Rows::new(recording.clone(), id),
            nesting: fresh_nesting(),
            journal: None,
            dropped,
            origins: HashMap::new(),
            hosts: HashMap::new(),
            recording,
        }
    }

    /// Makes this the calling thread's lane.
    pub fn attach(&mut self) {
        self.journal = self
            .recording
            .tracing
            .clone()
            .map(|tracing| Journal::new(tracing, self.id));
    }

    pub fn detach(&mut self) {
        self.nesting.abandon_all(&self.rows, self.clock.now());
        self.nesting = fresh_nesting();
        self.journal = None;
    }

    /// Reads the clock as late as it can, as `exit` does early, to keep its own work out of the call.
    #[inline(always)]
    pub fn enter<const N: usize>(&mut self, call: &Call<'_, N>, detail: &str) -> Option<Ticket> {
        let row = self.row_of(call)?;
        let counters = &self.rows[row].counters;
        counters.count(call.ops, call.bytes);
        let journal = prepare(&mut self.journal, &self.dropped, call.ops, detail);
        let traced = journal.is_some();
        let start = self.clock.now();
        counters.open(start);
        if let Some((journal, ops)) = journal {
            journal.push(Record::Enter {
                ticks: start,
                row,
                ops,
            });
        }
        Some(self.nesting.push(OpenCall { row, start, traced }))
    }

    /// Returns false, and does nothing, unless the call is this lane's innermost.
    #[inline(always)]
    pub fn exit(&mut self, ticket: Ticket) -> bool {
        let now = self.clock.now();
        let Some(call) = self.nesting.pop(ticket) else {
            return false;
        };
        self.rows[call.row].counters.close(call.start, now);
        self.complete(call, now);
        true
    }

    /// Returns false, and does nothing, unless the call is one of this lane's.
    pub fn exit_in_any_order(&mut self, ticket: Ticket) -> bool {
        self.exit(ticket) || {
            let now = self.clock.now();
            let call = self.nesting.close_out_of_order(ticket, &self.rows, now);
            call.inspect(|&call| self.complete(call, now)).is_some()
        }
    }

    #[inline(always)]
    fn complete(&mut self, call: OpenCall, now: u64) {
        let counters = &self.rows[call.row].counters;
        if std::thread::panicking() {
            counters.unfinished.add(1);
        } else {
            counters.note_duration(now.saturating_sub(call.start));
        }
        if call.traced
            && let Some(journal) = &mut self.journal
        {
            journal.push(Record::Exit {
                ticks: now,
                row: call.row,
            });
        }
    }

    pub fn instant<const N: usize>(&mut self, call: &Call<'_, N>, detail: &str) -> Option<()> {
        let row = self.row_of(call)?;
        self.rows[row].counters.count(call.ops, call.bytes);
        let (journal, ops) = prepare(&mut self.journal, &self.dropped, call.ops, detail)?;
        journal.push(Record::Instant {
            ticks: self.clock.now(),
            row,
            ops,
        });
        Some(())
    }

    #[inline(always)]
    fn row_of<const N: usize>(&mut self, call: &Call<'_, N>) -> Option<RowId> {
        match self.rows.of_call(self.nesting.current_row(), call) {
            Ok(row) => return Some(row),
            Err(Cap::Depth) => self.dropped.too_deep.add(1),
            Err(Cap::Rows) => self.dropped.too_many_rows.add(1),
        }
        None
    }

    /// Whether the trace would keep the text of `call` if it began now.
    #[inline]
    pub fn when_to_describe<const N: usize>(&mut self, call: &Call<'_, N>) -> Describe {
        let Some(journal) = &mut self.journal else {
            return Describe::Never;
        };
        if !journal.tracing().keeps_details
            || !journal.has_room()
            || self.rows.of_call(self.nesting.current_row(), call).is_err()
        {
            Describe::Never
        } else if journal.tracing().granularity == 0 {
            Describe::Now
        } else {
            Describe::IfItLasts
        }
    }

    /// Whether the trace would keep an open call if it ended now.
    pub fn has_lasted(&self, ticket: Ticket) -> bool {
        self.nesting
            .find(ticket)
            .zip(self.journal.as_ref())
            .is_some_and(|(call, journal)| {
                call.traced
                    && self.clock.now().saturating_sub(call.start) >= journal.tracing().granularity
            })
    }

    /// Gives a detail to the call that exits next.
    pub fn describe_exit(&mut self, detail: &str) {
        if let Some(journal) = &mut self.journal {
            journal.push_text(detail);
        }
    }

    /// The row that a call would now be booked under.
    pub fn origin(&mut self) -> Arc<Origin> {
        let row = self.nesting.current_row();
        let make = || Origin {
            recording: self.recording.clone(),
            lane: self.id,
            row,
            path: self.rows.path(row),
        };
        self.origins
            .entry(row)
            .or_insert_with(|| Arc::new(make()))
            .clone()
    }

    /// Books what follows under `origin`, which must be of this lane's recording.
    pub fn begin_visit(&mut self, origin: &Origin) -> Option<VisitTicket> {
        let (row, visitor) = if origin.lane == self.id {
            (origin.row, Visitor::Owner)
        } else {
            let find_copy = || {
                // At the row cap, the work goes to the nearest ancestor that has a row.
                let descend = |parent, label: &Label| {
                    self.rows
                        .of_text(parent, &label.name, &label.shape)
                        .or(Err(parent))
                };
                origin
                    .path
                    .iter()
                    .try_fold(ROOT, descend)
                    .unwrap_or_else(|ancestor| ancestor)
            };
            (
                *self
                    .hosts
                    .entry((origin.lane, origin.row))
                    .or_insert_with(find_copy),
                Visitor::Guest,
            )
        };
        self.nesting.begin_visit(row, visitor, || self.clock.now())
    }

    /// Returns false, and does nothing, unless the visit is one of this lane's.
    pub fn end_visit(&mut self, visit: &VisitTicket) -> bool {
        self.nesting.end_visit(visit, &self.rows, self.clock.now())
    }
}

/// Writes what must precede a call's first record, and gives the count to put in that record.
#[inline(always)]
fn prepare<'a>(
    journal: &'a mut Option<Journal>,
    dropped: &DropCounters,
    ops: u64,
    detail: &str,
) -> Option<(&'a mut Journal, u64)> {
    let journal = journal.as_mut()?;
    if !journal.has_room() {
        dropped.trace_full.add(1);
        return None;
    }
    if !detail.is_empty() {
        journal.push_text(detail);
    }
    let ops = journal.push_ops(ops);
    Some((journal, ops))
}
