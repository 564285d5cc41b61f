//! When the closure that describes a call is run, and how.

use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};

use super::call::NewCall;
use super::gate::COMPILED_OUT;
use super::guard::ScopeGuard;
use super::recorder::{OpenCall, ThreadRecorder};
use super::thread;
use crate::usage::uncounted;

/// Longer details are cut, so that one cannot take the whole buffer of a trace.
const LONGEST: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WhenToDescribe {
    Never,
    Now,
    /// It is wanted only if the call outlasts the trace's granularity, or overruns its budget.
    AtExit,
}

/// An open call whose detail may be waiting to see how long the call lasts.
pub struct DescribedGuard<T: AsRef<str>, F: FnOnce() -> T>(
    /// Dropped by hand, so that what is left to inline costs nothing when profiling is off.
    ManuallyDrop<Option<(ScopeGuard, Option<F>)>>,
);

impl<T: AsRef<str>, F: FnOnce() -> T> DescribedGuard<T, F> {
    /// Begins a call, if this thread records it.
    #[inline(always)]
    pub fn enter<const N: usize>(call: NewCall<'_, N>, detail: F) -> Option<Self> {
        let guard_and_waiting = match when_to_describe(&call) {
            WhenToDescribe::Never => (ScopeGuard::enter(call)?, None),
            WhenToDescribe::Now => (ScopeGuard::enter_with(call, detail)?, None),
            WhenToDescribe::AtExit => (ScopeGuard::enter(call)?, Some(detail)),
        };
        Some(Self(ManuallyDrop::new(Some(guard_and_waiting))))
    }

    #[inline(never)]
    fn exit(&mut self) {
        if let Some((guard, Some(detail))) = self.0.take() {
            let mut detail = Some(detail);
            exit_described(guard.into_call(), &mut || text_of(detail.take()?));
        }
    }
}

impl<T: AsRef<str>, F: FnOnce() -> T> Drop for DescribedGuard<T, F> {
    #[inline(always)]
    fn drop(&mut self) {
        if !COMPILED_OUT {
            self.exit();
        }
    }
}

/// Ends any call, and asks for its detail if that turns out to be wanted.
pub(super) fn exit_described(call: OpenCall, detail: &mut dyn FnMut() -> Option<String>) {
    fn on_recorder<T>(
        call: OpenCall,
        work: impl FnOnce(&mut ThreadRecorder) -> Option<T>,
    ) -> Option<T> {
        thread::with(|state| work(state.recorder_of(call.stamp)?))
    }

    let is_traced = on_recorder(call, |it| Some(it.would_trace_detail(call))) == Some(true);
    let text = is_traced.then(&mut *detail).flatten();
    if let Some(mut late) = on_recorder(call, |it| it.exit(call, text.as_deref().unwrap_or(""))) {
        late.detail = text.or_else(detail).unwrap_or(late.detail);
        on_recorder(call, |recorder| {
            recorder.report(late);
            Some(())
        });
    }
}

#[inline(always)]
pub(crate) fn when_to_describe<const N: usize>(call: &NewCall<'_, N>) -> WhenToDescribe {
    #[cold]
    fn ask<const N: usize>(call: NewCall<'_, N>) -> Option<WhenToDescribe> {
        thread::with(|state| Some(state.recorder_for(call.category)?.when_to_describe(&call)))
    }

    let only_accumulates = |recorder: &mut ThreadRecorder| {
        Some(recorder.recording.wants(call.category) && !recorder.has_journal())
    };
    match thread::with_recorder(only_accumulates) {
        Some(true) if call.budget.is_none() => WhenToDescribe::Never,
        _ => ask(call.rebuilt()).unwrap_or(WhenToDescribe::Never),
    }
}

/// Runs `detail` now if there is any chance that its text is wanted.
#[inline(always)]
pub(super) fn describe_now<const N: usize, T>(
    call: &NewCall<'_, N>,
    detail: impl FnOnce() -> T,
) -> Option<T> {
    match when_to_describe(call) {
        WhenToDescribe::Never => None,
        WhenToDescribe::Now | WhenToDescribe::AtExit => run_detail(detail),
    }
}

/// Runs outside any borrow of the recorder, since the closure may open scopes. Its panic is
/// contained, and its allocations are not counted, because the program would not have run it with
/// profiling off.
pub(crate) fn run_detail<T>(detail: impl FnOnce() -> T) -> Option<T> {
    let text = uncounted(|| panic::catch_unwind(AssertUnwindSafe(detail)).ok());
    if text.is_none() {
        thread::with(|state| (state.in_use.as_ref()).map(|it| it.summary.dropped.details.add(1)));
    }
    text
}

pub(crate) fn text_of<T: AsRef<str>>(detail: impl FnOnce() -> T) -> Option<String> {
    run_detail(|| cut(detail().as_ref()).to_owned())
}

pub(super) fn cut(text: &str) -> &str {
    let end = (0..=text.len().min(LONGEST)).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}
