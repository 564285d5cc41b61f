//! The counters that a session can be asked for.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::Metric;
use crate::output::warn;

/// Something to count for each row besides its time, to say why it is slow.
///
/// Most counters cost each scope a few system calls. One that the machine does not give is named once on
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
    /// Misses of the last cache on Intel's processors, of L2 on AMD's, and of L1 on most of Arm's.
    CacheMisses,
    /// Branches that were mispredicted.
    BranchMisses,
    /// Calls in which arithmetic met a subnormal number, which can be many times as slow. On x86-64,
    /// and with no system call.
    Subnormals,
}

impl Counter {
    /// As `SIGPROF_COUNTERS` spells them.
    pub(crate) const NAMED: [(&str, Self); 8] = [
        ("cpu", Self::Cpu),
        ("faults", Self::Faults),
        ("switches", Self::Switches),
        ("cycles", Self::Cycles),
        ("instructions", Self::Instructions),
        ("cache-misses", Self::CacheMisses),
        ("branch-misses", Self::BranchMisses),
        ("subnormals", Self::Subnormals),
    ];

    pub(crate) fn metric(self) -> Metric {
        match self {
            Self::Cpu => Metric::CpuTime,
            Self::Faults => Metric::PageFaults,
            Self::Switches => Metric::ContextSwitches,
            Self::Cycles => Metric::Cycles,
            Self::Instructions => Metric::Instructions,
            Self::CacheMisses => Metric::CacheMisses,
            Self::BranchMisses => Metric::BranchMisses,
            Self::Subnormals => Metric::SubnormalCalls,
        }
    }

    /// Speaks only the first time.
    pub(super) fn say_missing(self, cause: impl fmt::Display) {
        static SAID: AtomicU64 = AtomicU64::new(0);
        let CounterSet(bit) = [self.metric()].into_iter().collect();
        if SAID.fetch_or(bit, Ordering::Relaxed) & bit == 0 {
            let (name, _) = Self::NAMED[self as usize];
            warn(format_args!("the counter {name} is left blank: {cause}"));
        }
    }
}

/// Some of the metrics whose source is the thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CounterSet(u64);

const _: () = assert!(Metric::ALL.len() <= u64::BITS as usize);

impl CounterSet {
    pub const EMPTY: Self = Self(0);

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn has(self, metric: Metric) -> bool {
        self.0 >> metric as u32 & 1 == 1
    }
}

impl FromIterator<Metric> for CounterSet {
    fn from_iter<I: IntoIterator<Item = Metric>>(metrics: I) -> Self {
        Self((metrics.into_iter()).fold(0, |bits, metric| bits | 1 << metric as u32))
    }
}
