//! Keeps every call, flow, visit and reading of a gauge, in order.

use std::ops::Range;

use foldhash::HashMap;
use sigprof_core::internal::{Counts, convert_ticks};

use super::Limits;
use crate::calls::{
    Budget, Call, CallKind, DeclaredId, Ending, FlowId, LabelId, Listener, Mark,
    NANOSECONDS_PER_SECOND, Reading, TextId, ThreadId, Visit, VisitKind,
};

/// How many different [`Particulars`] are remembered, so that calls can share them.
const MOST_SHARED: usize = 1 << 16;

/// Once a run has ended, its times are nanoseconds from its origin: its first event, or the start of
/// recording if it has budgets.
#[derive(Debug, Default)]
pub struct Timeline {
    /// Thread by thread as they began, each parent before its children.
    pub calls: Vec<TimedCall>,
    /// Run by run, earliest first.
    pub flows: Vec<TimedFlow>,
    /// Run by run: the waits for pools, the tasks, then each flow's [stages](Self::stages), earliest first.
    pub visits: Vec<Visit>,
    /// Run by run and gauge by gauge, earliest first.
    pub readings: Vec<Reading>,
    /// For each run, the nanoseconds from the start of its recording to its origin.
    pub origins: Vec<u64>,
    /// How many calls [`keep_longest`](Self::keep_longest) took out, and the longest of them.
    pub left_out: Option<(usize, u64)>,
    particulars: Vec<Particulars>,
    shared: HashMap<Particulars, u32>,
    /// How many calls, flows, visits and readings belong to runs that have ended.
    settled: [usize; 4],
    /// What times count from, if that is not the first of this run's events.
    origin: Option<u64>,
    ticks_per_second: u64,
}

/// What many calls have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Particulars {
    pub counts: Counts,
    pub row: Option<DeclaredId>,
    /// In nanoseconds.
    pub budget: Option<Budget>,
}

/// A [`Call`] in 48 bytes.
#[derive(Clone, Copy, Debug)]
pub struct TimedCall {
    pub start: u64,
    pub duration: u64,
    pub thread: ThreadId,
    pub depth: u32,
    pub label: LabelId,
    pub detail: TextId,
    pub ending: Ending,
    pub is_wait: bool,
    /// No memory holds so many calls that this would wrap.
    pub serial: u32,
    particulars: u32,
    passes_filter: bool,
}

const _: () = assert!(size_of::<TimedCall>() == 48);

#[derive(Clone, Debug)]
pub struct TimedFlow {
    /// From end to end, on a made-up thread.
    pub call: TimedCall,
    pub id: FlowId,
    stages: Range<usize>,
}

impl Timeline {
    /// Earliest first.
    pub fn stages(&self, flow: &TimedFlow) -> &[Visit] {
        &self.visits[flow.stages.clone()]
    }

    pub fn particulars(&self, call: &TimedCall) -> Particulars {
        self.particulars[call.particulars as usize]
    }

    pub fn levels(&self) -> usize {
        let levels = self.calls.iter().map(|call| call.depth as usize + 1);
        levels.max().unwrap_or(0)
    }

    /// Keeps the calls that pass, and those around them. A share is of the longest run.
    pub fn apply(&mut self, limits: &Limits<'_>) {
        let flows = self.flows.iter().map(|flow| &flow.call);
        let ends = self.calls.iter().chain(flows).map(TimedCall::end);
        let shortest = (ends.max().unwrap_or(0) as f64 * limits.min_share) as u64;
        // Going backwards, the next call that is shallower than a kept one is its parent.
        let mut kept_depth = 0;
        self.calls.reverse();
        self.calls.retain(|call| {
            let keep = call.depth < kept_depth || (call.passes_filter && call.duration >= shortest);
            if keep {
                kept_depth = call.depth;
            }
            keep && (call.depth as usize) < limits.depth
        });
        self.calls.reverse();
        (self.flows).retain(|flow| flow.call.passes_filter && flow.call.duration >= shortest);
        let is_filtered = !limits.selection.filter.is_empty();
        self.retain_tasks(|task| !is_filtered && task.end - task.start >= shortest);
    }

    /// Keeps the stages of the flows that are left, and the other visits for which `keep` holds.
    fn retain_tasks(&mut self, mut keep: impl FnMut(&Visit) -> bool) {
        let mut is_kept = Vec::from_iter(self.visits.iter().map(&mut keep));
        for (is_kept, visit) in is_kept.iter_mut().zip(&self.visits) {
            *is_kept &= !matches!(visit.kind, VisitKind::Stage(1..));
        }
        (self.flows.iter()).for_each(|flow| is_kept[flow.stages.clone()].fill(true));
        let mut kept_before = vec![0];
        for (at, &is_kept) in is_kept.iter().enumerate() {
            kept_before.push(kept_before[at] + usize::from(is_kept));
        }
        for TimedFlow { stages, .. } in &mut self.flows {
            *stages = kept_before[stages.start]..kept_before[stages.end];
        }
        let mut is_kept = is_kept.into_iter();
        self.visits.retain(|_| is_kept.next() == Some(true));
    }

    /// Takes out the shortest calls until there are no more than `most`, and so for flows and tasks.
    pub fn keep_longest(&mut self, most: usize) {
        let all = self.calls.len();
        if let Some(too_short) = too_short(self.calls.iter().map(|call| call.duration), most) {
            self.calls.retain(|call| call.duration > too_short);
            self.left_out = Some((all - self.calls.len(), too_short));
        }
        let limit = too_short(self.flows.iter().map(|flow| flow.call.duration), most);
        self.flows.retain(|flow| Some(flow.call.duration) > limit);
        let limit = too_short(self.visits.iter().map(|it| it.end - it.start), most);
        self.retain_tasks(|task| Some(task.end - task.start) > limit);
    }

    fn store(
        &mut self,
        &Call {
            counts,
            row,
            budget,
            ..
        }: &Call,
    ) -> u32 {
        let nanoseconds =
            |it: Budget| convert_ticks(it.ticks(), self.ticks_per_second, NANOSECONDS_PER_SECOND);
        let budget = budget.map(nanoseconds).map(Budget::of);
        if self.shared.len() == MOST_SHARED {
            self.shared.clear();
        }
        *(self.shared.entry(Particulars {
            counts,
            row,
            budget,
        }))
        .or_insert_with_key(|&new| {
            self.particulars.push(new);
            self.particulars.len() as u32 - 1
        })
    }
}

/// The longest of the `durations` that must go for no more than `most` to be left.
fn too_short(durations: impl ExactSizeIterator<Item = u64>, most: usize) -> Option<u64> {
    let last = durations.len().checked_sub(most)?.checked_sub(1)?;
    Some(*Vec::from_iter(durations).select_nth_unstable(last).1)
}

impl TimedCall {
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.duration)
    }
}

impl Listener for Timeline {
    fn begin_run(&mut self, ticks_per_second: u64) {
        self.ticks_per_second = ticks_per_second;
    }

    fn set_origin(&mut self, at: u64) {
        self.origin = Some(at);
    }

    fn call(&mut self, call: &Call, _mark: Mark) {
        let timed = TimedCall {
            start: call.start,
            duration: call.ticks(),
            thread: call.thread,
            depth: call.depth,
            label: call.label,
            detail: call.detail,
            ending: call.ending,
            is_wait: call.kind == CallKind::Wait,
            serial: call.serial as u32,
            particulars: self.store(call),
            passes_filter: call.passes_filter,
        };
        match call.kind {
            CallKind::Flow(id) => self.flows.push(TimedFlow {
                call: timed,
                id,
                stages: 0..0,
            }),
            _ => self.calls.push(timed),
        }
    }

    fn visit(&mut self, visit: &Visit) {
        let end = visit.end.max(visit.start);
        self.visits.push(Visit { end, ..*visit });
    }

    fn reading(&mut self, reading: &Reading) {
        self.readings.push(*reading);
    }

    fn end_run(&mut self) {
        let [calls, flows, first_visit, readings] = self.settled;
        let (calls, flows) = (&mut self.calls[calls..], &mut self.flows[flows..]);
        let (visits, readings) = (
            &mut self.visits[first_visit..],
            &mut self.readings[readings..],
        );
        calls.sort_unstable_by_key(|call| (call.thread, call.serial));
        flows.sort_unstable_by_key(|flow| (flow.call.start, flow.id));
        visits.sort_by_key(|visit| (visit.kind, visit.start));
        readings.sort_by_key(|reading| (reading.name, reading.at));
        for flow in &mut *flows {
            let first = visits.partition_point(|visit| visit.kind < VisitKind::Stage(flow.id));
            let end = visits.partition_point(|visit| visit.kind <= VisitKind::Stage(flow.id));
            flow.stages = first_visit + first..first_visit + end;
        }

        let starts = (calls.iter().map(|call| call.start))
            .chain(flows.iter().map(|flow| flow.call.start))
            .chain(visits.iter().map(|visit| visit.start))
            .chain(readings.iter().map(|reading| reading.at))
            .chain(self.origin.take());
        let (origin, rate) = (starts.min().unwrap_or(0), self.ticks_per_second);
        (self.origins).push(convert_ticks(origin, rate, NANOSECONDS_PER_SECOND));
        let nanoseconds = |at: u64| convert_ticks(at - origin, rate, NANOSECONDS_PER_SECOND);
        for call in (calls.iter_mut()).chain(flows.iter_mut().map(|flow| &mut flow.call)) {
            // Both ends are rounded, and not the duration, so that a child stays inside its parent.
            let (start, end) = (nanoseconds(call.start), nanoseconds(call.end()));
            (call.start, call.duration) = (start, end - start);
        }
        for visit in visits {
            (visit.start, visit.end) = (nanoseconds(visit.start), nanoseconds(visit.end));
        }
        (readings.iter_mut()).for_each(|reading| reading.at = nanoseconds(reading.at));
        self.settled = [
            self.calls.len(),
            self.flows.len(),
            self.visits.len(),
            self.readings.len(),
        ];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_shortest_calls_go_and_are_counted() {
        let call = |(serial, duration)| TimedCall {
            start: 0,
            duration,
            thread: ThreadId::default(),
            depth: 0,
            label: LabelId::default(),
            detail: TextId::default(),
            ending: Ending::Returned,
            is_wait: false,
            serial,
            particulars: 0,
            passes_filter: true,
        };
        let mut timeline = Timeline::default();
        timeline
            .calls
            .extend((0..).zip([50, 10, 90, 20, 70]).map(call));
        timeline.keep_longest(5);
        assert_eq!(timeline.left_out, None);
        timeline.keep_longest(3);
        assert_eq!(timeline.left_out, Some((2, 20)));
        let kept = timeline.calls.iter().map(|call| call.duration);
        assert_eq!(Vec::from_iter(kept), [50, 90, 70]);
    }
}
