//! What a call does besides reading the clock, if it has a budget or the session has counters.

use std::collections::VecDeque;
use std::time::Duration;

use super::{OpenCall, ThreadRecorder};
use crate::model::{Metric, Unit};
use crate::record::budget::{self, InnerCalls, LateCall};
use crate::record::detail;
use crate::record::recording::ToCollector;
use crate::record::row::RowRef;
use crate::record::stopwatch::Epoch;
use crate::usage::{CounterSet, Meter, Usage, uncounted};

/// With more than this open, the guard of the oldest was surely forgotten.
const MOST_OPEN: usize = 2048;

#[derive(Default)]
pub struct Metering {
    meter: Option<Meter>,
    /// Oldest first.
    open: VecDeque<MeteredCall>,
}

struct MeteredCall {
    row: RowRef,
    start: u64,
    /// `None` inside another call of its row, which counts it already.
    usage: Option<Usage>,
    budget: Option<OpenBudget>,
}

struct OpenBudget {
    ticks: u64,
    watch: Epoch,
    detail: String,
    /// Whether it is inside no other call of its row.
    is_outermost: bool,
}

impl Metering {
    pub fn on_this_thread(counters: CounterSet) -> Self {
        Self {
            meter: (!counters.is_empty()).then(|| Meter::open(counters)),
            open: VecDeque::new(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.meter.is_some()
    }

    pub fn note_start(&mut self, start: u64) {
        if let Some(call) = self.open.back_mut() {
            call.start = start;
        }
    }
}

impl ThreadRecorder {
    pub(super) fn start_meters(&mut self, row: RowRef, budget: Option<Duration>, detail: &str) {
        uncounted(|| {
            let budget = budget.map(|budget| self.open_budget(row, budget, detail));
            let open = &mut self.metering.open;
            if open.len() == MOST_OPEN {
                open.pop_front();
            }
            open.push_back(MeteredCall {
                row,
                start: 0,
                usage: None,
                budget,
            });
            // Now, and not at the exit, where the caller's counters would take it in.
            row.extras();
        });
        if let Metering {
            meter: Some(meter),
            open,
        } = &mut self.metering
            && let Some(call) = open.back_mut().filter(|_| !row.is_open())
        {
            call.usage = Some(meter.read());
        }
    }

    fn open_budget(&mut self, row: RowRef, budget: Duration, detail: &str) -> OpenBudget {
        let ticks = self.clock.ticks_in(budget);
        note_budget(row, ticks);
        let is_outermost = !row.is_open();
        if is_outermost {
            row.extras().set_open_budget(Some(ticks));
        }
        self.begin_epoch(self.epoch.next());
        self.watches.begin(self.epoch, None, budget::system_use());
        OpenBudget {
            ticks,
            watch: self.epoch,
            detail: detail::cut(detail).to_owned(),
            is_outermost,
        }
    }

    pub(super) fn stop_meters(&mut self, call: OpenCall, now: u64) -> Option<LateCall> {
        let Metering { meter, open } = &mut self.metering;
        let usage = meter.as_mut().map(Meter::read);
        let at = (open.iter()).rposition(|it| (it.row, it.start) == (call.row, call.start))?;
        let metered = open.remove(at)?;
        // What a call used before a reset cannot be told from what it used after.
        let is_whole = call.start >= self.recording.reset_at();
        if let Some((after, before)) = usage.zip(metered.usage).filter(|_| is_whole) {
            self.book_usage(call.row, &after.since(&before));
        }
        self.close_budget(call, metered.budget?, now)
    }

    /// Holds the calls that are open to their budgets, because the thread is ending, as at `exit`.
    pub(super) fn stop_all_meters(&mut self, now: u64) {
        while let Some(MeteredCall {
            row, start, budget, ..
        }) = self.metering.open.pop_back()
        {
            let call = OpenCall {
                row,
                stamp: self.stamp,
                start,
            };
            let budget = budget.filter(|_| row.was_open_by(start));
            if let Some(mut late) = budget.and_then(|it| self.close_budget(call, it, now)) {
                late.mark_as_open();
                self.keep(row, late);
            }
        }
    }

    fn book_usage(&self, row: RowRef, used: &Usage) {
        for (metric, value) in used.iter() {
            let value = match metric.unit() {
                Unit::Ticks => self.clock.ticks_in(Duration::from_nanos(value)),
                Unit::Count | Unit::Flag => value,
            };
            row.extras().metrics.merge(metric, value);
        }
    }

    fn close_budget(&mut self, call: OpenCall, budget: OpenBudget, now: u64) -> Option<LateCall> {
        if budget.is_outermost {
            call.row.extras().set_open_budget(None);
        }
        let start = call.start.max(self.recording.reset_at());
        let ticks = now.saturating_sub(start);
        let mut inside = is_worth_keeping(call.row, ticks, budget.ticks).then(InnerCalls::default);
        self.watches.end(budget.watch, |watch, outer| {
            if let Some(inside) = &mut inside {
                inside.system = budget::system_use_since(watch.system);
                (watch.rows(self.id, now)).for_each(|(_, row)| inside.add_row(row));
            }
            // What other threads did for this call, they also did for the one around it.
            watch.shared()?.drain(|theirs| {
                inside.iter_mut().for_each(|inside| inside.add(theirs));
                if let Some(mut share) = outer.share().and_then(|outer| outer.free_share()) {
                    share.add(theirs);
                }
            });
            Some(())
        });
        Some(LateCall {
            start,
            ticks,
            budget: budget.ticks,
            queued: None,
            detail: budget.detail,
            inside: inside?,
        })
    }

    /// `row` must be one of this recorder's.
    pub fn keep(&self, row: RowRef, call: LateCall) {
        if let Some(call) = row.extras().worst_calls.try_keep(call) {
            (self.recording)
                .tell_collector(ToCollector::LateCall(self.id, Box::new((row.id, call))));
        }
    }
}

pub(super) fn note_budget(row: RowRef, ticks: u64) {
    let metrics = &row.extras().metrics;
    metrics.merge(Metric::Budget, ticks);
    metrics.merge(Metric::Overruns, 0);
}

/// Counts a call if it was late, and says whether it is among the row's worst.
pub(super) fn is_worth_keeping(row: RowRef, ticks: u64, budget: u64) -> bool {
    let extras = row.extras();
    extras
        .metrics
        .merge(Metric::Overruns, (ticks > budget).into());
    ticks > budget && extras.worst_calls.may_admit(ticks - budget)
}
