//! What a call does besides reading the clock, if it has a budget or the session has counters.

use std::collections::VecDeque;
use std::time::Duration;

use super::budgets::OpenBudget;
use super::{OpenCall, ThreadRecorder};
use crate::model::{Metric, Unit};
use crate::record::row::RowRef;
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

    /// Of the calls that are open, each with its row and its start.
    pub fn take_budgets(&mut self) -> Vec<((RowRef, u64), OpenBudget)> {
        let open = self.open.drain(..);
        (open.filter_map(|call| Some(((call.row, call.start), call.budget?)))).collect()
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

    /// Returns the call's budget, if it has one.
    pub(super) fn stop_meters(&mut self, call: OpenCall) -> Option<OpenBudget> {
        let Metering { meter, open } = &mut self.metering;
        let usage = meter.as_mut().map(Meter::read);
        let at = (open.iter()).rposition(|it| (it.row, it.start) == (call.row, call.start))?;
        let metered = open.remove(at)?;
        // What a call used before a reset cannot be told from what it used after.
        let is_whole = call.start >= self.recording.reset_at();
        if let Some((after, before)) = usage.zip(metered.usage).filter(|_| is_whole) {
            self.book_usage(call.row, &after.since(&before));
        }
        metered.budget
    }

    fn book_usage(&self, row: RowRef, used: &Usage) {
        for (metric, value) in used.iter() {
            let value = match metric.unit() {
                Unit::Ticks => self.clock.ticks_in(Duration::from_nanos(value)),
                _ if metric == Metric::SubnormalCalls => value.min(1),
                Unit::Count | Unit::Flag => value,
            };
            row.extras().metrics.merge(metric, value);
        }
    }
}
