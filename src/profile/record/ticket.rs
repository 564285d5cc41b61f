//! All that a guard knows of its call, in two words so that it stays in registers.

use std::sync::atomic::{AtomicU32, Ordering};

use super::rows::RowId;

/// Its entry is in the journal, so its exit must follow.
const TRACED: u64 = 1 << 30;

/// It must not take the quick exit, which assumes the time-stamp counter.
const SLOW: u64 = 1 << 31;

const ROW: u64 = TRACED - 1;

/// Tells a thread's use of a lane from every other, so that no lane takes another's tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Issuer(u64);

#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    /// The issuer in the upper half; flags and row in the lower.
    id: u64,
    pub start: u64,
}

impl Issuer {
    pub fn new() -> Self {
        static ISSUERS: AtomicU32 = AtomicU32::new(0);
        Self(u64::from(ISSUERS.fetch_add(1, Ordering::Relaxed)) << 32)
    }

    #[inline(always)]
    pub fn issue(self, row: RowId, start: u64) -> Ticket {
        Ticket {
            id: self.0 | u64::from(row),
            start,
        }
    }

    pub fn issued(self, ticket: Ticket) -> bool {
        (ticket.id ^ self.0) >> 32 == 0
    }

    #[inline(always)]
    pub fn issued_quick(self, ticket: Ticket) -> bool {
        ticket.id ^ self.0 < SLOW
    }
}

impl Ticket {
    #[inline(always)]
    pub fn traced(self) -> Self {
        Self {
            id: self.id | TRACED,
            ..self
        }
    }

    pub fn slow(self) -> Self {
        Self {
            id: self.id | SLOW,
            ..self
        }
    }

    #[inline(always)]
    pub fn is_traced(self) -> bool {
        self.id & TRACED != 0
    }

    #[inline(always)]
    pub fn row(self) -> RowId {
        (self.id & ROW) as RowId
    }
}
