//! Holds calls and flows to their budgets, and keeps the recent calls that say why one was late.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use super::{OpenCall, ThreadRecorder};
use crate::examine::LateCall;
use crate::model::span::{Outcome, Span};
use crate::model::{Metric, SystemUse};
use crate::record::detail;
use crate::record::recent::{Measure, RecentCalls};
use crate::record::recording::ToCollector;
use crate::record::row::RowRef;

pub struct OpenBudget {
    ticks: u64,
    measure: Measure,
    detail: String,
    /// Whether it is inside no other call of its row.
    is_outermost: bool,
}

impl ThreadRecorder {
    pub(super) fn open_budget(
        &mut self,
        row: RowRef,
        budget: Duration,
        detail: &str,
    ) -> OpenBudget {
        let (ticks, is_outermost) = (self.clock.ticks_in(budget), !row.is_open());
        note_budget(row, ticks);
        if is_outermost {
            row.extras().set_open_budget(Some(ticks));
        }
        self.recording.lookout.switch_on(&self.clock);
        // Its memory is better found now than inside the call.
        self.recent();
        OpenBudget {
            ticks,
            detail: detail::cut(detail).to_owned(),
            measure: self.begin_measure(budget),
            is_outermost,
        }
    }

    pub(super) fn begin_measure(&mut self, budget: Duration) -> Measure {
        self.system.begin(budget, &self.clock, &self.summary)
    }

    /// The budget of the innermost call or flow that this thread works for.
    pub fn budget(&self) -> Option<Duration> {
        self.system.budget()
    }

    /// There are none until the program has used a budget.
    fn recent(&mut self) -> Option<&RecentCalls> {
        if self.recent.is_none() && self.recording.lookout.is_on() {
            let make = || Arc::new(RecentCalls::new(&self.clock));
            self.recent = Some(self.summary.recent.get_or_init(make).clone());
            self.summary.note_scheduling();
        }
        self.recent.as_deref()
    }

    /// Adds a span to the recent calls. Returns what the system counted in it, if it was measured.
    pub(super) fn remember(&mut self, span: Span, measure: Option<Measure>) -> Option<SystemUse> {
        let system = measure.and_then(|measure| {
            let length = self.clock.duration(span.duration());
            self.system.end(measure, length, &self.clock, &self.summary)
        });
        let recent = self.recent()?;
        system.inspect(|&system| recent.push_measure(&span, system));
        recent.push(span);
        system
    }

    /// The same for a call, which is also returned if it was late.
    pub(super) fn remember_call(
        &mut self,
        call: OpenCall,
        now: u64,
        outcome: Outcome,
        budget: Option<OpenBudget>,
    ) -> (Option<LateCall>, Option<SystemUse>) {
        let mut span = call.span(now, outcome);
        let Some(budget) = budget else {
            return (None, self.remember(span, None));
        };
        if budget.is_outermost {
            call.row.extras().set_open_budget(None);
        }
        let late = self.hold_to_budget(call.row, &mut span, budget.ticks);
        let detail = budget.detail;
        (
            late.map(|late| LateCall { detail, ..late }),
            self.remember(span, Some(budget.measure)),
        )
    }

    /// Counts a call or a flow if it was late, and returns it if it can be examined.
    pub(super) fn hold_to_budget(
        &self,
        row: RowRef,
        span: &mut Span,
        budget: u64,
    ) -> Option<LateCall> {
        let (extras, counts_from) = (row.extras(), span.start.max(self.recording.reset_at()));
        let excess = (span.end.saturating_sub(counts_from)).saturating_sub(budget);
        let follows_late = extras.last_excess.get() > 0;
        extras.last_excess.set(excess);
        if excess == 0 {
            if span.outcome == Outcome::Ended && counts_from == span.start {
                span.outcome = Outcome::OnTime;
            }
            return None;
        }
        extras.metrics.merge(Metric::Overruns, 1);
        let is_worst = excess > extras.worst_excess.get();
        if is_worst {
            extras.worst_excess.set(excess);
        }
        (self.recording.lookout.admit(is_worst)).then(|| LateCall {
            span: *span,
            counts_from,
            budget,
            follows_late,
            ..LateCall::default()
        })
    }

    /// Hands a late call of this recorder's over to be examined.
    pub fn report(&self, call: LateCall) {
        if !call.follows_late {
            self.summary.note_scheduling();
        }
        (self.recording).tell_collector(ToCollector::LateCall(self.id, Box::new(call)));
        self.recording.lookout.wake(&self.clock);
    }

    /// Holds the calls that are open to their budgets, because the thread is ending, as at `exit`.
    pub(super) fn close_all_budgets(&mut self, now: u64) {
        let mut budgets = self.metering.take_budgets();
        if budgets.is_empty() {
            return;
        }
        let (stamp, mut late) = (self.stamp, Vec::new());
        let open = |row: RowRef| Some((row, row.counters.time.open_since()?));
        let mut calls = Vec::from_iter(self.rows.iter().filter_map(open));
        calls.sort_by_key(|(row, _)| Reverse(row.id));
        for (row, start) in calls {
            let at = budgets.iter().position(|&(call, _)| call == (row, start));
            let budget = at.map(|at| budgets.swap_remove(at).1);
            let call = OpenCall { row, stamp, start };
            late.extend(self.remember_call(call, now, Outcome::Open, budget).0);
        }
        late.into_iter().for_each(|call| self.report(call));
    }
}

pub(super) fn note_budget(row: RowRef, ticks: u64) {
    let metrics = &row.extras().metrics;
    metrics.merge(Metric::Budget, ticks);
    metrics.merge(Metric::Overruns, 0);
}
