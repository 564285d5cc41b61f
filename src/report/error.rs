//! Why a report could not be made or written.

use std::{fmt, io};

/// Bad input, options that do not go together, or an output that cannot be written.
///
/// ```
/// let error = sigprof_report::load("no/such/raw.txt").unwrap_err();
/// assert!(error.to_string().starts_with("no/such/raw.txt: "));
/// assert_eq!(error.io_kind(), Some(std::io::ErrorKind::NotFound));
/// ```
#[derive(thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    io_kind: Option<io::ErrorKind>,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            io_kind: None,
        }
    }

    pub(crate) fn io(context: impl fmt::Display, cause: &io::Error) -> Self {
        Self {
            message: format!("{context}: {cause}"),
            io_kind: Some(cause.kind()),
        }
    }

    /// What the system said, if it was a file or a pipe that failed.
    #[must_use]
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }
}

/// The same as `Display`, because this is what `main` prints when it returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
