//! A flow's row on the threads that the flow passes through.
//!
//! The flow carries its own state. Whichever thread begins or ends a stage books the time since the
//! last such moment to its own copy of the row, and the collector adds the copies up.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use super::budgets::note_budget;
use super::{OpenVisit, Purpose, ThreadRecorder};
use crate::examine::LateCall;
use crate::model::span::{Outcome, Span, SpanKind};
use crate::model::{Counts, Metric};
use crate::record::flow_progress::FlowProgress;
use crate::record::journal::{Handover, Note, Record};
use crate::record::recording::ToCollector;
use crate::record::row::{RowKind, RowRef};

#[derive(Debug)]
pub struct FlowState {
    name: Cow<'static, str>,
    is_traced: bool,
    progress: Arc<FlowProgress>,
    budget: Option<Duration>,
    has_run: bool,
    pub is_abandoned: bool,
}

impl ThreadRecorder {
    pub fn begin_flow(&mut self, name: Cow<'static, str>) -> Option<FlowState> {
        let row = self.top_level_row(&name, RowKind::Flow)?;
        row.counters.count_call(Counts::default());
        row.extras().metrics.merge(Metric::Queued, 0);
        let progress = Arc::new(FlowProgress::new(self.recording.next_flow_id(), self.now()));
        if let Some(flow) = row.extras().begun_flows.try_add(Arc::downgrade(&progress)) {
            (self.recording).tell_collector(ToCollector::Flow(self.id, Box::new((row.id, flow))));
        }
        let flow = FlowState {
            name,
            is_traced: self.journal_with_room().is_some(),
            progress,
            budget: None,
            has_run: false,
            is_abandoned: false,
        };
        self.trace_flow(&flow, row, Handover::FlowBegins, None, "");
        Some(flow)
    }

    pub fn set_flow_budget(&mut self, flow: &mut FlowState, budget: Duration) -> Option<()> {
        let ticks = self.clock.ticks_in(budget);
        flow.budget = Some(budget);
        flow.progress.set_budget(ticks);
        self.recording.lookout.switch_on(&self.clock);
        self.trace_change(flow, Note::Budget, ticks)
    }

    /// Has it count from `age` ago, if that is before it began. The time between is queued.
    pub fn backdate_flow(&mut self, flow: &mut FlowState, age: Duration) -> Option<()> {
        let began = flow.progress.start.get();
        let start = (self.now().saturating_sub(self.clock.ticks_in(age))).min(began);
        flow.progress.start.set(start);
        let row = self.top_level_row(&flow.name, RowKind::Flow)?;
        let ticks = began.saturating_sub(start.max(self.recording.reset_at()));
        row.extras().flow_ticks.add(ticks);
        row.extras().metrics.merge(Metric::Queued, ticks);
        self.trace_change(flow, Note::Since, start)
    }

    pub fn begin_stage(&mut self, flow: &mut FlowState) -> Option<OpenVisit> {
        let (row, progress) = (
            self.top_level_row(&flow.name, RowKind::Flow)?,
            &flow.progress,
        );
        let visit = self.begin_visit(row, Purpose::Stage(progress.id), flow.budget);
        self.book_flow(progress, row, visit.start);
        progress.latest_stage[0].set(visit.start);
        progress.latest_stage[1].set(self.id.into());
        progress.running_stages.add(1);
        flow.has_run = true;
        Some(visit)
    }

    /// The visit must be one that this recorder [began](Self::gave).
    pub fn end_stage(&mut self, flow: &mut FlowState, visit: &OpenVisit) {
        let now = self.end_visit(visit);
        self.book_flow(&flow.progress, visit.host, now);
        flow.progress.running_stages.decrement();
    }

    /// Books the flow as ended. Returns it if it was late.
    pub fn end_flow(&mut self, flow: &mut FlowState) -> Option<LateCall> {
        let (row, progress) = (
            self.top_level_row(&flow.name, RowKind::Flow)?,
            &flow.progress,
        );
        self.book_flow(progress, row, self.now());
        progress.end();
        flow.is_abandoned |= !flow.has_run || std::thread::panicking();
        let mut span = Span {
            row: row.id,
            start: progress.start.get(),
            end: progress.booked_until.get(),
            kind: SpanKind::Flow(progress.id as u32),
            ..Span::default()
        };
        let ticks = (span.end).saturating_sub(span.start.max(self.recording.reset_at()));
        let (extras, budget) = (row.extras(), progress.budget());
        extras.flows_ended.add(1);
        extras
            .metrics
            .merge(Metric::Abandoned, flow.is_abandoned.into());
        budget.inspect(|&budget| note_budget(row, budget));
        let late = if flow.is_abandoned {
            span.outcome = Outcome::Abandoned;
            extras.metrics.merge(Metric::AbandonedTime, ticks);
            None
        } else {
            row.counters.note_extremes(ticks);
            self.add_duration(row, row.durations.add(ticks));
            budget.and_then(|budget| self.hold_to_budget(row, &mut span, budget))
        };
        self.remember(span, None);
        late
    }

    /// Whether a trace would keep the flow's detail.
    pub fn would_trace_flow_detail(&self, flow: &FlowState) -> bool {
        flow.is_traced && (self.journal.as_ref()).is_some_and(|it| it.tracing().keeps_details)
    }

    /// Follows [`Self::end_flow`], once the detail has been made.
    pub fn describe_flow(&mut self, flow: &FlowState, detail: &str, late: Option<LateCall>) {
        if let Ok(row) = (self.rows).of_text(self.rows.root(), &flow.name, "", RowKind::Flow) {
            let note = flow.is_abandoned.then_some((Note::Abandoned, 1));
            self.trace_flow(flow, row, Handover::FlowEnds, note, detail);
        }
        late.into_iter().for_each(|late| self.report(late));
    }

    fn trace_change(&mut self, flow: &FlowState, note: Note, value: u64) -> Option<()> {
        let row = flow
            .is_traced
            .then(|| self.top_level_row(&flow.name, RowKind::Flow))??;
        self.trace_flow(flow, row, Handover::FlowChanges, Some((note, value)), "");
        Some(())
    }

    fn book_flow(&self, flow: &FlowProgress, row: RowRef, now: u64) {
        let before = flow.booked_until.get();
        let now = now.max(before);
        // First, so that the collector never counts this stretch twice.
        flow.booked_until.set(now);
        let since_reset = now.saturating_sub(before.max(self.recording.reset_at()));
        row.extras().flow_ticks.add(since_reset);
        if flow.is_queued() {
            row.extras().metrics.merge(Metric::Queued, since_reset);
        }
    }

    fn trace_flow(
        &mut self,
        flow: &FlowState,
        row: RowRef,
        step: Handover,
        note: Option<(Note, u64)>,
        detail: &str,
    ) {
        if let Some(journal) = self.journal.as_mut().filter(|_| flow.is_traced) {
            note.inspect(|&(note, value)| journal.push_note(note, value));
            journal.push_text(detail);
            journal.append(Record::Handover {
                ticks: flow.progress.booked_until.get(),
                row: row.id,
                flow: flow.progress.id,
                step,
            });
        }
    }
}
