//! One thread's sums for one row, which another thread can read at any moment.

use super::rarely;
use super::single_writer::SingleWriter;
use super::stopwatch::Stopwatch;
use crate::model::Counts;

/// In `shortest`: no call has finished.
const NEVER: u64 = u64::MAX;

/// What every call writes.
#[derive(Debug)]
#[repr(C)]
pub struct RowCounters {
    /// Runs while at least one call is open.
    pub time: Stopwatch,
    calls: SingleWriter,
    counts: [SingleWriter; Counts::LEN],
    shortest: SingleWriter,
    longest: SingleWriter,
}

/// The values of [`RowCounters`] at one moment, with an open call timed up to then.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowReading {
    pub calls: u64,
    pub is_open: bool,
    pub counts: Counts,
    pub ticks: u64,
    pub extremes: Option<(u64, u64)>,
}

impl Default for RowCounters {
    fn default() -> Self {
        Self {
            time: Stopwatch::default(),
            calls: SingleWriter::default(),
            counts: Default::default(),
            shortest: SingleWriter::new(NEVER),
            longest: SingleWriter::default(),
        }
    }
}

impl RowCounters {
    #[inline(always)]
    pub fn count_call(&self, counts: Counts) {
        self.calls.add(1);
        self.add_counts(counts);
    }

    #[cfg(feature = "tracing")]
    pub fn uncount_call(&self) {
        self.calls.decrement();
    }

    #[inline(always)]
    pub fn add_counts(&self, counts: Counts) {
        for (sum, count) in self.counts.iter().zip(counts.0) {
            // The test lets the compiler leave out the counts that a scope does not give.
            if count != 0 {
                sum.add(count);
            }
        }
    }

    /// Stores only on a new extreme, so that a reset from another thread is not undone.
    #[inline(always)]
    pub fn note_extremes(&self, ticks: u64) {
        if ticks < self.shortest.get() {
            rarely();
            self.shortest.set(ticks);
        }
        if ticks > self.longest.get() {
            rarely();
            self.longest.set(ticks);
        }
    }

    pub fn forget_extremes(&self) {
        self.shortest.set(NEVER);
        self.longest.set(0);
    }

    pub fn read(&self, now: u64) -> RowReading {
        let ((ticks, is_open), shortest) = (self.time.read(now), self.shortest.get());
        RowReading {
            calls: self.calls.get(),
            is_open,
            counts: Counts(self.counts.each_ref().map(SingleWriter::get)),
            ticks,
            extremes: (shortest != NEVER).then(|| (shortest, self.longest.get().max(shortest))),
        }
    }
}
