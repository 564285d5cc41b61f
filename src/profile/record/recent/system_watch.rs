//! Asks the system what it counted for this thread over a call with a budget, a stage or a task.

use std::time::Duration;

use crate::clock::Clock;
use crate::model::SystemUse;
use crate::record::summary::ThreadSummary;
use crate::usage::system;

/// A reading serves for this long, so that short calls stay cheap.
const FRESH: Duration = Duration::from_micros(100);

/// Reading the time that a thread waited for a core takes too long for a tighter budget.
const LEAST_BUDGET_FOR_READY: Duration = Duration::from_millis(1);

/// With more than this open, the guard of the oldest was surely forgotten.
const MOST_OPEN: usize = 64;

/// The number of a measure that has begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measure(u32);

#[derive(Default)]
pub struct SystemWatch {
    /// Oldest first, each with its budget and the running counts as it began.
    open: Vec<(Measure, Duration, Option<SystemUse>)>,
    begun: u32,
    latest: Option<SystemUse>,
}

impl SystemWatch {
    /// That of the innermost measure.
    pub fn budget(&self) -> Option<Duration> {
        self.open.last().map(|&(_, budget, _)| budget)
    }

    pub fn begin(&mut self, budget: Duration, clock: &Clock, thread: &ThreadSummary) -> Measure {
        if self.open.len() == MOST_OPEN {
            self.open.remove(0);
        }
        self.begun = self.begun.wrapping_add(1);
        let counts = self.read(FRESH, budget, clock, thread);
        self.open.push((Measure(self.begun), budget, counts));
        Measure(self.begun)
    }

    pub fn give_up(&mut self, measure: Option<Measure>) {
        self.open.retain(|&(open, ..)| Some(open) != measure);
    }

    /// What was counted over a span of this `length`, unless it is too short to tell.
    pub fn end(
        &mut self,
        measure: Measure,
        length: Duration,
        clock: &Clock,
        thread: &ThreadSummary,
    ) -> Option<SystemUse> {
        let at = self.open.iter().rposition(|&(open, ..)| open == measure)?;
        let (_, budget, before) = self.open.remove(at);
        let before = before.filter(|_| length > FRESH.min(budget))?;
        let counted = (self.read(FRESH.min(length / 32), budget, clock, thread)?).since(before);
        // An old reading may take in too much that came before the span.
        (counted.elapsed.abs_diff(length) <= length / 4).then_some(counted)
    }

    fn read(
        &mut self,
        fresh: Duration,
        budget: Duration,
        clock: &Clock,
        thread: &ThreadSummary,
    ) -> Option<SystemUse> {
        let (elapsed, earlier) = (clock.duration(clock.now()), self.latest);
        let is_fresh = |earlier: SystemUse| elapsed.saturating_sub(earlier.elapsed) < fresh;
        if clock.is_fake() || earlier.is_some_and(is_fresh) {
            return earlier;
        }
        let stops = system::interruptions()?;
        let mut now = SystemUse {
            elapsed,
            cpu: Duration::from_nanos(system::cpu_ns()?),
            kernel: Duration::from_nanos(stops.kernel_ns),
            page_faults: stops.page_faults,
            blocks: stops.voluntary_switches,
            preemptions: stops.involuntary_switches,
            ..SystemUse::default()
        };
        // The system may have run something else as that call returned.
        now.elapsed = clock.duration(clock.now());
        let switches = |it: &SystemUse| it.blocks + it.preemptions;
        let unchanged = earlier.filter(|it| switches(it) == switches(&now));
        now.ready = (unchanged.and_then(|it| it.ready)).or_else(|| {
            (budget >= LEAST_BUDGET_FOR_READY)
                .then(system::time_ready)
                .flatten()
        });
        now.ready_before = earlier.and_then(|earlier| now.since(earlier).ready);
        if earlier.is_some_and(|it| it.preemptions < now.preemptions) {
            thread.note_scheduling();
        }
        self.latest = Some(now);
        self.latest
    }
}
