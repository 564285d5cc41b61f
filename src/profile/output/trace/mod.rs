//! Reads the threads' journals behind them, and writes the calls out in one of three formats.
//!
//! A [`reader`] for each journal feeds that thread's [`stack`] and the [`flows`] that all share.
//! They tell a [`format`](mod@format), whose text goes to the [`file`](mod@file).

mod chrome;
mod file;
mod flows;
mod format;
mod log;
mod raw;
mod reader;
mod stack;

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;
use std::{io, mem};

use self::file::TraceFile;
use self::flows::FlowsInFlight;
use self::format::TraceFormat;
use self::reader::JournalReader;
use super::background::giving_way;
use super::{Destination, TraceKind, warn};
use crate::Profile;
use crate::clock::Clock;
use crate::model::Header;
use crate::record::journal::{ToTraceWriter, Tracing};
use crate::record::recording::RecorderId;

/// How long the writer sleeps when it has caught up: about what a killed program loses.
const POLL: Duration = Duration::from_millis(20);

/// While calls are open and nothing is written, the time is noted this often at first, and then
/// whenever the silence has grown by a twentieth. A day of it takes 240 notes.
const SHORTEST_SILENCE: Duration = Duration::from_millis(100);

/// Where a trace's calls come from.
pub struct TraceSource {
    pub messages: Receiver<ToTraceWriter>,
    pub tracing: Arc<Tracing>,
    pub clock: Clock,
    /// The clock's reading when recording began.
    pub origin: u64,
}

pub struct TraceWriter {
    source: TraceSource,
    readers: Vec<JournalReader>,
    rows: usize,
    flows: FlowsInFlight,
    short_flows: u64,
    format: Box<dyn TraceFormat>,
    file: TraceFile,
    /// When the last event was written, and when the file last said that the program was alive.
    silent_since: u64,
    last_marked: u64,
    destination: Destination,
    /// The first failure. Journals are still read after it, so that their memory is freed.
    written: io::Result<()>,
}

impl TraceWriter {
    pub fn open(
        kind: TraceKind,
        destination: &Destination,
        header: Header,
        source: TraceSource,
    ) -> io::Result<Self> {
        Ok(Self {
            source,
            readers: Vec::new(),
            rows: 0,
            flows: FlowsInFlight::default(),
            short_flows: 0,
            format: match kind {
                TraceKind::Raw => Box::new(raw::RawFormat::new(&header)),
                TraceKind::Chrome => Box::new(chrome::ChromeFormat::new(header)),
                TraceKind::Log => Box::<log::LogFormat>::default(),
            },
            file: TraceFile::open(destination)?,
            silent_since: 0,
            last_marked: 0,
            destination: destination.clone(),
            written: Ok(()),
        })
    }

    /// Writes up to a chunk of each journal. Returns how long to wait before the next round.
    pub fn catch_up(&mut self) -> Duration {
        let now = self.source.clock.now().saturating_sub(self.source.origin);
        let has_news = self.read_all(now);
        // Calls that are too short to be written show no time passing.
        let has_text = !self.format.pending().is_empty();
        if has_news && has_text {
            (self.silent_since, self.last_marked) = (now, now);
        }
        let is_marked = !self.is_behind() && self.mark_silence(now);
        if has_news || has_text || is_marked {
            self.write_pending();
        }
        if self.is_behind() {
            Duration::ZERO
        } else {
            POLL
        }
    }

    fn is_behind(&self) -> bool {
        self.readers.iter().any(|reader| reader.chunks.len() > 1)
    }

    /// Gives a call that hangs its time, should the program be killed.
    fn mark_silence(&mut self, now: u64) -> bool {
        let shortest = self.source.clock.ticks_in(SHORTEST_SILENCE);
        let interval = shortest.max(now.saturating_sub(self.silent_since) / 20);
        let is_open = |reader: &JournalReader| !reader.stack.outermost_open().is_empty();
        let is_due =
            now.saturating_sub(self.last_marked) >= interval && self.readers.iter().any(is_open);
        if is_due {
            self.last_marked = now;
            self.format.mark_time(now);
        }
        is_due
    }

    /// `now` must have been read before. Returns whether there was anything new.
    fn read_all(&mut self, now: u64) -> bool {
        self.receive();
        let (mut has_news, mut known_until) = (false, now);
        for at in 0..self.readers.len() {
            has_news |= self.read_chunk(at, now);
            known_until = known_until.min(self.readers[at].known_until);
        }
        self.format.caught_up(known_until);
        self.write_flows(known_until, false);
        has_news
    }

    fn write_flows(&mut self, now: u64, is_over: bool) {
        let granularity = self.source.tracing.granularity;
        self.short_flows += self
            .flows
            .write(now, is_over, granularity, &mut *self.format);
    }

    /// Returns whether there was anything new.
    fn read_chunk(&mut self, at: usize, now: u64) -> bool {
        let Some((thread, chunk)) = self.readers[at].chunks.front().cloned() else {
            self.readers[at].known_until = now;
            return false;
        };
        let (published, sealed) = chunk.progress();
        // The rows of those records were sent before the records were published.
        self.receive();
        let (reader, format) = (&mut self.readers[at], &mut *self.format);
        let unread = mem::replace(&mut reader.read, published)..published;
        reader.switch_to(&thread, format);
        for record in chunk.records(unread.clone()).inspect(giving_way) {
            reader.apply(record, &mut self.flows, format);
        }
        if sealed {
            reader.chunks.pop_front();
            reader.read = 0;
            self.source.tracing.recycle(chunk);
        }
        reader.known_until = reader.latest;
        if reader.chunks.len() <= usize::from(!sealed) {
            reader.known_until = now.max(reader.latest);
            reader.stack.write_lasting(now, format);
        }
        !unread.is_empty()
    }

    fn receive(&mut self) {
        while let Ok(message) = self.source.messages.try_recv() {
            match message {
                ToTraceWriter::Chunk(recorder, thread, chunk) => {
                    self.reader(recorder).chunks.push_back((thread, chunk));
                }
                ToTraceWriter::Row(recorder, row) => {
                    let id = self.rows;
                    self.rows += 1;
                    let reader = self.reader(recorder);
                    reader.rows.push(id);
                    let parent = reader.row(row.parent);
                    self.format.row(&row, parent);
                }
            }
        }
    }

    fn reader(&mut self, id: RecorderId) -> &mut JournalReader {
        let (origin, granularity) = (self.source.origin, self.source.tracing.granularity);
        let missing = self.readers.len() as RecorderId..=id;
        (self.readers).extend(missing.map(|id| JournalReader::new(id, origin, granularity)));
        &mut self.readers[id as usize]
    }

    fn write_pending(&mut self) {
        if self.written.is_ok() {
            let mut open = self.readers.iter().flat_map(|reader| {
                let calls = reader.stack.outermost_open().iter();
                calls.map(|call| (call, reader.known_until))
            });
            let ending = self.format.provisional_end(&mut open);
            self.written = self.file.append(self.format.pending(), &ending);
            if let Err(cause) = &self.written {
                let error =
                    (self.destination).error(io::Error::new(cause.kind(), cause.to_string()));
                warn(format_args!("{error}; the program goes on"));
            }
        }
        self.format.pending().clear();
    }

    /// Recording must have ended, when the clock read `end`.
    pub fn finish(mut self, totals: &mut Profile, end: u64) -> io::Result<()> {
        let end = end.saturating_sub(self.source.origin);
        loop {
            self.receive();
            let is_last_round = !self.is_behind();
            self.read_all(end);
            if is_last_round {
                break;
            }
            self.write_pending();
        }
        self.source.tracing.release_memory();
        if self
            .readers
            .iter()
            .any(|reader| !reader.stack.outermost_open().is_empty())
        {
            self.format.mark_time(end);
        }
        for reader in &mut self.readers {
            (reader.stack).leave_open(end.max(reader.latest), &mut *self.format);
            totals.header.dropped.below_granularity += reader.stack.too_short;
        }
        self.write_flows(end, true);
        totals.header.dropped.below_granularity += self.short_flows;
        self.written?;
        self.file.close(|out| self.format.end(totals, out))
    }
}
