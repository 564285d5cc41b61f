//! Works out the time that no child explains, when children may run on other threads.
//!
//! ```text
//! owner    |-------- frame --------|      frame: 10 ticks of wall time
//!          | own |     waiting     |      3 of its own, 7 waiting
//! guest 1        |.| pulse | pulse |      1 + 6
//! guest 2        |..|  pulse  |           2 + 3
//! ```
//!
//! The self time of `frame` is 3 + 1 + 2. The owner's wait is not observed, since a pool does it.
//! It is taken to be as long as the busiest guest worked, which needs no shared counter.

use std::sync::Arc;

use crate::record::counters::Reading;
use crate::record::rows::Row;

/// Each row's number, reading and self time on this one lane, waiting included.
pub fn of_lane(
    rows: &[Arc<Row>],
    read: impl Fn(usize) -> Reading,
) -> impl Iterator<Item = (usize, Reading, u64)> {
    let mut children_ticks = vec![0_u64; rows.len()];
    // Backwards, so that children come before their parent.
    (1..rows.len()).rev().map(move |id| {
        let mut reading = read(id);
        if cfg!(not(feature = "nested-event-names")) {
            return (id, reading, reading.ticks);
        }
        let in_calls = reading.ticks + reading.inner_ticks;
        children_ticks[rows[id].parent as usize] += in_calls;
        let spent = in_calls + reading.guest_ticks + reading.outside_ticks;
        let explained = children_ticks[id] + reading.lent_ticks;
        if in_calls == 0 {
            // A visit is booked when it ends. One still going on has lasted as long as its scopes.
            reading.guest_ticks += explained.saturating_sub(spent);
        }
        (id, reading, spent.saturating_sub(explained))
    })
}

/// What all lanes say about the work handed out under one row.
#[derive(Default)]
pub struct Waiting {
    busiest_guest: u64,
    /// The share of that work which owners did themselves instead of waiting.
    done_by_owners: u64,
    /// Self time on lanes that only ever were guests, which cannot be waiting.
    guests_self_ticks: u64,
}

impl Waiting {
    pub fn add(&mut self, reading: &Reading, self_ticks: u64) {
        self.busiest_guest = self.busiest_guest.max(reading.guest_ticks);
        if reading.ticks == 0 {
            self.guests_self_ticks += self_ticks;
        } else {
            self.done_by_owners += reading.outside_ticks;
        }
    }

    /// How much of the row's self time, summed over all lanes, was waiting.
    pub fn ticks(&self, self_ticks: u64) -> u64 {
        let owners_self_ticks = self_ticks.saturating_sub(self.guests_self_ticks);
        self.busiest_guest
            .saturating_sub(self.done_by_owners)
            .min(owners_self_ticks)
    }
}
