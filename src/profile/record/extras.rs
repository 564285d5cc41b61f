//! The counters that few rows need: for work out of order or from other threads, budgets, flows,
//! gauges and what the system measures.

use std::sync::atomic::{AtomicBool, Ordering};

use super::flow_progress::BegunFlows;
use super::gauge::GaugeCounters;
use super::repeats::Repeats;
use super::single_writer::SingleWriter;
use super::stopwatch::Stopwatch;
use crate::model::Metric;

#[derive(Debug, Default)]
pub struct RowExtras {
    /// Open calls besides the first: recursion with nesting off, or stolen work with it on.
    pub inner_open: SingleWriter,
    /// The time of those inner calls.
    pub inner_ticks: SingleWriter,
    /// Calls that are no longer timed, but never ended normally.
    pub unfinished: SingleWriter,
    /// Time spent on work for this row that is no call of it.
    pub visiting: Stopwatch,
    /// Time inside this row that went to visits instead.
    pub lent: Stopwatch,
    /// The part of that time in which the thread said that it waited for a pool, and how much of it
    /// went to the pool's tasks.
    pub pool_wait: Stopwatch,
    pub worked_while_waiting: SingleWriter,
    pub has_waited_for_pool: AtomicBool,
    /// Whether a child has run outside this row's calls, and so may be longer than they are.
    pub has_loose_children: AtomicBool,
    /// The stretches of flows that have ended on this thread, and the flows that have.
    pub flow_ticks: SingleWriter,
    pub flows_ended: SingleWriter,
    pub begun_flows: BegunFlows,
    /// One more than the budget of the outermost open call, or 0.
    open_budget: SingleWriter,
    pub metrics: MetricCounters,
    /// By how much the last call with a budget was late, and the worst.
    pub last_excess: SingleWriter,
    pub worst_excess: SingleWriter,
    pub gauge: GaugeCounters,
    pub repeats: Repeats,
}

/// A value for each metric that has been measured.
#[derive(Debug)]
pub struct MetricCounters {
    /// A bit for each.
    measured: SingleWriter,
    values: [SingleWriter; Metric::ALL.len()],
}

/// The derived one stops at 32 metrics.
impl Default for MetricCounters {
    fn default() -> Self {
        Self {
            measured: SingleWriter::default(),
            values: std::array::from_fn(|_| SingleWriter::default()),
        }
    }
}

impl RowExtras {
    #[cfg(feature = "nested-event-names")]
    pub fn allow_loose_children(&self) {
        self.has_loose_children.store(true, Ordering::Relaxed);
    }

    pub fn has_loose_children(&self) -> bool {
        self.has_loose_children.load(Ordering::Relaxed)
    }

    pub fn open_budget(&self) -> Option<u64> {
        self.open_budget.get().checked_sub(1)
    }

    pub fn set_open_budget(&self, ticks: Option<u64>) {
        (self.open_budget).set(ticks.map_or(0, |ticks| ticks.saturating_add(1)));
    }
}

impl MetricCounters {
    fn get(&self, metric: Metric) -> Option<u64> {
        let is_measured = self.measured.get() >> metric as u32 & 1 == 1;
        is_measured.then(|| self.values[metric as usize].get())
    }

    /// Takes in one more call's value, as the metric's entry in the table says.
    pub fn merge(&self, metric: Metric, value: u64) {
        let merged = (self.get(metric)).map_or(value, |known| metric.merge(known, value));
        self.values[metric as usize].set(merged);
        self.measured
            .publish(self.measured.get() | 1 << metric as u32);
    }

    pub fn read(&self) -> impl Iterator<Item = (Metric, u64)> {
        let measured = self.measured.get_published();
        let all = Metric::ALL.iter().zip(&self.values);
        all.filter(move |&(&metric, _)| measured >> metric as u32 & 1 == 1)
            .map(|(&metric, value)| (metric, value.get()))
    }
}
