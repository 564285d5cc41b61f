//! Puts flows, and the work that a thread did for others, into lanes in which none overlap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::PageTimeline;
use super::lane::Bar;
use super::rows::RowFinder;
use super::sites::Site;
use crate::calls::{TextId, ThreadId, Visit, VisitKind};

impl PageTimeline<'_> {
    /// The lanes of each thread. A run's flows are on a thread of their own.
    pub(super) fn handovers(&mut self, rows: &RowFinder<'_>) -> BTreeMap<ThreadId, Vec<Vec<Bar>>> {
        let timeline = &self.findings.timeline;
        let mut bars = BTreeMap::<ThreadId, Vec<Bar>>::new();
        let mut add = |thread, bar| bars.entry(thread).or_default().push(bar);
        for (flow, number) in timeline.flows.iter().zip(1..) {
            let (call, row) = (&flow.call, rows.child(None, flow.call.label));
            if !self.is_shown(row) {
                continue;
            }
            let bar = Bar {
                start: call.start,
                duration: call.duration,
                label: self.sites.add(Site::of_call(call, row, timeline)),
                detail: self.details.add(call.detail),
                flow: number,
            };
            add(call.thread, bar);
            for stage in timeline.stages(flow) {
                add(stage.thread, self.visit(stage, number, call.detail));
            }
        }
        for visit in &timeline.visits {
            let is_stage = matches!(visit.kind, VisitKind::Stage(1..));
            if !is_stage && self.is_shown(rows.only(visit.label)) {
                add(visit.thread, self.visit(visit, 0, TextId::default()));
            }
        }
        (bars.into_iter().map(|(thread, bars)| (thread, pack(bars)))).collect()
    }

    /// A stage has the number and the detail of its flow.
    fn visit(&mut self, visit: &Visit, flow: u32, detail: TextId) -> Bar {
        Bar {
            start: visit.start,
            duration: visit.end - visit.start,
            label: self.sites.add(Site::of_visit(visit)),
            detail: self.details.add(detail),
            flow,
        }
    }
}

/// Each bar goes into the first lane that is free when it starts.
fn pack(mut bars: Vec<Bar>) -> Vec<Vec<Bar>> {
    bars.sort_unstable_by_key(|bar| (bar.start, Reverse(bar.duration)));
    let mut lanes: Vec<Vec<Bar>> = Vec::new();
    let (mut busy, mut free) = (BinaryHeap::new(), BinaryHeap::new());
    for bar in bars {
        while let Some(&Reverse((_, lane))) =
            busy.peek().filter(|Reverse((end, _))| *end <= bar.start)
        {
            busy.pop();
            free.push(Reverse(lane));
        }
        let Reverse(lane) = free.pop().unwrap_or(Reverse(lanes.len()));
        lanes.resize_with(lanes.len().max(lane + 1), Vec::new);
        lanes[lane].push(bar);
        busy.push(Reverse((bar.start.saturating_add(bar.duration), lane)));
    }
    lanes
}
