//! How far a flow has come, in a form that the collector can read without holding the flow up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use super::single_writer::SingleWriter;
use crate::mutex::lock;

/// In `budget`.
const NONE: u64 = u64::MAX;

/// Only the thread that has the flow's lock writes it.
#[derive(Debug)]
pub struct FlowProgress {
    pub id: u64,
    pub start: SingleWriter,
    budget: SingleWriter,
    /// When a stage last began or ended. The time since is in no row's counters yet.
    pub booked_until: SingleWriter,
    pub running_stages: SingleWriter,
    /// When the latest stage began, and its recorder.
    pub latest_stage: [SingleWriter; 2],
    /// It lives on for as long as its detail takes to make.
    has_ended: AtomicBool,
}

/// The flows that one thread began in one row, and that may still be on their way.
#[derive(Debug, Default)]
pub struct BegunFlows(Mutex<Vec<Weak<FlowProgress>>>);

impl FlowProgress {
    pub fn new(id: u64, start: u64) -> Self {
        Self {
            id,
            start: SingleWriter::new(start),
            budget: SingleWriter::new(NONE),
            booked_until: SingleWriter::new(start),
            running_stages: SingleWriter::default(),
            latest_stage: Default::default(),
            has_ended: AtomicBool::new(false),
        }
    }

    pub fn budget(&self) -> Option<u64> {
        Some(self.budget.get()).filter(|&ticks| ticks != NONE)
    }

    pub fn set_budget(&self, ticks: u64) {
        self.budget.set(ticks.min(NONE - 1));
    }

    pub fn end(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
    }

    pub fn is_queued(&self) -> bool {
        self.running_stages.get() == 0
    }
}

impl BegunFlows {
    /// Gives the flow back rather than wait for the collector.
    pub(super) fn try_add(&self, flow: Weak<FlowProgress>) -> Option<Weak<FlowProgress>> {
        let Ok(mut flows) = self.0.try_lock() else {
            return Some(flow);
        };
        Self::push(&mut flows, flow);
        None
    }

    /// For the collector.
    pub fn add(&self, flow: Weak<FlowProgress>) {
        Self::push(&mut lock(&self.0), flow);
    }

    /// For the collector.
    pub fn open(&self) -> Vec<Arc<FlowProgress>> {
        let flows = lock(&self.0);
        let alive = flows.iter().filter_map(Weak::upgrade);
        alive
            .filter(|flow| !flow.has_ended.load(Ordering::Relaxed))
            .collect()
    }

    fn push(flows: &mut Vec<Weak<FlowProgress>>, flow: Weak<FlowProgress>) {
        if flows.len() == flows.capacity() {
            flows.retain(|flow| flow.strong_count() > 0);
            // So that the next search is as many flows away as it has to look at.
            flows.reserve(flows.len());
        }
        flows.push(flow);
    }
}
