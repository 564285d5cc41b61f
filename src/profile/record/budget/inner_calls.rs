//! The scopes inside one call or flow, from all the threads that worked on it.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use smallvec::SmallVec;

use crate::model::SystemUse;
use crate::record::recording::RecorderId;
use crate::record::row::RowId;

/// Further rows are not listed, and their time stays in the rows around them.
pub(super) const MOST_ROWS: usize = 4096;

/// The calls of one thread's row inside one call.
#[derive(Clone, Copy, Debug)]
pub struct RowInCall {
    pub recorder: RecorderId,
    pub row: RowId,
    pub calls: u64,
    pub ticks: u64,
    /// Known if these calls were all that a stage of a flow did.
    pub system: Option<SystemUse>,
}

#[derive(Clone, Debug, Default)]
pub struct InnerCalls {
    /// In the order of recorder and row.
    pub rows: Vec<RowInCall>,
    /// What the system counted for the call's own thread, or for all stages of a flow.
    pub system: Option<SystemUse>,
    /// The threads that ran tasks for the call.
    helpers: SmallVec<[Helper; 1]>,
}

/// One thread's tasks for one call.
#[derive(Clone, Copy, Debug)]
pub struct Helper {
    pub recorder: RecorderId,
    pub ticks: u64,
    pub system: SystemUse,
}

/// Where other threads leave what they did for a call. Each takes a share that is free, so none waits.
#[derive(Debug, Default)]
pub struct SharedInnerCalls([Mutex<InnerCalls>; 8]);

impl InnerCalls {
    pub fn add_row(&mut self, new: RowInCall) {
        let key = |row: &RowInCall| (row.recorder, row.row);
        match self.rows.binary_search_by_key(&key(&new), key) {
            Ok(at) => {
                let row = &mut self.rows[at];
                (row.calls, row.ticks) = (row.calls + new.calls, row.ticks + new.ticks);
                row.system = row.system.zip(new.system).map(|(a, b)| a.plus(b));
            }
            Err(at) if self.rows.len() < MOST_ROWS => self.rows.insert(at, new),
            Err(_) => {}
        }
    }

    pub fn add_system(&mut self, system: Option<SystemUse>) {
        self.system = self
            .system
            .into_iter()
            .chain(system)
            .reduce(SystemUse::plus);
    }

    pub fn add_helper(&mut self, new: Helper) {
        match (self.helpers.iter_mut()).find(|known| known.recorder == new.recorder) {
            Some(known) => {
                (known.ticks, known.system) =
                    (known.ticks + new.ticks, known.system.plus(new.system));
            }
            None => self.helpers.push(new),
        }
    }

    /// `own` with the counts of the busiest helper, which is what a thread that hands out work
    /// waits for. They are for a stretch of `time`.
    pub fn with_busiest_helper(&self, own: SystemUse, time: Duration) -> SystemUse {
        let busiest = self.helpers.iter().max_by_key(|helper| helper.ticks);
        let both = own.plus(busiest.map(|helper| helper.system).unwrap_or_default());
        SystemUse {
            cpu: both.cpu.min(time),
            kernel: both.kernel.min(both.cpu).min(time),
            ..both
        }
    }

    pub fn add(&mut self, other: &Self) {
        other.rows.iter().for_each(|&row| self.add_row(row));
        self.add_system(other.system);
        (other.helpers.iter()).for_each(|&helper| self.add_helper(helper));
    }

    /// Keeps its memory.
    fn clear(&mut self) {
        self.rows.clear();
        self.helpers.clear();
        self.system = None;
    }
}

impl SharedInnerCalls {
    /// `None` only if more threads than there are shares are at it in the same instant.
    pub fn free_share(&self) -> Option<MutexGuard<'_, InnerCalls>> {
        self.0.iter().find_map(|share| share.try_lock().ok())
    }

    /// Takes out the helpers so far, and leaves all else.
    pub fn take_helpers(&self) -> InnerCalls {
        let mut taken = InnerCalls::default();
        for mut share in self.0.iter().filter_map(|share| share.try_lock().ok()) {
            (share.helpers.drain(..)).for_each(|helper| taken.add_helper(helper));
        }
        taken
    }

    /// Shows each share to `take`, and empties it.
    pub fn drain(&self, mut take: impl FnMut(&InnerCalls)) {
        for mut share in self.0.iter().filter_map(|share| share.try_lock().ok()) {
            take(&share);
            share.clear();
        }
    }
}
