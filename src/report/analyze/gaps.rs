//! Finds the longest stretches between a call's children, in memory that the result bounds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::calls::{Call, Listener, Mark, TextId, ThreadId};

/// A stretch in which a thread was inside no child of `inside`.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub seconds: f64,
    /// From the first call of its run.
    pub start_seconds: f64,
    pub place: Place,
}

/// `None` stands for the top level, and for the parent's own start and end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub thread: ThreadId,
    pub inside: Option<TextId>,
    pub after: Option<TextId>,
    pub before: Option<TextId>,
}

#[derive(Debug, Default)]
pub struct GapFinder {
    wanted: usize,
    has_filter: bool,
    /// For each thread of this run, its top level and then each open call.
    stacks: foldhash::HashMap<ThreadId, Vec<Level>>,
    origin: Option<u64>,
    /// The longest of this run, with the shortest of them on top: ticks, start and place.
    longest: BinaryHeap<(Reverse<u64>, u64, Place)>,
    /// Longest first.
    pub gaps: Vec<Gap>,
    ticks_per_second: u64,
}

#[derive(Clone, Copy, Debug)]
struct Level {
    name: Option<TextId>,
    passes_filter: bool,
    last_child: Option<TextId>,
    /// When the last child ended, or else when this began.
    since: u64,
}

impl GapFinder {
    pub fn new(wanted: usize, has_filter: bool) -> Self {
        Self {
            wanted,
            has_filter,
            ..Self::default()
        }
    }

    fn offer(&mut self, thread: ThreadId, level: Level, until: u64, before: Option<TextId>) {
        let ticks = until.saturating_sub(level.since);
        let is_full = self.longest.len() == self.wanted;
        let shortest = self.longest.peek().filter(|_| is_full);
        if !level.passes_filter || ticks <= shortest.map_or(0, |&(Reverse(ticks), ..)| ticks) {
            return;
        }
        if is_full {
            self.longest.pop();
        }
        let place = Place {
            thread,
            inside: level.name,
            after: level.last_child,
            before,
        };
        self.longest.push((Reverse(ticks), level.since, place));
    }
}

impl Listener for GapFinder {
    fn begin_run(&mut self, ticks_per_second: u64) {
        self.ticks_per_second = ticks_per_second;
    }

    fn set_origin(&mut self, at: u64) {
        self.origin = Some(at);
    }

    fn enter(&mut self, call: &Call, at: u64) -> Mark {
        self.origin = Some(self.origin.map_or(at, |origin| origin.min(at)));
        let level = |name, passes_filter| Level {
            name,
            passes_filter,
            last_child: None,
            since: at,
        };
        let stack = self.stacks.entry(call.thread);
        let stack = stack.or_insert_with(|| vec![level(None, !self.has_filter)]);
        let parent = stack[stack.len() - 1];
        stack.push(level(Some(call.label.name), call.passes_filter));
        self.offer(call.thread, parent, at, Some(call.label.name));
        0
    }

    fn leave(&mut self, call: &Call, at: u64, _mark: Mark) {
        let stack = self.stacks.entry(call.thread).or_default();
        let (Some(level), Some(parent)) = (stack.pop(), stack.last_mut()) else {
            return;
        };
        (parent.last_child, parent.since) = (level.name, at);
        // A call with no children has no gap: the tree says all there is about it.
        if level.last_child.is_some() {
            self.offer(call.thread, level, at, None);
        }
    }

    fn end_run(&mut self) {
        let seconds = |ticks: u64| ticks as f64 / self.ticks_per_second.max(1) as f64;
        let origin = self.origin.take().unwrap_or(0);
        let longest = std::mem::take(&mut self.longest).into_sorted_vec();
        (self.gaps).extend(
            longest
                .into_iter()
                .map(|(Reverse(ticks), start, place)| Gap {
                    seconds: seconds(ticks),
                    start_seconds: seconds(start.saturating_sub(origin)),
                    place,
                }),
        );
        self.gaps.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        self.gaps.truncate(self.wanted);
        self.stacks.clear();
    }
}
