//! One thread's entries and exits in order, 16 bytes each, for the trace writer to read behind it.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

use super::recording::LaneId;
use super::rows::{Row, RowId};

const RECORDS_PER_CHUNK: usize = 4096;
const CHUNK_BYTES: usize = size_of::<Chunk>();

/// A record's second word holds its kind, its row and a small number.
const KIND_BITS: u32 = 3;
pub const ROW_BITS: u32 = 24;
const MOST_INLINE_OPS: u64 = u64::MAX >> (KIND_BITS + ROW_BITS);

/// Longer details are cut, so that one cannot take the whole buffer.
const LONGEST_DETAIL: usize = 1 << 16;

/// `Text` and `ManyOps` belong to the next record of another kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    Enter { ticks: u64, row: RowId, ops: u64 },
    Instant { ticks: u64, row: RowId, ops: u64 },
    Exit { ticks: u64, row: RowId },
    ManyOps(u64),
    Text { bytes: [u8; 8], len: usize },
}

impl Record {
    #[inline(always)]
    fn pack(self) -> Option<[u64; 2]> {
        let (word, kind, row, small) = match self {
            Self::Enter { ticks, row, ops } => (ticks, 0, row, ops),
            Self::Instant { ticks, row, ops } => (ticks, 1, row, ops),
            Self::Exit { ticks, row } => (ticks, 2, row, 0),
            Self::ManyOps(ops) => (ops, 3, 0, 0),
            Self::Text { bytes, len } => (u64::from_le_bytes(bytes), 4, 0, len as u64),
        };
        let rest = kind | u64::from(row) << KIND_BITS | small << (KIND_BITS + ROW_BITS);
        (small <= MOST_INLINE_OPS).then_some([word, rest])
    }

    fn unpack([word, rest]: [u64; 2]) -> Self {
        let row = (rest >> KIND_BITS & ((1 << ROW_BITS) - 1)) as RowId;
        let small = rest >> (KIND_BITS + ROW_BITS);
        match rest & ((1 << KIND_BITS) - 1) {
            0 => Self::Enter {
                ticks: word,
                row,
                ops: small,
            },
            1 => Self::Instant {
                ticks: word,
                row,
                ops: small,
            },
            2 => Self::Exit { ticks: word, row },
            3 => Self::ManyOps(word),
            _ => Self::Text {
                bytes: word.to_le_bytes(),
                len: small as usize,
            },
        }
    }
}

/// Records that one thread appends while another reads those published so far.
pub struct Chunk {
    published: AtomicUsize,
    sealed: AtomicBool,
    records: [[AtomicU64; 2]; RECORDS_PER_CHUNK],
}

impl Chunk {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            published: AtomicUsize::new(0),
            sealed: AtomicBool::new(false),
            records: [const { [AtomicU64::new(0), AtomicU64::new(0)] }; RECORDS_PER_CHUNK],
        })
    }

    /// How many records there are, and whether that is all there will be.
    pub fn progress(&self) -> (usize, bool) {
        let sealed = self.sealed.load(Ordering::Acquire);
        (self.published.load(Ordering::Acquire), sealed)
    }

    pub fn record(&self, at: usize) -> Record {
        Record::unpack(
            self.records[at]
                .each_ref()
                .map(|word| word.load(Ordering::Relaxed)),
        )
    }
}

#[derive(Debug)]
pub struct ThreadName {
    /// Counted from 1, in the order of each thread's first event.
    pub id: u32,
    pub name: String,
}

/// What recording threads send to the trace writer.
pub enum Message {
    /// The lane's next row. It is sent before any record of it is published.
    Row(LaneId, Arc<Row>),
    /// The lane's next chunk, about to be filled by this thread.
    Chunk(LaneId, Arc<ThreadName>, Arc<Chunk>),
}

/// What all journals of a recording share.
pub struct Tracing {
    pub writer: Sender<Message>,
    /// Calls shorter than this many ticks are left out by the writer.
    pub granularity: u64,
    pub keeps_details: bool,
    most_chunks: usize,
    /// Sealed and not yet read. Each thread has one more, which it is filling.
    waiting_chunks: AtomicUsize,
    /// Reusing a chunk saves its page faults, which cost as much as the records.
    spare_chunks: Mutex<Vec<Arc<Chunk>>>,
    threads: AtomicU32,
}

impl Tracing {
    pub fn new(
        writer: Sender<Message>,
        granularity: u64,
        keeps_details: bool,
        most_bytes: usize,
    ) -> Self {
        Self {
            writer,
            granularity,
            keeps_details,
            most_chunks: (most_bytes / CHUNK_BYTES).max(1),
            waiting_chunks: AtomicUsize::new(0),
            spare_chunks: Mutex::default(),
            threads: AtomicU32::new(0),
        }
    }

    /// Takes back a sealed chunk that has been read.
    pub fn recycle(&self, chunk: Arc<Chunk>) {
        chunk.published.store(0, Ordering::Relaxed);
        chunk.sealed.store(false, Ordering::Relaxed);
        if let Ok(mut spare) = self.spare_chunks.lock() {
            spare.push(chunk);
        }
        self.waiting_chunks.fetch_sub(1, Ordering::Relaxed);
    }

    /// Frees the spare chunks, since idle threads keep a finished recording alive.
    pub fn release_memory(&self) {
        if let Ok(mut spare) = self.spare_chunks.lock() {
            *spare = Vec::new();
        }
    }

    fn is_full(&self) -> bool {
        self.waiting_chunks.load(Ordering::Relaxed) >= self.most_chunks
    }

    fn take_chunk(&self) -> Arc<Chunk> {
        let spare = self
            .spare_chunks
            .try_lock()
            .ok()
            .and_then(|mut spare| spare.pop());
        spare.unwrap_or_else(Chunk::new)
    }
}

pub struct Journal {
    /// The chunk being filled.
    chunk: Option<Arc<Chunk>>,
    /// Records in `chunk`; `RECORDS_PER_CHUNK` if there is none.
    len: usize,
    /// Calls may begin while `len` is below this. It is 0 until the cap has been checked.
    open_until: usize,
    tracing: Arc<Tracing>,
    lane: LaneId,
    thread: Arc<ThreadName>,
}

impl Journal {
    /// A journal for the calling thread.
    pub fn new(tracing: Arc<Tracing>, lane: LaneId) -> Self {
        let id = tracing.threads.fetch_add(1, Ordering::Relaxed) + 1;
        let name = std::thread::current()
            .name()
            .map_or_else(|| format!("thread {id}"), str::to_owned);
        let thread = Arc::new(ThreadName { id, name });
        Self {
            chunk: None,
            len: RECORDS_PER_CHUNK,
            open_until: 0,
            tracing,
            lane,
            thread,
        }
    }

    pub fn tracing(&self) -> &Tracing {
        &self.tracing
    }

    /// Whether a new call can be recorded. The rest of a call that has begun always is.
    pub fn has_room(&mut self) -> bool {
        self.len < self.open_until || self.make_room()
    }

    /// The count to put in the record that follows.
    pub fn push_ops(&mut self, ops: u64) -> u64 {
        if ops <= MOST_INLINE_OPS {
            return ops;
        }
        self.push(Record::ManyOps(ops));
        0
    }

    pub fn push_text(&mut self, text: &str) {
        for piece in text.as_bytes()[..text.len().min(LONGEST_DETAIL)].chunks(8) {
            let mut bytes = [0; 8];
            bytes[..piece.len()].copy_from_slice(piece);
            self.push(Record::Text {
                bytes,
                len: piece.len(),
            });
        }
    }

    pub fn push(&mut self, record: Record) {
        if self.len == RECORDS_PER_CHUNK {
            self.next_chunk();
        }
        self.try_push(record);
    }

    /// [`Self::try_push`] for a call's first record. It also fails if the cap must be checked.
    #[inline(always)]
    pub fn try_begin(&mut self, record: Record) -> Option<()> {
        if self.len >= self.open_until {
            return None;
        }
        self.try_push(record)
    }

    /// Fails if the chunk is full, or the record's count needs [`Self::push_ops`].
    #[inline(always)]
    pub fn try_push(&mut self, record: Record) -> Option<()> {
        let (chunk, len) = (self.chunk.as_deref()?, self.len);
        let ([first, second], words) = (chunk.records.get(len)?, record.pack()?);
        self.len = len + 1;
        first.store(words[0], Ordering::Relaxed);
        second.store(words[1], Ordering::Relaxed);
        chunk.published.store(len + 1, Ordering::Release);
        Some(())
    }

    #[cold]
    fn make_room(&mut self) -> bool {
        if self.tracing.is_full() {
            return false;
        }
        if self.len == RECORDS_PER_CHUNK {
            self.next_chunk();
        }
        self.open_until = RECORDS_PER_CHUNK;
        true
    }

    #[cold]
    fn next_chunk(&mut self) {
        self.seal();
        let chunk = self.tracing.take_chunk();
        // The writer is gone only once the recording is over.
        let _ = self.tracing.writer.send(Message::Chunk(
            self.lane,
            self.thread.clone(),
            chunk.clone(),
        ));
        (self.chunk, self.len, self.open_until) = (Some(chunk), 0, 0);
    }

    fn seal(&mut self) {
        if let Some(chunk) = self.chunk.take() {
            self.tracing.waiting_chunks.fetch_add(1, Ordering::Relaxed);
            chunk.sealed.store(true, Ordering::Release);
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.seal();
    }
}
