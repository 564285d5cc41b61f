//! The table of what is measured for each row. Recording, writing, reading, merging and every format
//! walk it.

/// What a metric's number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Where a metric's value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The recorder's own bookkeeping.
    Recorder,
    /// The program gives it with each call, as `scope!(KEY = count)`. A trace keeps it for each.
    Call,
    /// A running count of the thread, which is read at both ends of each call.
    Thread,
    /// The rows under a row. No file stores it.
    Subtree,
}

struct Definition {
    column: &'static str,
    key: &'static str,
    heading: Option<&'static str>,
    unit: Unit,
    merge: Merge,
    source: Source,
}

macro_rules! metrics {
    ($(
        $(#[$doc:meta])+
        $name:ident: $column:literal, $key:literal, $heading:expr,
            $unit:ident, $merge:ident, $source:ident;
    )+) => {
        /// One figure of a row, for [`Row::get`](crate::Row::get).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Metric {
            $($(#[$doc])+ $name,)+
        }

        impl Metric {
            /// Every metric, in the order of a raw file's columns.
            #[doc(hidden)]
            pub const ALL: &[Self] = &[$(Self::$name),+];
        }

        const DEFINITIONS: &[Definition] = &[$(Definition {
            column: $column,
            key: $key,
            heading: $heading,
            unit: Unit::$unit,
            merge: Merge::$merge,
            source: Source::$source,
        }),+];
    };
}

// Each entry has the raw column, the JSON key, the heading under which the tree shows it wherever
// it was measured, the unit, the way to merge it, and its source. Add new entries at the end.
metrics! {
    /// The sum of the calls' times.
    Time: "total ticks", "total_s", None, Ticks, InclusiveSum, Recorder;
    /// Calls begun, open ones included.
    Calls: "num calls", "calls", None, Count, Sum, Recorder;
    /// Arithmetic operations.
    Ops: "total ops", "ops", None, Count, InclusiveSum, Call;
    /// Bytes read and written.
    Bytes: "total bytes", "bytes", None, Count, InclusiveSum, Call;
    /// Busy time that no child explains.
    SelfTime: "self ticks", "self_s", None, Ticks, Sum, Recorder;
    /// The shortest finished call.
    Shortest: "min ticks", "min_s", None, Ticks, Least, Recorder;
    /// The longest finished call.
    Longest: "max ticks", "max_s", None, Ticks, Most, Recorder;
    /// Calls still running when the profile was taken, or cut short by a panic.
    OpenCalls: "open calls", "open_calls", None, Count, Sum, Recorder;
    /// Samples, pulses or other things that were processed.
    Items: "total items", "items", None, Count, InclusiveSum, Call;
    /// The time that a call is allowed. Where calls differ, it is the tightest.
    Budget: "budget ticks", "budget_s", Some("budget"), Ticks, Least, Recorder;
    /// Calls that took longer than their budget.
    Overruns: "overruns", "overruns", Some("overruns"), Count, Sum, Recorder;
    /// Whether every call was a wait.
    IsWait: "wait", "is_wait", None, Flag, Most, Recorder;
    /// The time that a flow spent in none of its stages. Only a flow's row has it.
    Queued: "queued ticks", "queued_s", None, Ticks, Sum, Recorder;
    /// Time for which the calling thread had a processor.
    CpuTime: "cpu ticks", "cpu_s", Some("cpu"), Ticks, InclusiveSum, Thread;
    /// Page faults, minor and major.
    PageFaults: "page faults", "page_faults", Some("faults"), Count, InclusiveSum, Thread;
    /// Times that the thread blocked or was preempted.
    ContextSwitches: "context switches", "context_switches", Some("switches"),
        Count, InclusiveSum, Thread;
    /// Processor cycles.
    Cycles: "cycles", "cycles", Some("cycles"), Count, InclusiveSum, Thread;
    /// Instructions retired.
    Instructions: "instructions", "instructions", Some("instructions"), Count, InclusiveSum, Thread;
    /// What the kernel calls cache misses. Which cache that is depends on the processor.
    CacheMisses: "cache misses", "cache_misses", Some("cache misses"), Count, InclusiveSum, Thread;
    /// Branches that were predicted wrongly.
    BranchMisses: "branch misses", "branch_misses", Some("branch misses"),
        Count, InclusiveSum, Thread;
    /// Allocations on the heap.
    Allocations: "allocations", "allocations", Some("allocations"), Count, InclusiveSum, Thread;
    /// The bytes of those allocations.
    AllocatedBytes: "allocated bytes", "allocated_bytes", Some("allocated"),
        Count, InclusiveSum, Thread;
    /// The time that threads worked under the row.
    Busy: "busy ticks", "busy_s", None, Ticks, InclusiveSum, Subtree;
    /// The time spent under the row in waits, and by flows in queues.
    Waiting: "waiting ticks", "waiting_s", None, Ticks, InclusiveSum, Subtree;
    /// The time spent in waits that no child explains.
    SelfWaiting: "self waiting ticks", "self_waiting_s", None, Ticks, Sum, Recorder;
    /// Whether calls may have run at the same time, so that their sum is no wall time.
    SideBySide: "side by side", "side_by_side", None, Flag, Most, Recorder;
    /// Whether some of the time comes from a file that does not count calls.
    LacksCalls: "calls unknown", "calls_unknown", None, Flag, Most, Recorder;
    /// Flows that were given up. They are among the calls, and in no figure of how long those took.
    Abandoned: "abandoned", "abandoned", None, Count, Sum, Recorder;
    /// The time of those flows.
    AbandonedTime: "abandoned ticks", "abandoned_s", None, Ticks, Sum, Recorder;
    /// Calls in which the processor met a subnormal number.
    SubnormalCalls: "subnormal calls", "subnormal_calls", Some("subnormal"), Count, Sum, Thread;
    /// Time on a core in which the perf events did not count.
    UncountedTime: "uncounted ticks", "uncounted_s", None, Ticks, InclusiveSum, Thread;
    /// Calls that were counted but not timed. Their time is estimated from the others'.
    UntimedCalls: "untimed calls", "untimed_calls", None, Count, Sum, Recorder;
}

#[doc(hidden)]
impl Metric {
    const fn definition(self) -> &'static Definition {
        &DEFINITIONS[self as usize]
    }

    /// The name of its column in an accumulate file.
    #[must_use]
    pub fn column(self) -> &'static str {
        self.definition().column
    }

    /// Its key in JSON and CSV reports, and in the events of a trace.
    #[must_use]
    pub const fn key(self) -> &'static str {
        self.definition().key
    }

    /// What its number stands for.
    #[must_use]
    pub fn unit(self) -> Unit {
        self.definition().unit
    }
}

impl Metric {
    pub(crate) fn heading(self) -> Option<&'static str> {
        self.definition().heading
    }

    pub(crate) const fn is_from(self, source: Source) -> bool {
        self.definition().source as u8 == source as u8
    }

    pub(crate) const fn count_from(source: Source) -> usize {
        Self::count_from_before(source, Self::ALL.len())
    }

    /// Its position among the metrics with the same source.
    pub(crate) const fn position(self) -> usize {
        Self::count_from_before(self.definition().source, self as usize)
    }

    const fn count_from_before(source: Source, mut end: usize) -> usize {
        let mut count = 0;
        while end > 0 {
            end -= 1;
            count += Self::ALL[end].is_from(source) as usize;
        }
        count
    }

    /// `N` must be their [count](Self::count_from).
    pub(crate) const fn all_from<const N: usize>(source: Source) -> [Self; N] {
        let (mut found, mut at) = ([Self::Time; N], 0);
        while at < Self::ALL.len() {
            if Self::ALL[at].is_from(source) {
                found[Self::ALL[at].position()] = Self::ALL[at];
            }
            at += 1;
        }
        found
    }

    /// Whether every raw file has its column. The others are written only where they were measured.
    pub(crate) fn is_basic(self) -> bool {
        self <= Self::OpenCalls
    }

    pub(crate) fn is_perf_event(self) -> bool {
        (Self::Cycles..=Self::BranchMisses).contains(&self)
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
