//! With nesting: the innermost open row, whose ancestors are the rest of the stack.

use std::collections::VecDeque;
use std::iter;

use super::Visitor;
use crate::record::rows::{ROOT, Row, RowId, Rows};
use crate::record::ticket::Ticket;

/// How many calls that outlived their parent are remembered. Older ones were surely forgotten.
const MOST_ORPHANS: usize = 1024;

#[derive(Debug)]
pub struct VisitTicket(u64);

#[derive(Default)]
pub struct Nesting {
    current: RowId,
    /// The rows from `current` up to the last visit's are open calls. So are those from that
    /// visit's `interrupted` row up to the visit's before it, and so on to the root.
    visits: Vec<Visit>,
    visits_begun: u64,
    orphans: VecDeque<Orphan>,
}

/// Work under a row that is no call of that row.
struct Visit {
    number: u64,
    row: RowId,
    interrupted: RowId,
    visitor: Visitor,
    start: u64,
}

/// A call that was still open when the scope around it ended. It is booked up to `since`.
struct Orphan {
    row: RowId,
    since: u64,
}

impl Nesting {
    /// The parent of a call that begins now.
    #[inline(always)]
    pub fn current_row(&self) -> RowId {
        self.current
    }

    #[inline(always)]
    pub fn push(&mut self, row: RowId) {
        self.current = row;
    }

    #[inline(always)]
    pub fn is_innermost(&self, row: RowId) -> bool {
        self.current == row
    }

    #[inline(always)]
    pub fn pop(&mut self, innermost: &Row) {
        self.current = innermost.parent;
    }

    /// Books the time of a call, in whatever order it ends, unless it has been given up on.
    pub fn close(&mut self, ticket: Ticket, rows: &Rows, now: u64) -> Option<()> {
        let row = &rows[ticket.row()];
        if row.counters.was_open_by(ticket.start)
            && self.open_rows(rows).any(|id| id == ticket.row())
        {
            while self.current != ticket.row() || self.current == self.floor() {
                self.unwind(rows, now);
            }
            row.counters.close(ticket.start, now);
            self.pop(row);
            return Some(());
        }
        let at = self
            .orphans
            .iter()
            .rposition(|orphan| orphan.row == ticket.row())?;
        let overtime = now.saturating_sub(self.orphans.remove(at)?.since);
        row.counters.unfinished.decrement();
        row.counters.add_ticks(overtime);
        if !self.orphans.iter().any(|orphan| orphan.row == row.parent) {
            rows[row.parent].counters.outside_ticks.add(overtime);
        }
        Some(())
    }

    /// Makes `row` the parent of what follows, unless a visit has already done so.
    pub fn begin_visit(
        &mut self,
        row: RowId,
        visitor: Visitor,
        now: impl FnOnce() -> u64,
    ) -> Option<VisitTicket> {
        if self.current == row && self.floor() == row {
            return None;
        }
        self.visits_begun += 1;
        let (number, interrupted) = (self.visits_begun, self.current);
        self.visits.push(Visit {
            number,
            row,
            interrupted,
            visitor,
            start: now(),
        });
        self.current = row;
        Some(VisitTicket(number))
    }

    /// Does nothing if the scope around the visit has ended it already.
    pub fn end_visit(&mut self, ticket: &VisitTicket, rows: &Rows, now: u64) {
        if let Some(at) = self
            .visits
            .iter()
            .rposition(|visit| visit.number == ticket.0)
        {
            while self.visits.len() > at {
                self.unwind(rows, now);
            }
        }
    }

    /// Stops timing whatever is open, because the thread is ending.
    pub fn abandon_all(&mut self, rows: &Rows, now: u64) {
        while self.current != ROOT || !self.visits.is_empty() {
            self.unwind(rows, now);
        }
        self.orphans.clear();
    }

    fn floor(&self) -> RowId {
        self.visits.last().map_or(ROOT, |visit| visit.row)
    }

    /// Innermost first.
    fn open_rows(&self, rows: &Rows) -> impl Iterator<Item = RowId> {
        let tips =
            iter::once(self.current).chain(self.visits.iter().rev().map(|visit| visit.interrupted));
        let floors = self
            .visits
            .iter()
            .rev()
            .map(|visit| visit.row)
            .chain([ROOT]);
        tips.zip(floors)
            .flat_map(|(tip, floor)| rows.ancestry(tip).take_while(move |&id| id != floor))
    }

    /// Ends the innermost call or visit without its guard.
    ///
    /// A guard that is late and one that was forgotten look the same, so neither may go on
    /// enclosing what follows.
    fn unwind(&mut self, rows: &Rows, now: u64) {
        let current = self.current;
        if let Some(visit) = self
            .visits
            .pop_if(|visit| visit.row == current || current == ROOT)
        {
            return self.return_from(&visit, rows, now);
        }
        rows[current].counters.abandon(now);
        if self.orphans.len() == MOST_ORPHANS {
            self.orphans.pop_front();
        }
        self.orphans.push_back(Orphan {
            row: current,
            since: now,
        });
        self.pop(&rows[current]);
    }

    /// Moves the visit's time from the row that it interrupted to the row that it was for.
    fn return_from(&mut self, visit: &Visit, rows: &Rows, now: u64) {
        let elapsed = now.saturating_sub(visit.start);
        let host = &rows[visit.row].counters;
        match visit.visitor {
            Visitor::Guest => host.guest_ticks.add(elapsed),
            Visitor::Owner => host.outside_ticks.add(elapsed),
        }
        rows[visit.interrupted].counters.lent_ticks.add(elapsed);
        // A section can end inside a visit to its own row.
        let is_going_on = |&id: &RowId| id == self.floor() || rows[id].counters.is_open();
        self.current = rows
            .ancestry(visit.interrupted)
            .find(is_going_on)
            .unwrap_or(ROOT);
    }
}
