//! What can go wrong in setting up or storing a profile. Recording itself never fails.

use std::{fmt, io};

use crate::Profile;

/// A bad setting, an output that cannot be written, a second session, or a parent process's session.
///
/// ```
/// # use sigprof_core as sigprof;
/// let error = sigprof::Config::new().output("no/such/folder/raw.txt").start().unwrap_err();
/// assert!(error.to_string().contains("no/such/folder/raw.txt"));
/// ```
pub struct Error(ErrorCause);

enum ErrorCause {
    Setting {
        name: String,
        value: String,
        expected: &'static str,
    },
    Output {
        name: String,
        cause: io::Error,
        unstored: Option<Box<Profile>>,
    },
    AlreadyRunning,
    #[cfg(unix)]
    NoThread(io::Error),
    #[cfg(unix)]
    Stalled,
    Forked {
        parent: u32,
    },
}

impl Error {
    /// The totals of a session or capture whose output could not be written.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let folder = tempfile::tempdir()?;
    /// let session = sigprof::Config::new().output(folder.path().join("raw.txt")).start()?;
    /// sigprof::instant!("start");
    /// folder.close()?;
    ///
    /// let error = session.finish().unwrap_err();
    /// assert_eq!(error.profile().unwrap().row("start").unwrap().calls(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn profile(&self) -> Option<&Profile> {
        match &self.0 {
            ErrorCause::Output { unstored, .. } => unstored.as_deref(),
            _ => None,
        }
    }

    /// Whether finishing was given up on, in which case the allocator may be locked.
    #[cfg(unix)]
    #[doc(hidden)]
    #[must_use]
    pub fn is_stall(&self) -> bool {
        matches!(self.0, ErrorCause::Stalled)
    }

    pub(crate) fn with_profile(mut self, profile: Profile) -> Self {
        if let ErrorCause::Output { unstored, .. } = &mut self.0 {
            *unstored = Some(Box::new(profile));
        }
        self
    }

    pub(crate) fn forked(parent: u32) -> Self {
        Self(ErrorCause::Forked { parent })
    }

    pub(crate) fn setting(name: &str, value: &str, expected: &'static str) -> Self {
        Self(ErrorCause::Setting {
            name: name.to_owned(),
            value: value.to_owned(),
            expected,
        })
    }

    pub(crate) fn output(name: impl fmt::Display, cause: io::Error) -> Self {
        Self(ErrorCause::Output {
            name: name.to_string(),
            cause,
            unstored: None,
        })
    }

    #[cfg(unix)]
    pub(crate) fn no_thread(cause: io::Error) -> Self {
        Self(ErrorCause::NoThread(cause))
    }

    #[cfg(unix)]
    pub(crate) fn stalled() -> Self {
        Self(ErrorCause::Stalled)
    }

    pub(crate) fn already_running() -> Self {
        Self(ErrorCause::AlreadyRunning)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            ErrorCause::Setting {
                name,
                value,
                expected,
            } => {
                write!(f, "{name} is {value:?}, but must be {expected}")
            }
            ErrorCause::Output { name, cause, .. } => {
                write!(f, "cannot write the profile to {name}: {cause}")
            }
            ErrorCause::AlreadyRunning => f.write_str(
                "a profiling session is already running (Config::capture can run beside it)",
            ),
            #[cfg(unix)]
            ErrorCause::NoThread(cause) => write!(f, "cannot start the profiler's thread: {cause}"),
            #[cfg(unix)]
            ErrorCause::Stalled => f.write_str(
                "the profile could not be finished (did a signal's handler interrupt malloc?)",
            ),
            ErrorCause::Forked { parent } => write!(
                f,
                "this process has no profiling session, since it was forked from process {parent} \
                 after that one's began (start a session after the fork)"
            ),
        }
    }
}

/// The same as `Display`, because this is what `main` prints when it returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
