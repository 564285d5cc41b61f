//! What the calling thread has used so far: CPU time, page faults, context switches, the processor's
//! own counts, and allocations. These say why a scope was slow.

mod allocator;
mod counter;
mod events;
mod perf;
mod system;

pub use self::allocator::CountingAllocator;
pub(crate) use self::allocator::uncounted;
pub use self::counter::Counter;
pub(crate) use self::counter::CounterSet;
use self::events::{EventGroup, PerfEvent};

/// One thread's running totals. What was not asked for, or cannot be had, is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub cpu_ns: Option<u64>,
    /// The part of that in the kernel. It comes with the faults, and moves at the scheduler's ticks.
    pub kernel_ns: Option<u64>,
    pub page_faults: Option<u64>,
    /// How often the thread gave up its core, to wait.
    pub voluntary_switches: Option<u64>,
    /// How often its core was taken from it.
    pub involuntary_switches: Option<u64>,
    pub cycles: Option<u64>,
    pub instructions: Option<u64>,
    pub cache_misses: Option<u64>,
    pub branch_misses: Option<u64>,
    pub allocations: Option<u64>,
    pub allocated_bytes: Option<u64>,
}

impl Usage {
    /// The calling thread's [`CounterSet::REASONS`], which need no [`Meter`].
    pub fn of_thread() -> Self {
        Self::from_system(CounterSet::REASONS)
    }

    fn from_system(set: CounterSet) -> Self {
        let (faults, switches) = (Counter::Faults, Counter::Switches);
        let wanted = set.contains(faults) || set.contains(switches);
        let stops = wanted.then(system::interruptions).flatten();
        let stops_for = |counter| stops.filter(|_| set.contains(counter));
        Self {
            cpu_ns: set.contains(Counter::Cpu).then(system::cpu_ns).flatten(),
            kernel_ns: stops_for(Counter::Cpu).map(|stops| stops.kernel_ns),
            page_faults: stops_for(faults).map(|stops| stops.page_faults),
            voluntary_switches: stops_for(switches).map(|stops| stops.voluntary_switches),
            involuntary_switches: stops_for(switches).map(|stops| stops.involuntary_switches),
            ..Self::default()
        }
    }

    /// What was used between an earlier reading and this one.
    pub fn since(&self, earlier: &Self) -> Self {
        let grown = |of: fn(&Self) -> Option<u64>| Some(of(self)?.saturating_sub(of(earlier)?));
        Self {
            cpu_ns: grown(|usage| usage.cpu_ns),
            kernel_ns: grown(|usage| usage.kernel_ns),
            page_faults: grown(|usage| usage.page_faults),
            voluntary_switches: grown(|usage| usage.voluntary_switches),
            involuntary_switches: grown(|usage| usage.involuntary_switches),
            cycles: grown(|usage| usage.cycles),
            instructions: grown(|usage| usage.instructions),
            cache_misses: grown(|usage| usage.cache_misses),
            branch_misses: grown(|usage| usage.branch_misses),
            allocations: grown(|usage| usage.allocations),
            allocated_bytes: grown(|usage| usage.allocated_bytes),
        }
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
}

impl Meter {
    pub fn open(set: CounterSet) -> Self {
        let wanted = HARDWARE.map(|(counter, event)| set.contains(counter).then_some(event));
        let events = EventGroup::open(wanted, |at, cause| HARDWARE[at].0.say_missing(cause));
        Self { set, events }
    }

    /// Takes no lock and allocates nothing. It makes a system call for CPU time, one for faults and
    /// switches, and one for all perf events, each only if it is in the set.
    pub fn read(&mut self) -> Usage {
        let [cycles, instructions, cache_misses, branch_misses] = self.events.read();
        let allocated = self.set.has_allocations().then(allocator::of_thread);
        Usage {
            cycles,
            instructions,
            cache_misses,
            branch_misses,
            allocations: allocated.map(|allocated| allocated.calls),
            allocated_bytes: allocated.map(|allocated| allocated.bytes),
            ..Usage::from_system(self.set)
        }
    }
}

impl CounterSet {
    /// Those that this machine gives, and allocations if they are counted. Each of the others is
    /// named on standard error, once in the life of the process.
    pub fn obtainable(self) -> Self {
        let usage = Meter::open(self).read();
        let is_read = |counter: &Counter| {
            let reading = match counter {
                Counter::Cpu => usage.cpu_ns,
                Counter::Faults => usage.page_faults,
                Counter::Switches => usage.voluntary_switches,
                Counter::Cycles => usage.cycles,
                Counter::Instructions => usage.instructions,
                Counter::CacheMisses => usage.cache_misses,
                Counter::BranchMisses => usage.branch_misses,
            };
            if reading.is_none() {
                counter.say_missing("this system does not count it for each thread");
            }
            reading.is_some()
        };
        Self::from_iter(self.iter().filter(is_read)).with_allocations(allocator::is_installed())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
