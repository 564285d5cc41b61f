//! Pairs one thread's entries with their exits, and holds calls back until they outlast the
//! granularity.

use std::collections::VecDeque;
use std::mem;

use super::format::{CallEnd, TraceFormat, TraceRowId, TracedCall, VisitReason};
use crate::record::nesting::MOST_ORPHANS;

/// How many of a thread's open calls go into each provisional end of a file.
const MOST_PROVISIONAL: usize = 256;

#[derive(Default)]
pub struct CallStack {
    granularity: u64,
    /// Outermost first. The first `written` have been given to the format.
    open: Vec<TracedCall>,
    written: usize,
    /// Calls that outlived their parent, each with the time at which it did. All have been written.
    orphans: VecDeque<(TracedCall, u64)>,
    pub too_short: u64,
}

impl CallStack {
    pub fn new(granularity: u64) -> Self {
        Self {
            granularity,
            ..Self::default()
        }
    }

    pub fn enter(&mut self, mut call: TracedCall, format: &mut dyn TraceFormat) {
        self.place(&mut call);
        tally(&call, None, format);
        self.open.push(call);
        if self.granularity == 0 {
            self.write_open(self.open.len(), format);
        }
    }

    pub fn instant(&mut self, mut call: TracedCall, format: &mut dyn TraceFormat) {
        self.write_open(self.open.len(), format);
        self.place(&mut call);
        call.parent = self.open.last().map_or(0, |parent| parent.index);
        format.instant(&call);
    }

    fn place(&self, call: &mut TracedCall) {
        if let Some(around) = self.open.last() {
            call.depth = around.depth + usize::from(around.visit.is_none());
            call.row_around =
                Some(around.row).filter(|_| around.visit != Some(VisitReason::PoolWait));
        }
    }

    /// The row's open call that began nearest to `start`.
    pub fn find(&mut self, row: TraceRowId, start: u64) -> Option<&mut TracedCall> {
        let calls = (self.open.iter_mut()).chain(self.orphans.iter_mut().map(|(call, _)| call));
        let candidates = calls
            .rev()
            .filter(|call| call.row == row && call.visit.is_none());
        candidates.min_by_key(|call| call.start.abs_diff(start))
    }

    /// Ends the innermost call of a row, or visit to it. Returns its start if it was written.
    pub fn exit(
        &mut self,
        (row, visit): (TraceRowId, Option<VisitReason>),
        end: CallEnd,
        detail: String,
        format: &mut dyn TraceFormat,
    ) -> Option<u64> {
        let is_it = |call: &TracedCall| call.row == row && call.visit == visit;
        let at = self.open.iter().rposition(is_it);
        let (mut call, is_written) = if let Some(at) = at {
            if at + 1 < self.open.len() {
                self.orphan_above(at, end.at, format);
            } else if end.at - self.open[at].start >= self.open[at].shortest_shown(self.granularity)
            {
                self.write_open(at + 1, format);
            }
            let is_written = self.written > at;
            self.written = self.written.min(at);
            (self.open.pop()?, is_written)
        } else {
            let at = self.orphans.iter().rposition(|(call, _)| is_it(call))?;
            (self.orphans.remove(at)?.0, true)
        };
        tally(&call, Some(end.at), format);
        if !is_written {
            self.too_short += u64::from(visit.is_none());
            return None;
        }
        if !detail.is_empty() {
            (call.detail, call.is_described_late) = (detail, true);
        }
        let start = call.start;
        format.exit(call, end);
        Some(start)
    }

    fn orphan_above(&mut self, at: usize, now: u64, format: &mut dyn TraceFormat) {
        self.write_open(self.open.len(), format);
        (self.orphans).extend(self.open.drain(at + 1..).map(|call| (call, now)));
        while self.orphans.len() > MOST_ORPHANS
            && let Some((call, since)) = self.orphans.pop_front()
        {
            give_up_on(call, since, format);
        }
    }

    /// Gives the outermost `count` open calls to the format, if it has not had them.
    fn write_open(&mut self, count: usize, format: &mut dyn TraceFormat) {
        for at in self.written..count {
            self.open[at].parent = at.checked_sub(1).map_or(0, |outer| self.open[outer].index);
            self.open[at].index = format.enter(&self.open[at]);
        }
        self.written = self.written.max(count);
    }

    /// Writes the open calls that have already outlasted the granularity, in case they never end.
    pub fn write_lasting(&mut self, now: u64, format: &mut dyn TraceFormat) {
        let has_lasted = |call: &TracedCall| now.saturating_sub(call.start) >= self.granularity;
        self.write_open(self.open.partition_point(has_lasted), format);
    }

    /// The outermost calls that are open and have been written, outermost first.
    pub fn outermost_open(&self) -> &[TracedCall] {
        &self.open[..self.written.min(MOST_PROVISIONAL)]
    }

    /// Gives up on the open calls, which ran until `end`.
    pub fn leave_open(&mut self, end: u64, format: &mut dyn TraceFormat) {
        self.write_open(self.open.len(), format);
        self.written = 0;
        let open = mem::take(&mut self.open)
            .into_iter()
            .map(|call| (call, end));
        for (call, end) in open.chain(mem::take(&mut self.orphans)).rev() {
            give_up_on(call, end, format);
        }
    }
}

fn give_up_on(call: TracedCall, at: u64, format: &mut dyn TraceFormat) {
    tally(&call, Some(at), format);
    format.exit(call, CallEnd::open_at(at));
}

fn tally(call: &TracedCall, end: Option<u64>, format: &mut dyn TraceFormat) {
    if call.visit.is_none() {
        format.tally(call, end);
    }
}
