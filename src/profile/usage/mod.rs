//! What the calling thread has used so far: CPU time, page faults, context switches, the processor's
//! own counts, and allocations. These say why a scope was slow.

pub(crate) mod allocator;
mod counter;
mod events;
mod perf;
mod subnormals;
pub(crate) mod system;

pub use self::allocator::CountingAllocator;
pub(crate) use self::allocator::uncounted;
pub use self::counter::Counter;
pub(crate) use self::counter::CounterSet;
use self::events::{EventGroup, PerfEvent};
use crate::model::{Metric, Source};

const LEN: usize = Metric::count_from(Source::Thread);
const METRICS: [Metric; LEN] = Metric::all_from(Source::Thread);

/// One thread's running totals, for each metric whose source is the thread. Times are nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage([Option<u64>; LEN]);

impl Usage {
    /// `None` if it was not asked for, or cannot be had.
    pub fn get(&self, metric: Metric) -> Option<u64> {
        self.iter()
            .find_map(|(known, value)| (known == metric).then_some(value))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, u64)> {
        (METRICS.into_iter().zip(self.0)).filter_map(|(metric, value)| Some((metric, value?)))
    }

    /// What was used between an earlier reading and this one.
    pub fn since(&self, earlier: &Self) -> Self {
        Self(std::array::from_fn(|at| {
            Some(self.0[at]?.saturating_sub(earlier.0[at]?))
        }))
    }
}

/// The counters that are perf events, in the order of a [`Meter`]'s group.
const HARDWARE: [(Counter, PerfEvent); events::MOST] = [
    (Counter::Cycles, PerfEvent::CYCLES),
    (Counter::Instructions, PerfEvent::INSTRUCTIONS),
    (Counter::CacheMisses, PerfEvent::CACHE_MISSES),
    (Counter::BranchMisses, PerfEvent::BRANCH_MISSES),
];

/// Reads some counters of the thread that opened it.
pub(crate) struct Meter {
    set: CounterSet,
    events: EventGroup,
    /// How many readings have found the flag for subnormal numbers set.
    subnormals: u64,
}

impl Meter {
    pub fn open(set: CounterSet) -> Self {
        let wanted = HARDWARE.map(|(counter, event)| set.has(counter.metric()).then_some(event));
        let events = EventGroup::open(wanted, |at, cause| HARDWARE[at].0.say_missing(cause));
        Self {
            set,
            events,
            subnormals: 0,
        }
    }

    /// Takes no lock and allocates nothing. It makes a system call for CPU time, one for faults and
    /// switches, and two for all perf events, each only if it is in the set.
    pub fn read(&mut self) -> Usage {
        let (set, events) = (self.set, self.events.read());
        let wants_stops = set.has(Metric::PageFaults) || set.has(Metric::ContextSwitches);
        let stops = wants_stops.then(system::interruptions).flatten();
        let allocated = allocator::of_thread();
        let met = (set.has(Metric::SubnormalCalls).then(subnormals::take_flag)).flatten();
        self.subnormals += u64::from(met == Some(true));
        let read = |metric| match metric {
            Metric::SubnormalCalls => met.map(|_| self.subnormals),
            Metric::CpuTime => system::cpu_ns(),
            Metric::PageFaults => stops.map(|it| it.page_faults),
            Metric::ContextSwitches => {
                stops.map(|it| it.voluntary_switches + it.involuntary_switches)
            }
            Metric::Allocations => Some(allocated.calls),
            Metric::AllocatedBytes => Some(allocated.bytes),
            // A thread that got no events misses all of its time.
            Metric::UncountedTime => events.map(|it| it.missed_ns).or_else(system::cpu_ns),
            _ => events?.counts[HARDWARE.iter().position(|(it, _)| it.metric() == metric)?],
        };
        Usage(METRICS.map(|metric| set.has(metric).then(|| read(metric)).flatten()))
    }
}

impl CounterSet {
    /// Those that this machine gives, and allocations if they are counted. Each of the others is
    /// named on standard error, once in the life of the process.
    pub fn obtainable(self) -> Self {
        let usage = Meter::open(self).read();
        for (_, counter) in Counter::NAMED {
            if self.has(counter.metric()) && usage.get(counter.metric()).is_none() {
                counter.say_missing("this system does not count it for each thread");
            }
        }
        let has_events = HARDWARE
            .iter()
            .any(|(it, _)| usage.get(it.metric()).is_some());
        let allocations = [Metric::Allocations, Metric::AllocatedBytes];
        let allocations = allocations
            .into_iter()
            .filter(|_| allocator::is_installed());
        usage
            .iter()
            .map(|(metric, _)| metric)
            .chain(allocations)
            .chain(has_events.then_some(Metric::UncountedTime))
            .collect()
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
