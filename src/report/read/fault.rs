//! Why a file could not be read, and where in it.

use std::fmt::{self, Display};
use std::io;

use crate::Error;
use crate::calls::Refusal;

pub type ReadResult<T> = Result<T, Fault>;

/// Boxed, so that the results of the parsers' inner loops fit in registers.
#[derive(Debug)]
pub struct Fault(Box<Inner>);

#[derive(Debug)]
struct Inner {
    kind: Kind,
    place: Place,
    cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The file is no profile at all, so a search of a folder passes over it.
    Foreign,
    /// The file stops too soon. What came before may be of use.
    CutShort,
    /// The file is a profile that cannot be used.
    Unusable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    WholeFile,
    Line(u64),
    LineAndColumn(u64, u64),
    Byte(u64),
}

impl Fault {
    #[cold]
    pub fn new(kind: Kind, cause: impl Display) -> Self {
        Self(Box::new(Inner {
            kind,
            place: Place::WholeFile,
            cause: cause.to_string(),
        }))
    }

    pub fn unusable(cause: impl Display) -> Self {
        Self::new(Kind::Unusable, cause)
    }

    /// Sets the place, unless it is known already.
    pub fn at(mut self, place: Place) -> Self {
        if self.0.place == Place::WholeFile {
            self.0.place = place;
        }
        self
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// Such as `raw.txt:14: expected 5 columns, found 3`.
    pub fn in_file(&self, file: &str) -> Error {
        let place = match self.0.place {
            Place::WholeFile => String::new(),
            Place::Line(line) => format!(":{line}"),
            Place::LineAndColumn(line, column) => format!(":{line}:{column}"),
            Place::Byte(offset) => format!(": byte {offset}"),
        };
        Error::new(format!("{file}{place}: {self}"))
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.cause)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::unusable(error)
    }
}

impl From<Refusal> for Fault {
    fn from(error: Refusal) -> Self {
        Self::unusable(error)
    }
}

/// Quotes the start of a piece of input for a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
