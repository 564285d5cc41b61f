//! How a row's times follow from one another. Every source of a profile goes by these rules.
//!
//! Each moment of a thread belongs to one row: the innermost that it is in a call of, or is doing
//! work for. The moment is that row's *self time*, or its *self waiting* if the thread waits. Those
//! two are all that a source measures, and sums over the tree give the rest:
//!
//! ```text
//! busy    = self time             + the children's busy
//! waiting = self waiting + queued + the children's waiting
//! ```
//!
//! A row's *total* is the sum of its calls. It is also its *wall* time, unless they ran side by side.

use super::{Metric, Node, Totals};
use crate::output::background::giving_way;
use crate::{Profile, Row};

impl Totals {
    /// Books time in which this row was the innermost.
    pub fn add_self_time(&mut self, working: u64, waiting: u64) {
        self.self_ticks = self.self_ticks.saturating_add(working);
        if waiting > 0 {
            self.merge(Metric::SelfWaiting, waiting);
        }
    }

    /// Takes over the time of a row under this one that is left out. A wait stays a wait.
    pub fn absorb(&mut self, hidden: &Self) {
        self.add_self_time(hidden.self_ticks, hidden.self_waiting_ticks());
        self.add_samples(hidden.samples());
    }

    /// For a file that has only totals: the self time is what the `children`'s totals leave.
    pub fn derive_self_time(&mut self, children: u64) {
        self.self_ticks = self.ticks.saturating_sub(children);
    }

    /// For a row whose calls a file does not have: the total is its self time and the `children`'s.
    pub fn derive_total(&mut self, children: u64) {
        self.ticks = [self.self_ticks, self.self_waiting_ticks()]
            .into_iter()
            .fold(children, u64::saturating_add);
        self.lacks_calls = self.calls == 0 && self.ticks > 0;
    }

    /// The time spent in waits that no child explains.
    #[must_use]
    pub fn self_waiting_ticks(&self) -> u64 {
        self.get(Metric::SelfWaiting).unwrap_or(0)
    }

    /// The time that a flow spent in none of its stages.
    #[must_use]
    pub fn queued_ticks(&self) -> u64 {
        self.get(Metric::Queued).unwrap_or(0)
    }
}

/// Gives each node its busy and waiting time. `parent_of` takes a node's position.
pub(super) fn add_up(nodes: &mut [Node], parent_of: impl Fn(usize) -> Option<usize>) {
    for Node { totals, .. } in nodes.iter_mut().inspect(giving_way) {
        totals.busy_ticks = Some(totals.self_ticks);
        totals.waiting_ticks = (totals.self_waiting_ticks()).saturating_add(totals.queued_ticks());
    }
    for at in (0..nodes.len()).rev().inspect(giving_way) {
        if let Some(parent) = parent_of(at) {
            for metric in [Metric::Busy, Metric::Waiting] {
                let ticks = nodes[at].totals.get(metric).unwrap_or(0);
                nodes[parent].totals.merge(metric, ticks);
            }
        }
    }
}

/// Whether two times differ by more than rounding can explain.
pub(crate) fn differ(ticks: u64, other: u64) -> bool {
    ticks.abs_diff(other) > ticks / 100
}

/// For a file that does not say whose calls ran side by side: marks every row of which that cannot
/// be ruled out.
pub fn infer_side_by_side(profile: &mut Profile) {
    let marks = may_be_side_by_side(profile);
    for (node, is_marked) in profile.nodes.iter_mut().zip(marks) {
        node.totals.is_side_by_side = is_marked;
    }
    profile.find_wall_times();
}

/// Whether a reader would get the marks right without being told.
pub(crate) fn can_infer_side_by_side(profile: &Profile) -> bool {
    may_be_side_by_side(profile).eq(profile.nodes.iter().map(|node| node.totals.is_side_by_side))
}

fn may_be_side_by_side(profile: &Profile) -> impl Iterator<Item = bool> + use<> {
    let overfill = |rows: &mut dyn Iterator<Item = Row<'_>>, room: u64| {
        let sum = rows
            .inspect(giving_way)
            .fold(0_u64, |sum, row| sum.saturating_add(row.totals().ticks));
        sum > room && differ(room, sum)
    };
    let own_threads = profile.threads.iter().filter(|thread| !thread.is_helper);
    let is_top_level_shared = own_threads.map(|it| it.threads.min(2)).sum::<u64>() > 1
        || (profile.header.run_ticks.filter(|_| profile.header.nested))
            .is_some_and(|run| overfill(&mut profile.top_level(), run));
    // For each row, whether its calls are side by side, and whether its children's are.
    let mut marks: Vec<[bool; 2]> = Vec::new();
    for row in profile.rows().inspect(giving_way) {
        let around = (row.parent()).map_or(is_top_level_shared, |up| marks[up.index()][1]);
        let is_marked = around || row.queued().is_some();
        let room = (row.totals().ticks).saturating_sub(row.totals().self_ticks);
        marks.push([is_marked, is_marked || overfill(&mut row.children(), room)]);
    }
    marks.into_iter().map(|[is_marked, _]| is_marked)
}

/// What one thread did for one row, in ticks.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreadPart {
    /// Whether the thread made calls of the row that were no waits.
    pub is_caller: bool,
    /// The row's self time on this thread.
    pub working: u64,
    /// The time that it ran tasks for the row, their scopes included.
    pub visiting: u64,
    /// The time of the waits directly inside its calls.
    pub in_waits: u64,
    /// Whether it said when it waited for a pool.
    pub has_marked_waits: bool,
}

impl ThreadPart {
    /// Takes in more of what the same thread did for the row.
    pub fn add(&mut self, more: &Self) {
        self.is_caller |= more.is_caller;
        self.working = self.working.saturating_add(more.working);
        self.visiting = self.visiting.saturating_add(more.visiting);
        self.in_waits = self.in_waits.saturating_add(more.in_waits);
        self.has_marked_waits |= more.has_marked_waits;
    }
}

/// The time that a row's callers waited for a pool without saying so.
///
/// ```text
/// caller   |-------- frame --------|      10 ticks of wall time
///          | own |     waiting     |      3 of its own, 7 waiting
/// worker 1       |.| pulse | pulse |      1 + 6
/// worker 2       |..|  pulse  |           2 + 3
/// ```
///
/// The self time of `frame` is 3 + 1 + 2. The wait is taken to be as long as the busiest thread
/// worked for the row, less what the callers are known to have done meanwhile.
#[derive(Debug)]
pub struct PoolWait<Thread> {
    busiest: u64,
    accounted_for: u64,
    is_marked: bool,
    callers: Vec<(Thread, u64)>,
}

impl<Thread> Default for PoolWait<Thread> {
    fn default() -> Self {
        Self {
            busiest: 0,
            accounted_for: 0,
            is_marked: false,
            callers: Vec::new(),
        }
    }
}

impl<Thread> PoolWait<Thread> {
    /// Takes in what one thread did for the row.
    pub fn add(&mut self, thread: Thread, part: &ThreadPart) {
        self.busiest = self.busiest.max(part.visiting);
        self.is_marked |= part.has_marked_waits;
        if part.is_caller {
            let known = part.visiting.saturating_add(part.in_waits);
            self.accounted_for = self.accounted_for.saturating_add(known);
            self.callers.push((thread, part.working));
        }
    }

    /// Turns that much of the row's self time into waiting, and tells `note` each caller's part.
    pub fn book(self, row: &mut Totals, mut note: impl FnMut(Thread, u64)) {
        let mut left = self.busiest.saturating_sub(self.accounted_for);
        for (thread, working) in self.callers.into_iter().filter(|_| !self.is_marked) {
            let ticks = left.min(working).min(row.self_ticks);
            (left, row.self_ticks) = (left - ticks, row.self_ticks - ticks);
            row.add_self_time(0, ticks);
            note(thread, ticks);
        }
    }
}

impl Profile {
    /// A row has no wall time if its calls ran side by side, or outlasted the rows around it.
    pub(super) fn find_wall_times(&mut self) {
        let mut room: Vec<u64> = Vec::new();
        for (node, subtree) in self
            .nodes
            .iter()
            .zip(&mut self.subtrees)
            .inspect(giving_way)
        {
            room.truncate(node.depth);
            let (around, ticks) = (room.last().copied().unwrap_or(u64::MAX), node.totals.ticks);
            subtree.has_wall_time = !node.totals.is_side_by_side && ticks <= around;
            room.push(if subtree.has_wall_time { ticks } else { around });
        }
    }

    /// Whether each row's total is its busy time too, as it is on one thread that never waits.
    #[doc(hidden)]
    #[must_use]
    pub fn has_one_time(&self) -> bool {
        self.nodes.iter().all(|Node { totals, .. }| {
            let is_all_work = (totals.busy_ticks).is_some_and(|busy| !differ(totals.ticks, busy));
            is_all_work && totals.waiting_ticks == 0 && !totals.is_side_by_side
        })
    }

    /// What every share is a share of: all busy time, with the time that threads spent in no scope.
    #[doc(hidden)]
    #[must_use]
    pub fn whole_ticks(&self) -> u64 {
        let all = self.nodes.iter().map(|node| node.totals.self_ticks);
        let sampled_outside = self.header.ticks_in(self.samples_outside.sum().time);
        match (self.header.nested, self.ticks_of_threads()) {
            // Samples tell of the threads that have no scopes.
            (true, of_threads) => all
                .fold(sampled_outside, u64::saturating_add)
                .max(of_threads.unwrap_or(0)),
            (false, None) => all.fold(0, u64::saturating_add),
            // Flat rows overlap, so their sum is no part of the run.
            (false, Some(of_threads)) => all.fold(of_threads, u64::max),
        }
    }

    /// The time in which threads did not wait. A pool's threads count only while they work.
    pub(crate) fn ticks_of_threads(&self) -> Option<u64> {
        let (header, threads) = (&self.header, &self.threads);
        let run_ticks = header.run_ticks?;
        // A flat row includes the waits inside it, so the whole must too.
        let left_out = threads.iter().filter(|_| header.nested);
        let left_out = left_out.map(|thread| header.ticks_in(thread.waiting));
        let present = if threads.len() > 1 || threads.iter().any(|it| it.threads > 1) {
            let present = threads.iter().map(|thread| match thread.is_helper {
                true => thread.busy.saturating_add(thread.waiting),
                false => thread.present,
            });
            (present.map(|time| header.ticks_in(time))).fold(0, u64::saturating_add)
        } else {
            run_ticks
        };
        Some(left_out.fold(present, u64::saturating_sub))
    }
}
