//! The guards that end a call or a visit when they are dropped.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::time::Duration;

use super::call::NewCall;
use super::detail::describe_now;
use super::durations::UnusualDuration;
use super::gate::COMPILED_OUT;
use super::recorder::{OpenCall, OpenVisit, Origin, Purpose, Stamp};
use super::row::RowRef;
use super::thread::{self, Pinned, RecorderSlot, ThreadState};
use crate::model::Counts;

/// Keeps a guard on the thread whose recorder it refers to.
type NotSend = PhantomData<*const ()>;

/// An open call, which ends when this is dropped.
#[derive(Debug)]
pub struct ScopeGuard(OpenCall, NotSend);

impl ScopeGuard {
    /// Begins a call, if this thread records it.
    #[inline(always)]
    pub fn enter<const N: usize>(call: NewCall<'_, N>) -> Option<Self> {
        let (row, usual) = thread::with_recorder(
            #[inline(always)]
            |recorder| {
                let row = recorder.usual_row::<N, false>(&call)?;
                Some((row, recorder.enter_on_counter::<false>(row, call.counts)))
            },
        )
        .unzip();
        let traced = || {
            let (row, counts) = (row?, call.counts.rebuilt());
            let (stamp, start) = thread::with_slot(|slot| enter_traced(slot, row, counts))?;
            Some(OpenCall { row, stamp, start })
        };
        let call = match usual.flatten().or_else(traced) {
            Some(call) => call,
            None => enter_any(call.rebuilt(), "")?,
        };
        Some(Self(call, PhantomData))
    }

    /// Begins a call, after running `detail` if its text may be kept.
    #[inline(always)]
    pub fn enter_with<const N: usize, T: AsRef<str>>(
        call: NewCall<'_, N>,
        detail: impl FnOnce() -> T,
    ) -> Option<Self> {
        match describe_now(&call, detail) {
            Some(text) => Some(Self(enter_any(call.rebuilt(), text.as_ref())?, PhantomData)),
            None => Self::enter(call),
        }
    }

    pub(crate) fn add_counts(&self, counts: Counts) {
        thread::with(|state| {
            state.recorder_of(self.0.stamp)?.add_counts(self.0, counts);
            Some(())
        });
    }

    /// Leaves it to the caller to end the call.
    pub(super) fn into_call(self) -> OpenCall {
        ManuallyDrop::new(self).0
    }
}

impl Drop for ScopeGuard {
    #[inline(always)]
    fn drop(&mut self) {
        if !COMPILED_OUT {
            let OpenCall { row, stamp, start } = self.0;
            if std::thread::panicking() {
                exit_any(row, stamp, start);
            } else {
                thread::with_slot(|slot| exit::<false>(row, stamp, start, slot));
            }
        }
    }
}

// The functions below are not inlined, so that a scope adds little code, and none to the path that
// runs when profiling is off. They take their arguments in pieces, which travel in registers.

/// `row` is one of the recorder in use.
#[cold]
#[inline(never)]
fn enter_traced(slot: &RecorderSlot, row: RowRef, counts: Counts) -> Option<(Stamp, u64)> {
    let call = slot.with(|recorder| recorder.enter_on_counter::<true>(row, counts))?;
    Some((call.stamp, call.start))
}

#[cold]
#[inline(never)]
fn enter_any<const N: usize>(call: NewCall<'_, N>, detail: &str) -> Option<OpenCall> {
    thread::with(|state| state.recorder_for(call.category)?.enter(&call, detail))
}

#[inline(never)]
fn exit<const FULL: bool>(row: RowRef, stamp: Stamp, start: u64, slot: &RecorderSlot) {
    let call = OpenCall { row, stamp, start };
    match slot.with(|recorder| recorder.exit_on_counter::<FULL>(call)) {
        Some(None) => {}
        Some(Some(duration)) => add_duration(row, duration),
        None if FULL => exit_any(row, stamp, start),
        None => exit::<true>(row, stamp, start, slot),
    }
}

#[cold]
#[inline(never)]
fn exit_any(row: RowRef, stamp: Stamp, start: u64) {
    thread::with(|state| {
        let recorder = state.recorder_of(stamp)?;
        let late = recorder.exit(OpenCall { row, stamp, start }, "")?;
        recorder.report(late);
        Some(())
    });
}

/// `row` is one of the recorder in use.
#[cold]
#[inline(never)]
fn add_duration(row: RowRef, duration: UnusualDuration) {
    thread::with(|state| (state.in_use.as_mut()).map(|it| it.add_duration(row, Some(duration))));
}

/// Records a moment.
pub fn instant<const N: usize, T: AsRef<str>>(
    call: NewCall<'_, N>,
    detail: impl FnOnce() -> T,
) -> Option<()> {
    let call = NewCall {
        budget: None,
        ..call
    };
    let text = describe_now(&call, detail);
    let text = text.as_ref().map_or("", T::as_ref);
    thread::with(|state| state.recorder_for(call.category)?.instant(&call, text))
}

/// Adds to the counts of a row, from any thread, without adding a call.
#[cfg_attr(not(feature = "tracing"), allow(dead_code))]
pub(crate) fn add_counts_at(origin: &Origin, counts: Counts) {
    let _pinned = Pinned::as_worker(Some(&origin.recording));
    thread::with(|state| {
        (state.recorder_in(&origin.recording)).map(|it| it.add_counts_at(origin, counts))
    });
}

/// While this lives, the thread's scopes are booked under another row.
#[derive(Debug)]
pub(crate) struct VisitGuard(OpenVisit, NotSend);

impl VisitGuard {
    /// Does nothing unless the thread is writing to the recording that `origin` is of.
    #[inline]
    pub fn begin(
        state: &mut ThreadState,
        origin: &Origin,
        purpose: Purpose,
        budget: Option<Duration>,
    ) -> Option<Self> {
        let recorder = state.recorder_in(&origin.recording)?;
        Some(Self(recorder.visit(origin, purpose, budget), PhantomData))
    }

    pub fn wait_for_pool() -> Option<Self> {
        thread::with(|state| Some(Self(state.in_use.as_mut()?.wait_for_pool(), PhantomData)))
    }
}

impl Drop for VisitGuard {
    fn drop(&mut self) {
        thread::with(|state| Some(state.recorder_of(self.0.stamp)?.end_visit(&self.0)));
    }
}
