//! One thread's sums for one row, which another thread can read at any moment.

use std::sync::atomic::{AtomicU64, Ordering};

use super::rarely;

/// A number with a single writer, so adding needs no locked instruction.
#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    fn new(value: u64) -> Self {
        Self(AtomicU64::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    #[inline(always)]
    fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    #[inline]
    pub fn decrement(&self) {
        self.set(self.get().wrapping_sub(1));
    }
}

/// In `open_since`: no call is open. In `shortest`: no call has finished.
const NEVER: u64 = u64::MAX;

/// The fields that every call writes come first. More than a cache line of rarely written ones
/// lies between those of any two rows, so threads never write to the same line.
#[derive(Debug)]
#[repr(C)]
pub struct Counters {
    calls: Counter,
    ops: Counter,
    bytes: Counter,
    /// The time during which at least one call was open, up to `open_since`.
    ticks: Counter,
    open_since: Counter,
    /// Open calls besides the first: recursion with nesting off, or stolen work with it on.
    inner_open: Counter,
    shortest: Counter,
    longest: Counter,
    /// The time of those inner calls.
    inner_ticks: Counter,
    /// Calls that are no longer timed, but never ended normally.
    pub unfinished: Counter,
    /// Time spent here on work that another thread handed out under this row.
    pub guest_ticks: Counter,
    /// Time spent under this row outside its calls, on work that began on this thread.
    pub outside_ticks: Counter,
    /// Time inside this row's calls that is booked as guest or outside time.
    pub lent_ticks: Counter,
}

/// The values of [`Counters`] at one moment, with open calls timed up to then.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    pub calls: u64,
    pub running: u64,
    pub unfinished: u64,
    pub ops: u64,
    pub bytes: u64,
    pub ticks: u64,
    pub inner_ticks: u64,
    pub guest_ticks: u64,
    pub outside_ticks: u64,
    pub lent_ticks: u64,
    pub extremes: Option<(u64, u64)>,
}

impl Counters {
    pub fn new() -> Self {
        let zero = Counter::default;
        Self {
            calls: zero(),
            ops: zero(),
            bytes: zero(),
            ticks: zero(),
            open_since: Counter::new(NEVER),
            inner_open: zero(),
            shortest: Counter::new(NEVER),
            longest: zero(),
            inner_ticks: zero(),
            unfinished: zero(),
            guest_ticks: zero(),
            outside_ticks: zero(),
            lent_ticks: zero(),
        }
    }

    #[inline(always)]
    pub fn count(&self, ops: u64, bytes: u64) {
        self.calls.add(1);
        self.ops.add(ops);
        self.bytes.add(bytes);
    }

    #[inline(always)]
    pub fn open(&self, now: u64) {
        if self.is_open() {
            rarely();
            self.inner_open.add(1);
        } else {
            self.open_since.set(now);
        }
    }

    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.open_since.get() != NEVER
    }

    /// Whether the call that began at `start` is the only open one.
    #[inline(always)]
    pub fn is_alone(&self, start: u64) -> bool {
        (self.open_since.get() ^ start) | self.inner_open.get() == 0
    }

    pub fn was_open_by(&self, ticks: u64) -> bool {
        self.open_since.get() <= ticks
    }

    /// Stops timing the call that began at `start`.
    #[inline]
    pub fn close(&self, start: u64, now: u64) {
        if self.inner_open.get() == 0 {
            self.close_last(now.saturating_sub(self.open_since.get()));
        } else {
            self.inner_open.decrement();
            self.inner_ticks.add(now.saturating_sub(start));
        }
    }

    #[inline(always)]
    pub fn close_last(&self, elapsed: u64) {
        self.open_since.set(NEVER);
        self.add_ticks(elapsed);
    }

    /// Stops timing a call whose guard has not been dropped.
    pub fn abandon(&self, now: u64) {
        self.close(now, now);
        self.unfinished.add(1);
    }

    /// A reader that sees these ticks also sees their call as closed, and cannot count it twice.
    #[inline(always)]
    pub fn add_ticks(&self, ticks: u64) {
        self.ticks
            .0
            .store(self.ticks.get().wrapping_add(ticks), Ordering::Release);
    }

    /// Stores only on a new extreme, so that a reset from another thread is not undone.
    #[inline(always)]
    pub fn note_duration(&self, ticks: u64) {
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

    pub fn read(&self, now: u64) -> Reading {
        let closed_ticks = self.ticks.0.load(Ordering::Acquire);
        let open_since = self.open_since.get();
        let shortest = self.shortest.get();
        Reading {
            calls: self.calls.get(),
            running: u64::from(open_since != NEVER) + self.inner_open.get(),
            unfinished: self.unfinished.get(),
            ops: self.ops.get(),
            bytes: self.bytes.get(),
            ticks: closed_ticks.wrapping_add(now.saturating_sub(open_since)),
            inner_ticks: self.inner_ticks.get(),
            guest_ticks: self.guest_ticks.get(),
            outside_ticks: self.outside_ticks.get(),
            lent_ticks: self.lent_ticks.get(),
            extremes: (shortest != NEVER).then(|| (shortest, self.longest.get().max(shortest))),
        }
    }
}

impl Reading {
    /// What happened after `earlier`. A call that was running then still counts.
    pub fn since(self, earlier: &Self) -> Self {
        Self {
            calls: self
                .calls
                .saturating_sub(earlier.calls.saturating_sub(earlier.running)),
            unfinished: self.unfinished.saturating_sub(earlier.unfinished),
            ops: self.ops.wrapping_sub(earlier.ops),
            bytes: self.bytes.wrapping_sub(earlier.bytes),
            ticks: self.ticks.saturating_sub(earlier.ticks),
            inner_ticks: self.inner_ticks.saturating_sub(earlier.inner_ticks),
            guest_ticks: self.guest_ticks.saturating_sub(earlier.guest_ticks),
            outside_ticks: self.outside_ticks.saturating_sub(earlier.outside_ticks),
            lent_ticks: self.lent_ticks.saturating_sub(earlier.lent_ticks),
            ..self
        }
    }
}

/// One thread's counts of what it could not record.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct DropCounters {
    pub too_deep: Counter,
    pub too_many_rows: Counter,
    pub trace_full: Counter,
    pub details: Counter,
}
