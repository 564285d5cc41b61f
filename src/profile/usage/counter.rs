//! The counters that a session can be asked for.

use std::fmt;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::output::warn;

/// Something to count for each row besides its time, to say why it is slow.
///
/// Counters cost each scope a few system calls. One that the machine does not give is named once on
/// standard error, and left blank.
///
/// ```
/// # use sigprof_core as sigprof;
/// use sigprof::{Config, Counter};
///
/// let config = Config::new().counters([Counter::Cpu, Counter::Faults]);
/// let ((), profile) = config.capture(|| {
///     sigprof::scope!("sleep");
///     std::thread::sleep(std::time::Duration::from_millis(20));
/// })?;
/// let sleep = profile.row("sleep").unwrap();
/// # #[cfg(unix)]
/// assert!(sleep.cpu_time().unwrap() < sleep.total());
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Counter {
    /// Time on a core, in the program or the kernel. On Unix.
    Cpu,
    /// Page faults, minor and major. On Linux.
    Faults,
    /// Context switches, voluntary and not. On Linux.
    Switches,
    /// Processor cycles outside the kernel. This and those below are Linux's perf events.
    Cycles,
    /// Instructions retired.
    Instructions,
    /// Misses of the last cache before memory.
    CacheMisses,
    /// Branches that were mispredicted.
    BranchMisses,
}

impl Counter {
    /// As `SIGPROF_COUNTERS` spells them.
    pub(crate) const NAMED: [(&str, Self); 7] = [
        ("cpu", Self::Cpu),
        ("faults", Self::Faults),
        ("switches", Self::Switches),
        ("cycles", Self::Cycles),
        ("instructions", Self::Instructions),
        ("cache-misses", Self::CacheMisses),
        ("branch-misses", Self::BranchMisses),
    ];

    const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// Speaks only the first time.
    pub(super) fn say_missing(self, cause: impl fmt::Display) {
        static SAID: AtomicU8 = AtomicU8::new(0);
        if SAID.fetch_or(self.bit(), Ordering::Relaxed) & self.bit() == 0 {
            let (name, _) = Self::NAMED[self as usize];
            warn(format_args!("the counter {name} is left blank: {cause}"));
        }
    }
}

/// Some [`Counter`]s, and perhaps allocations, which are chosen by installing the allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CounterSet(u8);

impl CounterSet {
    pub const EMPTY: Self = Self(0);

    /// What tells a call that computed from one that was blocked, preempted or faulting.
    pub const REASONS: Self =
        Self(Counter::Cpu.bit() | Counter::Faults.bit() | Counter::Switches.bit());

    const ALLOCATIONS: u8 = 1 << Counter::NAMED.len();

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn contains(self, counter: Counter) -> bool {
        self.0 & counter.bit() != 0
    }

    pub fn has_allocations(self) -> bool {
        self.0 & Self::ALLOCATIONS != 0
    }

    pub(super) fn with_allocations(self, are_counted: bool) -> Self {
        Self(self.0 | if are_counted { Self::ALLOCATIONS } else { 0 })
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Counter> {
        let all = Counter::NAMED.into_iter().map(|(_, counter)| counter);
        all.filter(move |&counter| self.contains(counter))
    }
}

impl FromIterator<Counter> for CounterSet {
    fn from_iter<I: IntoIterator<Item = Counter>>(counters: I) -> Self {
        Self((counters.into_iter()).fold(0, |bits, counter| bits | counter.bit()))
    }
}
