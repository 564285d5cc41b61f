//! The table of what is measured for each row. Writing, reading, merging and every format walk it.

/// What a metric's number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// So many of something.
    Count,
    /// Ticks of the profile's clock, which are converted when clocks differ.
    Ticks,
    /// 1 for yes.
    Flag,
}

/// How the values of two sets of calls become one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Merge {
    Sum,
    /// A sum in which a call's value includes the calls inside it, so recursion must count once.
    InclusiveSum,
    Least,
    Most,
}

struct Definition {
    column: &'static str,
    key: &'static str,
    heading: Option<&'static str>,
    unit: Unit,
    merge: Merge,
}

macro_rules! metrics {
    ($(
        $(#[$doc:meta])+
        $name:ident: $column:literal, $key:literal, $heading:expr, $unit:ident, $merge:ident;
    )+) => {
        /// One figure of a row's [`Totals`](super::Totals).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Metric {
            $($(#[$doc])+ $name,)+
        }

        impl Metric {
            /// Every metric, in the order of a raw file's columns.
            pub const ALL: &[Self] = &[$(Self::$name),+];
        }

        const DEFINITIONS: &[Definition] = &[$(Definition {
            column: $column,
            key: $key,
            heading: $heading,
            unit: Unit::$unit,
            merge: Merge::$merge,
        }),+];
    };
}

// Each entry has the raw column, the JSON key, the heading under which the tree shows it wherever
// it was measured, the unit, and the way to merge it. Add new entries at the end.
metrics! {
    /// Each call's elapsed time.
    Time: "total ticks", "total_s", None, Ticks, InclusiveSum;
    /// Calls begun, open ones included.
    Calls: "num calls", "calls", None, Count, Sum;
    /// Arithmetic operations.
    Ops: "total ops", "ops", None, Count, InclusiveSum;
    /// Bytes read and written.
    Bytes: "total bytes", "bytes", None, Count, InclusiveSum;
    /// Time that no child explains.
    SelfTime: "self ticks", "self_s", None, Ticks, Sum;
    /// The shortest finished call.
    Shortest: "min ticks", "min_s", None, Ticks, Least;
    /// The longest finished call.
    Longest: "max ticks", "max_s", None, Ticks, Most;
    /// Calls still running when the profile was taken, or cut short by a panic.
    OpenCalls: "open calls", "open_calls", None, Count, Sum;
    /// Samples, pulses or other things that were processed.
    Items: "total items", "items", None, Count, InclusiveSum;
    /// The time that a call is allowed. Where calls differ, it is the tightest.
    Budget: "budget ticks", "budget_s", Some("budget"), Ticks, Least;
    /// Calls that took longer than their budget.
    Overruns: "overruns", "overruns", Some("overruns"), Count, Sum;
    /// Whether the row waits and does no work.
    IsWait: "wait", "is_wait", None, Flag, Most;
    /// The time that a flow spent in none of its stages. Only a flow's row has it.
    Queued: "queued ticks", "queued_s", None, Ticks, Sum;
    /// Time for which the calling thread had a processor.
    CpuTime: "cpu ticks", "cpu_s", Some("cpu"), Ticks, InclusiveSum;
    /// Page faults, minor and major.
    PageFaults: "page faults", "page_faults", Some("faults"), Count, InclusiveSum;
    /// Times that the thread blocked or was preempted.
    ContextSwitches: "context switches", "context_switches", Some("switches"), Count, InclusiveSum;
    /// Processor cycles.
    Cycles: "cycles", "cycles", Some("cycles"), Count, InclusiveSum;
    /// Instructions retired.
    Instructions: "instructions", "instructions", Some("instructions"), Count, InclusiveSum;
    /// Misses of the last level of cache.
    CacheMisses: "cache misses", "cache_misses", Some("cache misses"), Count, InclusiveSum;
    /// Branches that were predicted wrongly.
    BranchMisses: "branch misses", "branch_misses", Some("branch misses"), Count, InclusiveSum;
    /// Allocations on the heap.
    Allocations: "allocations", "allocations", Some("allocations"), Count, InclusiveSum;
    /// The bytes of those allocations.
    AllocatedBytes: "allocated bytes", "allocated_bytes", Some("allocated"), Count, InclusiveSum;
}

impl Metric {
    fn definition(self) -> &'static Definition {
        &DEFINITIONS[self as usize]
    }

    /// The name of its column in an accumulate file.
    #[must_use]
    pub fn column(self) -> &'static str {
        self.definition().column
    }

    /// Its key in JSON and CSV reports, and in the events of a trace.
    #[must_use]
    pub fn key(self) -> &'static str {
        self.definition().key
    }

    /// What its number stands for.
    #[must_use]
    pub fn unit(self) -> Unit {
        self.definition().unit
    }

    pub(crate) fn heading(self) -> Option<&'static str> {
        self.definition().heading
    }

    /// Whether every raw file has its column. The others are written only where they were measured.
    pub(crate) fn is_basic(self) -> bool {
        self <= Self::OpenCalls
    }

    pub(super) fn is_inclusive(self) -> bool {
        self.definition().merge == Merge::InclusiveSum
    }

    pub(crate) fn is_sum(self) -> bool {
        matches!(self.definition().merge, Merge::Sum | Merge::InclusiveSum)
    }

    pub(crate) fn merge(self, a: u64, b: u64) -> u64 {
        match self.definition().merge {
            Merge::Sum | Merge::InclusiveSum => a.saturating_add(b),
            Merge::Least => a.min(b),
            Merge::Most => a.max(b),
        }
    }
}

/// What one call says that it did. A trace keeps these for each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts([u64; Self::METRICS.len()]);

impl Counts {
    /// The metrics that a call can give.
    pub const METRICS: &[Metric] = &[Metric::Ops, Metric::Bytes, Metric::Items];

    /// Arithmetic operations, bytes read and written, and items handled.
    #[inline(always)]
    #[must_use]
    pub const fn new(ops: u64, bytes: u64, items: u64) -> Self {
        Self([ops, bytes, items])
    }

    /// In the order of [`METRICS`](Self::METRICS).
    #[inline(always)]
    pub(crate) const fn to_array(self) -> [u64; Self::METRICS.len()] {
        self.0
    }

    /// Does nothing unless `metric` is one of [`METRICS`](Self::METRICS).
    #[inline]
    pub fn set(&mut self, metric: Metric, count: u64) {
        if let Some(at) = Self::METRICS.iter().position(|&known| known == metric) {
            self.0[at] = count;
        }
    }

    /// 0 unless it has been set.
    #[inline]
    #[must_use]
    pub fn get(&self, metric: Metric) -> u64 {
        (self.iter().find(|&(given, _)| given == metric)).map_or(0, |(_, count)| count)
    }

    /// The counts that are not zero.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Metric, u64)> + use<> {
        (Self::METRICS.iter().copied().zip(self.0)).filter(|&(_, count)| count > 0)
    }
}
