//! With nesting: a stack of open calls, each the parent of the next.

use std::collections::VecDeque;
use std::mem;
use std::num::NonZeroU64;

use super::{OpenCall, Visitor};
use crate::record::rows::{ROOT, RowId, Rows};

/// How many calls that outlived their parent are remembered. Older ones were surely forgotten.
const MOST_ORPHANS: usize = 1024;

/// Tells one frame from all others, also of other lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(NonZeroU64);

#[derive(Debug)]
pub struct VisitTicket(Ticket);

pub struct Nesting {
    /// Never empty: the first frame stands for the top level.
    stack: Vec<Frame>,
    orphans: VecDeque<Orphan>,
    last_ticket: NonZeroU64,
}

#[derive(Clone, Copy)]
struct Frame {
    ticket: Ticket,
    call: OpenCall,
    /// Set if this is no call of `call.row`, but only work under it.
    visitor: Option<Visitor>,
}

/// A call that was still open when the scope around it ended. It is booked up to `since`.
struct Orphan {
    frame: Frame,
    since: u64,
}

impl Nesting {
    pub fn new(lane_key: u32) -> Self {
        let last_ticket = NonZeroU64::MIN | u64::from(lane_key) << 40;
        let call = OpenCall {
            row: ROOT,
            start: 0,
            traced: false,
        };
        let top_level = Frame {
            ticket: Ticket(last_ticket),
            call,
            visitor: None,
        };
        Self {
            stack: vec![top_level],
            orphans: VecDeque::new(),
            last_ticket,
        }
    }

    /// The parent of a call that begins now.
    #[inline(always)]
    pub fn current_row(&self) -> RowId {
        self.stack.last().map_or(ROOT, |frame| frame.call.row)
    }

    #[inline(always)]
    pub fn push(&mut self, call: OpenCall) -> Ticket {
        self.push_frame(call, None)
    }

    #[inline(always)]
    fn push_frame(&mut self, call: OpenCall, visitor: Option<Visitor>) -> Ticket {
        self.last_ticket = self.last_ticket.saturating_add(1);
        let ticket = Ticket(self.last_ticket);
        self.stack.push(Frame {
            ticket,
            call,
            visitor,
        });
        ticket
    }

    /// Takes the call off the stack if it is the innermost, as it nearly always is.
    #[inline(always)]
    pub fn pop(&mut self, ticket: Ticket) -> Option<OpenCall> {
        self.stack
            .pop_if(|frame| frame.ticket == ticket)
            .map(|frame| frame.call)
    }

    pub fn find(&self, ticket: Ticket) -> Option<OpenCall> {
        let orphans = self.orphans.iter().map(|orphan| &orphan.frame);
        let mut frames = self.stack.iter().rev().chain(orphans);
        frames
            .find(|frame| frame.ticket == ticket)
            .map(|frame| frame.call)
    }

    /// Books the time of a call that is not the innermost, if it is one of this lane's.
    pub fn close_out_of_order(
        &mut self,
        ticket: Ticket,
        rows: &Rows,
        now: u64,
    ) -> Option<OpenCall> {
        if let Some(frame) = self.unwind_to(ticket, rows, now) {
            rows[frame.call.row].counters.close(frame.call.start, now);
            return Some(frame.call);
        }
        let at = self
            .orphans
            .iter()
            .rposition(|orphan| orphan.frame.ticket == ticket)?;
        let Orphan { frame, since } = self.orphans.remove(at)?;
        let row = &rows[frame.call.row];
        let overtime = now.saturating_sub(since);
        row.counters.unfinished.decrement();
        row.counters.add_ticks(overtime);
        if !self
            .orphans
            .iter()
            .any(|orphan| orphan.frame.call.row == row.parent)
        {
            rows[row.parent].counters.outside_ticks.add(overtime);
        }
        Some(frame.call)
    }

    /// Makes `row` the parent of what follows, unless a visit has already done so.
    pub fn begin_visit(
        &mut self,
        row: RowId,
        visitor: Visitor,
        now: impl FnOnce() -> u64,
    ) -> Option<VisitTicket> {
        if self
            .stack
            .last()
            .is_some_and(|top| top.visitor.is_some() && top.call.row == row)
        {
            return None;
        }
        let call = OpenCall {
            row,
            start: now(),
            traced: false,
        };
        Some(VisitTicket(self.push_frame(call, Some(visitor))))
    }

    /// Returns whether the visit was still going on in this lane.
    pub fn end_visit(&mut self, visit: &VisitTicket, rows: &Rows, now: u64) -> bool {
        self.unwind_to(visit.0, rows, now)
            .inspect(|frame| self.book_visit(frame, rows, now))
            .is_some()
    }

    /// Stops timing whatever is open, because the thread is ending.
    pub fn abandon_all(&mut self, rows: &Rows, now: u64) {
        self.unwind_above(0, rows, now);
        mem::take(&mut self.orphans);
    }

    /// Takes off the frame with this ticket, which is left for the caller to book.
    fn unwind_to(&mut self, ticket: Ticket, rows: &Rows, now: u64) -> Option<Frame> {
        let at = self
            .stack
            .iter()
            .rposition(|frame| frame.ticket == ticket)?;
        self.unwind_above(at, rows, now);
        self.stack.pop()
    }

    /// A guard that is late and one that was forgotten look the same, so neither may go on
    /// enclosing what follows.
    fn unwind_above(&mut self, at: usize, rows: &Rows, now: u64) {
        while self.stack.len() > at + 1
            && let Some(frame) = self.stack.pop()
        {
            if frame.visitor.is_some() {
                self.book_visit(&frame, rows, now);
                continue;
            }
            let counters = &rows[frame.call.row].counters;
            counters.close(frame.call.start, now);
            counters.unfinished.add(1);
            if self.orphans.len() == MOST_ORPHANS {
                self.orphans.pop_front();
            }
            self.orphans.push_back(Orphan { frame, since: now });
        }
    }

    /// Moves the visit's time from the row that it interrupted to the row that it was for.
    fn book_visit(&self, visit: &Frame, rows: &Rows, now: u64) {
        let elapsed = now.saturating_sub(visit.call.start);
        let host = &rows[visit.call.row].counters;
        match visit.visitor {
            Some(Visitor::Guest) => host.guest_ticks.add(elapsed),
            _ => host.outside_ticks.add(elapsed),
        }
        rows[self.current_row()].counters.lent_ticks.add(elapsed);
    }
}
