//! A time that one thread starts and stops, and that another can read at any moment without loss.

use super::single_writer::SingleWriter;

/// A stretch of a thread's life, from the start of one call with a budget to that of the next.
///
/// A row that is not open holds the epoch in which it last was. So the test that a call needs anyway,
/// of whether its row is open, also finds the row's first call under a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Epoch(u64);

impl Epoch {
    pub const FIRST: Self = Self(CLOSED);

    /// One that no row ever holds.
    pub const NEVER: Self = Self(u64::MAX);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// In a state: it has stopped, and the rest is an [`Epoch`]. Otherwise the rest is when it started.
const CLOSED: u64 = 1 << 63;

/// In a state: more calls than one are open.
const REENTERED: u64 = 1 << 62;

/// In a state: it is just stopping, and the rest is the new sum.
const CLOSING: u64 = CLOSED | REENTERED;

#[derive(Debug)]
#[repr(C)]
pub struct Stopwatch {
    state: SingleWriter,
    /// The sum of the stretches that have ended.
    ticks: SingleWriter,
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self {
            state: SingleWriter::new(Epoch::FIRST.0),
            ticks: SingleWriter::default(),
        }
    }
}

impl Stopwatch {
    #[inline(always)]
    pub fn was_closed_in(&self, epoch: Epoch) -> bool {
        self.state.get() == epoch.0
    }

    /// The epoch in which the last call ended, unless one is open.
    pub fn closed_in(&self) -> Option<Epoch> {
        Some(Epoch(self.state.get())).filter(|&epoch| epoch >= Epoch::FIRST)
    }

    pub fn open_since(&self) -> Option<u64> {
        open_since(self.state.get())
    }

    /// Whether the call that began at `start` is the only open one.
    #[inline(always)]
    pub fn is_alone(&self, start: u64) -> bool {
        self.state.get() == start
    }

    /// No call may be open.
    #[inline(always)]
    pub fn open(&self, now: u64) {
        self.state.publish(now);
    }

    /// A call must be open.
    pub(super) fn set_reentered(&self, is_reentered: bool) {
        let since = self.state.get() & !REENTERED;
        (self.state).publish(since | if is_reentered { REENTERED } else { 0 });
    }

    /// Ends the last open call. Two words change, so the state has the sum while the other does.
    #[inline(always)]
    pub fn close(&self, elapsed: u64, epoch: Epoch) {
        let ticks = self.ticks.get().wrapping_add(elapsed);
        self.state.publish(ticks | CLOSING);
        self.ticks.publish(ticks);
        self.state.publish(epoch.0);
    }

    /// The sum up to `now`, which must have been read before, and whether a call is open.
    pub fn read(&self, now: u64) -> (u64, bool) {
        let before = self.state.get_published();
        let ticks = self.ticks.get_published();
        let after = self.state.get_published();
        match open_since(after) {
            _ if after >= CLOSING => (after & !CLOSING, false),
            Some(since) if open_since(before) == Some(since) => {
                (ticks.wrapping_add(now.saturating_sub(since)), true)
            }
            // What is open began during this reading, and so has no time yet.
            since => (self.ticks.get_published(), since.is_some()),
        }
    }
}

/// For time that is no call's, such as that of a task.
#[cfg(feature = "nested-event-names")]
impl Stopwatch {
    /// Begins a stretch, unless one is going on. Returns whether it did.
    pub fn start(&self, now: u64) -> bool {
        let is_idle = self.open_since().is_none();
        is_idle.then(|| self.open(now)).is_some()
    }

    /// Ends a stretch, given what [`Self::start`] returned for it.
    pub fn stop(&self, was_started: bool, elapsed: u64) {
        match was_started {
            true => self.close(elapsed, Epoch::FIRST),
            false => self.add(elapsed),
        }
    }

    pub fn add(&self, ticks: u64) {
        self.ticks.publish(self.ticks.get().wrapping_add(ticks));
    }
}

fn open_since(state: u64) -> Option<u64> {
    (state < CLOSED).then_some(state & !REENTERED)
}

/// Run with `RUSTFLAGS="--cfg loom"`, which tries every order in which the stores can be seen.
#[cfg(all(test, loom))]
mod tests {
    use loom::sync::Arc;

    use super::*;

    #[test]
    fn loom_finds_no_reading_that_misses_a_call_or_counts_it_twice() {
        loom::model(|| {
            let watch = Arc::new(Stopwatch::default());
            watch.open(10);
            let owner = watch.clone();
            let owner = loom::thread::spawn(move || {
                owner.close(100, Epoch::FIRST);
                owner.open(110);
                owner.close(0, Epoch::FIRST);
            });
            assert_eq!(watch.read(110).0, 100);
            owner.join().unwrap();
        });
    }
}
