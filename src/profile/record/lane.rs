//! One thread's part of a recording: its rows, its open calls and its journal.

use std::sync::Arc;

use hashbrown::HashMap;

use super::call::Call;
use super::counters::DropCounters;
use super::journal::{Journal, Record};
use super::nesting::{Nesting, VisitTicket, Visitor};
use super::recording::{LaneId, Recording};
use super::rows::{Cap, ROOT, Row, RowId, Rows};
use super::ticket::{Issuer, Ticket};
use crate::clock::{self, Clock};
use crate::model::Label;

pub struct Lane {
    pub recording: Arc<Recording>,
    id: LaneId,
    clock: Clock,
    rows: Rows,
    nesting: Nesting,
    issuer: Issuer,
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

impl Lane {
    pub fn new(recording: Arc<Recording>, id: LaneId, dropped: Arc<DropCounters>) -> Self {
        Self {
            id,
            clock: recording.clock.clone(),
            rows: Rows::new(recording.clone(), id),
            nesting: Nesting::default(),
            issuer: Issuer::new(),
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
        self.issuer = Issuer::new();
        self.journal = None;
    }

    /// [`Self::enter`] for the usual call, with no allocation and nothing that the compiler cannot
    /// inline. It does nothing and returns `None` for any other.
    #[inline(always)]
    pub fn enter_quickly<const N: usize, const PROBE: bool>(
        &mut self,
        call: &Call<'_, N>,
    ) -> Option<Ticket> {
        if !self.recording.wants_on_counter(call.category) {
            return None;
        }
        let (row, Row { counters, .. }) = self
            .rows
            .of_known_call::<N, PROBE>(self.nesting.current_row(), call)?;
        let mut ticket = self.issuer.issue(row, clock::counter());
        if let Some(journal) = &mut self.journal {
            journal.try_begin(Record::Enter {
                ticks: ticket.start,
                row,
                ops: call.ops,
            })?;
            ticket = ticket.traced();
        }
        self.nesting.push(row);
        counters.count(call.ops, call.bytes);
        counters.open(ticket.start);
        Some(ticket)
    }

    /// [`Self::exit`] for the usual call, on the terms of [`Self::enter_quickly`].
    #[inline(always)]
    pub fn exit_quickly(&mut self, ticket: Ticket) -> Option<()> {
        let now = clock::counter();
        if !self.issuer.issued_quick(ticket) || !self.nesting.is_innermost(ticket.row()) {
            return None;
        }
        let row = self.rows.get(ticket.row())?;
        let (is_alone, elapsed) = (
            row.counters.is_alone(ticket.start),
            now.checked_sub(ticket.start)?,
        );
        // With nesting, two calls of one row may mean a guard out of order. Without, it is recursion.
        if cfg!(feature = "nested-event-names") && !is_alone {
            return None;
        }
        if ticket.is_traced() {
            self.journal.as_mut()?.try_push(Record::Exit {
                ticks: now,
                row: ticket.row(),
            })?;
        }
        self.nesting.pop(row);
        if is_alone {
            row.counters.close_last(elapsed);
        } else {
            row.counters.close(ticket.start, now);
        }
        row.counters.note_duration(elapsed);
        Some(())
    }

    /// Reads the clock last, to keep the making of a row out of the call's time.
    pub fn enter<const N: usize>(&mut self, call: &Call<'_, N>, detail: &str) -> Option<Ticket> {
        let row = self.row_of(call)?;
        Some(self.enter_row(row, call.ops, call.bytes, detail))
    }

    fn enter_row(&mut self, row: RowId, ops: u64, bytes: u64, detail: &str) -> Ticket {
        let counters = &self.rows[row].counters;
        counters.count(ops, bytes);
        let journal = prepare(&mut self.journal, &self.dropped, ops, detail);
        let mut ticket = self.issuer.issue(row, self.clock.now()).slow();
        counters.open(ticket.start);
        if let Some((journal, ops)) = journal {
            journal.push(Record::Enter {
                ticks: ticket.start,
                row,
                ops,
            });
            ticket = ticket.traced();
        }
        self.nesting.push(row);
        ticket
    }

    pub fn issued(&self, ticket: Ticket) -> bool {
        self.issuer.issued(ticket)
    }

    /// Ends a call that this lane [issued](Self::issued), in any order.
    pub fn exit(&mut self, ticket: Ticket) -> Option<()> {
        let now = self.clock.now();
        self.nesting.close(ticket, &self.rows, now)?;
        let counters = &self.rows[ticket.row()].counters;
        if std::thread::panicking() {
            counters.unfinished.add(1);
        } else {
            counters.note_duration(now.saturating_sub(ticket.start));
        }
        let journal = self.journal.as_mut().filter(|_| ticket.is_traced())?;
        journal.push(Record::Exit {
            ticks: now,
            row: ticket.row(),
        });
        Some(())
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

    fn row_of<const N: usize>(&mut self, call: &Call<'_, N>) -> Option<RowId> {
        match self.rows.of_call(self.nesting.current_row(), call) {
            Ok(row) => return Some(row),
            Err(Cap::Depth) => self.dropped.too_deep.add(1),
            Err(Cap::Rows) => self.dropped.too_many_rows.add(1),
        }
        None
    }

    #[inline(always)]
    pub fn has_journal(&self) -> bool {
        self.journal.is_some()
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
        let elapsed = self.clock.now().saturating_sub(ticket.start);
        let granularity = self
            .journal
            .as_ref()
            .map(|journal| journal.tracing().granularity);
        self.issued(ticket)
            && ticket.is_traced()
            && granularity.is_some_and(|least| elapsed >= least)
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
    pub fn begin_visit(&mut self, origin: &Origin) -> Option<(Issuer, VisitTicket)> {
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
        Some((
            self.issuer,
            self.nesting
                .begin_visit(row, visitor, || self.clock.now())?,
        ))
    }

    /// Does nothing unless the visit is one of this lane's.
    pub fn end_visit(&mut self, (issuer, ticket): &(Issuer, VisitTicket)) {
        if *issuer == self.issuer {
            self.nesting.end_visit(ticket, &self.rows, self.clock.now());
        }
    }
}

/// Writes what must precede a call's first record, and gives the count to put in that record.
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
