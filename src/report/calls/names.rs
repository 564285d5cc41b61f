//! Stores each text, thread and declared row once, so that a call is a few integers.

use std::num::NonZeroU32;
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

/// A path of labels in [`Names`]: a row that a trace of ours books calls to. Work that was handed out
/// is under a row of another thread, which no stack of calls can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclaredId(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclaredRow {
    pub parent: Option<DeclaredId>,
    pub label: LabelId,
}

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
    rows: Vec<DeclaredRow>,
    row_ids: HashMap<DeclaredRow, DeclaredId>,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            texts: vec![Arc::default()],
            ids: HashMap::default(),
            threads: Vec::new(),
            rows: Vec::new(),
            row_ids: HashMap::default(),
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

    pub(super) fn intern_row(&mut self, parent: Option<DeclaredId>, label: LabelId) -> DeclaredId {
        *(self.row_ids.entry(DeclaredRow { parent, label })).or_insert_with_key(|&row| {
            self.rows.push(row);
            DeclaredId::at(self.rows.len() as u32 - 1)
        })
    }

    /// The labels from the top level down to `row`.
    pub fn path(&self, row: DeclaredId) -> Vec<LabelId> {
        let ancestry = std::iter::successors(Some(row), |&row| self[row].parent);
        let mut path = Vec::from_iter(ancestry.map(|row| self[row].label));
        path.reverse();
        path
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

impl Index<DeclaredId> for Names {
    type Output = DeclaredRow;

    fn index(&self, id: DeclaredId) -> &DeclaredRow {
        &self.rows[id.index()]
    }
}

impl DeclaredId {
    pub(super) fn at(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl TextId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ThreadId {
    pub(super) fn at(index: u32) -> Self {
        Self(index)
    }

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
