//! A group of Linux's perf events for the calling thread, read with one system call.

use std::fs::File;
use std::io::{self, Read};

use super::perf;

/// How many events a group can have.
pub const MOST: usize = 4;

/// A `type` and a `config` of `perf_event_open(2)`.
#[derive(Clone, Copy, Debug)]
pub struct PerfEvent(pub u32, pub u64);

impl PerfEvent {
    pub const CYCLES: Self = Self(0, 0);
    pub const INSTRUCTIONS: Self = Self(0, 1);
    pub const CACHE_MISSES: Self = Self(0, 3);
    pub const BRANCH_MISSES: Self = Self(0, 5);
}

#[derive(Default)]
pub struct EventGroup {
    /// The first that is there leads the group.
    files: [Option<File>; MOST],
    totals: ScaledTotals,
}

impl EventGroup {
    /// Opens what it can, and gives `refused` the place of each other event, with the cause.
    pub fn open(wanted: [Option<PerfEvent>; MOST], mut refused: impl FnMut(usize, String)) -> Self {
        let mut group = Self::default();
        for (at, event) in wanted.into_iter().enumerate() {
            match event.map(|event| perf::open(event, group.leader())) {
                Some(Ok(file)) => group.files[at] = Some(file),
                Some(Err(cause)) => refused(at, explain(&cause)),
                None => {}
            }
        }
        if let Some(leader) = group.leader() {
            perf::start(leader);
        }
        group
    }

    fn leader(&self) -> Option<&File> {
        self.files.iter().flatten().next()
    }

    /// Each event's count since the group was opened.
    pub fn read(&mut self) -> [Option<u64>; MOST] {
        let mut words = [[0; 8]; 3 + MOST];
        let read = |mut leader: &File| leader.read(words.as_flattened_mut()).ok();
        if self.leader().and_then(read).is_none() {
            return [None; MOST];
        }
        let [_members, enabled_ns, running_ns, counts @ ..] = words.map(u64::from_ne_bytes);
        let totals = self.totals.advance(GroupReading {
            enabled_ns,
            running_ns,
            counts,
        });
        let mut totals = totals.into_iter().flatten();
        (self.files.each_ref()).map(|file| file.as_ref().and_then(|_| totals.next()))
    }
}

#[derive(Clone, Copy, Default)]
pub struct GroupReading {
    pub enabled_ns: u64,
    /// Less than `enabled_ns` if the group had to take turns with others at the hardware.
    pub running_ns: u64,
    pub counts: [u64; MOST],
}

/// Makes up for the turns that a group missed, a step at a time so that totals never go back.
#[derive(Default)]
pub struct ScaledTotals {
    last: GroupReading,
    totals: [u64; MOST],
}

impl ScaledTotals {
    /// `None` if the group has never had a turn.
    pub fn advance(&mut self, now: GroupReading) -> Option<[u64; MOST]> {
        let running_ns = now.running_ns.saturating_sub(self.last.running_ns);
        if running_ns > 0 {
            let scale =
                now.enabled_ns.saturating_sub(self.last.enabled_ns) as f64 / running_ns as f64;
            for (at, total) in self.totals.iter_mut().enumerate() {
                let counted = now.counts[at].saturating_sub(self.last.counts[at]);
                *total += (counted as f64 * scale).round() as u64;
            }
            self.last = now;
        }
        (now.running_ns > 0).then_some(self.totals)
    }
}

fn explain(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::Unsupported => {
            "this machine has no such perf event (virtual machines often have none)".into()
        }
        io::ErrorKind::PermissionDenied => {
            "perf events are not permitted (is kernel.perf_event_paranoid above 2?)".into()
        }
        _ => format!("its perf event cannot be opened: {cause}"),
    }
}
