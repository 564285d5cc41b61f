//! Puts each flow together from the journals of the threads that it passed through.

use std::collections::BTreeMap;

use super::format::{CallEnd, TraceFormat, TraceRowId, TracedFlow};
use super::reader::Notes;

/// Later stages get no arrow, so that a flow that never ends takes no more memory.
const MOST_STAGES: usize = 4096;

/// Journals are read one after another, so a flow's end may be met before its beginning.
#[derive(Default)]
pub struct FlowsInFlight {
    flows: BTreeMap<u64, PartialFlow>,
}

#[derive(Default)]
struct PartialFlow {
    flow: TracedFlow,
    has_begun: bool,
    since: Option<u64>,
    is_known_to_be_late: bool,
    end: Option<u64>,
}

impl FlowsInFlight {
    pub fn begin(&mut self, id: u64, row: TraceRowId, thread: u32, at: u64) {
        let PartialFlow {
            flow, has_begun, ..
        } = self.flows.entry(id).or_default();
        (flow.row, flow.thread, flow.start, *has_begun) = (row, thread, at, true);
    }

    pub fn change(&mut self, id: u64, notes: &Notes) {
        let PartialFlow { flow, since, .. } = self.flows.entry(id).or_default();
        (flow.budget, *since) = (notes.budget.or(flow.budget), notes.since.or(*since));
        flow.is_abandoned |= notes.is_abandoned;
    }

    pub fn add_stage(&mut self, id: u64, thread: u32, start: u64) {
        let stages = &mut self.flows.entry(id).or_default().flow.stages;
        if stages.len() < MOST_STAGES {
            stages.push((start, thread));
        }
    }

    pub fn end(&mut self, id: u64, at: u64, detail: String) {
        let PartialFlow { flow, end, .. } = self.flows.entry(id).or_default();
        (*end, flow.detail) = (Some(at), detail);
    }

    /// Writes the flows that ended before `now`, up to which every journal has been read, or all of
    /// them if recording `is_over`. Returns how many were shorter than `granularity` instead.
    pub fn write(
        &mut self,
        now: u64,
        is_over: bool,
        granularity: u64,
        format: &mut dyn TraceFormat,
    ) -> u64 {
        let mut too_short = 0;
        self.flows.retain(|&id, partial| {
            let PartialFlow {
                flow,
                has_begun,
                since,
                is_known_to_be_late,
                end,
            } = partial;
            if !*has_begun {
                // A flow that began while the trace was full is known only by its stages.
                return flow
                    .stages
                    .iter()
                    .map(|&(start, _)| start)
                    .chain(*end)
                    .all(|at| at >= now);
            }
            flow.start = since.unwrap_or(flow.start);
            flow.end = CallEnd {
                is_open: end.is_none(),
                ..CallEnd::open_at(end.unwrap_or(now).max(flow.start))
            };
            let ticks = flow.end.at - flow.start;
            let is_late = flow.budget.is_some_and(|budget| ticks > budget);
            if !is_over && end.is_none_or(|end| end >= now) {
                if is_late && end.is_none() && !std::mem::replace(is_known_to_be_late, true) {
                    format.late_flow(id, flow);
                }
                return true;
            }
            if flow.end.is_open || is_late || flow.is_abandoned || ticks >= granularity {
                flow.stages.sort_by_key(|&(start, _)| start);
                format.flow(id, flow);
            } else {
                too_short += 1;
            }
            false
        });
        too_short
    }
}
