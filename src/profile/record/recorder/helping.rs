//! What a visit does for a budget, when the call or flow that it works for has one.

use std::sync::Arc;
use std::time::Duration;

use super::{OpenVisit, Purpose, ThreadRecorder};
use crate::model::SystemUse;
use crate::record::budget::{self, Helper, RowInCall, SharedInnerCalls};
use crate::record::row::RowRef;
use crate::record::stopwatch::Epoch;

/// The system is asked about tasks no more often than this, so that short ones stay cheap.
const SHORTEST_TASK_TO_EXPLAIN: Duration = Duration::from_micros(200);

impl ThreadRecorder {
    /// Begins a watch, unless this thread has one for that call already.
    #[inline(never)]
    pub(super) fn watch_for(
        &mut self,
        call: &Arc<SharedInnerCalls>,
        purpose: Purpose,
        now: u64,
    ) -> Option<Epoch> {
        if self.watches.covers(call) {
            return None;
        }
        let is_recent = |&(then, _): &_| !self.is_worth_asking(purpose, now.saturating_sub(then));
        let recent = self.last_system_use.filter(is_recent);
        let reading = recent.unwrap_or_else(|| (now, budget::system_use()));
        self.last_system_use = Some(reading);
        self.begin_epoch(self.epoch.next());
        self.watches.begin(self.epoch, Some(call), reading.1);
        Some(self.epoch)
    }

    /// Leaves the scopes of a visit where the call that it was for will find them.
    #[inline(never)]
    pub(super) fn hand_back(&mut self, visit: &OpenVisit, watch: Epoch, now: u64) {
        let ticks = now.saturating_sub(visit.start);
        let is_worth_asking = self.is_worth_asking(visit.purpose, ticks);
        let is_stage = matches!(visit.purpose, Purpose::Stage(_));
        let is_outermost = |row: RowRef| row.up() == visit.host || row.depth == 1;
        self.watches.end(watch, |watch, _| {
            let time = self.clock.duration(ticks);
            let system = match is_worth_asking {
                true => budget::system_use_since(watch.system),
                // So short a task cannot have stalled.
                false => watch.system.map(|_| SystemUse {
                    cpu: time,
                    ..SystemUse::default()
                }),
            };
            let shared = watch.take_shared()?;
            let of_stage = (system.filter(|_| is_stage))
                .map(|own| shared.take_helpers().with_busiest_helper(own, time));
            let mut share = shared.free_share()?;
            let rows = watch.rows(self.id, now);
            let is_one_scope = rows.clone().filter(|&(row, _)| is_outermost(row)).count() == 1;
            for (row, calls) in rows {
                let system = of_stage.filter(|_| is_one_scope && is_outermost(row));
                share.add_row(RowInCall { system, ..calls });
            }
            share.add_system(of_stage);
            if let Some(system) = system.filter(|_| !is_stage) {
                share.add_helper(Helper {
                    recorder: self.id,
                    ticks,
                    system,
                });
            }
            Some(())
        });
    }

    fn is_worth_asking(&self, purpose: Purpose, ticks: u64) -> bool {
        matches!(purpose, Purpose::Stage(_))
            || ticks >= self.clock.ticks_in(SHORTEST_TASK_TO_EXPLAIN)
    }
}
