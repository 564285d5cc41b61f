//! A recording from its start to its stored profile.

#[cfg(unix)]
mod keeper;
mod library;
mod run;
mod sampling;
mod scope_cost;
#[cfg(unix)]
mod signals;
mod unfinished;

use std::fmt;
use std::sync::Arc;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) use self::keeper::{catch_signals_at_once, finish_all_or_none};
use self::run::{LiveRun, Reach};
use crate::mutex::lock;
use crate::record::thread::Pinned;
use crate::wrappers::Lease;
use crate::{Category, Config, Error, Profile};

/// Recording on all threads, until it is finished or dropped.
///
/// Dropping it writes the output too, and so does a panic. On Unix so do `std::process::exit`,
/// Ctrl-C, `SIGTERM` and `SIGHUP`, unless the program handles that signal itself. If there is no
/// output, the report is then printed to standard error.
///
/// The child of a `fork` records nothing until it starts a session of its own.
///
/// ```
/// # use sigprof_core as sigprof;
/// let session = sigprof::Config::new().start()?;
/// {
///     sigprof::scope!("warm up");
/// }
/// assert!(session.snapshot().row("warm up").is_some());
/// session.reset();
/// session.set_category(sigprof::Category::Elementwise, false);
/// assert_eq!(session.finish()?.rows().count(), 0);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[must_use = "recording stops when the session is dropped"]
pub struct Session {
    /// `None` if profiling is off.
    run: Option<Arc<LiveRun>>,
}

impl Session {
    #[inline]
    pub(crate) fn process_wide(config: &Config) -> Result<Self, Error> {
        let mut config = config.clone();
        let lease = config.is_on().then(|| Lease::take(&mut config)).flatten();
        let session = Self::standing(&config)?;
        if let Some(run) = &session.run {
            *lock(&run.lease) = lease.map(Lease::begun);
        }
        Ok(session)
    }

    /// The same, without telling the wrappers of `sigprof run`.
    #[inline]
    pub(crate) fn standing(config: &Config) -> Result<Self, Error> {
        Self::start(config, Reach::AllThreads)
    }

    pub(crate) fn on_this_thread(config: &Config) -> Result<(Self, Option<Pinned>), Error> {
        let session = Self::start(config, Reach::PinnedThreads)?;
        let pinned = session
            .run
            .as_ref()
            .and_then(|run| Pinned::to(Some(run.recording())));
        Ok((session, pinned))
    }

    #[inline]
    fn start(config: &Config, reach: Reach) -> Result<Self, Error> {
        let start = || unfinished::start(|| LiveRun::start(config, reach));
        #[cfg(feature = "tracing")]
        config.is_on().then(crate::layer::note_recording);
        let run = config.is_on().then(start).transpose()?.flatten();
        Ok(Self { run })
    }

    /// The run, unless it is a parent process's. Threads that are not here may hold its locks.
    fn own_run(&self) -> Option<&LiveRun> {
        self.run.as_deref().filter(|run| run.is_ours())
    }

    /// The totals so far, with open scopes timed up to now. No thread waits for this.
    #[must_use]
    pub fn snapshot(&self) -> Profile {
        self.own_run()
            .map_or_else(Profile::default, LiveRun::snapshot)
    }

    /// Starts the totals afresh, as after a warm-up. Open scopes go on, timed from now, and add
    /// nothing to the [counters](Config::counters). The events of a trace are kept.
    pub fn reset(&self) {
        if let Some(run) = self.own_run() {
            run.reset();
        }
    }

    /// Switches a category on or off from now on.
    pub fn set_category(&self, category: Category, on: bool) {
        if let Some(run) = self.own_run() {
            run.recording().switch(category.bit(), on);
        }
    }

    /// Stops recording, writes the output if there is one, and returns the totals.
    ///
    /// # Errors
    ///
    /// If the output could not be written, now or while the program ran. The error then has the
    /// [totals](Error::profile). Also in the child of a `fork`, where the session is the parent's.
    pub fn finish(mut self) -> Result<Profile, Error> {
        (self.run.take()).map_or_else(|| Ok(Profile::default()), |run| run.finish())
    }
}

/// For the bindings.
#[doc(hidden)]
impl Session {
    /// Finishes in a way that a signal's handler may. A profile that is not stored is printed.
    pub fn finish_or_print(mut self) -> Result<(), Error> {
        let Some(run) = self.run.take() else {
            return Ok(());
        };
        #[cfg(unix)]
        return keeper::finish(run).unwrap_or_else(|run| run.finish_or_print());
        #[cfg(not(unix))]
        run.finish_or_print()
    }

    /// Catches signals from now on, for a process that has set up its own handlers already.
    pub fn catch_signals(&self) {
        #[cfg(unix)]
        keeper::catch_signals();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(run) = &self.run {
            run.finish_unattended();
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("on", &self.run.is_some())
            .finish()
    }
}
