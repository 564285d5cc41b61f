//! Carries the current scope to other threads.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::flow::StageGuard;
use crate::record::gate;
use crate::record::guard::VisitGuard;
use crate::record::recorder::{Origin, Purpose, ThreadRecorder};
use crate::record::thread::{self, Pinned};

/// A place in the profile, to book work under on any thread.
///
/// Scopes on other threads are recorded without one, but at the top level. A context also brings
/// the work into the [capture](crate::Config::capture) that handed it out.
///
/// ```
/// # use sigprof_core as sigprof;
/// use rayon::prelude::*;
///
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     sigprof::scope!("frame");
///     let context = sigprof::Context::current();
///     (0..64).into_par_iter().for_each(|_pulse| {
///         context.run(|| {
///             sigprof::scope!("pulse");
///         })
///     });
/// })?;
/// # #[cfg(feature = "nested-event-names")]
/// assert_eq!(profile.row("frame:pulse").unwrap().calls(), 64);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone)]
pub struct Context {
    origin: Option<Arc<Origin>>,
    /// Of the innermost call that has one. The system is then asked about each long task.
    budget: Option<Duration>,
}

/// While this lives, the thread works for a [`Context`] or a [`Flow`](crate::Flow).
///
/// It is for callers that cannot pass a closure to `run`. It stays on its thread, and several must be
/// dropped in the reverse of the order in which they were made.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     let (top_level, flow) = (sigprof::Context::current(), sigprof::Flow::begin("interval"));
///     let _stage = flow.enter();
///     sigprof::scope!("compress");
///     let _aside = top_level.enter();
///     sigprof::scope!("log");
/// })?;
/// # #[cfg(feature = "nested-event-names")]
/// assert!(profile.row("interval:compress").is_some() && profile.row("log").is_some());
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Default)]
#[must_use = "the thread leaves when this is dropped"]
pub struct Entered {
    // They end in this order.
    pub(crate) _visit: Option<VisitGuard>,
    pub(crate) _stage: Option<StageGuard>,
    pub(crate) _pinned: Option<Pinned>,
}

impl fmt::Debug for Entered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entered").finish_non_exhaustive()
    }
}

impl Context {
    /// The innermost scope that is open on this thread.
    #[inline]
    #[must_use]
    pub fn current() -> Self {
        let recorded = gate::is_any_on().then(Self::recorded).flatten();
        recorded.unwrap_or(Self {
            origin: None,
            budget: None,
        })
    }

    fn recorded() -> Option<Self> {
        Self::at(|recorder| Some(recorder.current_origin()))
    }

    fn at(origin: impl FnOnce(&mut ThreadRecorder) -> Option<Arc<Origin>>) -> Option<Self> {
        thread::with(|state| {
            let recorder = state.live_recorder()?;
            Some(Self {
                origin: Some(origin(recorder)?),
                budget: recorder.budget(),
            })
        })
    }

    /// Runs `work`, and books its time and its scopes under this context.
    ///
    /// That holds even if the thread is in the middle of other work, as when a pool's thread steals
    /// a task while it waits. It costs as much as two or three scopes.
    #[inline]
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = gate::is_any_on().then(|| self.enter_for(Purpose::Task));
        work()
    }

    /// Does what [`run`](Self::run) does, until the result is dropped.
    #[inline]
    pub fn enter(&self) -> Entered {
        let entered = gate::is_any_on().then(|| self.enter_for(Purpose::Task));
        entered.unwrap_or_default()
    }

    /// Runs `wait`, and books its time as waiting for a pool and not as work.
    ///
    /// Meanwhile the pool may give this thread tasks, as `rayon::join` does. Those that use
    /// [`run`](Self::run) are booked as usual. The scopes of any others are booked at the top level,
    /// as they would be on any other thread of the pool. Neither counts as waiting.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let ((), profile) = sigprof::Config::new().capture(|| {
    ///     sigprof::scope!("vmul");
    ///     sigprof::Context::while_waiting(|| {
    ///         sigprof::scope!("stolen");
    ///     });
    /// })?;
    /// assert!(profile.row("stolen").is_some());
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    #[inline]
    pub fn while_waiting<T>(wait: impl FnOnce() -> T) -> T {
        let _waiting = gate::is_any_on().then(VisitGuard::wait_for_pool);
        wait()
    }

    /// Makes this context the parent of the scope that follows, on any thread.
    #[cfg(feature = "tracing")]
    pub(crate) fn enter_as_parent(&self) -> Entered {
        self.enter_for(Purpose::Parent)
    }

    /// The same, but only if the thread is writing to this context's recording.
    pub(crate) fn visit(&self) -> Option<VisitGuard> {
        thread::with(|state| VisitGuard::begin(state, self.origin.as_ref()?, Purpose::Parent, None))
    }

    fn enter_for(&self, purpose: Purpose) -> Entered {
        let origin = self.origin.as_deref();
        let mut entered = Entered::default();
        thread::with(|state| {
            entered._pinned = state.pin_as_worker(origin.map(|origin| &origin.recording));
            entered._visit = VisitGuard::begin(state, origin?, purpose, self.budget);
            Some(())
        });
        entered
    }
}

/// What the `tracing` layer needs to place its spans.
#[cfg(feature = "tracing")]
impl Context {
    pub(crate) fn top_level() -> Option<Self> {
        Self::at(|recorder| Some(recorder.top_level_origin()))
    }

    /// The inside of a scope of this name, if it began now.
    pub(crate) fn of_child(name: &str) -> Option<Self> {
        Self::at(|recorder| recorder.origin_of_child(name))
    }

    /// Adds to the counts of this context's row, and not to its calls.
    pub(crate) fn add_counts(&self, counts: crate::model::Counts) {
        if let Some(origin) = &self.origin {
            crate::record::guard::add_counts_at(origin, counts);
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
