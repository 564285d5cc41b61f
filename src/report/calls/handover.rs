//! What a trace of ours holds besides the calls of each thread: flows, visits and gauges.

use std::ops::Range;

use sigprof_core::model::ThreadTime;

use super::frame::Frame;
use super::{CallKind, CallStream, DeclaredId, Ending, Entry, LabelId, Refusal, TextId, ThreadId};

/// The name of the made-up thread that a run's flows are on.
pub const FLOWS_THREAD: &str = "flows";

/// Tells the flows of one run apart. No flow has 0, so it stands for one that is not known.
pub type FlowId = u32;

/// A stretch in which a thread worked or waited for the row of `label` without calling it.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub thread: ThreadId,
    pub label: LabelId,
    pub start: u64,
    pub end: u64,
    pub kind: VisitKind,
    /// As for a [`Call`](super::Call::row).
    pub row: Option<DeclaredId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VisitKind {
    /// It waited for the pool that works for the row.
    PoolWait,
    /// It ran a task that was handed out.
    Task,
    Stage(FlowId),
}

/// One value of a gauge.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub thread: ThreadId,
    pub name: TextId,
    pub at: u64,
    pub value: f64,
}

impl CallStream<'_> {
    /// Takes a whole flow. `thread` must have nothing but flows, which may come in any order.
    pub fn flow(
        &mut self,
        thread: ThreadId,
        entry: Entry,
        (start, end): (u64, u64),
        ending: Ending,
    ) -> Result<(), Refusal> {
        debug_assert!(matches!(entry.kind, CallKind::Flow(_)));
        self.enter(thread, entry, start)?;
        self.exit(thread, end, ending);
        Ok(())
    }

    /// The innermost call's time up to `at`, if its row is not under that of the call around it.
    pub fn time_away(&self, thread: ThreadId, at: u64) -> u64 {
        let mut frames = self.stacks[thread.index()].iter().rev();
        let (Some(call), around) = (frames.next(), frames.next()) else {
            return 0;
        };
        let parent = call.declared_row.and_then(|row| self.names[row].parent);
        let is_away = parent.is_some() && parent != around.and_then(|it| it.declared_row);
        if is_away {
            at.min(self.window.end)
                .saturating_sub(call.since.max(self.window.start))
        } else {
            0
        }
    }

    /// Takes a visit that a file tells of only as it ends. It held calls that took `inside` ticks.
    pub fn past_visit(&mut self, thread: ThreadId, entry: Entry, times: Range<u64>, inside: u64) {
        self.begin(thread, entry, times.start);
        self.enter_innermost(thread);
        if let [.., parent, _] = &mut *self.stacks[thread.index()] {
            parent.inside.ticks = parent.inside.ticks.saturating_sub(inside);
        }
        self.catch_up(thread, times.end.saturating_sub(1));
        if let Some(visit) = self.stacks[thread.index()].last_mut() {
            visit.inside.ticks = inside;
        }
        self.exit(thread, times.end, Ending::Returned);
    }

    /// Shows a visit that has ended to the listener.
    pub(super) fn report_visit(&mut self, frame: &Frame, kind: VisitKind) {
        let (call, visibility) = (&frame.call, frame.visibility);
        let whole = Visit {
            thread: call.thread,
            label: call.label,
            start: call.start,
            end: call.end,
            kind,
            row: call.row,
        };
        let is_hidden = self.matches.of(call.label.name, &self.names).is_hidden;
        if visibility.is_shown {
            let (start, end) = (
                call.start.max(self.window.start),
                call.end.min(self.window.end),
            );
            self.listener.visit(&Visit {
                start,
                end,
                ..whole
            });
        } else if visibility.is_in_focus && !is_hidden && !visibility.is_picked {
            self.listener.unpicked_visit(&whole);
        }
    }

    /// Says that this run is one of ours, whose events tell of its threads too. Calls that are picked
    /// say nothing of those.
    pub fn tally_threads(&mut self) {
        if let (Some(accumulator), None) = (&mut self.accumulator, &self.excerpt.picks) {
            accumulator.tally_threads();
        }
    }

    /// Tells the listener which of this run's threads belong to a pool, by the file's own totals.
    pub(super) fn mark_helpers(&mut self, threads: &[ThreadTime]) {
        let helpers = threads.iter().filter(|thread| thread.is_helper);
        let helpers = foldhash::HashSet::from_iter(helpers.map(|thread| &*thread.name));
        for (id, thread) in self.names.threads_of_run(self.runs.len()) {
            if helpers.contains(&*self.names[thread.name]) {
                self.listener.helper(id);
            }
        }
    }
}
