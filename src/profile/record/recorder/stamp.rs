//! The word by which a guard finds its recorder again.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};

/// Which recorder began a call, and what the call's end must do. One comparison checks it all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(NonZeroU64);

/// One bit of a [`Stamp`].
#[derive(Clone, Copy)]
pub struct StampFlag(u64);

impl Stamp {
    /// No recorder's.
    pub const NONE: Self = Self(NonZeroU64::MAX);

    /// Its entry is in the journal, so its exit must follow.
    pub const TRACED: StampFlag = StampFlag(1);

    /// It has a budget, or reads counters.
    pub const METERED: StampFlag = StampFlag(2);

    /// It began while its thread was waiting for a pool.
    pub const WHILE_WAITING: StampFlag = StampFlag(4);

    const FLAG_BITS: u32 = 3;

    pub fn unique() -> Self {
        static RECORDERS: AtomicU64 = AtomicU64::new(1);
        Self::of(RECORDERS.fetch_add(1, Ordering::Relaxed) << Self::FLAG_BITS)
    }

    fn of(bits: u64) -> Self {
        NonZeroU64::new(bits).map_or(Self::NONE, Self)
    }

    pub fn is_of_same_recorder(self, other: Self) -> bool {
        (self.0.get() ^ other.0.get()) >> Self::FLAG_BITS == 0
    }

    #[must_use]
    pub fn with(self, StampFlag(bit): StampFlag, is_set: bool) -> Self {
        Self::of(self.0.get() & !bit | if is_set { bit } else { 0 })
    }

    pub fn has(self, StampFlag(bit): StampFlag) -> bool {
        self.0.get() & bit != 0
    }
}
