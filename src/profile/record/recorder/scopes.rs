//! The entry and the exit of a call.
//!
//! Every call is booked by [`ThreadRecorder::open`] and [`ThreadRecorder::finish`]. A usual call
//! reaches them after a few tests, by code that is generic over the clock, and is inlined for the
//! processor's counter. Any other first has its row made, or what is open inside it ended.

use super::{Stamp, ThreadRecorder};
use crate::clock;
use crate::model::Counts;
use crate::record::budget::LateCall;
use crate::record::call::NewCall;
use crate::record::counters::Epoch;
use crate::record::detail::WhenToDescribe;
use crate::record::journal::{Journal, Record};
use crate::record::row::RowRef;
use crate::usage::uncounted;

/// All that a guard knows of its call.
#[derive(Clone, Copy, Debug)]
pub struct OpenCall {
    /// Valid only with the recorder that gave `stamp`.
    pub row: RowRef,
    pub stamp: Stamp,
    pub start: u64,
}

/// The duration of a call that has ended, but whose row has no bucket at hand for it.
pub struct UnusualDuration(pub u64);

impl ThreadRecorder {
    /// Begins a usual call. For any other it does nothing.
    #[inline(always)]
    pub fn enter_inlined<const N: usize>(&mut self, call: &NewCall<'_, N>) -> Option<OpenCall> {
        self.enter_usual::<N, false>(call, self.inlined_epoch, |_| clock::counter())
    }

    /// Ends a usual call. For any other it does nothing.
    #[inline(always)]
    pub fn exit_inlined(&mut self, call: OpenCall) -> Option<Option<UnusualDuration>> {
        self.exit_usual(call, self.inlined_stamp, |_| clock::counter())
    }

    /// Allocates nothing, and calls nothing that the compiler cannot inline.
    #[inline(always)]
    fn enter_usual<const N: usize, const PROBE: bool>(
        &mut self,
        call: &NewCall<'_, N>,
        epoch: Epoch,
        clock: impl FnOnce(&Self) -> u64,
    ) -> Option<OpenCall> {
        if call.budget.is_some() || !self.recording.wants(call.category) {
            return None;
        }
        let parent = self.nesting.current_row();
        let row = self.rows.of_known_call::<N, PROBE>(parent, call)?;
        let is_usual = row.counters.was_closed_in(epoch)
            && (self.journal.as_ref()).is_none_or(Journal::is_ready_for_entry);
        if !is_usual {
            return None;
        }
        let (stamp, start) = (self.stamp, clock(self));
        row.counters.open(start);
        Some(self.open(OpenCall { row, stamp, start }, call.counts, true))
    }

    /// On the terms of [`Self::enter_usual`].
    #[inline(always)]
    fn exit_usual(
        &mut self,
        call: OpenCall,
        stamp: Stamp,
        clock: impl FnOnce(&Self) -> u64,
    ) -> Option<Option<UnusualDuration>> {
        let OpenCall { row, start, .. } = call;
        let is_usual = call.stamp == stamp
            && self.nesting.is_innermost(row)
            && row.counters.is_alone(start)
            && self.journal.as_ref().is_none_or(Journal::is_ready);
        if !is_usual {
            return None;
        }
        let now = clock(self);
        let elapsed = now.checked_sub(start)?;
        row.counters.close(elapsed, self.epoch);
        self.nesting.pop(row, now);
        Some(self.finish(row, now, Some(elapsed), true))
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
        (!row.durations.try_add(duration?)).then_some(UnusualDuration(duration?))
    }

    pub fn add_duration(&mut self, row: RowRef, duration: Option<UnusualDuration>) {
        if let Some(UnusualDuration(ticks)) = duration {
            row.durations.add(ticks, &mut self.rows.spare_windows);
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
            && let Some(call) = self.enter_usual::<N, true>(call, self.epoch, |it| it.clock.now())
        {
            return Some(call);
        }
        let (row, is_traced) = uncounted(|| {
            let row = self.row_of(call)?;
            Some((row, self.prepare_entry(row, detail)))
        })?;
        if is_metered {
            self.start_meters(row, call.budget, detail);
        }
        let start = self.clock.now();
        if is_metered {
            self.metering.note_start(start);
        }
        if row.is_open() {
            row.reenter();
        } else {
            row.counters.open(start);
        }
        let stamp = (self.stamp.with(Stamp::TRACED, is_traced)).with(Stamp::METERED, is_metered);
        Some(self.open(OpenCall { row, stamp, start }, call.counts, is_traced))
    }

    /// Returns whether the call goes into the journal.
    fn prepare_entry(&mut self, row: RowRef, detail: &str) -> bool {
        if let Some(epoch) = row.counters.closed_in() {
            self.watches.note_first_call(row, epoch);
        }
        let Some(journal) = self.journal_with_room() else {
            return false;
        };
        journal.push_text(detail);
        true
    }

    /// Ends a call that this recorder [began](Self::gave), in any order. `detail` is for the trace.
    ///
    /// It returns the call if that is among its row's worst, for the caller to [keep](Self::keep).
    pub fn exit(&mut self, call: OpenCall, detail: &str) -> Option<LateCall> {
        let (row, is_cut_short) = (call.row, std::thread::panicking());
        let usual = self.stamp.with(Stamp::WHILE_WAITING, false);
        if detail.is_empty()
            && !is_cut_short
            && let Some(duration) = self.exit_usual(call, usual, |it| it.clock.now())
        {
            self.add_duration(row, duration);
            return None;
        }
        let now = self.clock.now();
        let elapsed = now.saturating_sub(call.start);
        let late = (call.stamp.has(Stamp::METERED)).then(|| self.stop_meters(call, now));
        if self.nesting.make_innermost(row, call.start, now) {
            row.close_any(call.start, now, self.epoch);
            self.nesting.pop(row, now);
            self.nesting.note_work_while_waiting(elapsed);
        } else {
            self.nesting.close_orphan(row, now)?;
        }
        if is_cut_short {
            row.extras().unfinished.add(1);
        }
        let is_traced = call.stamp.has(Stamp::TRACED);
        if is_traced && let Some(journal) = &mut self.journal {
            journal.push_text(detail);
        }
        let duration = self.finish(row, now, (!is_cut_short).then_some(elapsed), is_traced);
        self.add_duration(row, duration);
        late.flatten()
    }

    pub fn instant<const N: usize>(&mut self, call: &NewCall<'_, N>, detail: &str) -> Option<()> {
        let row = self.row_of(call)?;
        row.counters.count_call(call.counts);
        let (ticks, row, counts) = (self.clock.now(), row.id, call.counts);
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

    #[inline(always)]
    pub fn has_journal(&self) -> bool {
        self.journal.is_some()
    }

    /// When the text of `call` would be wanted, if it began now.
    pub fn when_to_describe<const N: usize>(&mut self, call: &NewCall<'_, N>) -> WhenToDescribe {
        let journal = self.journal.as_mut();
        let granularity = journal.and_then(|journal| {
            let is_kept = journal.tracing().keeps_details && journal.has_room();
            is_kept.then_some(journal.tracing().granularity)
        });
        let is_wanted = (granularity.is_some() || call.budget.is_some())
            && self.rows.of_call(self.nesting.current_row(), call).is_ok();
        match granularity {
            _ if !is_wanted => WhenToDescribe::Never,
            Some(0) => WhenToDescribe::Now,
            _ => WhenToDescribe::AtExit,
        }
    }

    /// Whether the trace would keep the text of a call that this recorder began, if it ended now.
    pub fn would_trace_detail(&self, call: OpenCall) -> bool {
        let is_kept = |journal: &Journal| {
            let elapsed = self.clock.now().saturating_sub(call.start);
            journal.tracing().keeps_details && elapsed >= journal.tracing().granularity
        };
        call.stamp.has(Stamp::TRACED) && self.journal.as_ref().is_some_and(is_kept)
    }
}
