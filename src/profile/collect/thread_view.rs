//! What the collector knows of one thread's recorder.

use std::sync::Arc;

use super::figures::RowFigures;
use super::merged::{self, MergedId};
use crate::model::{Dropped, Header, ThreadTime};
use crate::record::counters::RowReading;
use crate::record::recording::RecorderId;
use crate::record::row::ThreadRow;
use crate::record::summary::ThreadSummary;

/// The vectors are indexed by the thread's row numbers.
pub struct ThreadView {
    pub summary: Arc<ThreadSummary>,
    pub rows: Vec<Arc<ThreadRow>>,
    pub merged_ids: Vec<MergedId>,
    /// Only its owner may write a counter, so a reset remembers the values to subtract.
    at_reset: Vec<RowFigures>,
    lives_at_reset: RowReading,
    dropped_at_reset: [u64; 4],
}

/// How one thread spent its time in scopes, in ticks.
#[derive(Clone, Copy, Default)]
pub struct TimeSpent {
    pub busy: u64,
    pub waiting: u64,
    pub has_calls_at_top_level: bool,
}

/// One row's time on one thread, beside that of its children. These are one table, and not three, since
/// an allocator returns a large block to the system and keeps smaller ones.
#[derive(Clone, Copy, Default)]
pub struct RowTicks {
    pub own: u64,
    pub children: u64,
    /// Of the children that say that they wait.
    pub waits: u64,
}

impl ThreadView {
    pub fn new(summary: Arc<ThreadSummary>) -> Self {
        Self {
            rows: vec![summary.root.clone()],
            merged_ids: vec![merged::ROOT],
            at_reset: Vec::new(),
            lives_at_reset: RowReading::default(),
            dropped_at_reset: [0; 4],
            summary,
        }
    }

    pub fn reset(&mut self, now: u64) {
        for row in &self.rows {
            row.counters.forget_extremes();
        }
        self.at_reset = Vec::from_iter(self.rows.iter().map(|row| RowFigures::read(row, now)));
        self.lives_at_reset = self.summary.lives.read(now);
        self.dropped_at_reset = self.read_dropped();
    }

    pub fn read(&self, id: usize, now: u64) -> RowFigures {
        let mut figures = RowFigures::read(&self.rows[id], now);
        if let Some(earlier) = self.at_reset.get(id) {
            figures.subtract(earlier);
        }
        figures
    }

    /// Each row's time since the reset, which was `run` ticks before `now`.
    ///
    /// The thread goes on while its rows are read, here and at a reset, so a row's time may reach a
    /// little past its parent's. It is cut to fit. The children's times are left at zero.
    pub fn fitted_ticks(&self, now: u64, run: u64) -> Vec<RowTicks> {
        let mut fitted = vec![RowTicks::default(); self.rows.len()];
        for (id, row) in self.rows.iter().enumerate() {
            let earlier = self.at_reset.get(id).map_or(0, |earlier| earlier.ticks);
            let mut ticks = (row.counters.read(now).ticks.saturating_sub(earlier)).min(run);
            let parent = row.parent as usize;
            let extras = self.rows[parent].extras_if_any();
            if id > 0 && !extras.is_some_and(|extras| extras.has_loose_children()) {
                let room = if parent == 0 { run } else { fitted[parent].own };
                ticks = ticks.min(room - fitted[parent].children);
                let siblings_may_overlap = cfg!(not(feature = "nested-event-names"))
                    || extras.is_some_and(|it| it.inner_open.get() | it.inner_ticks.get() != 0);
                fitted[parent].children += if siblings_may_overlap { 0 } else { ticks };
            }
            fitted[id].own = ticks;
        }
        fitted.iter_mut().for_each(|row| row.children = 0);
        fitted
    }

    pub fn name(&self, id: RecorderId) -> String {
        match self.summary.is_mixed() {
            true => "(short-lived threads)".to_owned(),
            false => self.summary.title.numbered(id + 1),
        }
    }

    pub fn time(&self, id: RecorderId, spent: TimeSpent, now: u64, header: &Header) -> ThreadTime {
        let (lives, earlier) = (self.summary.lives.read(now), &self.lives_at_reset);
        let present =
            (lives.ticks.saturating_sub(earlier.ticks)).min(header.run_ticks.unwrap_or(0));
        let title = &self.summary.title;
        let is_flat = cfg!(not(feature = "nested-event-names"));
        ThreadTime {
            name: self.name(id),
            threads: (lives.calls + u64::from(earlier.is_open)).saturating_sub(earlier.calls),
            present: header.duration(present.max(spent.busy + spent.waiting)),
            busy: header.duration(spent.busy),
            waiting: header.duration(spent.waiting),
            scheduling: self
                .summary
                .scheduling()
                .filter(|_| !self.summary.is_mixed()),
            is_helper: title.is_worker && (is_flat || !spent.has_calls_at_top_level),
        }
    }

    pub fn add_dropped(&self, sum: &mut Dropped) {
        let now = self.read_dropped();
        let [too_deep, too_many_rows, trace_full, details] =
            std::array::from_fn(|cause| now[cause] - self.dropped_at_reset[cause]);
        sum.too_deep += too_deep;
        sum.too_many_rows += too_many_rows;
        sum.trace_full += trace_full;
        sum.details += details;
    }

    fn read_dropped(&self) -> [u64; 4] {
        let it = &self.summary.dropped;
        [&it.too_deep, &it.too_many_rows, &it.trace_full, &it.details].map(|count| count.get())
    }
}
