//! Calls that are so short and so many that all are counted, but only some are timed.
//!
//! A filter that calls a dot product for each sample spends less on it than a scope costs. After
//! many such calls of about one size, the caller gets a [`Permit`] to count the next ones by itself.
//! The call after those is timed, and gives the time of them all.

use std::cell::Cell;
use std::ptr;

use super::row::RowRef;
use super::single_writer::SingleWriter;
use crate::model::Counts;

thread_local!(static REVOKE: Cell<Option<extern "C" fn()>> = const { Cell::new(None) });

/// The right of one thread to count further calls like the one that has just ended.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Permit {
    /// Where the recorder keeps the row of the innermost open call.
    innermost: *const usize,
    parent: usize,
    untimed: *const Tally,
    until: u64,
    sizes: Sizes,
}

/// One thread's repeated calls of one row.
#[derive(Debug, Default)]
pub struct Repeats {
    /// The holder of a permit adds to this.
    pub(super) untimed: Tally,
    /// How much of it the row's time includes.
    pub(super) booked_calls: SingleWriter,
    /// The counts of a call with one item.
    pub(super) each_item: [SingleWriter; Counts::LEN],
    /// The items of the call that began the present series, and the calls in it.
    pub(super) first_items: SingleWriter,
    pub(super) alike: SingleWriter,
    /// The row's time when the last trial began.
    pub(super) ticks_before: SingleWriter,
    /// One more than the running mean of a call's time, in parts of a tick. 0 while all are timed.
    pub(super) typical: SingleWriter,
    pub(super) last_timed_at: SingleWriter,
}

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Tally {
    pub calls: SingleWriter,
    items: SingleWriter,
}

/// The numbers of items at which calls take about as long as one another.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Sizes {
    least: u64,
    span: u64,
}

impl Sizes {
    #[inline(always)]
    pub fn include(self, items: u64) -> bool {
        items.wrapping_sub(self.least) <= self.span
    }
}

impl Permit {
    pub(super) fn new(innermost: &RowRef, repeats: &Repeats, calls: u64) -> Self {
        Self {
            innermost: ptr::from_ref(innermost).cast(),
            parent: innermost.address(),
            untimed: &raw const repeats.untimed,
            until: repeats.untimed.calls.get() + calls,
            sizes: repeats.sizes(),
        }
    }

    /// Counts a call, unless the permit is used up, or is for another size or another parent.
    ///
    /// # Safety
    ///
    /// It must have been given on this thread, and not revoked.
    #[inline(always)]
    #[allow(unsafe_code)]
    #[must_use]
    pub unsafe fn count(&self, items: u64) -> bool {
        // SAFETY: permits are revoked before the thread's recorder and its rows are let go.
        let (innermost, untimed) = unsafe { (*self.innermost, &*self.untimed) };
        let before = untimed.calls.get();
        if innermost != self.parent || before >= self.until || !self.sizes.include(items) {
            super::rarely();
            return false;
        }
        untimed.calls.set(before + 1);
        untimed.items.add(items);
        true
    }
}

impl Repeats {
    /// The calls that were not timed, and their counts. The row's own counters have neither.
    pub fn read(&self) -> (u64, Counts) {
        let items = self.untimed.items.get();
        let counts = (self.each_item.each_ref()).map(|each| each.get().saturating_mul(items));
        (self.untimed.calls.get(), Counts(counts))
    }

    /// A filter pads its taps to align them, so its calls differ by a few items.
    pub(super) fn sizes(&self) -> Sizes {
        let items = self.first_items.get();
        let slack = items / 8 + 16;
        let least = items.saturating_sub(slack);
        Sizes {
            least,
            span: items - least + slack,
        }
    }
}

/// Notes how to take back the permits that this thread has been given.
pub fn revoke_with(revoke: extern "C" fn()) {
    REVOKE.set(Some(revoke));
}

/// Takes them back, since the thread is about to leave its recorder.
pub(super) fn revoke() {
    REVOKE.take().inspect(|revoke| revoke());
}
