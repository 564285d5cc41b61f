//! Stores a session's profile, from a thread of its own wherever the program would have to wait.

pub mod background;
mod claim;
mod destination;
mod flush;
mod name_lock;
mod pipe;
mod standard;
mod trace;

use std::path::Path;
use std::time::Duration;

use self::background::Periodic;
#[cfg(unix)]
pub use self::claim::Names;
pub use self::claim::new_run;
pub use self::destination::Destination;
pub use self::destination::TotalsOutput;
use self::flush::Flusher;
#[cfg(unix)]
pub use self::pipe::wait_for_no_reader;
pub use self::standard::{StandardStream, warn};
pub use self::trace::TraceSource;
use self::trace::TraceWriter;
use crate::Profile;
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
        match (mode, is_json(output)) {
            (Mode::Log, true) => Err(Error::setting(
                "the mode",
                "log",
                "trace for a .json output",
            )),
            (Mode::Log, false) => Ok(Some(Self::Log)),
            (Mode::Trace, true) => Ok(Some(Self::Chrome)),
            (Mode::Trace, false) => Ok(Some(Self::Raw)),
            (Mode::Accumulate | Mode::Off, _) => Ok(None),
        }
    }
}

pub fn is_json(output: Option<&Path>) -> bool {
    (output.and_then(Path::extension)).is_some_and(|it| it.eq_ignore_ascii_case("json"))
}

pub enum Output {
    Totals {
        output: TotalsOutput,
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
        is_json: bool,
        flush: Option<Duration>,
        snapshot: impl Fn() -> Profile + Send + 'static,
    ) -> Result<Self, Error> {
        let output = TotalsOutput {
            destination,
            is_json,
        };
        let flusher = match &output.destination {
            Destination::File(_) => (output.begin(&snapshot()))
                .and_then(|()| Flusher::spawn(output.clone(), flush, snapshot))
                .map(Some)
                .map_err(|cause| output.destination.error(cause))?,
            Destination::Pipe(_) => None,
        };
        Ok(Self::Totals { output, flusher })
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
        if let Destination::Pipe(pipe) = match &self {
            Self::Totals { output, .. } => &output.destination,
            Self::Trace { destination, .. } => destination,
        } {
            pipe.hurry();
        }
        match self {
            Self::Totals { output, .. } => output.write(totals),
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
