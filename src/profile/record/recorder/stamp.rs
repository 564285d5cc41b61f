//! The word by which a guard finds its recorder again.

use std::sync::atomic::{AtomicU64, Ordering};

/// Which recorder began a call, and what the call's end must do. One comparison checks it all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    /// No recorder's.
    pub const NONE: Self = Self(0);

    /// Its entry is in the journal, so its exit must follow.
    pub const TRACED: Self = Self(1);

    /// It has a budget, or reads counters.
    pub const METERED: Self = Self(2);

    /// It began while its thread was waiting for a pool.
    pub const WHILE_WAITING: Self = Self(4);

    const FLAG_BITS: u32 = 3;

    pub fn unique() -> Self {
        static RECORDERS: AtomicU64 = AtomicU64::new(1);
        Self(RECORDERS.fetch_add(1, Ordering::Relaxed) << Self::FLAG_BITS)
    }

    pub fn is_of_same_recorder(self, other: Self) -> bool {
        (self.0 ^ other.0) >> Self::FLAG_BITS == 0
    }

    #[must_use]
    pub fn with(self, flag: Self, is_set: bool) -> Self {
        Self(self.0 & !flag.0 | if is_set { flag.0 } else { 0 })
    }

    #[inline(always)]
    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}
