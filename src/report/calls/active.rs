//! Knows how many calls of each function are open on each thread, which is what recursion means.

use std::hash::Hash;

use foldhash::HashMap;
use sigprof_core::Profile;
use sigprof_core::internal::Node;

use super::ThreadId;

/// A function's count stays in a plain array until another thread enters it, so the usual call
/// costs no hashing, and memory is not threads × functions.
#[derive(Debug, Default)]
pub struct ActiveCalls {
    latest: Vec<OpenCalls>,
    displaced: HashMap<(ThreadId, usize), OpenCalls>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct OpenCalls {
    thread: ThreadId,
    /// Calls of the function that are open on the thread.
    pub open: u32,
    /// Whether the outermost of them has been entered again.
    pub reentered: bool,
}

impl ActiveCalls {
    /// Returns whether the function was open already.
    #[inline]
    pub fn enter(&mut self, thread: ThreadId, function: usize) -> bool {
        let activity = self.get(thread, function);
        activity.reentered = activity.open > 0;
        activity.open += 1;
        activity.reentered
    }

    #[inline]
    pub fn peek(&mut self, thread: ThreadId, function: usize) -> OpenCalls {
        *self.get(thread, function)
    }

    #[inline]
    pub fn leave(&mut self, thread: ThreadId, function: usize) {
        self.get(thread, function).open -= 1;
    }

    #[inline]
    fn get(&mut self, thread: ThreadId, function: usize) -> &mut OpenCalls {
        if (self.latest.get(function)).is_none_or(|latest| latest.thread != thread) {
            self.switch(thread, function);
        }
        &mut self.latest[function]
    }

    #[cold]
    fn switch(&mut self, thread: ThreadId, function: usize) {
        if function >= self.latest.len() {
            self.latest.resize(function + 1, OpenCalls::default());
        }
        let latest = &mut self.latest[function];
        if latest.open > 0 {
            self.displaced.insert((latest.thread, function), *latest);
        }
        *latest = OpenCalls {
            thread,
            ..(self.displaced.remove(&(thread, function))).unwrap_or_default()
        };
    }
}

/// For each row of `profile`, whether no row around it has the same `key`.
pub fn outermost_rows<'a, K: Eq + Hash>(
    profile: &'a Profile,
    key: impl Fn(&'a Node) -> K,
) -> Vec<bool> {
    let (mut active, thread) = (ActiveCalls::default(), ThreadId::default());
    let mut functions = HashMap::default();
    let mut ancestors = Vec::new();
    Vec::from_iter(profile.nodes().iter().map(|node| {
        (ancestors.drain(node.depth..)).for_each(|function| active.leave(thread, function));
        let next = functions.len();
        let function = *functions.entry(key(node)).or_insert(next);
        ancestors.push(function);
        !active.enter(thread, function)
    }))
}
