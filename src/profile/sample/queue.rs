//! Carries samples from the handlers of all threads to the one that reads them. Nobody waits.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

/// Enough for 200 busy threads between two readings. A sample that finds no room is missed.
const LENGTH: usize = 4096;

const FREE: u64 = 0;
const FILLING: u64 = 1;
const FULL: u64 = 2;

/// Its state, and a sample.
type Slot = [AtomicU64; 5];

/// They are never freed, since a signal may come after its session has ended.
static SLOTS: OnceLock<Box<[Slot; LENGTH]>> = OnceLock::new();
static WRITTEN: AtomicUsize = AtomicUsize::new(0);
static READ: AtomicUsize = AtomicUsize::new(0);

pub struct RawSample {
    pub address: u64,
    pub row: usize,
    /// On the monotonic clock.
    pub at: Duration,
    /// How often the timer has expired since the thread's last sample.
    pub periods: u32,
    /// Whether the thread is a recorder's own.
    pub is_ours: bool,
}

/// Returns false if there is no memory for it.
pub fn prepare() -> bool {
    SLOTS.get().is_some() || bytemuck::try_zeroed_box().map(|it| SLOTS.set(it)).is_ok()
}

/// A signal's handler may call this.
#[allow(dead_code, reason = "not every system has a handler")]
pub fn push(sample: &RawSample) {
    let Some(slots) = SLOTS.get() else { return };
    let [state, words @ ..] = &slots[WRITTEN.fetch_add(1, Relaxed) % LENGTH];
    if (state.compare_exchange(FREE, FILLING, Acquire, Relaxed)).is_ok() {
        words[0].store(sample.address, Relaxed);
        words[1].store(sample.row as u64, Relaxed);
        words[2].store(sample.at.as_nanos() as u64, Relaxed);
        let periods = u64::from(sample.periods) << 1;
        words[3].store(periods | u64::from(sample.is_ours), Relaxed);
        state.store(FULL, Release);
    }
}

/// A slot that is still being filled is left for the next time round.
pub fn drain() -> impl Iterator<Item = RawSample> {
    let end = WRITTEN.load(Relaxed);
    let start = READ.swap(end, Relaxed).max(end.saturating_sub(LENGTH));
    (start..end).filter_map(|at| {
        let [state, words @ ..] = &SLOTS.get()?[at % LENGTH];
        (state.load(Acquire) == FULL).then_some(())?;
        let [address, row, at, periods] = words.each_ref().map(|word| word.load(Relaxed));
        state.store(FREE, Release);
        Some(RawSample {
            address,
            row: row as usize,
            at: Duration::from_nanos(at),
            periods: (periods >> 1) as u32,
            is_ours: periods & 1 == 1,
        })
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_full_queue_keeps_what_it_has_and_then_takes_more() {
        let put = |address| {
            push(&RawSample {
                address,
                row: 0,
                at: Duration::ZERO,
                periods: 1,
                is_ours: false,
            });
        };
        let taken = || BTreeSet::from_iter(drain().map(|it| it.address));
        assert!(prepare());
        (0..LENGTH as u64 + 10).for_each(put);
        assert!(taken().into_iter().eq(0..LENGTH as u64));
        put(7);
        assert_eq!((taken(), taken()), ([7].into(), [].into()));
    }
}
