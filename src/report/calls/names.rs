//! Stores each text and thread once, so that a call is a few integers.

use std::ops::Index;
use std::sync::Arc;

use foldhash::HashMap;
use sigprof_core::model::Label;

/// A text in [`Names`]. The default is the empty text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LabelId {
    pub name: TextId,
    pub shape: TextId,
}

/// A thread in [`Names`]. No two runs share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadId(u32);

#[derive(Clone, Debug, Default)]
pub struct Thread {
    /// The position of its run among those read.
    pub run: usize,
    /// Empty unless its run has several processes.
    pub process: TextId,
    pub name: TextId,
}

#[derive(Debug)]
pub struct Names {
    texts: Vec<Arc<str>>,
    ids: HashMap<Arc<[u8]>, TextId>,
    threads: Vec<Thread>,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            texts: vec![Arc::default()],
            ids: HashMap::default(),
            threads: Vec::new(),
        }
    }
}

impl Names {
    pub fn intern(&mut self, text: &str) -> TextId {
        self.intern_bytes(text.as_bytes())
    }

    /// Decodes only the bytes that it has not seen before.
    #[inline]
    pub fn intern_bytes(&mut self, bytes: &[u8]) -> TextId {
        if bytes.is_empty() {
            return TextId::default();
        }
        (self.ids.get(bytes).copied()).unwrap_or_else(|| self.add(&String::from_utf8_lossy(bytes)))
    }

    #[cold]
    fn add(&mut self, text: &str) -> TextId {
        let text = Arc::<str>::from(text);
        *self.ids.entry(text.clone().into()).or_insert_with(|| {
            self.texts.push(text);
            TextId(self.texts.len() as u32 - 1)
        })
    }

    pub fn label(&self, id: LabelId) -> Label {
        Label {
            name: self[id.name].clone(),
            shape: self[id.shape].clone(),
        }
    }

    /// The threads of the latest run, which is at position `run`.
    pub(super) fn threads_of_run(&self, run: usize) -> impl Iterator<Item = (ThreadId, &Thread)> {
        let threads = self.threads.iter().enumerate().rev();
        let threads = threads.map(|(id, thread)| (ThreadId(id as u32), thread));
        threads.take_while(move |(_, thread)| thread.run == run)
    }

    pub(super) fn add_thread(&mut self, thread: Thread) -> ThreadId {
        self.threads.push(thread);
        ThreadId(self.threads.len() as u32 - 1)
    }
}

impl Index<TextId> for Names {
    type Output = Arc<str>;

    fn index(&self, id: TextId) -> &Arc<str> {
        &self.texts[id.index()]
    }
}

impl Index<ThreadId> for Names {
    type Output = Thread;

    fn index(&self, id: ThreadId) -> &Thread {
        &self.threads[id.index()]
    }
}

impl TextId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ThreadId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<TextId> for LabelId {
    fn from(name: TextId) -> Self {
        Self {
            name,
            shape: TextId::default(),
        }
    }
}
