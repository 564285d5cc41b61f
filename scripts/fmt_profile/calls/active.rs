//! Knows how many calls of each function are open on each thread, which is what recursion means.

use foldhash::HashMap;

use super::ThreadId;

/// A function's count stays in a plain array until another thread enters it, so the usual call
/// costs no hashing, and memory is not threads × functions.
#[derive(Debug, Default)]
pub struct ActiveCalls {
    latest: Vec<Activity>,
    displaced: HashMap<(ThreadId, usize), Activity>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    thread: ThreadId,
    /// Calls of the function that are open on the thread.
    pub open: u32,
    /// Whether the outermost of them has been entered again.
    pub reentered: bool,
}

impl ActiveCalls {
    #[inline]
    pub fn enter(&mut self, thread: ThreadId, function: usize) {
        let activity = self.get(thread, function);
        activity.reentered = activity.open > 0;
        activity.open += 1;
    }

    #[inline]
    pub fn peek(&mut self, thread: ThreadId, function: usize) -> Activity {
        *self.get(thread, function)
    }

    /// Returns how things stood just before.
    #[inline]
    pub fn leave(&mut self, thread: ThreadId, function: usize) -> Activity {
        let activity = self.get(thread, function);
        let before = *activity;
        activity.open -= 1;
        before
    }

    #[inline]
    fn get(&mut self, thread: ThreadId, function: usize) -> &mut Activity {
        if (self.latest.get(function)).is_none_or(|latest| latest.thread != thread) {
            self.switch(thread, function);
        }
        &mut self.latest[function]
    }

    #[cold]
    fn switch(&mut self, thread: ThreadId, function: usize) {
        if function >= self.latest.len() {
            self.latest.resize(function + 1, Activity::default());
        }
        let latest = &mut self.latest[function];
        if latest.open > 0 {
            self.displaced.insert((latest.thread, function), *latest);
        }
        *latest = Activity {
            thread,
            ..(self.displaced.remove(&(thread, function))).unwrap_or_default()
        };
    }
}

impl Activity {
    pub fn is_outermost(self) -> bool {
        self.open == 1
    }
}
