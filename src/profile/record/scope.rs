//! The guards that the macros make, and the running of detail closures.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::call::Call;
use super::gate::COMPILED_OUT;
use super::lane::{Describe, Lane, Origin};
use super::nesting::VisitTicket;
use super::thread;
use super::ticket::{Issuer, Ticket};

/// Keeps a guard on the thread whose lane it refers to.
type NotSend = PhantomData<*const ()>;

/// An open call, which ends when this is dropped.
#[derive(Debug)]
pub struct Scope(Ticket, NotSend);

impl Scope {
    /// Begins a call, if this thread records it.
    #[inline(always)]
    pub fn enter<const N: usize>(call: Call<'_, N>) -> Option<Self> {
        let quickly = thread::with_lane(
            #[inline(always)]
            |lane| lane.enter_quickly::<N, false>(&call),
        );
        match quickly {
            Some(ticket) => Some(Self(ticket, PhantomData)),
            None => Self::enter_after_miss(call.rebuilt()),
        }
    }

    #[cold]
    #[inline(never)]
    fn enter_after_miss<const N: usize>(call: Call<'_, N>) -> Option<Self> {
        match thread::with_lane(|lane| lane.enter_quickly::<N, true>(&call)) {
            Some(ticket) => Some(Self(ticket, PhantomData)),
            None => Self::enter_described(call, ""),
        }
    }

    /// Begins a call, after running `detail` if a trace may keep the text.
    #[inline(always)]
    pub fn enter_with<const N: usize, T: AsRef<str>>(
        call: Call<'_, N>,
        detail: impl FnOnce() -> T,
    ) -> Option<Self> {
        match describe_now(&call, detail) {
            Some(text) => Self::enter_described(call.rebuilt(), text.as_ref()),
            None => Self::enter(call),
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn enter_described<const N: usize>(call: Call<'_, N>, detail: &str) -> Option<Self> {
        let ticket = thread::with(|thread| thread.lane_for(call.category)?.enter(&call, detail))?;
        Some(Self(ticket, PhantomData))
    }
}

impl Drop for Scope {
    #[inline(always)]
    fn drop(&mut self) {
        if !COMPILED_OUT {
            exit(self.0);
        }
    }
}

/// Not inlined, so that the guard's drop is small enough to be, and costs nothing when off.
#[inline(never)]
fn exit(ticket: Ticket) {
    if std::thread::panicking() || thread::with_lane(|lane| lane.exit_quickly(ticket)).is_none() {
        exit_slowly(ticket);
    }
}

#[cold]
#[inline(never)]
fn exit_slowly(ticket: Ticket) {
    thread::with(|thread| {
        thread
            .all_lanes()
            .find(|lane| lane.issued(ticket))?
            .exit(ticket)
    });
}

/// An open call whose detail may be waiting to see if the call lasts long enough to be traced.
pub struct DescribedScope<T: AsRef<str>, F: FnOnce() -> T>(
    /// Dropped by hand, so that what is left to inline costs nothing when profiling is off.
    ManuallyDrop<Option<(Scope, Option<F>)>>,
);

impl<T: AsRef<str>, F: FnOnce() -> T> DescribedScope<T, F> {
    /// Begins a call, if this thread records it.
    #[inline(always)]
    pub fn enter<const N: usize>(call: Call<'_, N>, detail: F) -> Option<Self> {
        let scope_and_waiting = match when_to_describe(&call) {
            Describe::IfItLasts => (Scope::enter_described(call.rebuilt(), "")?, Some(detail)),
            Describe::Now | Describe::Never => (Scope::enter_with(call, detail)?, None),
        };
        Some(Self(ManuallyDrop::new(Some(scope_and_waiting))))
    }

    #[inline(never)]
    fn exit(&mut self) {
        if let Some((scope, Some(detail))) = self.0.take()
            && thread::with(|thread| Some(thread.lane.as_ref()?.has_lasted(scope.0))) == Some(true)
            && let Some(text) = run_detail(detail)
        {
            let text = text.as_ref();
            thread::with(|thread| thread.lane.as_mut().map(|lane| lane.describe_exit(text)));
        }
    }
}

impl<T: AsRef<str>, F: FnOnce() -> T> Drop for DescribedScope<T, F> {
    #[inline(always)]
    fn drop(&mut self) {
        if !COMPILED_OUT {
            self.exit();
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
    #[cold]
    fn ask<const N: usize>(call: Call<'_, N>) -> Option<Describe> {
        thread::with(|thread| Some(thread.lane_for(call.category)?.when_to_describe(&call)))
    }

    let only_accumulates =
        |lane: &mut Lane| Some(lane.recording.wants(call.category) && !lane.has_journal());
    match thread::with_lane(only_accumulates) {
        Some(true) => Describe::Never,
        _ => ask(call.rebuilt()).unwrap_or(Describe::Never),
    }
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
pub(crate) struct Visit((Issuer, VisitTicket), NotSend);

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
        thread::with(|thread| {
            thread.all_lanes().for_each(|lane| lane.end_visit(&self.0));
            Some(())
        });
    }
}
