//! What journals share with the trace writer.

use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

use super::record::{MOST_WORDS, Record};
use crate::mutex::lock;
use crate::record::recording::RecorderId;
use crate::record::row::ThreadRow;

/// A record can begin at any word below this.
pub(super) const WORDS_PER_CHUNK: usize = 8192;

/// Records that one thread appends while another reads those published so far.
pub struct Chunk {
    published: AtomicUsize,
    sealed: AtomicBool,
    words: [AtomicU64; WORDS_PER_CHUNK + MOST_WORDS],
}

impl Chunk {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            published: AtomicUsize::new(0),
            sealed: AtomicBool::new(false),
            words: [const { AtomicU64::new(0) }; WORDS_PER_CHUNK + MOST_WORDS],
        })
    }

    /// Where the records end, and whether that is all there will be.
    pub fn progress(&self) -> (usize, bool) {
        let sealed = self.sealed.load(Ordering::Acquire);
        (self.published.load(Ordering::Acquire), sealed)
    }

    /// The records between two places that [`Self::progress`] has given.
    pub fn records(&self, between: Range<usize>) -> impl Iterator<Item = Record> {
        let mut words = (self.words[between].iter()).map(|word| word.load(Ordering::Relaxed));
        iter::from_fn(move || Record::unpack(&mut words))
    }

    /// Replaces the record that ends at `end`, if it is `old`. They may differ only in one word.
    #[cfg(feature = "tracing")]
    pub(super) fn replace_last(&self, end: usize, old: Record, new: Record) -> bool {
        let Some(start) = end.checked_sub(old.pack(|_, _| ())) else {
            return false;
        };
        let (words, mut is_old) = (&self.words[start..], true);
        old.pack(|at, word| is_old &= words[at].load(Ordering::Relaxed) == word);
        if is_old {
            new.pack(|at, word| words[at].store(word, Ordering::Relaxed));
        }
        is_old
    }

    /// Publishes a record at `end`, which is below [`WORDS_PER_CHUNK`], and returns the new end.
    #[inline(always)]
    pub(super) fn append(&self, end: usize, record: Record) -> usize {
        // The remainder changes nothing, but spares the checks of bounds.
        let room = &self.words[end % WORDS_PER_CHUNK..][..MOST_WORDS];
        let end = end + record.pack(|at, word| room[at].store(word, Ordering::Relaxed));
        self.published.store(end, Ordering::Release);
        end
    }
}

#[derive(Debug)]
pub struct ThreadName {
    /// Counted from 1, in the order of each thread's first event.
    pub id: u32,
    pub name: String,
}

/// What recording threads send to the trace writer.
pub enum ToTraceWriter {
    /// The recorder's next row. It is sent before any record of it is published.
    Row(RecorderId, Arc<ThreadRow>),
    /// The recorder's next chunk, about to be filled by this thread.
    Chunk(RecorderId, Arc<ThreadName>, Arc<Chunk>),
}

/// What all journals of a recording share.
pub struct Tracing {
    pub writer: Sender<ToTraceWriter>,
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
        writer: Sender<ToTraceWriter>,
        granularity: u64,
        keeps_details: bool,
        most_bytes: usize,
    ) -> Self {
        Self {
            writer,
            granularity,
            keeps_details,
            most_chunks: (most_bytes / size_of::<Chunk>()).max(1),
            waiting_chunks: AtomicUsize::new(0),
            spare_chunks: Mutex::default(),
            threads: AtomicU32::new(0),
        }
    }

    /// Takes back a sealed chunk that has been read.
    pub fn recycle(&self, chunk: Arc<Chunk>) {
        chunk.published.store(0, Ordering::Relaxed);
        chunk.sealed.store(false, Ordering::Relaxed);
        lock(&self.spare_chunks).push(chunk);
        self.waiting_chunks.fetch_sub(1, Ordering::Relaxed);
    }

    /// Frees the spare chunks, since idle threads keep a finished recording alive.
    pub fn release_memory(&self) {
        *lock(&self.spare_chunks) = Vec::new();
    }

    pub(super) fn next_thread_id(&self) -> u32 {
        self.threads.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn is_full(&self) -> bool {
        self.waiting_chunks.load(Ordering::Relaxed) >= self.most_chunks
    }

    pub(super) fn take_chunk(&self) -> Arc<Chunk> {
        let spare = self.spare_chunks.try_lock().ok();
        (spare.and_then(|mut spare| spare.pop())).unwrap_or_else(Chunk::new)
    }

    pub(super) fn seal(&self, chunk: &Chunk) {
        self.waiting_chunks.fetch_add(1, Ordering::Relaxed);
        chunk.sealed.store(true, Ordering::Release);
    }
}
