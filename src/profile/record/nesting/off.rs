//! Without nesting: every row is at the top level, and the root is open while any call is.

use super::Visitor;
use crate::record::row::RowRef;
use crate::record::rows::RowTable;

/// With no parents there is nothing to visit.
#[derive(Debug)]
pub enum Detour {}

pub struct Nesting {
    root: RowRef,
    open_calls: usize,
    /// When the first of them began.
    since: u64,
}

impl Nesting {
    pub fn new(root: RowRef) -> Self {
        Self {
            root,
            open_calls: 0,
            since: 0,
        }
    }

    #[inline(always)]
    pub fn current_row(&self) -> RowRef {
        self.root
    }

    /// For the handler that takes samples.
    pub fn place_of_current_row(&self) -> *const RowRef {
        &raw const self.root
    }

    #[inline(always)]
    pub fn push(&mut self, _: RowRef, now: u64) {
        if self.open_calls == 0 {
            self.since = now;
            self.root.counters.time.open(now);
        }
        self.open_calls += 1;
    }

    /// No order is kept, so any call will do.
    #[inline(always)]
    pub fn is_innermost(&self, _: RowRef) -> bool {
        true
    }

    #[inline(always)]
    pub fn pop(&mut self, _: RowRef, now: u64) {
        self.open_calls -= 1;
        if self.open_calls == 0 {
            (self.root.counters.time).close(now.saturating_sub(self.since));
        }
    }

    pub fn make_innermost(&mut self, row: RowRef, start: u64, _now: u64) -> bool {
        row.was_open_by(start)
    }

    pub fn close_orphan(&mut self, _: RowRef, _now: u64) -> Option<()> {
        None
    }

    pub fn is_waiting(&self) -> bool {
        false
    }

    pub fn note_work_while_waiting(&mut self, _ticks: u64) {}

    pub fn begin_visit(&mut self, _: RowRef, _: Visitor, _now: u64) -> Option<Detour> {
        None
    }

    pub fn end_visit(&mut self, detour: &Detour, _now: u64) {
        match *detour {}
    }

    /// Stops timing whatever is open, because the thread is ending.
    pub fn abandon_all(&mut self, rows: &RowTable, now: u64) {
        let mut rows = rows.iter();
        while self.open_calls > 0
            && let Some(row) = rows.next()
        {
            while row.is_open() {
                row.abandon(now);
                self.pop(row, now);
            }
        }
    }
}
