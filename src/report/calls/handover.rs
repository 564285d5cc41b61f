//! What a trace of ours holds besides the calls of each thread: flows, visits and gauges.

use sigprof_core::model::ThreadTime;

use super::selection::Visibility;
use super::{CallKind, CallStream, Ending, Entry, LabelId, Refusal, RowId, TextId, ThreadId};

/// The name of the made-up thread that a run's flows are on.
pub const FLOWS_THREAD: &str = "flows";

/// Tells the flows of one run apart. No flow has 0, so it stands for one that is not known.
pub type FlowId = u32;

/// A stretch in which a thread worked for the row of `label` without calling it.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub thread: ThreadId,
    pub label: LabelId,
    pub start: u64,
    pub end: u64,
    /// The flow that it is a stage of, or `None` for a task that was handed out.
    pub flow: Option<FlowId>,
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

    /// Takes a visit as it ends, after the calls inside it. `row` is the declared row of its label.
    pub fn visit(&mut self, visit: Visit, row: Option<RowId>) {
        let around = self.stacks[visit.thread.index()].last();
        if let (Some(accumulator), true) = (&mut self.accumulator, self.excerpt.is_whole()) {
            accumulator.add_visit(&visit, row, around.is_none());
        }
        let around = around.map_or(Visibility::default(), |frame| frame.visibility);
        let matches = self.matches.of(visit.label.name, &self.names);
        let (start, end) = (
            visit.start.max(self.window.start),
            visit.end.min(self.window.end),
        );
        let is_outside = start > end || (start == end && visit.start < visit.end);
        if !matches.inside(around).is_shown || is_outside {
            return;
        }
        let visit = Visit {
            start,
            end,
            ..visit
        };
        if around.is_picked || self.excerpt.picks(0, visit.thread, start) {
            self.listener.visit(&visit);
        } else {
            self.listener.unpicked_visit(&visit);
        }
    }

    pub fn reading(&mut self, reading: Reading) {
        if !self.window.contains(&reading.at) {
            return;
        }
        if let Some(accumulator) = &mut self.accumulator {
            accumulator.add_reading(&reading);
        }
        self.listener.reading(&reading);
    }

    /// Has this run's threads and gauges added up too, in case its own totals are missing.
    pub fn tally_threads(&mut self) {
        let accumulator = self
            .accumulator
            .iter_mut()
            .filter(|_| self.excerpt.is_whole());
        accumulator.for_each(|it| it.tally_threads());
    }

    /// Tells the listener which of this run's threads belong to a pool, by the file's own totals.
    pub fn mark_helpers(&mut self, threads: &[ThreadTime]) {
        let helpers = threads.iter().filter(|thread| thread.is_helper);
        let helpers = foldhash::HashSet::from_iter(helpers.map(|thread| &*thread.name));
        for (id, thread) in self.names.threads_of_run(self.runs.len()) {
            if helpers.contains(&*self.names[thread.name]) {
                self.listener.helper(id);
            }
        }
    }
}
