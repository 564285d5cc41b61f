//! Reads the threads' journals behind them, and writes the calls out in one of three formats.

mod chrome;
mod log;
mod raw;
mod replay;
mod spool;

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use self::replay::{Call, Replay, TraceRow};
use self::spool::Spool;
use super::{Destination, TraceKind, warn};
use crate::Profile;
use crate::clock::Clock;
use crate::model::Header;
use crate::record::journal::{Chunk, ThreadName, ToTraceWriter, Tracing};
use crate::record::recording::RecorderId;
use crate::record::row::{RowId, ThreadRow};

/// A way of writing calls. Times are ticks since recording began.
trait Format: Send {
    /// What has been formatted and not yet written.
    fn pending(&mut self) -> &mut Vec<u8>;

    /// Announces a row, after its parent. `parent` is `None` at the top level.
    fn row(&mut self, _row: &TraceRow, _parent: Option<&TraceRow>) {}

    fn thread(&mut self, _thread: &ThreadName) {}

    /// Returns a number, not 0, by which the call is known from then on.
    fn enter(&mut self, call: &Call, row: &TraceRow) -> u64;

    fn exit(&mut self, call: &Call, row: &TraceRow, end: u64);

    fn instant(&mut self, call: &Call, row: &TraceRow);

    /// Sees every call begin and end, also those that are too short to be written.
    fn tally(&mut self, _call: &Call, _row: &TraceRow, _end: Option<u64>) {}

    /// A call whose exit will never be seen, timed up to `end`.
    fn left_open(&mut self, _call: &Call, _row: &TraceRow, _end: u64) {}

    /// Text that would make the file whole if the program were killed now.
    fn provisional_end(
        &self,
        _open: &mut dyn Iterator<Item = (&Call, &TraceRow)>,
        _now: u64,
    ) -> Vec<u8> {
        Vec::new()
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()>;
}

pub struct TraceWriter {
    messages: Receiver<ToTraceWriter>,
    tracing: Arc<Tracing>,
    clock: Clock,
    origin: u64,
    lanes: Vec<LaneReader>,
    rows: usize,
    format: Box<dyn Format>,
    spool: Spool,
    destination: Destination,
    /// The first failure. Journals are still read after it, so that their memory is freed.
    written: io::Result<()>,
}

struct LaneReader {
    chunks: VecDeque<(Arc<ThreadName>, Arc<Chunk>)>,
    /// Records of the first chunk that have been read.
    read: usize,
    replay: Replay,
}

impl TraceWriter {
    pub fn open(
        kind: TraceKind,
        destination: &Destination,
        header: Header,
        clock: Clock,
        tracing: Arc<Tracing>,
        messages: Receiver<ToTraceWriter>,
    ) -> io::Result<Self> {
        Ok(Self {
            messages,
            tracing,
            lanes: Vec::new(),
            rows: 0,
            format: match kind {
                TraceKind::Raw => Box::new(raw::RawFormat::new(&header)),
                TraceKind::Chrome => Box::new(chrome::ChromeFormat::new(header)),
                TraceKind::Log => Box::<log::LogFormat>::default(),
            },
            spool: Spool::open(destination)?,
            destination: destination.clone(),
            written: Ok(()),
            origin: clock.now(),
            clock,
        })
    }

    /// Writes up to a chunk of each lane. Returns whether more are waiting.
    pub fn catch_up(&mut self) -> bool {
        self.read_all_lanes(self.clock.now())
    }

    fn read_all_lanes(&mut self, now: u64) -> bool {
        self.receive();
        let now = now.saturating_sub(self.origin);
        let mut is_behind = false;
        let mut has_news = false;
        for lane in 0..self.lanes.len() {
            has_news |= self.read_chunk(lane, now);
            is_behind |= self.lanes[lane].chunks.len() > 1;
        }
        if has_news || !self.format.pending().is_empty() {
            self.write_pending(now);
        }
        is_behind
    }

    /// Returns whether there was anything new.
    fn read_chunk(&mut self, lane: usize, now: u64) -> bool {
        let Some((thread, chunk)) = self.lanes[lane].chunks.front().cloned() else {
            return false;
        };
        let (published, sealed) = chunk.progress();
        // The rows of those records were sent before the records were published.
        self.receive();
        let (reader, format) = (&mut self.lanes[lane], &mut *self.format);
        let unread = std::mem::replace(&mut reader.read, published)..published;
        reader.replay.switch_to(&thread, format);
        (chunk.records(unread.clone())).for_each(|record| reader.replay.apply(record, format));
        if sealed {
            reader.chunks.pop_front();
            reader.read = 0;
            self.tracing.recycle(chunk);
        }
        if reader.chunks.len() <= usize::from(!sealed) {
            reader.replay.write_lasting(now, format);
        }
        !unread.is_empty()
    }

    fn receive(&mut self) {
        while let Ok(message) = self.messages.try_recv() {
            match message {
                ToTraceWriter::Chunk(lane, thread, chunk) => {
                    self.lane(lane).chunks.push_back((thread, chunk))
                }
                ToTraceWriter::Row(lane, row) => self.add_row(lane, row),
            }
        }
    }

    fn add_row(&mut self, lane: RecorderId, row: Arc<ThreadRow>) {
        self.rows += 1;
        let parent: RowId = row.parent;
        let row = TraceRow { id: self.rows, row };
        self.lane(lane);
        let replay = &mut self.lanes[lane as usize].replay;
        self.format.row(&row, replay.row(parent));
        replay.add_row(row);
    }

    fn lane(&mut self, id: RecorderId) -> &mut LaneReader {
        while self.lanes.len() <= id as usize {
            let replay = Replay::new(self.origin, self.tracing.granularity);
            self.lanes.push(LaneReader {
                chunks: VecDeque::new(),
                read: 0,
                replay,
            });
        }
        &mut self.lanes[id as usize]
    }

    fn write_pending(&mut self, now: u64) {
        if self.written.is_ok() {
            let mut open = self
                .lanes
                .iter()
                .flat_map(|lane| lane.replay.outermost_open());
            let ending = self.format.provisional_end(&mut open, now);
            self.written = self.spool.append(self.format.pending(), &ending);
            if let Err(cause) = &self.written {
                let error = self
                    .destination
                    .error(io::Error::new(cause.kind(), cause.to_string()));
                warn(format_args!("{error}; the program goes on"));
            }
        }
        self.format.pending().clear();
    }

    /// Recording must have ended, at tick `end`.
    pub fn finish(mut self, totals: &mut Profile, end: u64) -> io::Result<()> {
        loop {
            self.receive();
            let is_last_round = self.lanes.iter().all(|lane| lane.chunks.len() <= 1);
            self.read_all_lanes(end);
            if is_last_round {
                break;
            }
        }
        self.tracing.release_memory();
        for lane in &mut self.lanes {
            lane.replay
                .leave_open(Some(end.saturating_sub(self.origin)), &mut *self.format);
            totals.header.dropped.below_granularity += lane.replay.too_short;
        }
        self.written?;
        self.spool.close(|out| self.format.end(totals, out))
    }
}
