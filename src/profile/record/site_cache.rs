//! Finds a row from a call site and the bare values of its shape, with no formatting.

use std::hash::BuildHasher;
use std::ptr;

use bytemuck::Zeroable;

use super::call::{MAX_SHAPE_ARGS, MacroSite, Naming, NewCall};
use super::row::RowRef;

const FEWEST_SLOTS: usize = 1 << 8;

/// One MiB. With more keys than this, some calls format their shape and search by text.
const MOST_SLOTS: usize = 1 << 14;

/// How many slots from its home on a key can be in.
const REACH: usize = 8;

/// Seldom enough that two busy keys with one home waste little time on changing places.
const DETOURS_PER_MOVE: usize = 61;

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

/// A hash table that may forget. A general one takes twice the instructions for a hit.
///
/// It is never rehashed or cleared. To grow, it starts again from untouched memory and fills as
/// calls come; when it is full, a new key takes the place of one old one.
pub struct SiteCache {
    /// A power of two of them, and [`REACH`] more so that probing need not wrap round.
    slots: Box<[Slot]>,
    /// That power of two, less one.
    mask: usize,
    detours: usize,
}

/// A site always has the same number of arguments, so only those are compared.
#[derive(Clone, Copy)]
pub struct SiteKey<const N: usize> {
    /// A macro's address, a run-time site's key, or an odd hash of texts. Never 0.
    site: u64,
    parent: RowRef,
    args: [u64; N],
}

/// All zeros while it is empty.
#[derive(Clone, Copy)]
#[repr(C)]
struct Slot {
    site: u64,
    row: Option<RowRef>,
    args: [u64; MAX_SHAPE_ARGS],
}

#[allow(unsafe_code)]
// SAFETY: its only pointer is in an `Option`, and the rest are integers.
unsafe impl Zeroable for Slot {}

impl<const N: usize> SiteKey<N> {
    /// Two run-time names can share a key, so whoever finds a row by one must compare the names.
    #[inline(always)]
    pub fn new(parent: RowRef, call: &NewCall<'_, N>, hasher: &impl BuildHasher) -> Self {
        const { assert!(N <= MAX_SHAPE_ARGS, "a shape has at most six arguments") };
        let mut args = [0; N];
        for (key, arg) in args.iter_mut().zip(call.shape) {
            *key = arg.key();
        }
        let address = |site: &MacroSite| ptr::from_ref(site).addr() as u64;
        let site = match call.naming {
            Naming::Macro(site) => address(site),
            Naming::MacroNamed(site, name) => (address(site) ^ hasher.hash_one(name)) | 1,
            Naming::Site(site) => site.key,
            Naming::Text(name, shape) => hasher.hash_one((name, shape, call.category as u8)) | 1,
        };
        Self { site, parent, args }
    }

    /// From a sum of products, so that constant arguments fold.
    #[inline(always)]
    fn hash(&self) -> usize {
        let mut sum = (self.site as u32)
            .wrapping_add(self.parent.address() as u32)
            .wrapping_mul(MULTIPLIERS[0]);
        for (&arg, multiplier) in self.args.iter().zip(&MULTIPLIERS[1..]) {
            sum = sum.wrapping_add((arg as u32).wrapping_mul(*multiplier));
        }
        (sum >> (u32::BITS - MOST_SLOTS.ilog2())) as usize
    }

    #[inline(always)]
    fn row_in(&self, slot: &Slot) -> Option<RowRef> {
        let same_args = || (self.args.iter().zip(&slot.args)).all(|(ours, theirs)| ours == theirs);
        if slot.site == self.site && same_args() {
            slot.row.filter(|row| row.up() == self.parent)
        } else {
            None
        }
    }
}

impl SiteCache {
    pub fn new() -> Self {
        Self::with_slots(FEWEST_SLOTS)
    }

    /// Asks for zeroed memory, of which the system supplies a page only when it is first used.
    fn with_slots(count: usize) -> Self {
        Self {
            slots: bytemuck::zeroed_slice_box(count + REACH),
            mask: count - 1,
            detours: 0,
        }
    }

    /// Keeps the table a quarter full at most, for as long as it can grow.
    pub fn make_room_for(&mut self, rows: usize) {
        let count = self.mask + 1;
        if 4 * rows > count && count < MOST_SLOTS {
            *self = Self::with_slots(4 * count);
        }
    }

    /// Without `PROBE`, it looks only in the one slot where the key most likely is.
    #[inline(always)]
    pub fn get<const N: usize, const PROBE: bool>(&mut self, key: &SiteKey<N>) -> Option<RowRef> {
        let home = key.hash() & self.mask;
        if !PROBE {
            // SAFETY: there are more slots than the mask lets through.
            #[allow(unsafe_code)]
            return key.row_in(unsafe { self.slots.get_unchecked(home) });
        }
        let (at, row) =
            (home..home + REACH).find_map(|at| Some((at, key.row_in(&self.slots[at])?)))?;
        // A busy key takes its home from an idle one.
        if at != home && self.count_detour().is_multiple_of(DETOURS_PER_MOVE) {
            self.slots.swap(home, at);
        }
        Some(row)
    }

    pub fn insert<const N: usize>(&mut self, key: &SiteKey<N>, row: RowRef) {
        let home = key.hash() & self.mask;
        let empty = (home..home + REACH).find(|&at| self.slots[at].row.is_none());
        let at = empty.unwrap_or_else(|| home + self.count_detour() % REACH);
        let mut args = [0; MAX_SHAPE_ARGS];
        args[..N].copy_from_slice(&key.args);
        self.slots[at] = Slot {
            site: key.site,
            row: Some(row),
            args,
        };
    }

    fn count_detour(&mut self) -> usize {
        self.detours = self.detours.wrapping_add(1);
        self.detours
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::row::{RowKind, ThreadRow};

    #[test]
    fn a_busy_key_comes_to_need_no_probing_and_no_other_is_lost() {
        let (mut random, root) = (fastrand::Rng::with_seed(1), ThreadRow::root());
        let parent = RowRef::to(&root);
        let rows = Vec::from_iter((0..1000).map(|id| {
            // The address of the parent must not change the hashes from run to run.
            let site = (1_u64 << 40) - (parent.address() as u32 as u64);
            let args = [random.u64(..)];
            let row = ThreadRow::under(parent, Default::default(), RowKind::Work, id);
            (SiteKey { site, parent, args }, row)
        }));
        let mut cache = SiteCache::with_slots(MOST_SLOTS);
        (rows.iter()).for_each(|(key, row)| cache.insert(key, RowRef::to(row)));
        assert!((rows.iter()).any(|(key, _)| cache.get::<1, false>(key).is_none()));
        for (key, row) in rows.iter().chain(&rows) {
            for _ in 0..DETOURS_PER_MOVE {
                assert_eq!(cache.get::<1, true>(key), Some(RowRef::to(row)));
            }
            assert_eq!(cache.get::<1, false>(key), Some(RowRef::to(row)));
        }
    }
}
