//! A time that one thread starts and stops, and that another can read at any moment without loss.

use super::single_writer::SingleWriter;

/// What a quick path takes a stopped watch to hold. If it is told [`Self::NEVER`], the test that a
/// call needs anyway, of whether its row is open, also turns the call away from that path.
#[derive(Clone, Copy, Debug)]
pub struct Stopped(u64);

impl Stopped {
    pub const USUAL: Self = Self(CLOSED);
    pub const NEVER: Self = Self(u64::MAX);
}

/// In a state: it has stopped. Otherwise the rest is when it started.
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
            state: SingleWriter::new(CLOSED),
            ticks: SingleWriter::default(),
        }
    }
}

impl Stopwatch {
    #[inline(always)]
    pub fn is(&self, stopped: Stopped) -> bool {
        self.state.get() == stopped.0
    }

    pub fn open_since(&self) -> Option<u64> {
        open_since(self.state.get())
    }

    /// The same, for another thread. If it has stopped, all that came before can be seen.
    pub fn seen_open_since(&self) -> Option<u64> {
        open_since(self.state.get_published())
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
    pub fn close(&self, elapsed: u64) {
        let ticks = self.ticks.get().wrapping_add(elapsed);
        self.state.publish(ticks | CLOSING);
        self.ticks.publish(ticks);
        self.state.publish(CLOSED);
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
            true => self.close(elapsed),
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
                owner.close(100);
                owner.open(110);
                owner.close(0);
            });
            assert_eq!(watch.read(110).0, 100);
            owner.join().unwrap();
        });
    }
}
