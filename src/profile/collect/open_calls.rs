//! Times the flows that have not ended, and holds them and the open calls to their budgets.

use super::{Collector, merged};
use crate::examine::LateCall;
use crate::model::span::{Outcome, Span, SpanKind};
use crate::model::{Metric, Node, Totals};
use crate::record::flow_progress::FlowProgress;
use crate::record::recording::RecorderId;
use crate::record::row::{RowKind, ThreadRow};

/// Of the flows that one thread began in one row and that are late, so many are examined.
const MOST_EXAMINED: usize = 64;

impl Collector {
    /// Comes after the counters have been read, so that what ends meanwhile is not counted twice.
    /// Returns the calls and flows that are late already.
    pub(super) fn add_open(
        &self,
        nodes: &mut [Node],
        positions: &[u32],
        now: u64,
    ) -> Vec<(RecorderId, LateCall)> {
        let mut all = Vec::new();
        for (&recorder, thread) in &self.threads {
            for (row, &id) in thread.rows.iter().zip(&thread.merged_ids) {
                let Some(extras) = row.extras_if_any().filter(|_| id != merged::ROOT) else {
                    continue;
                };
                let totals = &mut nodes[positions[id as usize] as usize].totals;
                let mut open = Vec::from_iter(call_span(row, now).zip(extras.open_budget()));
                for flow in extras.begun_flows.open() {
                    self.add_open_flow(&flow, totals, now);
                    open.extend(
                        flow.budget()
                            .map(|budget| (flow_span(row, &flow, now), budget)),
                    );
                }
                open.retain(|&(span, budget)| {
                    now.saturating_sub(span.start.max(self.since)) > budget
                });
                for (at, (span, budget)) in open.into_iter().enumerate() {
                    totals.merge(Metric::Overruns, 1);
                    let call = LateCall {
                        span,
                        counts_from: span.start.max(self.since),
                        budget,
                        follows_late: at > 0,
                        ..LateCall::default()
                    };
                    all.extend((at < MOST_EXAMINED).then_some((recorder, call)));
                }
            }
        }
        all
    }

    /// Adds the time since the flow's last stage began or ended.
    fn add_open_flow(&self, flow: &FlowProgress, totals: &mut Totals, now: u64) {
        let ticks = now.saturating_sub(flow.booked_until.get().max(self.since));
        let queued = if flow.is_queued() { ticks } else { 0 };
        totals.merge(Metric::Time, ticks);
        totals.merge(Metric::Queued, queued);
        if cfg!(not(feature = "nested-event-names")) {
            // No visit is timed, so the flow's own clock stands for its running stage.
            totals.add_self_time(ticks - queued, 0);
        }
        if let Some(budget) = flow.budget() {
            totals.merge(Metric::Budget, budget);
            totals.merge(Metric::Overruns, 0);
        }
    }

    /// All that is open, with each thread's own row numbers, the inner before the outer.
    pub(super) fn open_spans(&self, now: u64) -> Vec<Span> {
        let (mut spans, mut stages) = (Vec::new(), Vec::new());
        for (&thread, view) in &self.threads {
            for row in view.rows.iter().skip(1).rev() {
                let mut add = |span: Span| spans.push(Span { thread, ..span });
                if let Some(extras) = row.extras_if_any() {
                    let task = extras
                        .visiting
                        .seen_open_since()
                        .filter(|_| row.kind != RowKind::Flow);
                    task.inspect(|&start| add(open_span(row, SpanKind::Task(None), start, now)));
                    for flow in extras.begun_flows.open() {
                        add(flow_span(row, &flow, now));
                        stages.extend(
                            (!flow.is_queued()).then_some((view.merged_ids[row.id as usize], flow)),
                        );
                    }
                }
                call_span(row, now).map(add);
            }
        }
        spans.extend(stages.into_iter().filter_map(|(merged_id, flow)| {
            let [start, thread] = flow.latest_stage.each_ref().map(|it| it.get());
            let (thread, kind) = (thread as RecorderId, SpanKind::Stage(flow.id as u32));
            let view = self.threads.get(&thread)?;
            let row = &view.rows[view.merged_ids.iter().position(|&id| id == merged_id)?];
            Some(Span {
                thread,
                ..open_span(row, kind, start, now)
            })
        }));
        spans.retain(|span| span.start <= now);
        spans
    }
}

fn open_span(row: &ThreadRow, kind: SpanKind, start: u64, now: u64) -> Span {
    Span {
        thread: 0,
        row: row.id,
        start,
        end: now,
        kind,
        outcome: Outcome::Open,
    }
}

fn call_span(row: &ThreadRow, now: u64) -> Option<Span> {
    let start = row.counters.time.seen_open_since()?;
    Some(open_span(row, row.kind.of_span(), start, now))
}

fn flow_span(row: &ThreadRow, flow: &FlowProgress, now: u64) -> Span {
    open_span(row, SpanKind::Flow(flow.id as u32), flow.start.get(), now)
}
