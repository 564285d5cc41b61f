//! Whether asking for help has been paying.
//!
//! It costs time to wake a helper, and far more to wait for one that has lost its core in the
//! middle of a part. A thread that has lost more than it gained works alone until that is repaid.

/// Working alone repays this share of its time, so in the long run help costs no more than that.
const TOLERATED_LOSS: f64 = 0.02;

/// The most seconds that are remembered either way. It is about one turn of the scheduler: a single
/// such wait does not end a run of gains, and a second does.
const LIMIT: f64 = 0.005;

#[derive(Clone, Copy, Default)]
pub struct Ledger {
    /// The seconds that helpers have saved, less those that they have cost.
    balance: f64,
}

impl Ledger {
    pub fn allows_asking(self) -> bool {
        self.balance >= 0.0
    }

    pub fn worked_alone(&mut self, seconds: f64) {
        self.add(TOLERATED_LOSS * seconds);
    }

    /// Books an operation that took `seconds` in all, of which the caller spent `own_seconds` on its
    /// `own_share` of the work.
    pub fn asked(&mut self, seconds: f64, own_seconds: f64, own_share: f64) {
        // A caller that got none of the work was kept from its core, and gained nothing.
        let alone = if own_share > 0.0 {
            own_seconds / own_share
        } else {
            0.0
        };
        self.add(alone - seconds);
    }

    fn add(&mut self, seconds: f64) {
        self.balance = (self.balance + seconds).clamp(-LIMIT, LIMIT);
    }
}

#[cfg(test)]
mod tests {
    use super::Ledger;

    const MS: f64 = 1e-3;

    #[test]
    fn a_wait_for_a_helper_is_repaid_by_fifty_times_as_much_work_alone() {
        let mut ledger = Ledger::default();
        // Alone it would have taken 2 ms.
        ledger.asked(3.0 * MS, 1.0 * MS, 0.5);
        ledger.worked_alone(49.0 * MS);
        assert!(!ledger.allows_asking());
        ledger.worked_alone(2.0 * MS);
        assert!(ledger.allows_asking());
    }

    #[test]
    fn a_long_run_of_gains_covers_one_stall_but_not_two() {
        let mut ledger = Ledger::default();
        (0..1000).for_each(|_| ledger.asked(1.0 * MS, 1.0 * MS, 0.5));
        ledger.asked(6.0 * MS, 1.0 * MS, 0.5);
        assert!(ledger.allows_asking());
        ledger.asked(6.0 * MS, 1.0 * MS, 0.5);
        assert!(!ledger.allows_asking());
    }
}
