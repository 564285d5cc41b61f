//! Keeps every call, in order.

use sigprof_core::__private::Totals;

use super::Limits;
use crate::calls::{Call, Mark, NANOSECONDS_PER_SECOND, Needs, Run, Sink, convert_ticks};

#[derive(Debug, Default)]
pub struct Timeline {
    /// Thread by thread as they began, each parent before its children. Times are nanoseconds
    /// from the first call of their run.
    pub calls: Vec<Call>,
    pub runs: Vec<Run>,
    /// How many of `calls` belong to runs that have ended.
    settled: usize,
    ticks_per_second: u64,
}

impl Timeline {
    pub fn levels(&self) -> usize {
        let levels = self.calls.iter().map(|call| call.depth as usize + 1);
        levels.max().unwrap_or(0)
    }

    /// Keeps the calls that pass, and those around them. A share is of the longest run.
    pub fn apply(&mut self, limits: &Limits<'_>) {
        let whole = self.calls.iter().map(|call| call.end).max().unwrap_or(0);
        let shortest = (whole as f64 * limits.min_share) as u64;
        // Going backwards, the next call that is shallower than a kept one is its parent.
        let mut kept_depth = 0;
        self.calls.reverse();
        self.calls.retain(|call| {
            let keep = call.depth < kept_depth || (call.passes_filter && call.ticks() >= shortest);
            if keep {
                kept_depth = call.depth;
            }
            keep && (call.depth as usize) < limits.depth
        });
        self.calls.reverse();
    }
}

impl Sink for Timeline {
    fn needs(&self) -> Needs {
        Needs {
            calls: true,
            details: true,
            ..Needs::default()
        }
    }

    fn begin_run(&mut self, ticks_per_second: u64) {
        self.ticks_per_second = ticks_per_second;
    }

    fn call(&mut self, call: &Call, _mark: Mark) {
        self.calls.push(*call);
    }

    fn end_run(&mut self, run: Run) {
        let calls = &mut self.calls[self.settled..];
        calls.sort_unstable_by_key(|call| (call.thread, call.serial));
        let origin = calls.iter().map(|call| call.start).min().unwrap_or(0);
        let rate = self.ticks_per_second;
        let nanoseconds = |ticks| convert_ticks(ticks, rate, NANOSECONDS_PER_SECOND);
        for call in calls {
            let start = call.start - origin;
            call.end = nanoseconds(start.saturating_add(call.ticks()));
            call.start = nanoseconds(start);
        }
        self.settled = self.calls.len();
        self.runs.push(run);
    }
}

/// Feeds a sink of totals and a timeline in one pass, since standard input can be read only once.
#[derive(Debug, Default)]
pub struct WithTimeline<S> {
    pub timeline: Timeline,
    pub totals: S,
    calls_are_optional: bool,
}

impl<S: Default> WithTimeline<S> {
    /// Takes files of totals too, which add nothing to the timeline.
    pub fn if_traced() -> Self {
        Self {
            calls_are_optional: true,
            ..Self::default()
        }
    }
}

impl<S: Sink> Sink for WithTimeline<S> {
    fn needs(&self) -> Needs {
        Needs {
            totals: true,
            calls_are_optional: self.calls_are_optional,
            ..self.timeline.needs()
        }
    }

    fn begin_run(&mut self, ticks_per_second: u64) {
        self.timeline.begin_run(ticks_per_second);
    }

    fn enter(&mut self, call: &Call, at: u64, parent: Option<Mark>) -> Mark {
        self.totals.enter(call, at, parent)
    }

    fn leave(&mut self, call: &Call, at: u64, mark: Mark, totals: &Totals) {
        self.totals.leave(call, at, mark, totals);
    }

    fn call(&mut self, call: &Call, mark: Mark) {
        self.timeline.call(call, mark);
    }

    fn begin_totals(&mut self) {
        self.totals.begin_totals();
    }

    fn end_run(&mut self, run: Run) {
        self.timeline.end_run(run.clone());
        self.totals.end_run(run);
    }
}
