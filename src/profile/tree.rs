//! The totals of a run as plain data: what the recorder makes and the writers and the table read.

use std::sync::Arc;

/// A profile's rows, and the facts about the run that they came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    /// The facts about the run.
    pub header: Header,
    /// Depth first: a node's parent is the latest node one level up.
    pub nodes: Vec<Node>,
}

/// All calls with one name and shape under one parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// 0 at the top level.
    pub depth: usize,
    /// What was called.
    pub label: Label,
    /// What the calls add up to.
    pub totals: Totals,
}

/// What tells a row from its siblings.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// Such as `vmul`.
    pub name: Arc<str>,
    /// Such as `C,C 480`; empty if there is none.
    pub shape: Arc<str>,
}

/// Sums over a row's calls, on all threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Calls begun, open ones included.
    pub calls: u64,
    /// Calls still running when the profile was taken, or cut short by a panic.
    pub open_calls: u64,
    /// Each call's elapsed time. Calls that ran side by side can add up to more than their parent.
    pub ticks: u64,
    /// Time that no child explains. A subtree's sum of these is its busy time.
    pub self_ticks: u64,
    /// Arithmetic operations.
    pub ops: u64,
    /// Bytes read and written.
    pub bytes: u64,
    /// The shortest finished call, where known.
    pub shortest: Option<u64>,
    /// The longest finished call, where known.
    pub longest: Option<u64>,
}

/// The facts about a run. Empty text and `None` mean unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// Whether rows know their parents. If not, time may be booked twice.
    pub nested: bool,
    /// The clock's name.
    pub timer: String,
    /// The clock's rate.
    pub ticks_per_second: u64,
    /// Time from the start of recording, or the last reset, until the profile was taken.
    pub run_ticks: Option<u64>,
    /// What one scope cost the program.
    pub scope_cost_ticks: Option<f64>,
    /// Whether the program went on after this profile was written.
    pub running: bool,
    /// The executable's file name.
    pub program: String,
    /// The process id.
    pub pid: Option<u32>,
    /// The host name.
    pub host: String,
    /// The MPI rank.
    pub rank: Option<u32>,
    /// The processor's model name.
    pub cpu: String,
    /// Compiler, target and optimisation level.
    pub build: String,
    /// What the recorder had to leave out.
    pub dropped: Dropped,
}

/// Counts of what the recorder left out, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dropped {
    /// Calls past the depth cap. Their time is in the enclosing row.
    pub too_deep: u64,
    /// Calls that needed a row past the row cap. Their time is in the enclosing row.
    pub too_many_rows: u64,
    /// Calls missing from the trace because its buffer was full. Totals include them.
    pub trace_full: u64,
    /// Calls missing from the trace because they were shorter than the granularity.
    /// Totals include them.
    pub below_granularity: u64,
    /// Details lost because their closure panicked.
    pub details: u64,
}

impl Label {
    /// A label with copies of the two texts.
    pub fn new(name: &str, shape: &str) -> Self {
        Self {
            name: name.into(),
            // The default does not allocate, and most run-time names have no shape.
            shape: if shape.is_empty() {
                Arc::default()
            } else {
                shape.into()
            },
        }
    }
}

impl Totals {
    /// Adds the calls of `other`, which must be in the same clock's ticks.
    pub fn add(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.open_calls = self.open_calls.saturating_add(other.open_calls);
        self.ticks = self.ticks.saturating_add(other.ticks);
        self.self_ticks = self.self_ticks.saturating_add(other.self_ticks);
        self.ops = self.ops.saturating_add(other.ops);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.shortest = self.shortest.into_iter().chain(other.shortest).min();
        self.longest = self.longest.max(other.longest);
    }
}

impl Header {
    /// Converts this run's ticks to seconds.
    pub fn seconds(&self, ticks: u64) -> f64 {
        ticks as f64 / self.ticks_per_second.max(1) as f64
    }

    /// Converts this run's ticks to whole nanoseconds.
    pub fn nanoseconds(&self, ticks: u64) -> u64 {
        (ticks as f64 * (1e9 / self.ticks_per_second.max(1) as f64)).round() as u64
    }
}

impl Dropped {
    /// Each count, with its key in a raw file's header.
    pub fn counts_mut(&mut self) -> [(&'static str, &mut u64); 5] {
        [
            ("dropped_too_deep", &mut self.too_deep),
            ("dropped_too_many_rows", &mut self.too_many_rows),
            ("dropped_trace_full", &mut self.trace_full),
            ("dropped_below_granularity", &mut self.below_granularity),
            ("dropped_details", &mut self.details),
        ]
    }
}
