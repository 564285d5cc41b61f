//! Without nesting: no stack. Each guard carries its own call, and every row is at the top level.

use super::{OpenCall, Visitor};
use crate::record::rows::{ROOT, RowId, Rows};

#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    lane_key: u32,
    call: OpenCall,
}

/// With no parents there is nothing to visit.
#[derive(Debug)]
pub enum VisitTicket {}

pub struct Nesting {
    lane_key: u32,
}

impl Nesting {
    pub fn new(lane_key: u32) -> Self {
        Self { lane_key }
    }

    #[inline(always)]
    pub fn current_row(&self) -> RowId {
        ROOT
    }

    #[inline(always)]
    pub fn push(&mut self, call: OpenCall) -> Ticket {
        Ticket {
            lane_key: self.lane_key,
            call,
        }
    }

    #[inline(always)]
    pub fn pop(&mut self, ticket: Ticket) -> Option<OpenCall> {
        self.find(ticket)
    }

    #[inline(always)]
    pub fn find(&self, ticket: Ticket) -> Option<OpenCall> {
        (ticket.lane_key == self.lane_key).then_some(ticket.call)
    }

    /// No order is kept, so [`Self::pop`] has found any call that is this lane's.
    pub fn close_out_of_order(&mut self, _: Ticket, _: &Rows, _now: u64) -> Option<OpenCall> {
        None
    }

    pub fn begin_visit(
        &mut self,
        _: RowId,
        _: Visitor,
        _now: impl FnOnce() -> u64,
    ) -> Option<VisitTicket> {
        None
    }

    pub fn end_visit(&mut self, visit: &VisitTicket, _: &Rows, _now: u64) -> bool {
        match *visit {}
    }

    /// Stops timing whatever is open, because the thread is ending.
    pub fn abandon_all(&mut self, rows: &Rows, now: u64) {
        for row in rows.iter() {
            while row.counters.is_open() {
                row.counters.close(now, now);
                row.counters.unfinished.add(1);
            }
        }
    }
}
