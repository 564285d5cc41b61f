//! Decides which of a row's [repeated](crate::record::repeats) calls are timed, and books the rest.

use std::mem;
use std::ptr::NonNull;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Expected, Stamp, ThreadRecorder};
use crate::model::Metric;
use crate::record::call::NewCall;
use crate::record::repeats::{Permit, time_of_call};
use crate::record::row::RowRef;

/// This many calls of about one size are timed in full, to find out whether they are short.
const TRIAL_CALLS: u64 = 1000;

/// A scope adds under 3% to a call that is longer.
const SHORT: Duration = Duration::from_micros(2);
const MOST_ITEMS: u64 = 1 << 16;

/// A permit is for about this part of the calls so far, and no more than about this many.
const CALLS_PER_PERMITTED: u64 = 256;
const MOST_PERMITTED: u64 = 8192;

/// A series goes on while it has this many calls for each permit that goes unused.
const CALLS_PER_UNUSED: u64 = 4;

/// What is left to do about a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    /// It needs a scope, like any other.
    Ordinary,
    /// It needs a scope, and those after it can have a permit.
    First,
    /// It has been run and booked, and those after it can have a permit.
    Done,
}

/// The permits that a thread holds.
pub struct GivenPermits {
    giver: Stamp,
    revoke: extern "C" fn(),
    /// What opens the quick paths of scopes again.
    on_counter: [Expected; 2],
}

impl ThreadRecorder {
    /// Runs and books `work`, if it is one of many short calls.
    pub fn repeat(&mut self, call: &NewCall<'_, 0>, work: impl FnOnce()) -> Repeat {
        let items = call.counts.get(Metric::Items);
        let row = self.usual_row::<0, true>(call);
        let Some(row) = row.filter(|_| (1..=MOST_ITEMS).contains(&items)) else {
            return Repeat::Ordinary;
        };
        let repeats = &row.extras().repeats;
        // A filter pads its taps to align them, so its calls differ by a few items.
        let first_items = repeats.first_items.get();
        if items.abs_diff(first_items) > first_items / 8 + 16 {
            self.end_series(row);
            repeats.first_items.set(items);
        }
        if !self.are_short(row) {
            return Repeat::Ordinary;
        }
        let was_used = repeats.calls() > repeats.calls_when_given.get();
        if was_used && items < repeats.items_left() {
            repeats.count(items);
            work();
            return Repeat::Done;
        }
        if items >= repeats.items_left() {
            // The number varies, so that it cannot keep step with a pattern in the calls.
            let mean = (repeats.alike.get() / CALLS_PER_PERMITTED).min(MOST_PERMITTED);
            let chance = self.now().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            let calls = 2 + mean / 2 + chance % (mean + 1);
            repeats.renew((calls * items) as u32, call.counts, items);
        } else {
            // A scope came between two calls. If that is usual, permits cost more than they save.
            (repeats.alike).set(repeats.alike.get().saturating_sub(CALLS_PER_UNUSED));
            if repeats.alike.get() < TRIAL_CALLS {
                self.end_series(row);
                return Repeat::Ordinary;
            }
        }
        if !was_used {
            return Repeat::First;
        }
        self.time(row, call, work);
        Repeat::Done
    }

    /// The permit for calls like this one. It holds until `revoke` is called, on this thread.
    ///
    /// The quick paths of scopes are closed meanwhile, so the holder need not look at the parent.
    pub fn permit(
        &mut self,
        call: &NewCall<'_, 0>,
        revoke: extern "C" fn(),
    ) -> Option<NonNull<Permit>> {
        let row = self.usual_row::<0, true>(call)?;
        let repeats = &row.extras_if_any()?.repeats;
        repeats.calls_when_given.set(repeats.calls());
        let on_counter = mem::replace(&mut self.on_counter, [Expected::new(self.stamp, false); 2]);
        self.permits.get_or_insert(GivenPermits {
            giver: self.stamp,
            revoke,
            on_counter,
        });
        Some(NonNull::from(&repeats.permit))
    }

    /// Keeps the permits, if there are any, from being revoked until they are taken up again.
    pub fn put_permits_aside(&mut self) -> Option<GivenPermits> {
        self.permits.take()
    }

    /// `None` if the thread has meanwhile left the recorder that gave them.
    pub fn take_up_permits(&mut self, permits: GivenPermits) -> Option<()> {
        (self.gave(permits.giver)).then(|| self.permits = Some(permits))
    }

    /// Comes before anything else that the thread does with its recorder.
    #[inline]
    pub fn revoke_permits(&mut self) {
        if let Some(permits) = self.permits.take() {
            (permits.revoke)();
            self.on_counter = permits.on_counter;
        }
    }

    fn end_series(&mut self, row: RowRef) {
        let repeats = &row.extras().repeats;
        if repeats.is_short.load(Ordering::Relaxed) {
            self.book_repeats(row, 0, self.now());
            repeats.is_short.store(false, Ordering::Relaxed);
            repeats.withdraw();
        }
        repeats.alike.set(0);
    }

    /// Counts a call as alike, and judges each trial as it ends.
    fn are_short(&self, row: RowRef) -> bool {
        let repeats = &row.extras().repeats;
        let before = repeats.alike.get();
        repeats.alike.add(1);
        if !repeats.is_short.load(Ordering::Relaxed) && before.is_multiple_of(TRIAL_CALLS) {
            let (ticks, _) = row.counters.time.read(0);
            let mean = ticks.saturating_sub(repeats.ticks_before.get()) / TRIAL_CALLS;
            repeats.ticks_before.set(ticks);
            // Counters are read around every call or not at all.
            if before > 0 && mean < self.clock.ticks_in(SHORT) && !self.metering.is_on() {
                repeats.is_short.store(true, Ordering::Relaxed);
                repeats.with_call.start_at(mean);
                repeats.without_call.start_at(0);
                repeats.last_timed_at.set(self.now());
            }
        }
        repeats.is_short.load(Ordering::Relaxed)
    }

    fn time(&mut self, row: RowRef, call: &NewCall<'_, 0>, work: impl FnOnce()) {
        let start = self.now();
        work();
        let (end, after) = (self.now(), self.now());
        let repeats = &row.extras().repeats;
        let (with_call, without_call) = (end.saturating_sub(start), after.saturating_sub(end));
        repeats.with_call.add(with_call);
        repeats.without_call.add(without_call);
        let ticks = time_of_call(with_call, without_call);
        self.book_repeats(row, 1, end);
        row.counters.count_call(call.counts);
        row.counters.note_extremes(ticks);
        self.add_duration(row, row.durations.add(ticks));
    }

    /// Adds the time of the latest untimed calls to the row, with that of `timed` more.
    fn book_repeats(&self, row: RowRef, timed: u64, now: u64) {
        let repeats = &row.extras().repeats;
        let calls = repeats.calls() - repeats.booked_calls.get();
        repeats.booked_calls.add(calls);
        repeats.alike.add(calls);
        let estimate = repeats.time_of(calls + timed);
        let elapsed = now.saturating_sub(repeats.last_timed_at.get());
        repeats.last_timed_at.set(now);
        if !row.is_open() {
            row.counters.time.close(estimate.min(elapsed));
        }
    }
}
