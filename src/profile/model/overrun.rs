//! One call that took longer than its budget, and what went on inside it.

use std::time::Duration;

use super::Label;

/// A call that took longer than its budget.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrun {
    /// When it began, from the start of recording.
    pub start: Duration,
    /// How long it took.
    pub duration: Duration,
    /// How long it was allowed.
    pub budget: Duration,
    /// Its detail; empty if it has none.
    pub detail: String,
    /// The MPI rank that it ran on, once profiles have been merged.
    pub rank: Option<u32>,
    /// What the system says of its thread during the call, where it can tell.
    pub system: Option<SystemUse>,
    /// The scopes inside this one call, depth first.
    pub parts: Vec<Part>,
}

/// The calls of one row inside an [`Overrun`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// 0 directly inside the late call. Without nesting it is always 0.
    pub depth: usize,
    /// What was called.
    pub label: Label,
    /// How often.
    pub calls: u64,
    /// How long those calls took together.
    pub time: Duration,
    /// What the system says of its thread, if it was asked apart, as for a stage of a flow.
    pub system: Option<SystemUse>,
}

/// What the operating system counted for a thread over a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemUse {
    /// Time for which it had a processor, in the program or in the kernel.
    pub cpu: Duration,
    /// The part of that time that was in the kernel.
    pub kernel: Duration,
    /// Page faults, minor and major.
    pub page_faults: u64,
    /// Times that it gave up its processor to wait.
    pub blocks: u64,
    /// Times that its processor was taken from it.
    pub preemptions: u64,
}

impl SystemUse {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            cpu: self.cpu + other.cpu,
            kernel: self.kernel + other.kernel,
            page_faults: self.page_faults + other.page_faults,
            blocks: self.blocks + other.blocks,
            preemptions: self.preemptions + other.preemptions,
        }
    }

    pub(crate) fn less(self, earlier: Self) -> Self {
        Self {
            cpu: self.cpu.saturating_sub(earlier.cpu),
            kernel: self.kernel.saturating_sub(earlier.kernel),
            page_faults: self.page_faults.saturating_sub(earlier.page_faults),
            blocks: self.blocks.saturating_sub(earlier.blocks),
            preemptions: self.preemptions.saturating_sub(earlier.preemptions),
        }
    }
}

impl Overrun {
    /// How many a row keeps. The rest are only counted.
    pub const MOST_KEPT: usize = 32;

    /// By how much it was late.
    #[must_use]
    pub fn excess(&self) -> Duration {
        self.duration.saturating_sub(self.budget)
    }
}
