//! Finds the longest stretches between a call's children, in memory that the result bounds.
//!
//! A wait is no gap, and neither is the time between the tasks of a pool's thread.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::calls::{Call, CallKind, Listener, Mark, Reading, TextId, ThreadId, Visit, VisitKind};

/// A stretch in which a thread was inside no child of `inside`.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub seconds: f64,
    /// From the first event of its run.
    pub start_seconds: f64,
    pub place: GapPlace,
}

/// `None` stands for the top level, and for the parent's own start and end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GapPlace {
    pub thread: ThreadId,
    pub inside: Option<TextId>,
    pub after: Option<TextId>,
    pub before: Option<TextId>,
}

#[derive(Debug, Default)]
pub struct GapFinder {
    wanted: usize,
    has_filter: bool,
    /// Of this run.
    threads: foldhash::HashMap<ThreadId, ThreadGaps>,
    origin: Option<u64>,
    /// Of this run, inside calls and visits.
    longest: LongestGaps,
    /// Longest first.
    pub gaps: Vec<Gap>,
    ticks_per_second: u64,
}

#[derive(Debug, Default)]
struct ThreadGaps {
    /// Its top level, and then each open call.
    levels: Vec<Level>,
    /// At its top level since its last visit. The next visit may turn out to cover them.
    recent: LongestGaps,
    /// At its top level, outside any visit.
    outside: LongestGaps,
    /// Whether it takes tasks, so that it is idle between them and lacks no scope.
    is_in_pool: bool,
}

#[derive(Clone, Copy, Debug)]
struct Level {
    name: Option<TextId>,
    /// Whether the filter wants its gaps, and it is no wait.
    has_gaps: bool,
    last_child: Option<TextId>,
    /// When the last child ended, or else when this began.
    since: u64,
}

/// Ticks, start and place, with the shortest on top.
#[derive(Debug, Default)]
struct LongestGaps(BinaryHeap<(Reverse<u64>, u64, GapPlace)>);

impl LongestGaps {
    fn offer(&mut self, wanted: usize, (start, end): (u64, u64), place: GapPlace) {
        let ticks = end.saturating_sub(start);
        let is_full = self.0.len() >= wanted;
        let shortest = self.0.peek().filter(|_| is_full);
        if ticks > shortest.map_or(0, |&(Reverse(ticks), ..)| ticks) {
            if is_full {
                self.0.pop();
            }
            self.0.push((Reverse(ticks), start, place));
        }
    }
}

impl GapFinder {
    pub fn new(wanted: usize, has_filter: bool) -> Self {
        Self {
            wanted,
            has_filter,
            ..Self::default()
        }
    }

    fn see(&mut self, at: u64) {
        self.origin = Some(self.origin.map_or(at, |origin| origin.min(at)));
    }

    /// Ends the gap of the thread's innermost level at `until`, and returns the thread's levels.
    fn end_gap(&mut self, id: ThreadId, until: u64, before: Option<TextId>) -> &mut Vec<Level> {
        self.see(until);
        let thread = self.threads.entry(id).or_default();
        match thread.levels.last() {
            None => thread
                .levels
                .push(Level::new(None, !self.has_filter, until)),
            // A call with no children has no gap: the tree says all there is about it.
            Some(level) if level.has_gaps && before.or(level.last_child).is_some() => {
                let (inside, after) = (level.name, level.last_child);
                let place = GapPlace {
                    thread: id,
                    inside,
                    after,
                    before,
                };
                let gaps = inside.map_or(&mut thread.recent, |_| &mut self.longest);
                // One more, since a visit may take one apart.
                gaps.offer(self.wanted.saturating_add(1), (level.since, until), place);
            }
            Some(_) => {}
        }
        &mut thread.levels
    }

    /// Parts the thread's recent gaps into what came before `visit`, and what is inside it.
    fn divide_recent(&mut self, visit: &Visit) {
        let thread = self.threads.entry(visit.thread).or_default();
        let name = Some(visit.label.name);
        thread.is_in_pool |= visit.kind == VisitKind::Task;
        for (Reverse(ticks), start, place) in thread.recent.0.drain() {
            let (end, mut outside, mut inside) = (start + ticks, place, place);
            inside.inside = name;
            if (start..=end).contains(&visit.start) {
                (outside.before, inside.after) = (name, None);
            }
            (thread.outside).offer(self.wanted, (start, end.min(visit.start)), outside);
            if inside.after.or(inside.before).is_some() {
                (self.longest).offer(self.wanted, (start.max(visit.start), end), inside);
            }
        }
    }
}

impl Level {
    fn new(name: Option<TextId>, has_gaps: bool, since: u64) -> Self {
        Self {
            name,
            has_gaps,
            last_child: None,
            since,
        }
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
        if let CallKind::Flow(_) = call.kind {
            self.see(at);
            return 0;
        }
        let name = Some(call.label.name);
        let has_gaps = call.passes_filter && call.kind != CallKind::Wait;
        (self.end_gap(call.thread, at, name)).push(Level::new(name, has_gaps, at));
        0
    }

    fn leave(&mut self, call: &Call, at: u64, _mark: Mark) {
        if let CallKind::Flow(_) = call.kind {
            return;
        }
        let levels = self.end_gap(call.thread, at, None);
        if let (Some(level), Some(parent)) = (levels.pop(), levels.last_mut()) {
            (parent.last_child, parent.since) = (level.name, at);
        }
    }

    fn visit(&mut self, visit: &Visit) {
        self.see(visit.start);
        let levels = self
            .threads
            .get(&visit.thread)
            .map_or(&[][..], |it| &it.levels);
        let has_calls = levels.last().is_some_and(|level| level.since > visit.start);
        let (is_outermost, name) = (levels.len() <= 1, Some(visit.label.name));
        let levels = match has_calls {
            true => self.end_gap(visit.thread, visit.end, None),
            false => self.end_gap(visit.thread, visit.start, name),
        };
        if let Some(level) = levels.last_mut() {
            (level.last_child, level.since) = (name, visit.end);
        }
        if is_outermost {
            self.divide_recent(visit);
        }
    }

    fn reading(&mut self, reading: &Reading) {
        self.see(reading.at);
    }

    fn helper(&mut self, thread: ThreadId) {
        self.threads.entry(thread).or_default().is_in_pool = true;
    }

    fn end_run(&mut self) {
        let seconds = |ticks: u64| ticks as f64 / self.ticks_per_second.max(1) as f64;
        let origin = self.origin.take().unwrap_or(0);
        let mut longest = std::mem::take(&mut self.longest).0.into_vec();
        for (_, thread) in self.threads.drain().filter(|(_, it)| !it.is_in_pool) {
            longest.extend(thread.recent.0.into_iter().chain(thread.outside.0));
        }
        longest.sort_unstable();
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
    }
}
