//! Finds a row from a call site and the bare values of its shape, with no text involved.

use std::{mem, ptr};

use super::call::{MAX_SHAPE_ARGS, Site};
use super::rows::RowId;

const FEWEST_SLOTS: usize = 128;

/// 4 MiB. The cache starts afresh rather than grow past this.
const MOST_SLOTS: usize = 1 << 16;

/// Odd numbers with well mixed bits, one for each word of a key.
const MULTIPLIERS: [u64; MAX_SHAPE_ARGS + 1] = [
    0x9e37_79b9_7f4a_7c15,
    0xbf58_476d_1ce4_e5b9,
    0x94d0_49bb_1331_11eb,
    0xd6e8_feb8_6659_fd93,
    0xff51_afd7_ed55_8ccd,
    0xc4ce_b9fe_1a85_ec53,
    0x2545_f491_4f6c_dd1d,
];

/// A hash table with linear probing. A general one takes twice the instructions for a hit.
pub struct SiteCache {
    slots: Box<[Slot]>,
    used: usize,
}

/// A site always has the same number of arguments, so only those are compared.
#[derive(Clone, Copy)]
pub struct Key<const N: usize> {
    site: usize,
    parent: RowId,
    args: [u64; N],
}

/// Empty if `site` is 0.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Slot {
    site: usize,
    parent: RowId,
    row: RowId,
    args: [u64; MAX_SHAPE_ARGS],
}

impl<const N: usize> Key<N> {
    #[inline(always)]
    pub fn new(site: &'static Site, parent: RowId, args: [u64; N]) -> Self {
        const { assert!(N <= MAX_SHAPE_ARGS, "a shape has at most six arguments") };
        Self {
            site: ptr::from_ref(site).addr(),
            parent,
            args,
        }
    }

    /// A sum of products, so that constant arguments fold and missing ones count as zero.
    #[inline(always)]
    fn hash(&self) -> usize {
        let mut sum =
            (self.site as u64 ^ u64::from(self.parent) << 24).wrapping_mul(MULTIPLIERS[0]);
        for (arg, multiplier) in self.args.iter().zip(&MULTIPLIERS[1..]) {
            sum = sum.wrapping_add(arg.wrapping_mul(*multiplier));
        }
        (sum >> 48) as usize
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
            slots: vec![Slot::default(); count].into(),
            used: 0,
        }
    }

    /// Looks in the one slot where the key most likely is.
    #[inline(always)]
    pub fn get_quickly<const N: usize>(&self, key: &Key<N>) -> Option<RowId> {
        let slot = self
            .slots
            .get(key.hash() & self.slots.len().wrapping_sub(1))?;
        key.is_in(slot).then_some(slot.row)
    }

    pub fn get<const N: usize>(&self, key: &Key<N>) -> Option<RowId> {
        let slot = &self.slots[self.position(key)];
        key.is_in(slot).then_some(slot.row)
    }

    pub fn insert<const N: usize>(&mut self, key: &Key<N>, row: RowId) {
        if 4 * self.used >= self.slots.len() {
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

    fn put(&mut self, slot: Slot) {
        let key = Key {
            site: slot.site,
            parent: slot.parent,
            args: slot.args,
        };
        self.slots[self.position(&key)] = slot;
        self.used += 1;
    }

    /// The key's slot, or the empty one where it belongs.
    fn position<const N: usize>(&self, key: &Key<N>) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = key.hash() & mask;
        while self.slots[at].site != 0 && !key.is_in(&self.slots[at]) {
            at = (at + 1) & mask;
        }
        at
    }

    fn make_room(&mut self) {
        if self.slots.len() == MOST_SLOTS {
            *self = Self::new();
        } else {
            let old = mem::replace(self, Self::with_slots(2 * self.slots.len()));
            old.slots
                .iter()
                .filter(|slot| slot.site != 0)
                .for_each(|&slot| self.put(slot));
        }
    }
}
