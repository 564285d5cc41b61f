//! Finds, from one thread's counters, for how long each of its rows was the innermost.

use std::sync::atomic::Ordering;

use super::figures::RowFigures;
use super::thread_view::{RowTicks, ThreadView, TimeSpent};
use crate::model::time::ThreadPart;
use crate::record::row::RowKind;

/// One row on one thread.
pub struct OwnTime {
    pub id: usize,
    pub figures: RowFigures,
    pub part: ThreadPart,
    /// The row's self waiting on this thread.
    pub waiting: u64,
}

/// Shows each row of a thread to `take`, children before their parent.
pub fn of_thread(
    thread: &ThreadView,
    now: u64,
    run: Option<u64>,
    mut take: impl FnMut(OwnTime),
) -> TimeSpent {
    let mut fitted = run.map_or_else(
        || thread.raised_ticks(now),
        |run| thread.fitted_ticks(now, run),
    );
    let mut spent = TimeSpent::default();
    for (id, row) in thread.rows.iter().enumerate().skip(1).rev() {
        let mut figures = thread.read(id, now);
        let RowTicks {
            own,
            children,
            waits,
        } = fitted[id];
        figures.ticks = own;
        let innermost = if cfg!(feature = "nested-event-names") {
            let in_calls = own + figures.inner_ticks;
            let siblings = &mut fitted[row.parent as usize];
            siblings.children += in_calls;
            siblings.waits += if row.kind == RowKind::Wait {
                in_calls
            } else {
                0
            };
            (in_calls + figures.visiting_ticks).saturating_sub(children + figures.lent_ticks)
        } else {
            own + figures.flow_ticks.saturating_sub(figures.queued())
        };
        let working = if row.kind == RowKind::Wait {
            0
        } else {
            innermost
        };
        let for_pool = (figures.pool_wait_ticks).saturating_sub(figures.worked_while_waiting);
        let waiting = innermost - working + for_pool;
        let part = ThreadPart {
            is_caller: row.kind == RowKind::Work && own > 0,
            working,
            visiting: figures.visiting_ticks,
            in_waits: waits,
            has_marked_waits: (row.extras_if_any())
                .is_some_and(|it| it.has_waited_for_pool.load(Ordering::Relaxed)),
        };
        spent.busy += part.working;
        spent.waiting += waiting;
        spent.has_calls_at_top_level |=
            row.depth == 1 && row.kind != RowKind::Flow && figures.calls > 0;
        take(OwnTime {
            id,
            figures,
            part,
            waiting,
        });
    }
    if cfg!(not(feature = "nested-event-names")) {
        // Rows overlap, but the root has the time in which any was open.
        spent.waiting = spent.waiting.min(fitted[0].own);
        spent.busy = fitted[0].own - spent.waiting;
    }
    spent
}
