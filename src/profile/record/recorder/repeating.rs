//! Decides which of a row's [repeated](crate::record::repeats) calls are timed, and books the rest.

use std::time::Duration;

use super::ThreadRecorder;
use crate::model::Metric;
use crate::record::call::NewCall;
use crate::record::repeats::{Permit, Repeats};
use crate::record::row::RowRef;

/// This many calls of about one size are timed in full, to find out whether they are short.
const TRIAL_CALLS: u64 = 1000;

/// A scope adds under 3% to a call that is longer.
const SHORT: Duration = Duration::from_micros(2);

/// A permit is for about this part of the calls so far, and no more than about this many.
const CALLS_PER_PERMITTED: u64 = 256;
const MOST_PERMITTED: u64 = 4096;

const PARTS_PER_TICK: i64 = 256;

/// The running mean follows about this many timed calls.
const MEMORY: i64 = 16;

impl ThreadRecorder {
    /// Runs and books `work`, if it is one of many short calls. Otherwise that is left to a scope.
    pub fn time_repeat(&mut self, call: &NewCall<'_, 0>, work: impl FnOnce()) -> Option<Permit> {
        let row = self.usual_row::<0, true>(call)?;
        let repeats = &row.extras().repeats;
        let items = Some(call.counts.get(Metric::Items)).filter(|&items| items > 0)?;
        if !repeats.sizes().include(items) {
            self.begin_series(row, items);
        }
        if !self.are_short(row) || !row.counters.time.was_closed_in(self.epoch) {
            return None;
        }
        let start = self.now();
        work();
        let (end, after) = (self.now(), self.now());
        let ticks = note_time(repeats, end.wrapping_sub(start), after.wrapping_sub(end));
        (repeats.each_item.iter().zip(call.counts.0)).for_each(|(each, all)| each.set(all / items));
        self.book_repeats(row, 1, end);
        row.counters.count_call(call.counts);
        row.counters.note_extremes(ticks);
        self.add_duration(row, row.durations.add(ticks));

        // The number varies, so that it cannot keep step with a pattern in the calls.
        let mean = (repeats.alike.get() / CALLS_PER_PERMITTED).min(MOST_PERMITTED);
        let calls = mean / 2 + (end.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % (mean + 1);
        Some(Permit::new(self.nesting.place_of_current(), repeats, calls))
    }

    fn begin_series(&mut self, row: RowRef, items: u64) {
        let repeats = &row.extras().repeats;
        if repeats.typical.get() != 0 {
            self.book_repeats(row, 0, self.now());
            repeats.typical.set(0);
        }
        repeats.first_items.set(items);
        repeats.alike.set(0);
    }

    /// Counts a call as alike, and judges each trial as it ends.
    fn are_short(&self, row: RowRef) -> bool {
        let repeats = &row.extras().repeats;
        let before = repeats.alike.get();
        repeats.alike.add(1);
        if repeats.typical.get() == 0 && before.is_multiple_of(TRIAL_CALLS) {
            let (ticks, _) = row.counters.time.read(0);
            let mean = ticks.saturating_sub(repeats.ticks_before.get()) / TRIAL_CALLS;
            repeats.ticks_before.set(ticks);
            // Counters are read around every call or not at all.
            if before > 0 && mean < self.clock.ticks_in(SHORT) && !self.metering.is_on() {
                repeats.typical.set(mean * PARTS_PER_TICK as u64 + 1);
                repeats.last_timed_at.set(self.now());
            }
        }
        repeats.typical.get() != 0
    }

    /// Adds the time of the latest untimed calls to the row, with that of `timed` more.
    fn book_repeats(&self, row: RowRef, timed: u64, now: u64) {
        let repeats = &row.extras().repeats;
        let calls = repeats.untimed.calls.get() - repeats.booked_calls.get();
        repeats.booked_calls.add(calls);
        repeats.alike.add(calls);
        let estimate = (calls + timed) * (repeats.typical.get() - 1) / PARTS_PER_TICK as u64;
        let elapsed = now.saturating_sub(repeats.last_timed_at.get());
        repeats.last_timed_at.set(now);
        if let Some(epoch) = row.counters.time.closed_in() {
            row.counters.time.close(estimate.min(elapsed), epoch);
        }
    }
}

/// Takes a call into the running mean, and returns its time less that of reading the clock.
///
/// A timed call stands for thousands, so one that was interrupted may move the mean only so far.
fn note_time(repeats: &Repeats, with_clock: u64, clock: u64) -> u64 {
    let parts = |ticks: u64| i64::from(u32::try_from(ticks).unwrap_or(u32::MAX)) * PARTS_PER_TICK;
    let typical = repeats.typical.get() as i64 - 1;
    let reach = 3 * typical + 2 * parts(with_clock.min(clock)) + PARTS_PER_TICK;
    let error = (parts(with_clock) - parts(clock) - typical).clamp(-reach, reach);
    (repeats.typical).set((typical + error / MEMORY).max(0) as u64 + 1);
    with_clock.saturating_sub(clock)
}
