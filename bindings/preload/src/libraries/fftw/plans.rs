//! What each living plan does, by its address. Any thread reads this without a lock.
//!
//! FFTW lets no thread use a plan while it is made or destroyed, so an entry has no other user then.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use foldhash::fast::FixedState;

use crate::notes;

const ENTRIES: usize = 1 << 16;

/// How many entries from its home on a plan can be in.
const REACH: usize = 16;

/// The system supplies a page of this only when it is first written.
static PLANS: [Entry; ENTRIES + REACH] = [const { Entry::new() }; ENTRIES + REACH];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub shape: usize,
    pub counts: [u64; 3],
}

struct Entry {
    /// 0 while it is free.
    address: AtomicUsize,
    shape: AtomicUsize,
    counts: [AtomicU64; 3],
}

impl Entry {
    const fn new() -> Self {
        Self {
            address: AtomicUsize::new(0),
            shape: AtomicUsize::new(0),
            counts: [const { AtomicU64::new(0) }; 3],
        }
    }
}

fn within_reach(address: usize) -> impl Iterator<Item = &'static Entry> {
    let home = FixedState::default().hash_one(address) as usize % ENTRIES;
    PLANS[home..]
        .iter()
        .take(if address == 0 { 0 } else { REACH })
}

fn entry_of(address: usize) -> Option<&'static Entry> {
    within_reach(address).find(|entry| entry.address.load(Ordering::Relaxed) == address)
}

pub fn get(address: usize) -> Option<Plan> {
    entry_of(address).map(|entry| Plan {
        shape: entry.shape.load(Ordering::Relaxed),
        counts: entry.counts.each_ref().map(|it| it.load(Ordering::Relaxed)),
    })
}

pub fn set(address: usize, plan: Option<Plan>) {
    static HAS_OVERFLOWED: AtomicBool = AtomicBool::new(false);
    entry_of(address).inspect(|entry| entry.address.store(0, Ordering::Release));
    let Some(plan) = plan.filter(|_| address != 0) else {
        return;
    };
    let claim = |entry: &&Entry| {
        (entry
            .address
            .compare_exchange(0, address, Ordering::Acquire, Ordering::Relaxed))
        .is_ok()
    };
    if let Some(entry) = within_reach(address).find(claim) {
        entry.shape.store(plan.shape, Ordering::Relaxed);
        for (kept, count) in entry.counts.iter().zip(plan.counts) {
            kept.store(count, Ordering::Relaxed);
        }
    } else if !HAS_OVERFLOWED.swap(true, Ordering::Relaxed) {
        notes::leave(
            "So many plans of FFTW are never destroyed that some have no shape or counts.",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_its_latest_plan_until_that_is_destroyed() {
        let plan = |number: usize| Plan {
            shape: number,
            counts: [1, 2, number as u64],
        };
        for round in 0..20 {
            let addresses = (1..=10_000).map(|at| 64 * (at + 5000 * round));
            addresses.clone().for_each(|at| set(at, Some(plan(0))));
            addresses.clone().for_each(|at| set(at, Some(plan(at))));
            for address in addresses {
                assert_eq!(get(address), Some(plan(address)));
                set(address, None);
                assert_eq!(get(address), None);
            }
        }
    }
}
