//! Finds the time of each scope inside one call, at no cost to the scopes that repeat in it.
//!
//! A watch begins a new [`Epoch`]. Each row's first call after that misses the quick path, and has
//! the row's totals noted. What they have grown by when the watch ends was inside it.

use std::sync::Arc;

use super::inner_calls::{MOST_ROWS, RowInCall, SharedInnerCalls};
use crate::model::SystemUse;
use crate::record::recording::RecorderId;
use crate::record::row::RowRef;
use crate::record::stopwatch::Epoch;

/// With more than this open, the guard of the oldest was surely forgotten.
const MOST_WATCHES: usize = 64;

/// One thread's watches.
#[derive(Default)]
pub struct Watches {
    /// Oldest first.
    open: Vec<Watch>,
    /// Kept for their memory.
    spare: Vec<Watch>,
}

pub struct Watch {
    began: Epoch,
    /// Each row that has been called, with its calls and ticks from before.
    before: Vec<(RowRef, u64, u64)>,
    /// What the system had counted for the thread when it began.
    pub system: Option<SystemUse>,
    /// Where other threads leave their part of the call, once any has been handed some.
    shared: Option<Arc<SharedInnerCalls>>,
}

impl Watches {
    /// `shared` is given if the call is another thread's, or a flow.
    pub fn begin(
        &mut self,
        epoch: Epoch,
        shared: Option<&Arc<SharedInnerCalls>>,
        system: Option<SystemUse>,
    ) {
        if self.open.len() == MOST_WATCHES {
            self.open.remove(0);
        }
        let mut watch = self.spare.pop().unwrap_or(Watch {
            began: epoch,
            before: Vec::new(),
            system: None,
            shared: None,
        });
        (watch.began, watch.system) = (epoch, system);
        watch.shared = shared.cloned().or(watch.shared);
        self.open.push(watch);
    }

    /// Must precede a call of `row`, if its last ended in an earlier epoch than the present one.
    pub fn note_first_call(&mut self, row: RowRef, last_ended_in: Epoch) {
        let unaware = (self.open.iter_mut().rev()).take_while(|watch| watch.began > last_ended_in);
        for watch in unaware.filter(|watch| watch.before.len() < MOST_ROWS) {
            let totals = row.counters.read(0);
            watch.before.push((row, totals.calls, totals.ticks));
        }
    }

    /// Where another thread should leave what it does for the innermost watched call.
    pub fn share(&mut self) -> Option<&Arc<SharedInnerCalls>> {
        Some(self.open.last_mut()?.shared.get_or_insert_default())
    }

    /// Whether this thread is already watching for that call.
    pub fn covers(&self, shared: &Arc<SharedInnerCalls>) -> bool {
        let mut ours = self.open.iter().filter_map(|watch| watch.shared.as_ref());
        ours.any(|ours| Arc::ptr_eq(ours, shared))
    }

    /// Ends the watch that began this epoch, and shows it to `read` along with those still open.
    pub fn end<T>(
        &mut self,
        began: Epoch,
        read: impl FnOnce(&mut Watch, &mut Self) -> T,
    ) -> Option<T> {
        let at = self.open.iter().rposition(|watch| watch.began == began)?;
        let mut watch = self.open.remove(at);
        let result = read(&mut watch, self);
        watch.before.clear();
        watch.shared.take_if(|shared| Arc::strong_count(shared) > 1);
        self.spare.push(watch);
        Some(result)
    }

    pub fn end_all(&mut self) {
        self.open.clear();
    }
}

impl Watch {
    pub fn shared(&self) -> Option<&SharedInnerCalls> {
        self.shared.as_deref()
    }

    pub fn take_shared(&mut self) -> Option<Arc<SharedInnerCalls>> {
        self.shared.take()
    }

    /// What this thread's rows have grown by.
    pub fn rows(
        &mut self,
        recorder: RecorderId,
        now: u64,
    ) -> impl Iterator<Item = (RowRef, RowInCall)> + Clone {
        // A row whose guard was given up on is noted again.
        (self.before).sort_unstable_by_key(|&(row, calls, _)| (row.id, calls));
        self.before.dedup_by_key(|&mut (row, ..)| row);
        self.before.iter().map(move |&(row, calls, ticks)| {
            let totals = row.counters.read(now);
            let grown = RowInCall {
                recorder,
                row: row.id,
                calls: totals.calls - calls,
                ticks: totals.ticks.saturating_sub(ticks),
                system: None,
            };
            (row, grown)
        })
    }
}
