//! Arranges one thread's calls so that viewers nest them as they ran.

use std::cmp::Reverse;

use crate::output::trace::format::{CallEnd, TracedCall};

/// More calls than this end together only if the clock stands still.
const MOST_HELD: usize = 4096;

#[derive(Default)]
pub struct ThreadTracks {
    pub name: String,
    /// Calls that ended at one tick. They wait to see what else begins or ends at it.
    held: Vec<(TracedCall, CallEnd)>,
    /// Whether a call began at that tick.
    is_followed_at_once: bool,
    /// Each side track's id, and the end of its last call.
    sides: Vec<(u64, u64)>,
}

impl ThreadTracks {
    /// Gives `write` the calls that ended before `now`, and whether their end must be exact.
    #[inline]
    pub fn release_before(&mut self, now: u64, mut write: impl FnMut(&TracedCall, CallEnd, bool)) {
        if self.held.first().is_some_and(|(_, end)| end.at < now) || self.held.len() >= MOST_HELD {
            let is_shared = std::mem::take(&mut self.is_followed_at_once) || self.held.len() > 1;
            // Of those that also began together, the first to be entered is the outer.
            (self.held).sort_unstable_by_key(|(call, _)| (Reverse(call.start), call.index));
            (self.held.drain(..)).for_each(|(call, end)| write(&call, end, is_shared));
        }
    }

    /// A call begins. Those that ended before have been released.
    pub fn note_entry(&mut self) {
        self.is_followed_at_once = !self.held.is_empty();
    }

    /// A call ends. Those that ended before have been released.
    pub fn hold(&mut self, call: TracedCall, end: CallEnd) {
        self.held.push((call, end));
    }

    /// The id of the first side track that is free from `start` on. `add` makes another.
    pub fn side_track(&mut self, start: u64, end: u64, add: impl FnOnce(&str) -> u64) -> u64 {
        let free = (self.sides.iter()).position(|&(_, busy_until)| busy_until <= start);
        let at = free.unwrap_or_else(|| {
            let name = format!("{}, overlapping {}", self.name, self.sides.len() + 1);
            self.sides.push((add(&name), end));
            self.sides.len() - 1
        });
        self.sides[at].1 = end;
        self.sides[at].0
    }
}
