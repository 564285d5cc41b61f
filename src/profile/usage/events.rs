//! A group of Linux's perf events for the calling thread, read all at once.

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering};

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

/// How many events are open in the process.
static OPEN: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
pub struct EventGroup {
    /// The first that is there leads the group.
    events: [Option<OpenEvent>; MOST],
}

/// What a group has counted since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GroupReading {
    pub counts: [Option<u64>; MOST],
    /// The time in which the thread ran and the group did not count: it had to take turns with
    /// others at the hardware, or the thread was on another kind of core.
    pub missed_ns: u64,
}

/// The program may close the descriptor, and get its number for a file of its own.
struct OpenEvent {
    file: Option<File>,
    id: u64,
}

impl EventGroup {
    /// Opens what it can, and gives `refused` the place of each other event, with the cause.
    ///
    /// It opens none if that would take too many of the program's descriptors.
    pub fn open(wanted: [Option<PerfEvent>; MOST], mut refused: impl FnMut(usize, String)) -> Self {
        let (mut group, count) = (Self::default(), wanted.iter().flatten().count());
        let take = |open| Some(open + count).filter(|&open| open <= perf::most_open());
        if count == 0
            || OPEN
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
                .is_err()
        {
            return group;
        }
        for (at, event) in wanted.into_iter().enumerate() {
            match event.map(|event| perf::open(event, group.leader())) {
                Some(Ok(file)) => {
                    let id = perf::id(&file).unwrap_or_default();
                    group.events[at] = Some(OpenEvent {
                        file: Some(file),
                        id,
                    });
                }
                Some(Err(cause)) => {
                    OPEN.fetch_sub(1, Ordering::Relaxed);
                    refused(at, explain(&cause));
                }
                None => {}
            }
        }
        if let Some(leader) = group.leader() {
            perf::start(leader);
        }
        group
    }

    fn leader(&self) -> Option<&File> {
        self.events.iter().flatten().next()?.file()
    }

    pub fn read(&self) -> Option<GroupReading> {
        let mut words = [[0; 8]; 3 + MOST];
        self.leader()?.read(words.as_flattened_mut()).ok()?;
        let [_members, enabled_ns, running_ns, counts @ ..] = words.map(u64::from_ne_bytes);
        let mut counts = counts.into_iter();
        Some(GroupReading {
            counts: (self.events.each_ref())
                .map(|event| event.as_ref().and_then(|_| counts.next())),
            missed_ns: enabled_ns.saturating_sub(running_ns),
        })
    }
}

impl OpenEvent {
    fn file(&self) -> Option<&File> {
        (self.file.as_ref()).filter(|file| perf::id(file) == Some(self.id))
    }
}

impl Drop for OpenEvent {
    fn drop(&mut self) {
        OPEN.fetch_sub(1, Ordering::Relaxed);
        if self.file().is_none() {
            std::mem::forget(self.file.take());
        }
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
