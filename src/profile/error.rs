//! What can go wrong in setting up or storing a profile. Recording itself never fails.

use std::{fmt, io};

/// A bad setting, an output that cannot be written, or a second session.
///
/// ```
/// # use sigprof_core as sigprof;
/// let error = sigprof::Config::new().output("no/such/folder/raw.txt").start().unwrap_err();
/// assert!(error.to_string().contains("no/such/folder/raw.txt"));
/// ```
pub struct Error(Kind);

enum Kind {
    Setting {
        name: String,
        value: String,
        expected: &'static str,
    },
    Output {
        name: String,
        cause: io::Error,
    },
    AlreadyRunning,
}

impl Error {
    pub(crate) fn setting(name: &str, value: &str, expected: &'static str) -> Self {
        Self(Kind::Setting {
            name: name.to_owned(),
            value: value.to_owned(),
            expected,
        })
    }

    pub(crate) fn output(name: impl fmt::Display, cause: io::Error) -> Self {
        Self(Kind::Output {
            name: name.to_string(),
            cause,
        })
    }

    pub(crate) fn already_running() -> Self {
        Self(Kind::AlreadyRunning)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Setting {
                name,
                value,
                expected,
            } => {
                write!(f, "{name} is {value:?}, but must be {expected}")
            }
            Kind::Output { name, cause } => {
                write!(f, "cannot write the profile to {name}: {cause}")
            }
            Kind::AlreadyRunning => f.write_str(
                "a profiling session is already running (Config::capture can run beside it)",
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
