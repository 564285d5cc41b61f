//! The guards that the macros make, and the running of detail closures.

use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::call::Call;
use super::lane::{Describe, Origin};
use super::nesting::{Ticket, VisitTicket};
use super::thread::{self, Thread};

/// Keeps a guard on the thread whose lane it refers to.
type NotSend = PhantomData<*const ()>;

/// An open call, which ends when this is dropped.
#[derive(Debug)]
pub struct Scope(Ticket, NotSend);

impl Scope {
    /// Begins a call, if this thread records it.
    #[inline(always)]
    pub fn enter<const N: usize>(call: Call<'_, N>) -> Option<Self> {
        Self::enter_described(&call, "")
    }

    /// Begins a call, after running `detail` if a trace may keep the text.
    #[inline(always)]
    pub fn enter_with<const N: usize, T: AsRef<str>>(
        call: Call<'_, N>,
        detail: impl FnOnce() -> T,
    ) -> Option<Self> {
        let text = describe_now(&call, detail);
        Self::enter_described(&call, text.as_ref().map_or("", T::as_ref))
    }

    #[inline(always)]
    pub(crate) fn enter_described<const N: usize>(
        call: &Call<'_, N>,
        detail: &str,
    ) -> Option<Self> {
        let ticket = thread::with(
            #[inline(always)]
            |thread| thread.lane_for(call.category)?.enter(call, detail),
        )?;
        Some(Self(ticket, PhantomData))
    }
}

impl Drop for Scope {
    #[inline(always)]
    fn drop(&mut self) {
        exit(self.0);
    }
}

#[inline]
fn exit(ticket: Ticket) {
    #[cold]
    fn exit_elsewhere(thread: &mut Thread, ticket: Ticket) -> bool {
        thread
            .all_lanes()
            .any(|lane| lane.exit_in_any_order(ticket))
    }

    thread::with(
        #[inline(always)]
        |thread| {
            Some(
                thread.lane.as_mut().is_some_and(|lane| lane.exit(ticket))
                    || exit_elsewhere(thread, ticket),
            )
        },
    );
}

/// An open call whose detail may be waiting to see if the call lasts long enough to be traced.
pub struct DescribedScope<T: AsRef<str>, F: FnOnce() -> T> {
    waiting: Option<F>,
    scope: Scope,
}

impl<T: AsRef<str>, F: FnOnce() -> T> DescribedScope<T, F> {
    /// Begins a call, if this thread records it.
    #[inline(always)]
    pub fn enter<const N: usize>(call: Call<'_, N>, detail: F) -> Option<Self> {
        let (text, waiting) = match when_to_describe(&call) {
            Describe::Never => (None, None),
            Describe::Now => (run_detail(detail), None),
            Describe::IfItLasts => (None, Some(detail)),
        };
        let scope = Scope::enter_described(&call, text.as_ref().map_or("", T::as_ref))?;
        Some(Self { waiting, scope })
    }
}

impl<T: AsRef<str>, F: FnOnce() -> T> Drop for DescribedScope<T, F> {
    #[inline]
    fn drop(&mut self) {
        if let Some(detail) = self.waiting.take()
            && thread::with(|thread| Some(thread.lane.as_ref()?.has_lasted(self.scope.0)))
                == Some(true)
            && let Some(text) = run_detail(detail)
        {
            let text = text.as_ref();
            thread::with(|thread| thread.lane.as_mut().map(|lane| lane.describe_exit(text)));
        }
    }
}

/// Records a moment.
pub fn instant<const N: usize, T: AsRef<str>>(
    call: Call<'_, N>,
    detail: impl FnOnce() -> T,
) -> Option<()> {
    let text = describe_now(&call, detail);
    let text = text.as_ref().map_or("", T::as_ref);
    thread::with(|thread| thread.lane_for(call.category)?.instant(&call, text))
}

#[inline(always)]
pub(crate) fn when_to_describe<const N: usize>(call: &Call<'_, N>) -> Describe {
    thread::with(|thread| Some(thread.lane_for(call.category)?.when_to_describe(call)))
        .unwrap_or(Describe::Never)
}

#[inline(always)]
fn describe_now<const N: usize, T>(call: &Call<'_, N>, detail: impl FnOnce() -> T) -> Option<T> {
    if when_to_describe(call) == Describe::Never {
        None
    } else {
        run_detail(detail)
    }
}

/// Runs outside any borrow of the recorder, since the closure may open scopes. Its panic is
/// contained, because the program would not have run it with profiling off.
pub(crate) fn run_detail<T>(detail: impl FnOnce() -> T) -> Option<T> {
    let text = panic::catch_unwind(AssertUnwindSafe(detail)).ok();
    if text.is_none() {
        thread::with(|thread| thread.lane.as_ref().map(|lane| lane.dropped.details.add(1)));
    }
    text
}

/// While this lives, the thread's scopes are booked under another row.
#[derive(Debug)]
pub(crate) struct Visit(VisitTicket, NotSend);

impl Visit {
    /// Does nothing unless the thread is writing to the recording that `origin` is of.
    pub fn begin(origin: &Origin) -> Option<Self> {
        thread::with(|thread| {
            let lane = thread
                .lane
                .as_mut()
                .filter(|lane| Arc::ptr_eq(&lane.recording, &origin.recording))?;
            lane.begin_visit(origin)
                .map(|ticket| Self(ticket, PhantomData))
        })
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        thread::with(|thread| Some(thread.all_lanes().any(|lane| lane.end_visit(&self.0))));
    }
}
