//! With nesting: the innermost open row, whose ancestors are the rest of the stack.

use std::collections::VecDeque;
use std::iter;
use std::sync::atomic::Ordering;

use super::{MOST_ORPHANS, Visitor};
use crate::record::row::RowRef;
use crate::record::rows::RowTable;
use crate::record::stopwatch::Stopwatch;

/// The number of a visit that took the thread away from its innermost call.
#[derive(Debug)]
pub struct Detour(u64);

pub struct Nesting {
    current: RowRef,
    root: RowRef,
    /// The rows from `current` up to the last visit's are open calls. So are those from that
    /// visit's `interrupted` row up to the visit's before it, and so on to the root.
    visits: Vec<VisitFrame>,
    visits_begun: u64,
    orphans: VecDeque<Orphan>,
}

/// Work under a row that is no call of that row.
struct VisitFrame {
    number: u64,
    row: RowRef,
    interrupted: RowRef,
    visitor: Visitor,
    start: u64,
    /// Whether it started each of its [stopwatches](Self::stopwatches).
    has_started: [bool; 2],
}

impl VisitFrame {
    /// The one that takes the visit's time, and the one that gives it up.
    fn stopwatches(&self) -> [&Stopwatch; 2] {
        let interrupted = self.interrupted.extras();
        match self.visitor {
            Visitor::Worker => [&self.row.extras().visiting, &interrupted.lent],
            Visitor::Waiter => [&interrupted.pool_wait, &interrupted.lent],
        }
    }
}

/// A call that was still open when the scope around it ended. It is booked up to `since`.
struct Orphan {
    row: RowRef,
    since: u64,
}

impl Nesting {
    pub fn new(root: RowRef) -> Self {
        Self {
            current: root,
            root,
            visits: Vec::new(),
            visits_begun: 0,
            orphans: VecDeque::new(),
        }
    }

    /// The parent of a call that begins now.
    #[inline(always)]
    pub fn current_row(&self) -> RowRef {
        self.current
    }

    /// For the handler that takes samples.
    pub fn place_of_current_row(&self) -> *const RowRef {
        &raw const self.current
    }

    #[inline(always)]
    pub fn push(&mut self, row: RowRef, _now: u64) {
        self.current = row;
    }

    #[inline(always)]
    pub fn is_innermost(&self, row: RowRef) -> bool {
        self.current == row
    }

    #[inline(always)]
    pub fn pop(&mut self, innermost: RowRef, _now: u64) {
        self.current = innermost.up();
    }

    /// Ends whatever is open inside a call. Fails if the call itself has been ended that way.
    pub fn make_innermost(&mut self, row: RowRef, start: u64, now: u64) -> bool {
        let is_open = row.was_open_by(start) && self.open_rows().any(|open| open == row);
        while is_open && (self.current != row || self.current == self.floor()) {
            self.unwind(now);
        }
        is_open
    }

    /// Books the rest of a call that outlived its parent, unless it has been given up on.
    pub fn close_orphan(&mut self, row: RowRef, now: u64) -> Option<()> {
        let at = self.orphans.iter().rposition(|orphan| orphan.row == row)?;
        let overtime = now.saturating_sub(self.orphans.remove(at)?.since);
        row.extras().unfinished.decrement();
        row.up().extras().allow_loose_children();
        row.counters.time.add(overtime);
        if !self.orphans.iter().any(|orphan| orphan.row == row.up()) {
            row.up().extras().visiting.add(overtime);
        }
        Some(())
    }

    pub fn is_waiting(&self) -> bool {
        (self.visits.iter()).any(|visit| visit.visitor == Visitor::Waiter)
    }

    /// Follows the end of a call or visit, which counts if it was directly inside a wait.
    pub fn note_work_while_waiting(&mut self, ticks: u64) {
        let is_wait = |it: &&VisitFrame| it.visitor == Visitor::Waiter && it.row == self.current;
        if let Some(wait) = self.visits.last().filter(is_wait) {
            wait.interrupted.extras().worked_while_waiting.add(ticks);
        }
    }

    /// Makes `row` the parent of what follows, unless a visit has already done so.
    #[inline]
    pub fn begin_visit(&mut self, row: RowRef, visitor: Visitor, now: u64) -> Option<Detour> {
        if self.current == row && self.floor() == row {
            return None;
        }
        row.extras().allow_loose_children();
        if visitor == Visitor::Waiter {
            (self.current.extras().has_waited_for_pool).store(true, Ordering::Relaxed);
        }
        self.visits_begun += 1;
        let mut visit = VisitFrame {
            number: self.visits_begun,
            row,
            interrupted: self.current,
            visitor,
            start: now,
            has_started: [false; 2],
        };
        visit.has_started = visit.stopwatches().map(|watch| watch.start(now));
        self.visits.push(visit);
        self.current = row;
        Some(Detour(self.visits_begun))
    }

    /// Does nothing if the scope around the visit has ended it already.
    pub fn end_visit(&mut self, detour: &Detour, now: u64) {
        if let Some(at) = self.visits.iter().rposition(|it| it.number == detour.0) {
            while self.visits.len() > at {
                self.unwind(now);
            }
        }
    }

    /// Stops timing whatever is open, because the thread is ending.
    pub fn abandon_all(&mut self, _: &RowTable, now: u64) {
        while self.current != self.root || !self.visits.is_empty() {
            self.unwind(now);
        }
        self.orphans.clear();
    }

    fn floor(&self) -> RowRef {
        self.visits.last().map_or(self.root, |visit| visit.row)
    }

    /// Innermost first.
    fn open_rows(&self) -> impl Iterator<Item = RowRef> {
        let visits = self.visits.iter().rev();
        let tips = iter::once(self.current).chain(visits.clone().map(|visit| visit.interrupted));
        let floors = visits.map(|visit| visit.row).chain([self.root]);
        tips.zip(floors)
            .flat_map(|(tip, floor)| tip.ancestry().take_while(move |&row| row != floor))
    }

    /// Ends the innermost call or visit without its guard.
    ///
    /// A guard that is late and one that was forgotten look the same, so neither may go on
    /// enclosing what follows.
    fn unwind(&mut self, now: u64) {
        let (row, root) = (self.current, self.root);
        if let Some(visit) = self.visits.pop_if(|visit| visit.row == row || row == root) {
            return self.return_from(&visit, now);
        }
        row.abandon(now);
        self.add_orphan(row, now);
        self.pop(row, now);
    }

    /// For a call that has been abandoned, and is booked up to `since`.
    pub fn add_orphan(&mut self, row: RowRef, since: u64) {
        if self.orphans.len() == MOST_ORPHANS {
            self.orphans.pop_front();
        }
        self.orphans.push_back(Orphan { row, since });
    }

    /// Moves the visit's time from the row that it interrupted to the row that it was for.
    fn return_from(&mut self, visit: &VisitFrame, now: u64) {
        let ticks = now.saturating_sub(visit.start);
        for (watch, has_started) in visit.stopwatches().into_iter().zip(visit.has_started) {
            watch.stop(has_started, ticks);
        }
        // A section can end inside a visit to its own row.
        let is_going_on = |row: &RowRef| *row == self.floor() || row.is_open();
        self.current = (visit.interrupted.ancestry().find(is_going_on)).unwrap_or(self.root);
        self.note_work_while_waiting(ticks);
    }
}
