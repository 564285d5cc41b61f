//! Stores a session's profile, from a thread of its own wherever the program would have to wait.

mod destination;
mod periodic;
mod trace;

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

pub use self::destination::Destination;
use self::periodic::Periodic;
use self::trace::TraceWriter;
use crate::Profile;
use crate::clock::Clock;
use crate::model::Header;
use crate::record::journal::{Message, Tracing};
use crate::{Error, Mode};

/// How long the trace writer sleeps when it has caught up: about what a killed program loses.
const TRACE_POLL: Duration = Duration::from_millis(20);

/// A format that is written while the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Raw,
    Chrome,
    Log,
}

impl Stream {
    /// `None` if only totals are to be written.
    pub fn choose(mode: Mode, destination: Option<&Destination>) -> Result<Option<Self>, Error> {
        match (mode, destination.is_some_and(Destination::is_json)) {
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
        flusher: Option<Periodic<bool>>,
    },
    Stream {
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
        destination.check()?;
        let mut flusher = None;
        if let Some(interval) = flush.filter(|_| destination.is_replaceable()) {
            let target = destination.clone();
            let flush = move |has_warned: &mut bool| {
                if let Err(error) = target.write_totals(&snapshot())
                    && !std::mem::replace(has_warned, true)
                {
                    warn(format_args!("{error}; the program goes on"));
                }
                false
            };
            let interval = interval.max(Duration::from_millis(1));
            flusher = Some(
                Periodic::spawn(false, interval, flush)
                    .map_err(|cause| destination.error(cause))?,
            );
        }
        Ok(Self::Totals {
            destination,
            flusher,
        })
    }

    pub fn stream(
        stream: Stream,
        destination: Destination,
        header: Header,
        clock: &Clock,
        tracing: Arc<Tracing>,
        messages: Receiver<Message>,
    ) -> Result<Self, Error> {
        let writer = TraceWriter::open(
            stream,
            &destination,
            header,
            clock.clone(),
            tracing,
            messages,
        )
        .and_then(|writer| Periodic::spawn(writer, TRACE_POLL, TraceWriter::catch_up))
        .map_err(|cause| destination.error(cause))?;
        Ok(Self::Stream {
            destination,
            writer,
        })
    }

    /// Completes the output with the totals at tick `end`, to which it adds what it left out.
    pub fn finish(self, totals: &mut Profile, end: u64) -> Result<(), Error> {
        match self {
            Self::Totals {
                destination,
                flusher,
            } => {
                flusher.map(Periodic::stop);
                destination.write_totals(totals)
            }
            Self::Stream {
                destination,
                writer,
            } => writer
                .stop()
                .and_then(|writer| writer.finish(totals, end))
                .map_err(|cause| destination.error(cause)),
        }
    }
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
pub fn warn(message: impl fmt::Display) {
    let _ = writeln!(io::stderr(), "sigprof: {message}");
}
