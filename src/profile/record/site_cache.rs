//! Finds a row from a call site and the bare values of its shape, with no formatting.

use std::hash::BuildHasher;
use std::{mem, ptr};

use super::call::{Call, MAX_SHAPE_ARGS};
use super::rows::RowId;

const FEWEST_SLOTS: usize = 128;

/// About 5 MiB. The cache starts afresh rather than grow past this.
const MOST_SLOTS: usize = 1 << 16;

/// Seldom enough that two busy keys with one home waste little time on changing places.
const DETOURS_PER_MOVE: u32 = 61;

/// Odd numbers with well mixed bits, one for each argument and one for the rest of a key.
const MULTIPLIERS: [u32; MAX_SHAPE_ARGS + 1] = [
    0x9e37_79b1,
    0x85eb_ca6b,
    0xc2b2_ae35,
    0x27d4_eb2f,
    0x1656_67b1,
    0xcc9e_2d51,
    0x1b87_3593,
];

/// A hash table with linear probing. A general one takes twice the instructions for a hit.
///
/// Probing does not wrap round. The table is at most a quarter full and has a spare quarter at its
/// end, so a run of full slots cannot pass it.
pub struct SiteCache {
    slots: Box<[Slot]>,
    /// Turns a hash into a position.
    shift: u32,
    used: usize,
    detours: u32,
}

/// A site always has the same number of arguments, so only those are compared.
#[derive(Clone, Copy)]
pub struct Key<const N: usize> {
    /// The site's address, mixed with the hash of a run-time name. Never 0.
    site: u64,
    parent: RowId,
    args: [u64; N],
}

/// Empty if `site` is 0.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Slot {
    site: u64,
    parent: RowId,
    row: RowId,
    args: [u64; MAX_SHAPE_ARGS],
}

impl<const N: usize> Key<N> {
    /// Two run-time names can share a key, so whoever finds a row by one must compare the names.
    #[inline(always)]
    pub fn new(parent: RowId, call: &Call<'_, N>, hasher: &impl BuildHasher) -> Self {
        const { assert!(N <= MAX_SHAPE_ARGS, "a shape has at most six arguments") };
        let mut args = [0; N];
        for (key, arg) in args.iter_mut().zip(call.shape) {
            *key = arg.key();
        }
        let address = ptr::from_ref(call.site).addr() as u64;
        let site = call
            .name
            .map_or(address, |name| (address ^ hasher.hash_one(name)) | 1);
        Self { site, parent, args }
    }

    /// A sum of products, so that constant arguments fold and missing ones count as zero.
    #[inline(always)]
    fn hash(&self) -> u32 {
        let mut sum = (self.site as u32)
            .wrapping_add(self.parent)
            .wrapping_mul(MULTIPLIERS[0]);
        for (&arg, multiplier) in self.args.iter().zip(&MULTIPLIERS[1..]) {
            sum = sum.wrapping_add((arg as u32).wrapping_mul(*multiplier));
        }
        sum
    }

    #[inline(always)]
    fn is_in(&self, slot: &Slot) -> bool {
        let same_args = || {
            self.args
                .iter()
                .zip(&slot.args)
                .all(|(ours, theirs)| ours == theirs)
        };
        slot.site == self.site && slot.parent == self.parent && same_args()
    }
}

impl SiteCache {
    pub fn new() -> Self {
        Self::with_slots(FEWEST_SLOTS)
    }

    fn with_slots(count: usize) -> Self {
        Self {
            slots: vec![Slot::default(); count + count / 4].into(),
            shift: u32::BITS - count.ilog2(),
            used: 0,
            detours: 0,
        }
    }

    /// Without `PROBE`, it looks only in the one slot where the key most likely is.
    #[inline(always)]
    pub fn get<const N: usize, const PROBE: bool>(&mut self, key: &Key<N>) -> Option<RowId> {
        let home = (key.hash() >> self.shift) as usize;
        let mut at = home;
        loop {
            let slot = self.slots.get(at)?;
            if key.is_in(slot) {
                let row = slot.row;
                if at != home {
                    self.note_detour(home, at);
                }
                return Some(row);
            }
            if !PROBE || slot.site == 0 {
                return None;
            }
            at += 1;
        }
    }

    /// Lets a busy key take its home from an idle one, which probing still finds further on.
    fn note_detour(&mut self, home: usize, found_at: usize) {
        self.detours = (self.detours + 1) % DETOURS_PER_MOVE;
        if self.detours == 0 {
            self.slots.swap(home, found_at);
        }
    }

    pub fn insert<const N: usize>(&mut self, key: &Key<N>, row: RowId) {
        if 4 * self.used >= self.positions() {
            self.make_room();
        }
        let mut args = [0; MAX_SHAPE_ARGS];
        args[..N].copy_from_slice(&key.args);
        self.put(Slot {
            site: key.site,
            parent: key.parent,
            row,
            args,
        });
    }

    fn positions(&self) -> usize {
        1 << (u32::BITS - self.shift)
    }

    fn put(&mut self, new: Slot) {
        let key = Key {
            site: new.site,
            parent: new.parent,
            args: new.args,
        };
        let mut probed = self.slots[(key.hash() >> self.shift) as usize..].iter_mut();
        if let Some(slot) = probed.find(|slot| slot.site == 0 || key.is_in(slot)) {
            *slot = new;
        }
        self.used += 1;
    }

    fn make_room(&mut self) {
        if self.positions() == MOST_SLOTS {
            self.slots.fill(Slot::default());
            self.used = 0;
        } else {
            let old = mem::replace(self, Self::with_slots(2 * self.positions()));
            old.slots
                .iter()
                .filter(|slot| slot.site != 0)
                .for_each(|&slot| self.put(slot));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_key_comes_to_need_no_probing_and_no_other_is_lost() {
        let mut random = fastrand::Rng::with_seed(1);
        let keys = Vec::from_iter((0..1000).map(|parent| Key {
            site: 8,
            parent,
            args: [random.u64(..)],
        }));
        let mut cache = SiteCache::new();
        keys.iter().for_each(|key| cache.insert(key, key.parent));
        assert!(keys.iter().any(|key| cache.get::<1, false>(key).is_none()));
        for key in keys.iter().chain(&keys) {
            for _ in 0..DETOURS_PER_MOVE {
                assert_eq!(cache.get::<1, true>(key), Some(key.parent));
            }
            assert_eq!(cache.get::<1, false>(key), Some(key.parent));
        }
    }
}
