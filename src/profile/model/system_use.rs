//! What the operating system says of a thread.

use std::time::Duration;

/// What the operating system counted for a thread over a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemUse {
    /// The length of that stretch.
    pub elapsed: Duration,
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
    /// Time in which it was ready to run, and waited for a core.
    pub ready: Option<Duration>,
    /// The same, between the stretch that was measured before this one and this one.
    pub ready_before: Option<Duration>,
}

/// How the system schedules a thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scheduling {
    /// Whether it has a real-time priority.
    pub is_real_time: bool,
    /// The core that it is pinned to, if it may run on only one.
    pub core: Option<u32>,
}

impl SystemUse {
    /// What these running counts have grown by.
    pub(crate) fn since(self, earlier: Self) -> Self {
        Self {
            elapsed: self.elapsed.saturating_sub(earlier.elapsed),
            cpu: self.cpu.saturating_sub(earlier.cpu),
            kernel: self.kernel.saturating_sub(earlier.kernel),
            page_faults: self.page_faults.saturating_sub(earlier.page_faults),
            blocks: self.blocks.saturating_sub(earlier.blocks),
            preemptions: self.preemptions.saturating_sub(earlier.preemptions),
            ready: (self.ready.zip(earlier.ready)).map(|(now, then)| now.saturating_sub(then)),
            ready_before: earlier.ready_before,
        }
    }

    /// Its fields as a file has them, with times in nanoseconds. The last three came later.
    pub(crate) fn numbers(self) -> [Option<u64>; 8] {
        let nanoseconds = |time: Duration| time.as_nanos() as u64;
        [
            Some(nanoseconds(self.cpu)),
            Some(nanoseconds(self.kernel)),
            Some(self.page_faults),
            Some(self.blocks),
            Some(self.preemptions),
            Some(nanoseconds(self.elapsed)),
            self.ready.map(nanoseconds),
            self.ready_before.map(nanoseconds),
        ]
    }

    /// The reverse of [`Self::numbers`].
    pub(crate) fn from_numbers(numbers: [Option<u64>; 8]) -> Option<Self> {
        let [
            cpu,
            kernel,
            faults,
            blocks,
            preemptions,
            elapsed,
            ready,
            before,
        ] = numbers;
        Some(Self {
            elapsed: Duration::from_nanos(elapsed.unwrap_or(0)),
            cpu: Duration::from_nanos(cpu?),
            kernel: Duration::from_nanos(kernel?),
            page_faults: faults?,
            blocks: blocks?,
            preemptions: preemptions?,
            ready: ready.map(Duration::from_nanos),
            ready_before: before.map(Duration::from_nanos),
        })
    }
}
