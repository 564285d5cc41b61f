//! A flow's row on the threads that the flow passes through.
//!
//! The flow carries its own state. Whichever thread begins or ends a stage books the time since the
//! last such moment to its own copy of the row, and the collector adds the copies up.

use std::borrow::Cow;
use std::sync::Arc;

use super::metering::{is_worth_keeping, note_budget};
use super::{OpenVisit, Purpose, ThreadRecorder};
use crate::model::{Counts, Metric};
use crate::record::budget::{InnerCalls, LateCall, SharedInnerCalls};
use crate::record::journal::{Handover, Record};
use crate::record::nesting::Visitor;
use crate::record::row::{RowKind, RowRef};

#[derive(Debug)]
pub struct FlowState {
    name: Cow<'static, str>,
    id: u64,
    start: u64,
    is_traced: bool,
    /// In ticks, and where the stages leave their scopes.
    pub budget: Option<(u64, Arc<SharedInnerCalls>)>,
    booked_until: u64,
    running_stages: u32,
    queued: u64,
}

impl ThreadRecorder {
    pub fn begin_flow(&mut self, name: Cow<'static, str>) -> Option<FlowState> {
        let row = self.top_level_row(&name, RowKind::Flow)?;
        row.counters.count_call(Counts::default());
        row.extras().metrics.merge(Metric::Queued, 0);
        let start = self.now();
        let flow = FlowState {
            name,
            id: self.recording.next_flow_id(),
            start,
            is_traced: self.journal_with_room().is_some(),
            budget: None,
            booked_until: start,
            running_stages: 0,
            queued: 0,
        };
        self.trace_flow(&flow, row, Handover::FlowBegins, "");
        Some(flow)
    }

    pub fn begin_stage(&mut self, flow: &mut FlowState) -> Option<OpenVisit> {
        let row = self.top_level_row(&flow.name, RowKind::Flow)?;
        let budget = flow.budget.as_ref().map(|(_, inside)| inside);
        let visit = self.begin_visit(row, Visitor::Guest, Purpose::Stage(flow.id), budget);
        self.book_flow(flow, row, visit.start);
        flow.running_stages += 1;
        Some(visit)
    }

    /// The visit must be one that this recorder [began](Self::gave).
    pub fn end_stage(&mut self, flow: &mut FlowState, visit: &OpenVisit) {
        let now = self.end_visit(visit);
        self.book_flow(flow, visit.host, now);
        flow.running_stages -= 1;
    }

    /// Books the flow as ended. Returns it if it is among its row's worst.
    pub fn end_flow(&mut self, flow: &mut FlowState) -> Option<LateCall> {
        let row = self.top_level_row(&flow.name, RowKind::Flow)?;
        self.book_flow(flow, row, self.now());
        let ticks = flow.booked_until - flow.start;
        row.extras().flows_ended.add(1);
        if std::thread::panicking() {
            row.extras().unfinished.add(1);
        } else {
            row.counters.note_extremes(ticks);
            self.add_duration(row, row.durations.add(ticks));
        }
        let (budget, stages) = flow.budget.take()?;
        note_budget(row, budget);
        is_worth_keeping(row, ticks, budget).then(|| {
            let mut inside = InnerCalls::default();
            stages.drain(|stage| inside.add(stage));
            LateCall {
                start: flow.start,
                ticks,
                budget,
                queued: Some(flow.queued),
                detail: String::new(),
                inside,
            }
        })
    }

    /// Whether a trace would keep the flow's detail.
    pub fn would_trace_flow_detail(&self, flow: &FlowState) -> bool {
        flow.is_traced && (self.journal.as_ref()).is_some_and(|it| it.tracing().keeps_details)
    }

    /// Follows [`Self::end_flow`], once the detail has been made.
    pub fn describe_flow(&mut self, flow: &FlowState, detail: &str, late: Option<LateCall>) {
        if let Ok(row) = (self.rows).of_text(self.rows.root(), &flow.name, "", RowKind::Flow) {
            self.trace_flow(flow, row, Handover::FlowEnds, detail);
            late.into_iter().for_each(|late| self.keep(row, late));
        }
    }

    fn book_flow(&self, flow: &mut FlowState, row: RowRef, now: u64) {
        let now = now.max(flow.booked_until);
        let since_reset = now.saturating_sub(flow.booked_until.max(self.recording.reset_at()));
        row.extras().flow_ticks.add(since_reset);
        if flow.running_stages == 0 {
            flow.queued += now - flow.booked_until;
            row.extras().metrics.merge(Metric::Queued, since_reset);
        }
        flow.booked_until = now;
    }

    fn trace_flow(&mut self, flow: &FlowState, row: RowRef, step: Handover, detail: &str) {
        if let Some(journal) = self.journal.as_mut().filter(|_| flow.is_traced) {
            journal.push_text(detail);
            journal.append(Record::Handover {
                ticks: flow.booked_until,
                row: row.id,
                flow: flow.id,
                step,
            });
        }
    }
}
