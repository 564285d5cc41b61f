//! What is kept of the calls that overrun their budget.

mod inner_calls;
mod watch;

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

pub use self::inner_calls::{Helper, InnerCalls, RowInCall, SharedInnerCalls};
pub use self::watch::Watches;
use crate::model::{Overrun, SystemUse};
use crate::mutex::lock;
use crate::usage::system;

/// An [`Overrun`] as the recorder knows it, in ticks and row numbers.
#[derive(Clone, Debug)]
pub struct LateCall {
    pub start: u64,
    pub ticks: u64,
    pub budget: u64,
    /// Of a flow.
    pub queued: Option<u64>,
    pub detail: String,
    pub inside: InnerCalls,
}

/// One thread's worst calls of one row, worst first.
#[derive(Debug, Default)]
pub struct WorstCalls(Mutex<Vec<LateCall>>);

impl LateCall {
    /// Says in its detail that it has not ended.
    pub fn mark_as_open(&mut self) {
        let space = if self.detail.is_empty() { "" } else { " " };
        self.detail.extend([space, "(still open)"]);
    }

    fn excess(&self) -> u64 {
        self.ticks - self.budget
    }
}

impl WorstCalls {
    /// Whether a call that was late by so much is worth describing.
    pub(super) fn may_admit(&self, excess: u64) -> bool {
        let Ok(calls) = self.0.try_lock() else {
            return true;
        };
        (calls.get(Overrun::MOST_KEPT - 1)).is_none_or(|least| excess > least.excess())
    }

    /// Gives the call back rather than wait for the collector.
    pub(super) fn try_keep(&self, call: LateCall) -> Option<LateCall> {
        let Ok(mut calls) = self.0.try_lock() else {
            return Some(call);
        };
        Self::insert(&mut calls, call);
        None
    }

    /// For the collector.
    pub fn keep(&self, call: LateCall) {
        Self::insert(&mut self.lock(), call);
    }

    /// For the collector.
    pub fn lock(&self) -> MutexGuard<'_, Vec<LateCall>> {
        lock(&self.0)
    }

    fn insert(calls: &mut Vec<LateCall>, call: LateCall) {
        let at = calls.partition_point(|kept| kept.excess() >= call.excess());
        calls.insert(at, call);
        calls.truncate(Overrun::MOST_KEPT);
    }
}

/// What the system has counted for the calling thread so far, where it counts all that is needed.
pub fn system_use() -> Option<SystemUse> {
    let stops = system::interruptions()?;
    Some(SystemUse {
        cpu: Duration::from_nanos(system::cpu_ns()?),
        kernel: Duration::from_nanos(stops.kernel_ns),
        page_faults: stops.page_faults,
        blocks: stops.voluntary_switches,
        preemptions: stops.involuntary_switches,
    })
}

/// What it has counted after the reading `earlier`.
pub fn system_use_since(earlier: Option<SystemUse>) -> Option<SystemUse> {
    let earlier = earlier?;
    Some(system_use()?.less(earlier))
}
