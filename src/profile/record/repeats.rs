//! Calls that are so short and so many that all are counted, but only some are timed.
//!
//! A filter that calls a dot product for each sample spends less on it than a scope costs. After
//! many such calls of about one size, the caller gets a [`Permit`] to count the next ones by itself.
//! The call that finds it used up is timed, and gives the time of those before it.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use super::single_writer::SingleWriter;
use crate::model::Counts;

/// For the header of a profile that has such calls.
pub const NOTE: &str = "Calls of an estimated row are too short to time one by one. All were \
                        counted, and some were timed. A trace has only the first few.";

/// What one thread counts a row's calls in, until it next opens or ends a scope.
///
/// Only that thread writes to it. A call with fewer items than are left takes them and adds itself.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Permit {
    /// How many more items it is for.
    pub items_left: AtomicU32,
    /// The calls that have been counted in it.
    pub calls: AtomicU64,
}

/// One thread's repeated calls of one row.
#[derive(Debug, Default)]
pub struct Repeats {
    pub(super) permit: Permit,
    /// The items of the calls in the permit, and those that are left.
    permitted_items: SingleWriter,
    /// The calls in it when it was last given, and when their time was last booked.
    pub(super) calls_when_given: SingleWriter,
    pub(super) booked_calls: SingleWriter,
    /// The counts of a call with one item.
    each_item: [SingleWriter; Counts::LEN],
    /// The items of the call that began the present series, and the calls in that.
    pub(super) first_items: SingleWriter,
    pub(super) alike: SingleWriter,
    /// The row's time when the last trial began.
    pub(super) ticks_before: SingleWriter,
    /// Whether the series has been found to be of short calls.
    pub(super) is_short: AtomicBool,
    /// The time from one reading of the clock to the next, with a call between and with nothing.
    pub(super) with_call: RunningMean,
    pub(super) without_call: RunningMean,
    pub(super) last_timed_at: SingleWriter,
}

/// Of the latest few times. A timed call stands for thousands, so one that was interrupted may move
/// this only so far.
#[derive(Debug, Default)]
pub(super) struct RunningMean(SingleWriter);

impl RunningMean {
    const PARTS_PER_TICK: u64 = 256;
    const MEMORY: u64 = 16;

    pub fn start_at(&self, ticks: u64) {
        self.0.set(ticks * Self::PARTS_PER_TICK);
    }

    pub fn add(&self, ticks: u64) {
        let mean = self.0.get();
        let parts =
            (ticks.saturating_mul(Self::PARTS_PER_TICK)).min(3 * (mean + Self::PARTS_PER_TICK));
        self.0
            .set((mean * (Self::MEMORY - 1) + parts) / Self::MEMORY);
    }
}

/// From the time between two readings of the clock, with the call between them and without.
///
/// The processor reads its counter and runs the call side by side. So a call that is shorter than
/// a reading adds only about half its time, and a longer one hides the reading.
pub(super) fn time_of_call(with_call: u64, without_call: u64) -> u64 {
    with_call.min(with_call.saturating_sub(without_call).saturating_mul(2))
}

impl Repeats {
    /// The ticks that so many calls of the series take.
    pub(super) fn time_of(&self, calls: u64) -> u64 {
        let each = time_of_call(self.with_call.0.get(), self.without_call.0.get());
        calls * each / RunningMean::PARTS_PER_TICK
    }

    /// The calls that were not timed, and their counts. The row's own counters have neither.
    pub fn read(&self) -> (u64, Counts) {
        let items = self.permitted_items.get().saturating_sub(self.items_left());
        let counts = (self.each_item.each_ref()).map(|each| each.get().saturating_mul(items));
        (self.calls(), Counts(counts))
    }

    pub(super) fn calls(&self) -> u64 {
        self.permit.calls.load(Ordering::Relaxed)
    }

    /// A call that does not fit may take them below 0 for a moment.
    pub(super) fn items_left(&self) -> u64 {
        let left = self.permit.items_left.load(Ordering::Relaxed) as i32;
        left.try_into().unwrap_or(0)
    }

    /// Makes the permit one for `items` more, in calls like one with these `counts` and `of` items.
    pub(super) fn renew(&self, items: u32, counts: Counts, of: u64) {
        (self.each_item.iter().zip(counts.0)).for_each(|(each, all)| each.set(all / of));
        self.set_items_left(items);
    }

    pub(super) fn withdraw(&self) {
        self.set_items_left(0);
        self.calls_when_given.set(self.calls());
    }

    fn set_items_left(&self, items: u32) {
        let used = self.permitted_items.get() - self.items_left();
        self.permit.items_left.store(items, Ordering::Relaxed);
        self.permitted_items.set(used + u64::from(items));
    }

    /// Counts a call as the holder of the permit does.
    pub(super) fn count(&self, items: u64) {
        let left = self.items_left() - items;
        self.permit.items_left.store(left as u32, Ordering::Relaxed);
        self.permit.calls.store(self.calls() + 1, Ordering::Relaxed);
    }
}
