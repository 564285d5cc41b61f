//! Copies out the calls around an incident, and says from them what other threads did meanwhile.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::incidents::{Incident, Incidents};
use super::{LateCall, Window};
use crate::model::span::{Outcome, Span, SpanKind};

/// A stretch keeps its longest spans.
const MOST_SPANS: usize = 500;

/// For that, a span during the late call counts as so many times as long as one before it.
const WORTH_OF_LATE_PART: u64 = 32;

/// With more stretches than this over all rows, those of the mildest incidents are given up.
const MOST_STRETCHES: usize = 128;

/// How many other threads are told of.
const MOST_THREADS: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Stretch {
    /// In the order of a window.
    pub spans: Vec<Span>,
    pub left_out: u64,
}

/// Gives a stretch to each incident that began in `window`.
pub(super) fn keep_around<'a>(rows: impl Iterator<Item = &'a mut Incidents>, window: &Window) {
    let mut all: Vec<(usize, &mut Incident)> = Vec::new();
    for Incidents { kept, .. } in rows {
        kept.sort_by_key(|it| Reverse(it.worst_excess));
        let ranks = (0..kept.len()).map(|at| {
            let cause = kept[at].verdict.cause();
            kept[..at]
                .iter()
                .filter(|it| it.verdict.cause() == cause)
                .count()
        });
        all.extend(Vec::from_iter(ranks).into_iter().zip(kept));
    }
    // The worst of each cause come first, then the second worst.
    all.sort_by_key(|(rank, incident)| (*rank, Reverse(incident.worst_excess)));
    for (at, (_, incident)) in all.into_iter().enumerate() {
        if at >= MOST_STRETCHES {
            incident.stretch = Some(Arc::default());
        }
        (incident.stretch)
            .get_or_insert_with(|| Arc::new(Stretch::around(&incident.first, window)));
    }
}

impl Stretch {
    fn around(call: &LateCall, window: &Window) -> Self {
        let is_in_it = |span: &Span| span.end > call.needs_from() && span.start < call.span.end;
        let mut spans = Vec::from_iter(window.spans().filter(|(_, span)| is_in_it(span)));
        let left_out = spans.len().saturating_sub(MOST_SPANS);
        if left_out > 0 {
            let worth = |span: &Span| match span.end > call.counts_from {
                true => span.duration().saturating_mul(WORTH_OF_LATE_PART),
                false => span.duration(),
            };
            // Of equals, the outer is kept.
            spans.select_nth_unstable_by_key(MOST_SPANS, |&(at, span)| (Reverse(worth(span)), at));
            spans.truncate(MOST_SPANS);
            spans.sort_unstable_by_key(|&(at, _)| at);
        }
        Self {
            spans: spans.into_iter().map(|(_, &span)| span).collect(),
            left_out: left_out as u64,
        }
    }

    /// For each other thread, the innermost row that it was in for most of `stall`.
    ///
    /// Those that worked come first, and of those the one that stopped nearest to the stall's end,
    /// as the holder of a lock does.
    pub fn meanwhile(&self, stall: &Span) -> Vec<Span> {
        let is_other = |span: &&Span| {
            let is_on_thread = !matches!(span.kind, SpanKind::Flow(_));
            is_on_thread && span.thread != stall.thread && span.row != Window::NO_ROW
        };
        // By thread and row: the time, the position of the first span, and the last span.
        let mut rows = BTreeMap::<_, (u64, usize, Span)>::new();
        for (at, span) in self.spans.iter().filter(is_other).enumerate() {
            if let Some(times) = span.within(&stall.times()) {
                let key = (
                    span.thread,
                    span.row,
                    span.kind.is_call(),
                    span.kind.waits(),
                );
                let (time, _, last) = rows.entry(key).or_insert((0, at, *span));
                (*time, *last) = (*time + times.end - times.start, *span);
            }
        }
        let mut found = Vec::from_iter(rows.into_values().filter(|it| it.0 * 2 > stall.duration()));
        found.sort_by_key(|&(time, at, span)| (span.thread, time, Reverse(at)));
        found.dedup_by_key(|(.., span)| span.thread);
        found.sort_by_key(|(.., span)| {
            (
                span.kind.waits(),
                span.outcome == Outcome::Open,
                span.end.abs_diff(stall.end),
            )
        });
        (found.into_iter().take(MOST_THREADS).map(|(.., span)| span)).collect()
    }
}
