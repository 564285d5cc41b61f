//! A piece of work that is timed from end to end as it passes between threads.

use std::borrow::Cow;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::mutex::lock;
use crate::record::detail;
use crate::record::gate::{self, COMPILED_OUT};
use crate::record::recorder::{FlowState, OpenVisit, ThreadRecorder};
use crate::record::recording::Recording;
use crate::record::thread::{self, Pinned};
use crate::usage::uncounted;
use crate::{Category, Entered};

/// Travels with a frame through channels, and measures its latency.
///
/// A flow is one call of a row at the top level. It lasts until it is dropped, on any thread. The
/// scopes of its [stages](Self::run) are the row's children, and the time in which no stage ran is
/// [queued](crate::Row::queued). It is switched on and off with the category `User`.
///
/// ```
/// # use sigprof_core as sigprof;
/// use std::{sync::mpsc, thread, time::Duration};
///
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     let (to_back_end, frames) = mpsc::channel::<sigprof::Flow>();
///     let back_end = thread::spawn(move || {
///         for flow in frames {
///             flow.run(|| { sigprof::scope!("detect"); });
///         }
///     });
///     for dwell in 0..10 {
///         let flow = sigprof::Flow::begin("interval")
///             .budget(Duration::from_millis(64))
///             .detail(move || format!("dwell {dwell}"));
///         flow.run(|| { sigprof::scope!("compress"); });
///         to_back_end.send(flow).unwrap();
///     }
///     drop(to_back_end);
///     back_end.join().unwrap();
/// })?;
/// assert_eq!(profile.row("interval").unwrap().calls(), 10);
/// # #[cfg(feature = "nested-event-names")]
/// assert_eq!(profile.row("interval:detect").unwrap().calls(), 10);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[must_use = "a flow ends when it is dropped"]
pub struct Flow(
    /// `None` under `SIGPROF_OFF`. Dropping it by hand lets the compiler see that.
    ManuallyDrop<Option<Arc<RecordedFlow>>>,
);

type Describe = Box<dyn FnOnce() -> Option<String> + Send>;

/// The flow ends when this is dropped, which an open stage puts off.
struct RecordedFlow {
    recording: Arc<Recording>,
    /// Contended only by stages of this flow that begin or end at the same moment.
    state: Mutex<FlowState>,
    detail: Mutex<Option<Describe>>,
}

pub(crate) struct StageGuard {
    flow: Arc<RecordedFlow>,
    visit: OpenVisit,
}

impl Flow {
    /// Begins a flow, in the session or capture that this thread records to.
    #[inline]
    pub fn begin(name: impl Into<Cow<'static, str>>) -> Self {
        let is_on = gate::is_on(Category::User);
        Self(ManuallyDrop::new(
            is_on.then(|| RecordedFlow::begin(name.into())).flatten(),
        ))
    }

    /// Sets how long it may take from end to end. Set it before the first stage, since the system is
    /// asked only about those that come later.
    #[inline]
    pub fn budget(self, budget: Duration) -> Self {
        if let Some(flow) = self.recorded() {
            flow.change(|recorder, flow| recorder.set_flow_budget(flow, budget));
        }
        self
    }

    /// Has it count from an earlier moment, such as that of its first sample. The time from then until
    /// it began is queued.
    #[inline]
    pub fn since(self, sampled_at: Instant) -> Self {
        if let Some(flow) = self.recorded() {
            flow.change(|recorder, flow| recorder.backdate_flow(flow, sampled_at.elapsed()));
        }
        self
    }

    /// Sets a closure that describes it. That runs when the flow ends, and only for a trace or if
    /// it was late.
    #[inline]
    pub fn detail<T: AsRef<str>>(self, detail: impl FnOnce() -> T + Send + 'static) -> Self {
        if let Some(flow) = self.recorded() {
            *lock(&flow.detail) = Some(uncounted(|| Box::new(|| detail::text_of(detail))));
        }
        self
    }

    /// Runs `work` as a stage, and books its time and its scopes under the flow.
    ///
    /// Stages may run side by side on several threads.
    #[inline]
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let _stage = self.recorded().map(RecordedFlow::begin_stage);
        work()
    }

    /// Does what [`run`](Self::run) does, until the result is dropped. The flow lasts at least as long.
    #[inline]
    pub fn enter(&self) -> Entered {
        (self.recorded().map(RecordedFlow::begin_stage)).unwrap_or_default()
    }

    /// Ends the flow. Dropping it does the same.
    #[inline]
    pub fn end(self) {}

    /// Ends a flow whose work was given up, such as a block that a full queue had no room for.
    ///
    /// It is counted as abandoned, and is in no figure of how long flows took. So is a flow that a
    /// panic drops, and one that ends before any stage.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let ((), profile) = sigprof::Config::new().capture(|| {
    ///     let block = sigprof::Flow::begin("block");
    ///     block.run(|| { sigprof::scope!("convert"); });
    ///     block.abandon();
    /// })?;
    /// let block = profile.row("block").unwrap();
    /// assert_eq!((block.abandoned(), block.longest()), (1, None));
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    #[inline]
    pub fn abandon(self) {
        if let Some(flow) = self.recorded() {
            flow.state().is_abandoned = true;
        }
    }

    #[inline(always)]
    fn recorded(&self) -> Option<&Arc<RecordedFlow>> {
        (self.0.as_ref()).filter(|flow| !COMPILED_OUT && !flow.recording.has_ended())
    }
}

impl Drop for Flow {
    #[inline]
    fn drop(&mut self) {
        if !COMPILED_OUT {
            *self.0 = None;
        }
    }
}

impl fmt::Debug for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flow").finish_non_exhaustive()
    }
}

impl RecordedFlow {
    fn begin(name: Cow<'static, str>) -> Option<Arc<Self>> {
        thread::with(|state| {
            let recorder = state.recorder_for(Category::User)?;
            Some(Arc::new(Self {
                state: Mutex::new(recorder.begin_flow(name)?),
                recording: recorder.recording.clone(),
                detail: Mutex::new(None),
            }))
        })
    }

    fn state(&self) -> MutexGuard<'_, FlowState> {
        lock(&self.state)
    }

    /// The thread must be pinned to the flow's recording.
    fn on_this_thread<T>(
        &self,
        work: impl FnOnce(&mut ThreadRecorder, &mut FlowState) -> Option<T>,
    ) -> Option<T> {
        thread::with(|state| work(state.recorder_in(&self.recording)?, &mut self.state()))
    }

    fn change(&self, change: impl FnOnce(&mut ThreadRecorder, &mut FlowState) -> Option<()>) {
        let _pinned = Pinned::as_worker(Some(&self.recording));
        self.on_this_thread(change);
    }

    fn begin_stage(self: &Arc<Self>) -> Entered {
        let pinned = Pinned::as_worker(Some(&self.recording));
        let visit = self.on_this_thread(ThreadRecorder::begin_stage);
        Entered {
            _visit: None,
            _stage: visit.map(|visit| StageGuard {
                flow: self.clone(),
                visit,
            }),
            _pinned: pinned,
        }
    }

    fn end(&self) -> Option<()> {
        let _pinned = Pinned::as_worker(Some(&self.recording));
        let (mut late, is_traced) = self.on_this_thread(|recorder, flow| {
            Some((
                recorder.end_flow(flow),
                recorder.would_trace_flow_detail(flow),
            ))
        })?;
        let describe = lock(&self.detail).take_if(|_| is_traced || late.is_some());
        let detail = describe.and_then(|describe| describe()).unwrap_or_default();
        self.on_this_thread(|recorder, flow| {
            (late.iter_mut()).for_each(|late| late.detail.clone_from(&detail));
            recorder.describe_flow(flow, &detail, late);
            Some(())
        })
    }
}

impl Drop for RecordedFlow {
    fn drop(&mut self) {
        if !self.recording.has_ended() {
            self.end();
        }
    }
}

impl Drop for StageGuard {
    fn drop(&mut self) {
        thread::with(|state| {
            let recorder = state.recorder_of(self.visit.stamp)?;
            recorder.end_stage(&mut self.flow.state(), &self.visit);
            Some(())
        });
    }
}
