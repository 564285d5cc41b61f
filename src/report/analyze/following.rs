//! Follows the calls that an excerpt keeps to the work that other threads did for them.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::calls::{
    Call, CallKind, Excerpt, FlowId, LabelId, Listener, Mark, Visit, VisitKind, unite,
};

#[derive(Default)]
pub struct Follower {
    /// Of this run: the flows that are kept, when each label's kept calls ran, and the other visits.
    flows: HashSet<FlowId>,
    calls: HashMap<LabelId, Vec<Range<u64>>>,
    candidates: Vec<Visit>,
    found: Vec<Visit>,
}

impl Follower {
    /// Returns whether there was anything to add.
    pub fn add_to(self, excerpt: &mut Excerpt) -> bool {
        for visit in &self.found {
            (excerpt.visits.entry(visit.thread).or_default()).push(visit.start..visit.end);
        }
        excerpt.visits.values_mut().for_each(unite);
        !self.found.is_empty()
    }

    /// A task says only what it was for, so it goes with any kept call of that label at the time.
    fn is_for_kept_call(&self, visit: &Visit) -> bool {
        if let VisitKind::Stage(flow @ 1..) = visit.kind {
            return self.flows.contains(&flow);
        }
        let calls = self.calls.get(&visit.label).map_or(&[][..], |calls| calls);
        let next = calls.get(calls.partition_point(|call| call.end < visit.end));
        next.is_some_and(|call| call.start <= visit.start)
    }
}

impl Listener for Follower {
    fn call(&mut self, call: &Call, _mark: Mark) {
        if let CallKind::Flow(id) = call.kind {
            self.flows.insert(id);
        }
        (self.calls.entry(call.label).or_default()).push(call.start..call.end);
    }

    fn unpicked_visit(&mut self, visit: &Visit) {
        self.candidates.push(*visit);
    }

    fn end_run(&mut self) {
        self.calls.values_mut().for_each(unite);
        let mut visits = std::mem::take(&mut self.candidates);
        visits.retain(|visit| self.is_for_kept_call(visit));
        self.found.append(&mut visits);
        self.flows.clear();
        self.calls.clear();
    }
}
