//! Stores a session's profile, from a thread of its own wherever the program would have to wait.

pub mod background;
mod claim;
mod destination;
mod flush;
mod name_lock;
mod pipe;
mod standard;
mod stream_loans;
mod trace;

use std::path::Path;
use std::time::Duration;

use self::background::Periodic;
pub use self::destination::Destination;
use self::flush::Flusher;
pub use self::standard::{StandardStream, warn};
#[cfg(unix)]
pub use self::stream_loans::Recall;
pub use self::trace::TraceSource;
use self::trace::TraceWriter;
use crate::Profile;
use crate::file;
use crate::model::Header;
use crate::{Error, Mode};

/// A format that is written while the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceKind {
    Raw,
    Chrome,
    Log,
}

impl TraceKind {
    /// `None` if only totals are to be written.
    pub fn choose(mode: Mode, output: Option<&Path>) -> Result<Option<Self>, Error> {
        let extension = output.and_then(Path::extension);
        let is_json = extension.is_some_and(|it| it.eq_ignore_ascii_case("json"));
        match (mode, is_json) {
            (Mode::Log, true) => Err(Error::setting(
                "the mode",
                "log",
                "trace for a .json output",
            )),
            (Mode::Log, false) => Ok(Some(Self::Log)),
            (_, true) => Ok(Some(Self::Chrome)),
            (Mode::Trace, false) => Ok(Some(Self::Raw)),
            (Mode::Accumulate | Mode::Off, false) => Ok(None),
        }
    }
}

pub enum Output {
    Totals {
        destination: Destination,
        flusher: Option<Periodic<Flusher>>,
    },
    Trace {
        destination: Destination,
        writer: Periodic<TraceWriter>,
    },
}

impl Output {
    pub fn totals(
        destination: Destination,
        flush: Option<Duration>,
        snapshot: impl Fn() -> Profile + Send + 'static,
    ) -> Result<Self, Error> {
        let flusher = match &destination {
            Destination::File(claim) => file::check_writable(claim.path())
                .and_then(|()| Flusher::spawn(destination.clone(), flush, snapshot))
                .map(Some)
                .map_err(|cause| destination.error(cause))?,
            Destination::Pipe(_) => None,
        };
        Ok(Self::Totals {
            destination,
            flusher,
        })
    }

    pub fn trace(
        kind: TraceKind,
        destination: Destination,
        header: Header,
        source: TraceSource,
    ) -> Result<Self, Error> {
        let writer = TraceWriter::open(kind, &destination, header, source)
            .and_then(|writer| Periodic::spawn(writer, Duration::ZERO, TraceWriter::catch_up))
            .map_err(|cause| destination.error(cause))?;
        Ok(Self::Trace {
            destination,
            writer,
        })
    }

    /// Comes before the last snapshot, so that a large profile is not in memory twice.
    pub fn stop_flushing(&mut self) {
        if let Self::Totals { flusher, .. } = self {
            flusher.take().map(Periodic::stop);
        }
    }

    /// Completes the output with the totals at tick `end`, to which it adds what it left out.
    pub fn finish(mut self, totals: &mut Profile, end: u64) -> Result<(), Error> {
        self.stop_flushing();
        let (Self::Totals { destination, .. } | Self::Trace { destination, .. }) = &self;
        let _waiting = match destination {
            Destination::Pipe(pipe) => Some(pipe.hurry()),
            Destination::File(_) => None,
        };
        match self {
            Self::Totals { destination, .. } => destination.write_totals(totals),
            Self::Trace {
                destination,
                writer,
            } => writer
                .stop()
                .and_then(|writer| writer.finish(totals, end))
                .map_err(|cause| destination.error(cause)),
        }
    }
}
