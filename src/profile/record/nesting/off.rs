//! Without nesting: nothing is kept, and every row is at the top level.

use super::Visitor;
use crate::record::rows::{ROOT, Row, RowId, Rows};
use crate::record::ticket::Ticket;

/// With no parents there is nothing to visit.
#[derive(Debug)]
pub enum VisitTicket {}

#[derive(Default)]
pub struct Nesting {}

impl Nesting {
    #[inline(always)]
    pub fn current_row(&self) -> RowId {
        ROOT
    }

    #[inline(always)]
    pub fn push(&mut self, _: RowId) {}

    /// No order is kept, so any call will do.
    #[inline(always)]
    pub fn is_innermost(&self, _: RowId) -> bool {
        true
    }

    #[inline(always)]
    pub fn pop(&mut self, _: &Row) {}

    pub fn close(&mut self, ticket: Ticket, rows: &Rows, now: u64) -> Option<()> {
        let counters = &rows[ticket.row()].counters;
        counters
            .was_open_by(ticket.start)
            .then(|| counters.close(ticket.start, now))
    }

    pub fn begin_visit(
        &mut self,
        _: RowId,
        _: Visitor,
        _now: impl FnOnce() -> u64,
    ) -> Option<VisitTicket> {
        None
    }

    pub fn end_visit(&mut self, ticket: &VisitTicket, _: &Rows, _now: u64) {
        match *ticket {}
    }

    /// Stops timing whatever is open, because the thread is ending.
    pub fn abandon_all(&mut self, rows: &Rows, now: u64) {
        for row in rows.iter() {
            while row.counters.is_open() {
                row.counters.abandon(now);
            }
        }
    }
}
