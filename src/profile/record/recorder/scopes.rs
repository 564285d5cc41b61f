//! The entry and the exit of a call.
//!
//! Every call is booked by [`ThreadRecorder::open`] and [`ThreadRecorder::finish`]. A usual call
//! reaches them after a few tests, by code that is generic over the clock, and is inlined for the
//! processor's counter. Any other first has its row made, or what is open inside it ended.

use super::{Stamp, ThreadRecorder};
use crate::clock;
use crate::examine::LateCall;
use crate::model::Counts;
use crate::model::span::{Outcome, Span};
use crate::record::call::NewCall;
use crate::record::durations::UnusualDuration;
use crate::record::journal::{Journal, Note, Record};
use crate::record::row::RowRef;
use crate::record::stopwatch::Stopped;
use crate::usage::uncounted;

/// All that a guard knows of its call.
#[derive(Clone, Copy, Debug)]
pub struct OpenCall {
    /// Valid only with the recorder that gave `stamp`.
    pub row: RowRef,
    pub stamp: Stamp,
    pub start: u64,
}

impl OpenCall {
    /// As the recent calls have it.
    #[inline(always)]
    pub(super) fn span(self, end: u64, outcome: Outcome) -> Span {
        Span {
            thread: 0,
            row: self.row.id,
            start: self.start,
            end,
            kind: self.row.kind.of_span(),
            outcome,
        }
    }
}

impl ThreadRecorder {
    /// The row of a call that may be a usual one: it is wanted, has no budget, and has come before.
    #[inline(always)]
    pub fn usual_row<const N: usize, const PROBE: bool>(
        &mut self,
        call: &NewCall<'_, N>,
    ) -> Option<RowRef> {
        if call.budget.is_some() || !self.recording.wants(call.category) {
            return None;
        }
        (self.rows).of_known_call::<N, PROBE>(self.nesting.current_row(), call)
    }

    /// Begins a usual call on the processor's counter. For any other it does nothing.
    #[inline(always)]
    pub fn enter_on_counter<const TRACED: bool>(
        &mut self,
        row: RowRef,
        counts: Counts,
    ) -> Option<OpenCall> {
        let stopped = self.on_counter[usize::from(TRACED)].stopped;
        self.enter_usual::<TRACED>(row, counts, stopped, |_| clock::counter())
    }

    /// Ends a usual call on the processor's counter. For any other it does nothing. Only the `FULL`
    /// form can write to a journal or to the recent calls.
    #[inline(always)]
    pub fn exit_on_counter<const FULL: bool>(
        &mut self,
        call: OpenCall,
    ) -> Option<Option<UnusualDuration>> {
        let stamp = self.on_counter[usize::from(FULL)].stamp;
        self.exit_usual::<FULL>(call, stamp, |_| clock::counter())
    }

    /// Allocates nothing, and calls nothing that the compiler cannot inline.
    #[inline(always)]
    fn enter_usual<const MAY_TRACE: bool>(
        &mut self,
        row: RowRef,
        counts: Counts,
        stopped: Stopped,
        clock: impl FnOnce(&Self) -> u64,
    ) -> Option<OpenCall> {
        let journal = self.journal.as_ref().filter(|_| MAY_TRACE);
        if !row.counters.time.is(stopped) || !journal.is_none_or(Journal::is_ready_for_entry) {
            return None;
        }
        let (stamp, start) = (self.stamp, clock(self));
        row.counters.time.open(start);
        Some(self.open(OpenCall { row, stamp, start }, counts, MAY_TRACE))
    }

    /// On the terms of [`Self::enter_usual`].
    #[inline(always)]
    fn exit_usual<const FULL: bool>(
        &mut self,
        call: OpenCall,
        stamp: Stamp,
        clock: impl FnOnce(&Self) -> u64,
    ) -> Option<Option<UnusualDuration>> {
        let OpenCall { row, start, .. } = call;
        let journal = self.journal.as_ref().filter(|_| FULL);
        let recent = self.recent.as_ref().filter(|_| FULL);
        let is_usual = call.stamp == stamp
            && (recent.is_some() || !self.recording.lookout.is_on())
            && self.nesting.is_innermost(row)
            && row.counters.time.is_alone(start)
            && journal.is_none_or(Journal::is_ready);
        if !is_usual {
            return None;
        }
        let now = clock(self);
        let elapsed = now.checked_sub(start)?;
        // First, so that the collector finds the call either open or there.
        if let Some(recent) = recent {
            recent.push(call.span(now, Outcome::Ended));
        }
        row.counters.time.close(elapsed);
        self.nesting.pop(row, now);
        Some(self.finish(row, now, Some(elapsed), FULL))
    }

    /// The row has been marked as open. The journal must be ready, if the call may go into it.
    #[inline(always)]
    fn open(&mut self, call: OpenCall, counts: Counts, may_trace: bool) -> OpenCall {
        call.row.counters.count_call(counts);
        self.nesting.push(call.row, call.start);
        if may_trace && let Some(journal) = &mut self.journal {
            let (ticks, row) = (call.start, call.row.id);
            journal.append(Record::Enter { ticks, row, counts });
        }
        call
    }

    /// The row's time has been booked. A call that a panic cut short has no duration.
    #[inline(always)]
    fn finish(
        &mut self,
        row: RowRef,
        ticks: u64,
        duration: Option<u64>,
        may_trace: bool,
    ) -> Option<UnusualDuration> {
        if may_trace && let Some(journal) = &mut self.journal {
            journal.append(Record::Exit { ticks, row: row.id });
        }
        row.counters.note_extremes(duration?);
        row.durations.add(duration?)
    }

    pub fn add_duration(&mut self, row: RowRef, duration: Option<UnusualDuration>) {
        if let Some(duration) = duration {
            row.durations
                .add_unusual(duration, &mut self.rows.spare_windows);
        }
    }

    /// Begins any call. It reads the clock last, to keep the making of a row out of the call's time.
    pub fn enter<const N: usize>(
        &mut self,
        call: &NewCall<'_, N>,
        detail: &str,
    ) -> Option<OpenCall> {
        let is_metered = call.budget.is_some() || self.metering.is_on();
        if detail.is_empty()
            && !is_metered
            && let Some(row) = self.usual_row::<N, true>(call)
            && let Some(call) =
                self.enter_usual::<true>(row, call.counts, Stopped::USUAL, Self::now)
        {
            return Some(call);
        }
        let (row, is_traced) = uncounted(|| {
            let row = self.row_of(call)?;
            Some((row, self.prepare_entry(call, detail)))
        })?;
        if is_metered {
            self.start_meters(row, call.budget, detail);
        }
        let start = self.now();
        if is_metered {
            self.metering.note_start(start);
        }
        if row.is_open() {
            row.reenter();
        } else {
            row.counters.time.open(start);
        }
        let stamp = (self.stamp.with(Stamp::TRACED, is_traced)).with(Stamp::METERED, is_metered);
        Some(self.open(OpenCall { row, stamp, start }, call.counts, is_traced))
    }

    /// Returns whether the call goes into the journal.
    fn prepare_entry<const N: usize>(&mut self, call: &NewCall<'_, N>, detail: &str) -> bool {
        let budget = call.budget.map(|budget| self.clock.ticks_in(budget));
        let Some(journal) = self.journal_with_room() else {
            return false;
        };
        budget.inspect(|&ticks| journal.push_note(Note::Budget, ticks));
        journal.push_text(detail);
        true
    }

    /// Ends a call that this recorder [began](Self::gave), in any order. `detail` is for the trace.
    ///
    /// It returns the call if it was late, for the caller to describe and [report](Self::report).
    pub fn exit(&mut self, call: OpenCall, detail: &str) -> Option<LateCall> {
        let (row, is_cut_short) = (call.row, std::thread::panicking());
        let usual = self.stamp.with(Stamp::WHILE_WAITING, false);
        if detail.is_empty()
            && !is_cut_short
            && let Some(duration) = self.exit_usual::<true>(call, usual, Self::now)
        {
            self.add_duration(row, duration);
            return None;
        }
        let now = self.now();
        let elapsed = now.saturating_sub(call.start);
        let budget = (call.stamp.has(Stamp::METERED)).then(|| self.stop_meters(call));
        let (late, system) = self.remember_call(call, now, Outcome::Ended, budget.flatten());
        if self.nesting.make_innermost(row, call.start, now) {
            row.close_any(call.start, now);
            self.nesting.pop(row, now);
            self.nesting.note_work_while_waiting(elapsed);
        } else if self.nesting.close_orphan(row, now).is_none() {
            return late;
        }
        if is_cut_short {
            row.extras().unfinished.add(1);
        }
        let is_traced = call.stamp.has(Stamp::TRACED);
        if is_traced && let Some(journal) = &mut self.journal {
            journal.push_system(system);
            journal.push_text(detail);
        }
        let since_reset = elapsed.min(now.saturating_sub(self.recording.reset_at()));
        let duration = self.finish(row, now, (!is_cut_short).then_some(since_reset), is_traced);
        self.add_duration(row, duration);
        late
    }

    pub fn instant<const N: usize>(&mut self, call: &NewCall<'_, N>, detail: &str) -> Option<()> {
        let row = self.row_of(call)?;
        row.counters.count_call(call.counts);
        let (ticks, row, counts) = (self.now(), row.id, call.counts);
        let journal = self.journal_with_room()?;
        journal.push_text(detail);
        journal.append(Record::Instant { ticks, row, counts });
        Some(())
    }

    /// Adds to the counts of a call that this recorder began.
    pub fn add_counts(&mut self, call: OpenCall, counts: Counts) {
        call.row.counters.add_counts(counts);
        if let Some(journal) = &mut self.journal
            && call.stamp.has(Stamp::TRACED)
        {
            let (start, row) = (call.start, call.row.id);
            journal.push(Record::MoreCounts { start, row, counts });
        }
    }
}
