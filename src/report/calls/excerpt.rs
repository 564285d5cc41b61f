//! The part of a trace that is kept: a stretch of time, and certain calls with all inside them.

use std::ops::Range;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use sigprof_core::internal::Counts;
use sigprof_core::model::Header;

use super::{Call, ThreadId};

/// The default keeps everything. Any other comes from an earlier reading of the same input.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    /// What the times of each run count from, in its ticks.
    pub origins: Vec<u64>,
    /// When each run's totals were last reset. What came before was discarded, and stays so.
    pub resets: Vec<Option<Duration>>,
    /// Counted from a run's origin.
    pub from: Option<Duration>,
    pub to: Option<Duration>,
    /// The serial numbers of the calls to keep, unless all are kept.
    pub picks: Option<HashSet<u64>>,
    /// Whether it may be of the calls that a file of totals keeps around its incidents.
    pub takes_stretches: bool,
    /// Whether any thread of the input worked for another.
    pub has_visits: bool,
    /// For each thread, when it worked for those calls: apart from each other, and in order.
    pub visits: HashMap<ThreadId, Vec<Range<u64>>>,
}

impl Excerpt {
    pub fn is_whole(&self) -> bool {
        self.from.is_none() && self.to.is_none() && self.picks.is_none() && self.resets.is_empty()
    }

    /// The ticks that are kept of the run at this position.
    pub(super) fn window(&self, run: usize, ticks_per_second: u64) -> Range<u64> {
        let ticks = |time: Duration| Header::nested_at(ticks_per_second).ticks_in(time);
        let origin = self.origins.get(run).copied().unwrap_or(0);
        let moment = |time: Duration| origin.saturating_add(ticks(time));
        let reset = self.resets.get(run).copied().flatten().map_or(0, ticks);
        let start = (self.from.filter(|from| !from.is_zero()))
            .map_or(0, moment)
            .max(reset);
        start..self.to.map_or(u64::MAX, moment).max(start)
    }

    /// Whether it keeps the call with this number that begins `at` that time.
    #[inline]
    pub(super) fn picks(&self, serial: u64, thread: ThreadId, at: u64) -> bool {
        (self.picks.as_ref())
            .is_none_or(|picks| picks.contains(&serial) || self.has_visit(thread, at))
    }

    fn has_visit(&self, thread: ThreadId, at: u64) -> bool {
        let visits = self.visits.get(&thread).map_or(&[][..], |visits| visits);
        let next = visits.get(visits.partition_point(|visit| visit.end <= at));
        next.is_some_and(|visit| visit.start <= at)
    }
}

/// A call that crosses an edge of `window` is taken to have worked evenly, so that its rates hold.
#[inline]
pub(super) fn counts_within(call: &Call, window: &Range<u64>) -> Counts {
    let mut counts = call.counts;
    if call.start < window.start || call.end > window.end {
        let inside = (call.end.min(window.end)).saturating_sub(call.start.max(window.start));
        for (metric, count) in call.counts.iter() {
            let share = u128::from(count) * u128::from(inside) / u128::from(call.ticks().max(1));
            counts.set(metric, share as u64);
        }
    }
    counts
}
