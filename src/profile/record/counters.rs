//! One thread's sums for one row, which another thread can read at any moment.

use std::iter;
use std::sync::atomic::{AtomicU64, Ordering};

use super::rarely;
use crate::model::Counts;

/// A number with a single writer, so adding needs no locked instruction.
#[derive(Debug, Default)]
pub struct SingleWriter(AtomicU64);

impl SingleWriter {
    pub fn new(value: u64) -> Self {
        Self(AtomicU64::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    /// A reader that [gets](Self::get_published) this value also sees all that was written before.
    #[inline(always)]
    pub fn publish(&self, value: u64) {
        self.0.store(value, Ordering::Release);
    }

    pub fn get_published(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }

    pub fn decrement(&self) {
        self.set(self.get().wrapping_sub(1));
    }
}

/// A stretch of a thread's life, from the start of one call with a budget to that of the next.
///
/// A row that is not open holds the epoch in which it last was. So the test that a call needs anyway,
/// of whether its row is open, also finds the row's first call under a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Epoch(u64);

impl Epoch {
    pub const FIRST: Self = Self(CLOSED);

    /// One that no row ever holds.
    pub const NEVER: Self = Self(u64::MAX);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// In a state: no call is open, and the rest is an [`Epoch`]. Otherwise the rest is a tick.
const CLOSED: u64 = 1 << 63;

/// In a state: more calls than one are open.
const REENTERED: u64 = 1 << 62;

/// In `shortest`: no call has finished.
const NEVER: u64 = u64::MAX;

/// What every call writes.
#[derive(Debug)]
#[repr(C)]
pub struct RowCounters {
    /// Since when a call has been open, or else in which epoch one last was.
    state: SingleWriter,
    calls: SingleWriter,
    ops: SingleWriter,
    bytes: SingleWriter,
    items: SingleWriter,
    /// The time during which at least one call was open, but for the present stretch.
    ticks: SingleWriter,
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
        let zero = SingleWriter::default;
        Self {
            state: SingleWriter::new(Epoch::FIRST.0),
            calls: zero(),
            ops: zero(),
            bytes: zero(),
            items: zero(),
            ticks: zero(),
            shortest: SingleWriter::new(NEVER),
            longest: zero(),
        }
    }
}

impl RowCounters {
    #[inline(always)]
    pub fn count_call(&self, counts: Counts) {
        self.calls.add(1);
        self.add_counts(counts);
    }

    #[inline(always)]
    pub fn add_counts(&self, counts: Counts) {
        let [ops, bytes, items] = counts.to_array();
        self.ops.add(ops);
        self.bytes.add(bytes);
        // Few calls have items, and the test lets the compiler leave the addition out of the rest.
        if items != 0 {
            self.items.add(items);
        }
    }

    #[inline(always)]
    pub fn was_closed_in(&self, epoch: Epoch) -> bool {
        self.state.get() == epoch.0
    }

    /// The epoch in which the last call ended, unless one is open.
    pub fn closed_in(&self) -> Option<Epoch> {
        Some(Epoch(self.state.get())).filter(|&epoch| epoch >= Epoch::FIRST)
    }

    pub fn open_since(&self) -> Option<u64> {
        let state = self.state.get();
        (state < CLOSED).then_some(state & !REENTERED)
    }

    /// Whether the call that began at `start` is the only open one.
    #[inline(always)]
    pub fn is_alone(&self, start: u64) -> bool {
        self.state.get() == start
    }

    /// No call may be open.
    #[inline(always)]
    pub fn open(&self, now: u64) {
        self.state.set(now);
    }

    /// A call must be open.
    pub(super) fn set_reentered(&self, is_reentered: bool) {
        let since = self.state.get() & !REENTERED;
        self.state
            .set(since | if is_reentered { REENTERED } else { 0 });
    }

    /// Ends the last open call.
    #[inline(always)]
    pub fn close(&self, elapsed: u64, epoch: Epoch) {
        self.state.set(epoch.0);
        self.add_ticks(elapsed);
    }

    /// A reader that sees these ticks also sees their call as closed, and cannot count it twice.
    #[inline(always)]
    pub fn add_ticks(&self, ticks: u64) {
        self.ticks.publish(self.ticks.get().wrapping_add(ticks));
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
        let attempt = || (self.ticks.get_published(), self.open_since());
        // A call that ends between the two loads is in neither.
        let is_whole = |&(closed_ticks, _): &_| closed_ticks == self.ticks.get_published();
        let whole = iter::repeat_with(attempt).take(3).find(is_whole);
        let (closed_ticks, open_since) = whole.unwrap_or_else(attempt);
        let open_ticks = open_since.map(|since| now.saturating_sub(since));
        let shortest = self.shortest.get();
        RowReading {
            calls: self.calls.get(),
            is_open: open_ticks.is_some(),
            counts: Counts::new(self.ops.get(), self.bytes.get(), self.items.get()),
            ticks: closed_ticks.wrapping_add(open_ticks.unwrap_or(0)),
            extremes: (shortest != NEVER).then(|| (shortest, self.longest.get().max(shortest))),
        }
    }
}
