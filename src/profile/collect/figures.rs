//! All that one thread's row holds at one moment, and what it has gained since another.

use smallvec::SmallVec;

use crate::model::{Counts, Header, Metric, Totals};
use crate::record::row::{RowKind, ThreadRow};

/// The fields are those of the row's counters and extras.
#[derive(Clone, Debug, Default)]
pub struct RowFigures {
    pub calls: u64,
    running: u64,
    unfinished: u64,
    counts: Counts,
    pub ticks: u64,
    pub inner_ticks: u64,
    pub visiting_ticks: u64,
    pub lent_ticks: u64,
    pub pool_wait_ticks: u64,
    pub worked_while_waiting: u64,
    pub flow_ticks: u64,
    /// Flows begun here less those ended here. Only its sum over all threads means anything.
    pub open_flows: i64,
    extremes: Option<(u64, u64)>,
    /// Ticks and calls, in order.
    durations: SmallVec<[(u64, u64); 1]>,
    metrics: Vec<(Metric, u64)>,
}

impl RowFigures {
    pub fn read(row: &ThreadRow, now: u64) -> Self {
        let mut durations = SmallVec::from_iter(row.durations.read());
        durations.sort_unstable();
        durations.dedup_by(|(ticks, calls), (kept_ticks, kept_calls)| {
            *kept_calls += if ticks == kept_ticks { *calls } else { 0 };
            ticks == kept_ticks
        });
        let reading = row.counters.read(now);
        let mut figures = Self {
            calls: reading.calls,
            running: reading.is_open.into(),
            counts: reading.counts,
            ticks: reading.ticks,
            extremes: reading.extremes,
            durations,
            ..Self::default()
        };
        if let Some(extras) = row.extras_if_any() {
            figures.running += extras.inner_open.get();
            figures.unfinished = extras.unfinished.get();
            figures.inner_ticks = extras.inner_ticks.get();
            figures.visiting_ticks = extras.visiting.read(now).0;
            figures.lent_ticks = extras.lent.read(now).0;
            figures.pool_wait_ticks = extras.pool_wait.read(now).0;
            figures.worked_while_waiting = extras.worked_while_waiting.get();
            figures.flow_ticks = extras.flow_ticks.get();
            figures.metrics = extras.metrics.read().collect();
            if let (untimed @ 1.., counts) = extras.repeats.read() {
                figures.calls += untimed;
                figures.counts = figures.counts.plus(counts);
                figures.metrics.push((Metric::UntimedCalls, untimed));
            }
        }
        if row.kind == RowKind::Flow {
            figures.calls = (row.extras_if_any()).map_or(0, |extras| extras.flows_ended.get());
            figures.open_flows = reading.calls.wrapping_sub(figures.calls) as i64;
        }
        figures
    }

    /// Leaves what happened after `earlier`. A call that was running then still counts.
    pub fn subtract(&mut self, earlier: &Self) {
        for (figure, earlier) in [
            (
                &mut self.calls,
                earlier.calls.saturating_sub(earlier.running),
            ),
            (&mut self.unfinished, earlier.unfinished),
            (&mut self.ticks, earlier.ticks),
            (&mut self.inner_ticks, earlier.inner_ticks),
            (&mut self.visiting_ticks, earlier.visiting_ticks),
            (&mut self.pool_wait_ticks, earlier.pool_wait_ticks),
            (&mut self.worked_while_waiting, earlier.worked_while_waiting),
            (&mut self.lent_ticks, earlier.lent_ticks),
            (&mut self.flow_ticks, earlier.flow_ticks),
        ] {
            *figure = figure.saturating_sub(earlier);
        }
        for (metric, count) in earlier.counts.iter() {
            (self.counts).set(metric, self.counts.get(metric).wrapping_sub(count));
        }
        subtract_by_key(&mut self.durations, &earlier.durations, |_| true);
        subtract_by_key(&mut self.metrics, &earlier.metrics, Metric::is_sum);
        if earlier.running > 0 {
            // The quick exit of a call does not look for a reset, and gives its whole duration.
            let most = self.ticks + self.inner_ticks;
            self.extremes = (self.extremes).map(|(a, b)| (a.min(most), b.min(most)));
            (self.durations.iter_mut()).for_each(|(ticks, _)| *ticks = most.min(*ticks));
        }
    }

    pub fn queued(&self) -> u64 {
        let queued = self.metrics.iter().find(|(it, _)| *it == Metric::Queued);
        queued.map_or(0, |&(_, ticks)| ticks)
    }

    /// Does nothing if nothing has happened, so that the row can be told to be unused.
    pub fn add_to(&self, totals: &mut Totals, kind: RowKind, header: &Header) {
        // Without nesting, a call inside another of its row is a recursion, and counts once.
        let is_nested = cfg!(feature = "nested-event-names");
        let inner_ticks = if is_nested { self.inner_ticks } else { 0 };
        let ticks = self.ticks + inner_ticks + self.flow_ticks;
        let open_calls = self.running + self.unfinished;
        if self.calls | open_calls | ticks == 0 && self.counts == Counts::ZERO {
            return;
        }
        totals.is_side_by_side |= kind == RowKind::Flow || inner_ticks + self.flow_ticks > 0;
        totals.add_calls(self.calls, kind == RowKind::Wait);
        let basic = [(Metric::OpenCalls, open_calls), (Metric::Time, ticks)];
        let extremes = (self.extremes.into_iter())
            .flat_map(|(least, most)| [(Metric::Shortest, least), (Metric::Longest, most)]);
        let further = self.counts.iter().chain(self.metrics.iter().copied());
        for (metric, value) in basic.into_iter().chain(extremes).chain(further) {
            totals.merge(metric, value);
        }
        for &(ticks, calls) in &self.durations {
            totals.durations.record(header.seconds(ticks), calls);
        }
    }
}

/// `later` is in the order of its keys, and has all those of `earlier`.
fn subtract_by_key<K: Ord + Copy>(
    later: &mut [(K, u64)],
    earlier: &[(K, u64)],
    is_sum: impl Fn(K) -> bool,
) {
    for &(key, value) in earlier.iter().filter(|&&(key, _)| is_sum(key)) {
        if let Ok(at) = later.binary_search_by_key(&key, |&(key, _)| key) {
            later[at].1 = later[at].1.saturating_sub(value);
        }
    }
}
