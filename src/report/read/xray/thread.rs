//! Follows one thread's stack through an XRay log, where exits can be missing.

use foldhash::HashMap;

use crate::calls::{CallStream, Ending, Irregular, LabelId, Refusal, TextId, ThreadId};

pub struct ThreadLog {
    /// The process's and the thread's.
    pub ids: (u32, u32),
    thread: ThreadId,
    stack: Vec<i32>,
    /// How often each function is in `stack[..counted]`. It is brought up to date only when an
    /// exit does not match, so sound logs pay nothing and damaged ones no search of a deep stack.
    counts: HashMap<i32, u32>,
    counted: usize,
    latest: u64,
}

impl ThreadLog {
    pub fn new(pid: u32, tid: u32, stream: &mut CallStream<'_>) -> Self {
        Self {
            ids: (pid, tid),
            thread: stream.add_thread("", &format!("thread {tid}")),
            stack: Vec::new(),
            counts: HashMap::default(),
            counted: 0,
            latest: 0,
        }
    }

    #[inline]
    pub fn enter(
        &mut self,
        function: i32,
        name: TextId,
        at: u64,
        stream: &mut CallStream<'_>,
    ) -> Result<(), Refusal> {
        self.latest = self.latest.max(at);
        self.stack.push(function);
        stream.enter(self.thread, LabelId::from(name).into(), at)
    }

    #[inline]
    pub fn exit(&mut self, function: i32, at: u64, stream: &mut CallStream<'_>) {
        self.latest = self.latest.max(at);
        if self.stack.last() != Some(&function) && !self.holds(function) {
            return stream.warnings.count(Irregular::EndWithoutBegin);
        }
        // An exception logs no exits for the frames that it unwinds.
        while let Some(top) = self.pop() {
            stream.exit(self.thread, at, Ending::Returned);
            if top == function {
                break;
            }
            stream.warnings.count(Irregular::SkippedFrame);
        }
    }

    pub fn close(self, stream: &mut CallStream<'_>) {
        for _ in self.stack {
            stream.warnings.count(Irregular::BeginWithoutEnd);
            stream.exit(self.thread, self.latest, Ending::Open);
        }
    }

    #[cold]
    fn holds(&mut self, function: i32) -> bool {
        for &open in &self.stack[self.counted..] {
            *self.counts.entry(open).or_default() += 1;
        }
        self.counted = self.stack.len();
        self.counts.get(&function).is_some_and(|&count| count > 0)
    }

    #[inline]
    fn pop(&mut self) -> Option<i32> {
        let top = self.stack.pop()?;
        if self.counted > self.stack.len() {
            self.counted -= 1;
            self.counts.entry(top).and_modify(|count| *count -= 1);
        }
        Some(top)
    }
}
