//! Times the flows that have not ended, and holds them and the open calls to their budgets.

use std::sync::Arc;

use super::{Collector, merged};
use crate::model::{Metric, Node, Totals};
use crate::record::budget::{InnerCalls, LateCall, RowInCall};
use crate::record::flow_progress::FlowProgress;
use crate::record::recording::RecorderId;
use crate::record::row::{ROOT, ThreadRow};

impl Collector {
    /// Comes after the counters have been read, so that what ends meanwhile is not counted twice.
    pub(super) fn add_open(&self, nodes: &mut [Node], positions: &[u32], now: u64) {
        for (&recorder, thread) in &self.threads {
            for (row, &id) in thread.rows.iter().zip(&thread.merged_ids) {
                let Some(extras) = row.extras_if_any().filter(|_| id != merged::ROOT) else {
                    continue;
                };
                let at = positions[id as usize] as usize;
                let flows = extras.begun_flows.open();
                let mut late = self.add_open_flows(&flows, &mut nodes[at].totals, now);
                late.extend(self.late_open_call(recorder, row, now));
                for mut call in late {
                    call.mark_as_open();
                    let totals = &mut nodes[at].totals;
                    totals.merge(Metric::Overruns, 1);
                    totals.keep_overrun(self.overrun(&call, id, positions));
                }
            }
        }
    }

    /// Returns those that are late.
    fn add_open_flows(
        &self,
        flows: &[Arc<FlowProgress>],
        totals: &mut Totals,
        now: u64,
    ) -> Vec<LateCall> {
        let running = flows.iter().filter(|flow| !flow.is_queued()).count();
        // Only then are the scopes that are open under the row known to be that one flow's.
        let is_alone = running == 1 && cfg!(feature = "nested-event-names");
        let add = |flow: &Arc<FlowProgress>| {
            let mut call = self.add_open_flow(flow, totals, now)?;
            for &recorder in (self.threads.keys()).filter(|_| is_alone && !flow.is_queued()) {
                self.add_open_scopes(&mut call.inside, recorder, flow.start, now);
            }
            Some(call)
        };
        flows.iter().filter_map(add).collect()
    }

    /// The row's open call, if it is past its budget already.
    fn late_open_call(&self, recorder: RecorderId, row: &ThreadRow, now: u64) -> Option<LateCall> {
        let began = row.counters.time.open_since()?;
        let mut call = self.late_so_far(began, row.extras_if_any()?.open_budget()?, now)?;
        self.add_open_scopes(&mut call.inside, recorder, began, now);
        call.inside.rows.retain(|inner| inner.row != row.id);
        Some(call)
    }

    /// Of the scopes inside a call that `began` then, only those that are open too are known.
    fn add_open_scopes(&self, inside: &mut InnerCalls, recorder: RecorderId, began: u64, now: u64) {
        for row in self.threads[&recorder]
            .rows
            .iter()
            .filter(|row| row.id != ROOT)
        {
            if let Some(since) = row
                .counters
                .time
                .open_since()
                .filter(|&since| since >= began)
            {
                inside.add_row(RowInCall {
                    recorder,
                    row: row.id,
                    calls: 1,
                    ticks: now.saturating_sub(since.max(self.since)),
                    system: None,
                });
            }
        }
    }

    /// Adds the time since the flow's last stage began or ended. Returns the flow if it is late.
    fn add_open_flow(
        &self,
        flow: &FlowProgress,
        totals: &mut Totals,
        now: u64,
    ) -> Option<LateCall> {
        let ticks = now.saturating_sub(flow.booked_until.get().max(self.since));
        let queued = if flow.is_queued() { ticks } else { 0 };
        totals.merge(Metric::Time, ticks);
        totals.merge(Metric::Queued, queued);
        if cfg!(not(feature = "nested-event-names")) {
            // No visit is timed, so the flow's own clock stands for its running stage.
            totals.add_self_time(ticks - queued, 0);
        }
        let budget = flow.budget()?;
        totals.merge(Metric::Budget, budget);
        totals.merge(Metric::Overruns, 0);
        let mut call = self.late_so_far(flow.start, budget, now)?;
        call.queued = Some((flow.queued.get() + queued).min(call.ticks));
        Some(call)
    }

    fn late_so_far(&self, began: u64, budget: u64, now: u64) -> Option<LateCall> {
        let start = began.max(self.since);
        let ticks = now.saturating_sub(start);
        (ticks > budget).then(|| LateCall {
            start,
            ticks,
            budget,
            queued: None,
            detail: String::new(),
            inside: InnerCalls::default(),
        })
    }
}
