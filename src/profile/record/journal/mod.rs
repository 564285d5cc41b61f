//! One thread's entries and exits in order, for the trace writer to read behind it.

mod record;
mod shared;

use std::sync::Arc;

pub use self::record::{Handover, Note, Record};
use self::shared::WORDS_PER_CHUNK;
pub use self::shared::{Chunk, ThreadName, ToTraceWriter, Tracing};
use super::detail;
use super::recording::RecorderId;
use super::summary::ThreadTitle;
use crate::model::SystemUse;

pub struct Journal {
    /// The chunk being filled.
    chunk: Option<Arc<Chunk>>,
    /// Words in `chunk`; `WORDS_PER_CHUNK` if there is none.
    len: usize,
    /// Calls may begin while `len` is below this. It is 0 until the cap has been checked.
    open_until: usize,
    tracing: Arc<Tracing>,
    recorder: RecorderId,
    thread: Arc<ThreadName>,
}

impl Journal {
    pub fn new(tracing: Arc<Tracing>, recorder: RecorderId, title: &ThreadTitle) -> Self {
        let id = tracing.next_thread_id();
        let name = title.numbered(id);
        Self {
            chunk: None,
            len: WORDS_PER_CHUNK,
            open_until: 0,
            tracing,
            recorder,
            thread: Arc::new(ThreadName { id, name }),
        }
    }

    pub fn tracing(&self) -> &Tracing {
        &self.tracing
    }

    /// Whether a call's first record can be [appended](Self::append) as things stand.
    #[inline(always)]
    pub fn is_ready_for_entry(&self) -> bool {
        self.len < self.open_until
    }

    /// Whether any other record can.
    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.len < WORDS_PER_CHUNK
    }

    /// Whether a new call can be recorded. The rest of a call that has begun always is.
    pub fn has_room(&mut self) -> bool {
        if !self.is_ready_for_entry() && !self.tracing.is_full() {
            self.get_ready();
            self.open_until = WORDS_PER_CHUNK;
        }
        self.is_ready_for_entry()
    }

    /// Writes the detail of the record that follows, and gets ready for that record.
    pub fn push_text(&mut self, text: &str) {
        for piece in detail::cut(text).as_bytes().chunks(8) {
            let mut bytes = [0; 8];
            bytes[..piece.len()].copy_from_slice(piece);
            let len = piece.len();
            self.push(Record::Text { bytes, len });
        }
        self.get_ready();
    }

    pub fn push_note(&mut self, note: Note, value: u64) {
        self.push(Record::Note { note, value });
    }

    pub fn push_system(&mut self, system: Option<SystemUse>) {
        for (at, number) in (0..).zip(system.into_iter().flat_map(SystemUse::numbers)) {
            number.inspect(|&number| self.push_note(Note::System(at), number));
        }
    }

    pub fn push(&mut self, record: Record) {
        self.get_ready();
        self.append(record);
    }

    /// The journal must [be ready](Self::is_ready).
    #[inline(always)]
    pub fn append(&mut self, record: Record) {
        if let Some(chunk) = &self.chunk {
            self.len = chunk.append(self.len, record);
        }
    }

    pub fn get_ready(&mut self) {
        if self.is_ready() {
            return;
        }
        self.seal();
        let chunk = self.tracing.take_chunk();
        let next = ToTraceWriter::Chunk(self.recorder, self.thread.clone(), chunk.clone());
        // The writer is gone only once the recording is over.
        let _ = self.tracing.writer.send(next);
        (self.chunk, self.len, self.open_until) = (Some(chunk), 0, 0);
    }

    fn seal(&mut self) {
        if let Some(chunk) = self.chunk.take() {
            self.tracing.seal(&chunk);
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.seal();
    }
}
