//! What a trace of ours holds besides the calls of each thread: flows, visits and gauges.

use sigprof_core::model::ThreadTime;

use super::selection::Visibility;
use super::{CallKind, CallStream, DeclaredId, Ending, Entry, LabelId, Refusal, TextId, ThreadId};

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
    pub fn visit(&mut self, visit: Visit, row: Option<DeclaredId>) {
        let (start, end) = (
            visit.start.max(self.window.start),
            visit.end.min(self.window.end),
        );
        if start > end || (start == end && visit.start < visit.end) {
            return;
        }
        let kept = Visit {
            start,
            end,
            ..visit
        };
        let caller = self.stacks[visit.thread.index()].last();
        let around = caller.map_or(Visibility::default(), |frame| frame.visibility);
        let is_picked = around.is_picked || self.excerpt.picks(0, visit.thread, start);
        if let (Some(accumulator), true) = (&mut self.accumulator, is_picked) {
            accumulator.add_visit(&kept, self.placements.booked_to(row), caller.is_none());
        }
        let matches = self.matches.of(visit.label.name, &self.names);
        match matches
            .inside(around.around(self.placements.of(row)))
            .is_shown
        {
            true if is_picked => self.listener.visit(&kept),
            true => self.listener.unpicked_visit(&visit),
            false => {}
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

    /// Has this run's threads and gauges added up too, in case its own totals are missing or cover
    /// more time than is kept. Calls that are picked say nothing of either.
    pub fn tally_threads(&mut self) {
        if let (Some(accumulator), None) = (&mut self.accumulator, &self.excerpt.picks) {
            accumulator.tally_threads(self.window.clone());
        }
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
