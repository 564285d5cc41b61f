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
use crate::record::flow_progress::FlowProgress;
use crate::record::journal::{Handover, Record};
use crate::record::recording::ToCollector;
use crate::record::row::{RowKind, RowRef};
use crate::usage::uncounted;

#[derive(Debug)]
pub struct FlowState {
    name: Cow<'static, str>,
    id: u64,
    is_traced: bool,
    progress: Arc<FlowProgress>,
    /// Where the stages leave their scopes, if it has a budget.
    inside: Option<Arc<SharedInnerCalls>>,
}

impl FlowState {
    pub fn set_budget(&mut self, ticks: u64) {
        self.progress.set_budget(ticks);
        self.inside = Some(uncounted(Arc::default));
    }
}

impl ThreadRecorder {
    pub fn begin_flow(&mut self, name: Cow<'static, str>) -> Option<FlowState> {
        let row = self.top_level_row(&name, RowKind::Flow)?;
        row.counters.count_call(Counts::default());
        row.extras().metrics.merge(Metric::Queued, 0);
        let progress = Arc::new(FlowProgress::new(self.now()));
        if let Some(flow) = row.extras().begun_flows.try_add(Arc::downgrade(&progress)) {
            (self.recording).tell_collector(ToCollector::Flow(self.id, Box::new((row.id, flow))));
        }
        let flow = FlowState {
            name,
            id: self.recording.next_flow_id(),
            is_traced: self.journal_with_room().is_some(),
            progress,
            inside: None,
        };
        self.trace_flow(&flow, row, Handover::FlowBegins, "");
        Some(flow)
    }

    pub fn begin_stage(&mut self, flow: &mut FlowState) -> Option<OpenVisit> {
        let row = self.top_level_row(&flow.name, RowKind::Flow)?;
        let budget = flow.inside.as_ref();
        let visit = self.begin_visit(row, Purpose::Stage(flow.id), budget);
        self.book_flow(&flow.progress, row, visit.start);
        flow.progress.running_stages.add(1);
        Some(visit)
    }

    /// The visit must be one that this recorder [began](Self::gave).
    pub fn end_stage(&mut self, flow: &mut FlowState, visit: &OpenVisit) {
        let now = self.end_visit(visit);
        self.book_flow(&flow.progress, visit.host, now);
        flow.progress.running_stages.decrement();
    }

    /// Books the flow as ended. Returns it if it is among its row's worst.
    pub fn end_flow(&mut self, flow: &mut FlowState) -> Option<LateCall> {
        let row = self.top_level_row(&flow.name, RowKind::Flow)?;
        self.book_flow(&flow.progress, row, self.now());
        let progress = &flow.progress;
        progress.end();
        let start = progress.start.max(self.recording.reset_at());
        let ticks = progress.booked_until.get().saturating_sub(start);
        row.extras().flows_ended.add(1);
        if std::thread::panicking() {
            row.extras().unfinished.add(1);
        } else {
            row.counters.note_extremes(ticks);
            self.add_duration(row, row.durations.add(ticks));
        }
        let (budget, stages) = progress.budget().zip(flow.inside.take())?;
        note_budget(row, budget);
        is_worth_keeping(row, ticks, budget).then(|| {
            let mut inside = InnerCalls::default();
            stages.drain(|stage| inside.add(stage));
            LateCall {
                start,
                ticks,
                budget,
                queued: Some(progress.queued.get().min(ticks)),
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

    fn book_flow(&self, flow: &FlowProgress, row: RowRef, now: u64) {
        let before = flow.booked_until.get();
        let now = now.max(before);
        // First, so that the collector never counts this stretch twice.
        flow.booked_until.set(now);
        let since_reset = now.saturating_sub(before.max(self.recording.reset_at()));
        row.extras().flow_ticks.add(since_reset);
        if flow.is_queued() {
            flow.queued.add(since_reset);
            row.extras().metrics.merge(Metric::Queued, since_reset);
        }
    }

    fn trace_flow(&mut self, flow: &FlowState, row: RowRef, step: Handover, detail: &str) {
        if let Some(journal) = self.journal.as_mut().filter(|_| flow.is_traced) {
            journal.push_text(detail);
            journal.append(Record::Handover {
                ticks: flow.progress.booked_until.get(),
                row: row.id,
                flow: flow.id,
                step,
            });
        }
    }
}
