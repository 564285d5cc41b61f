//! Carries the current scope to other threads.

use std::fmt;
use std::sync::Arc;

use crate::record::gate;
use crate::record::lane::Origin;
use crate::record::scope::Visit;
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
}

impl Context {
    /// The innermost scope that is open on this thread.
    #[inline]
    #[must_use]
    pub fn current() -> Self {
        let origin = || thread::with(|thread| Some(thread.live_lane()?.origin()));
        Self {
            origin: gate::is_any_on().then(origin).flatten(),
        }
    }

    /// Runs `work`, and books its time and its scopes under this context.
    ///
    /// That holds even if the thread is in the middle of other work, as when a pool's thread steals
    /// a task while it waits. It costs as much as two or three scopes.
    #[inline]
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = gate::is_any_on().then(|| self.enter());
        work()
    }

    /// The visit is first in the pair so that it ends first.
    pub(crate) fn enter(&self) -> (Option<Visit>, Option<Pinned>) {
        let pinned = Pinned::to(self.origin.as_ref().map(|origin| &origin.recording));
        (self.visit(), pinned)
    }

    /// Like `enter`, but stays in the thread's present recording.
    pub(crate) fn visit(&self) -> Option<Visit> {
        Visit::begin(self.origin.as_ref()?)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
