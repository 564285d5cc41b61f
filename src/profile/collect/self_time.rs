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

use super::figures::RowFigures;
use super::thread_view::{RowTicks, ThreadView, TimeSpent};
use crate::record::row::RowKind;

/// One row on one thread.
pub struct OwnTime {
    pub id: usize,
    pub figures: RowFigures,
    /// Waiting for guests included.
    pub self_ticks: u64,
    /// The time of the children that say that they wait.
    waits: u64,
}

/// Shows each row of a thread to `take`, children before their parent.
pub fn of_thread(
    thread: &ThreadView,
    now: u64,
    run: u64,
    mut take: impl FnMut(OwnTime),
) -> TimeSpent {
    let mut fitted = thread.fitted_ticks(now, run);
    let mut spent = TimeSpent::default();
    for (id, row) in thread.rows.iter().enumerate().skip(1).rev() {
        let mut figures = thread.read(id, now);
        let RowTicks {
            own,
            children,
            waits,
        } = fitted[id];
        figures.ticks = own;
        let self_ticks = if cfg!(feature = "nested-event-names") {
            let siblings = &mut fitted[row.parent as usize];
            siblings.children += figures.ticks + figures.inner_ticks;
            siblings.waits += if row.kind == RowKind::Wait {
                figures.ticks
            } else {
                0
            };
            unexplained(&mut figures, children)
        } else {
            figures.ticks + figures.flow_ticks.saturating_sub(figures.queued())
        };
        match row.kind {
            RowKind::Wait => spent.waiting += self_ticks,
            _ => spent.busy += self_ticks,
        }
        spent.has_calls_at_top_level |=
            row.depth == 1 && row.kind != RowKind::Flow && figures.calls > 0;
        take(OwnTime {
            id,
            figures,
            self_ticks,
            waits,
        });
    }
    if cfg!(not(feature = "nested-event-names")) {
        // Rows overlap, but the root has the time in which any was open.
        spent.waiting = spent.waiting.min(fitted[0].own);
        spent.busy = fitted[0].own - spent.waiting;
    }
    spent
}

fn unexplained(figures: &mut RowFigures, children_ticks: u64) -> u64 {
    let in_calls = figures.ticks + figures.inner_ticks;
    let spent = in_calls + figures.guest_ticks + figures.outside_ticks;
    let explained = children_ticks + figures.lent_ticks;
    if in_calls == 0 {
        // A visit is booked when it ends. One still going on has lasted as long as its scopes.
        figures.guest_ticks += explained.saturating_sub(spent);
    }
    spent.saturating_sub(explained)
}

/// What all threads say about the work handed out under one row.
#[derive(Default)]
pub struct Waiting {
    busiest_guest: u64,
    /// The share of that time in which owners did the work themselves, or said that they waited.
    accounted_for: u64,
    /// Each thread that made calls of the row, with its self time.
    owners: Vec<(usize, u64)>,
}

impl Waiting {
    pub fn add(&mut self, thread: usize, own: &OwnTime) {
        self.busiest_guest = self.busiest_guest.max(own.figures.guest_ticks);
        if own.figures.ticks > 0 {
            self.accounted_for += own.figures.outside_ticks + own.waits;
            self.owners.push((thread, own.self_ticks));
        }
    }

    /// Each owner, with how much of its self time was waiting.
    pub fn by_thread(self) -> impl Iterator<Item = (usize, u64)> {
        let mut left = self.busiest_guest.saturating_sub(self.accounted_for);
        self.owners.into_iter().map(move |(thread, self_ticks)| {
            let ticks = left.min(self_ticks);
            left -= ticks;
            (thread, ticks)
        })
    }
}
