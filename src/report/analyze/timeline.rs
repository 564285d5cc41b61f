//! Keeps every call, in order.

use foldhash::HashMap;
use sigprof_core::model::{Counts, convert_ticks};

use super::Limits;
use crate::calls::{
    Call, Ending, LabelId, Listener, Mark, NANOSECONDS_PER_SECOND, TextId, ThreadId,
};

/// How many different counts are remembered, so that calls can share them.
const MOST_SHARED_COUNTS: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Timeline {
    /// Thread by thread as they began, each parent before its children.
    pub calls: Vec<TimedCall>,
    /// How many calls [`keep_longest`](Self::keep_longest) took out, and the longest of them.
    pub left_out: Option<(usize, u64)>,
    counts: Vec<Counts>,
    shared_counts: HashMap<Counts, u32>,
    /// How many of `calls` belong to runs that have ended.
    settled: usize,
    /// What times count from, if that is not the first of this run's calls.
    origin: Option<u64>,
    ticks_per_second: u64,
}

/// A [`Call`] in 48 bytes. Once its run has ended, times are nanoseconds from the first call of it.
#[derive(Clone, Copy, Debug)]
pub struct TimedCall {
    pub start: u64,
    pub duration: u64,
    pub thread: ThreadId,
    pub depth: u32,
    pub label: LabelId,
    pub detail: TextId,
    pub ending: Ending,
    /// No memory holds so many calls that this would wrap.
    pub serial: u32,
    counts: u32,
    passes_filter: bool,
}

const _: () = assert!(size_of::<TimedCall>() == 48);

impl Timeline {
    pub fn counts(&self, call: &TimedCall) -> Counts {
        self.counts[call.counts as usize]
    }

    pub fn levels(&self) -> usize {
        let levels = self.calls.iter().map(|call| call.depth as usize + 1);
        levels.max().unwrap_or(0)
    }

    /// Keeps the calls that pass, and those around them. A share is of the longest run.
    pub fn apply(&mut self, limits: &Limits<'_>) {
        let ends = (self.calls.iter()).map(|call| call.start.saturating_add(call.duration));
        let shortest = (ends.max().unwrap_or(0) as f64 * limits.min_share) as u64;
        // Going backwards, the next call that is shallower than a kept one is its parent.
        let mut kept_depth = 0;
        self.calls.reverse();
        self.calls.retain(|call| {
            let keep = call.depth < kept_depth || (call.passes_filter && call.duration >= shortest);
            if keep {
                kept_depth = call.depth;
            }
            keep && (call.depth as usize) < limits.depth
        });
        self.calls.reverse();
    }

    /// Takes out the shortest calls until there are no more than `most`.
    pub fn keep_longest(&mut self, most: usize) {
        let all = self.calls.len();
        if all > most {
            let by_length = |call: &TimedCall| call.duration;
            let (_, last, _) = (self.calls).select_nth_unstable_by_key(all - most - 1, by_length);
            let too_short = last.duration;
            self.calls.retain(|call| call.duration > too_short);
            (self.calls).sort_unstable_by_key(|call| (call.thread, call.serial));
            self.left_out = Some((all - self.calls.len(), too_short));
        }
    }

    fn store(&mut self, counts: Counts) -> u32 {
        if self.shared_counts.len() == MOST_SHARED_COUNTS {
            self.shared_counts.clear();
        }
        *self.shared_counts.entry(counts).or_insert_with(|| {
            self.counts.push(counts);
            self.counts.len() as u32 - 1
        })
    }
}

impl Listener for Timeline {
    fn begin_run(&mut self, ticks_per_second: u64) {
        self.ticks_per_second = ticks_per_second;
    }

    fn set_origin(&mut self, at: u64) {
        self.origin = Some(at);
    }

    fn call(&mut self, call: &Call, _mark: Mark) {
        let counts = self.store(call.counts);
        self.calls.push(TimedCall {
            start: call.start,
            duration: call.ticks(),
            thread: call.thread,
            depth: call.depth,
            label: call.label,
            detail: call.detail,
            ending: call.ending,
            serial: call.serial as u32,
            counts,
            passes_filter: call.passes_filter,
        });
    }

    fn end_run(&mut self) {
        let calls = &mut self.calls[self.settled..];
        calls.sort_unstable_by_key(|call| (call.thread, call.serial));
        let origin = calls
            .iter()
            .map(|call| call.start)
            .chain(self.origin.take())
            .min()
            .unwrap_or(0);
        let rate = self.ticks_per_second;
        let nanoseconds = |ticks| convert_ticks(ticks, rate, NANOSECONDS_PER_SECOND);
        for call in calls {
            // Both ends are rounded, and not the duration, so that a child stays inside its parent.
            let start = call.start - origin;
            call.start = nanoseconds(start);
            call.duration = nanoseconds(start.saturating_add(call.duration)) - call.start;
        }
        self.settled = self.calls.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_shortest_calls_go_and_are_counted() {
        let call = |(serial, duration)| TimedCall {
            start: 0,
            duration,
            thread: ThreadId::default(),
            depth: 0,
            label: LabelId::default(),
            detail: TextId::default(),
            ending: Ending::Returned,
            serial,
            counts: 0,
            passes_filter: true,
        };
        let mut timeline = Timeline::default();
        timeline
            .calls
            .extend((0..).zip([50, 10, 90, 20, 70]).map(call));
        timeline.keep_longest(5);
        assert_eq!(timeline.left_out, None);
        timeline.keep_longest(3);
        assert_eq!(timeline.left_out, Some((2, 20)));
        let kept = timeline.calls.iter().map(|call| call.duration);
        assert_eq!(Vec::from_iter(kept), [50, 90, 70]);
    }
}
