//! Joins begin and end events into whole spans, in place.

use super::spans::{Extra, Span, Spans};
use super::tracks::TrackId;
use crate::calls::{Irregular, TextId, Warnings};

/// Leaves every span in `spans.whole`, on the track where it is to be shown.
pub fn pair(spans: &mut Spans, warnings: &mut Warnings) {
    let mut threads = std::mem::take(&mut spans.thread_edges);
    let mut chains = std::mem::take(&mut spans.chain_edges);
    if threads.is_empty() && chains.is_empty() {
        return;
    }
    let mut last_seen = vec![i64::MIN; spans.tracks.len()];
    let mut see = |track: TrackId, time: i64| {
        let last = &mut last_seen[track as usize];
        *last = time.max(*last);
        *last == time
    };
    let mut is_in_time_order = true;
    for edge in &threads {
        is_in_time_order &= see(edge.track, edge.start);
    }
    for edge in &chains {
        see(edge.track, edge.start);
    }
    for span in &spans.whole {
        see(span.track, span.end);
    }

    if !is_in_time_order {
        threads.sort_unstable_by_key(|edge| (edge.start, edge.order));
    }
    let mut stacks = vec![Vec::new(); spans.tracks.len()];
    for at in 0..threads.len() {
        let open = &mut stacks[threads[at].track as usize];
        pair_with_innermost(&mut threads, at, open, warnings);
    }

    let mut open = Vec::new();
    chains.sort_unstable_by_key(|edge| (edge.track, edge.name, edge.order));
    for chain in chains.chunk_by_mut(|a, b| (a.track, a.name) == (b.track, b.name)) {
        pair_neighbours(chain, &mut open);
        chain.sort_unstable_by_key(|edge| (edge.start, edge.order));
        open.clear();
        (0..chain.len()).for_each(|at| pair_with_innermost(chain, at, &mut open, warnings));
    }

    for mut paired in [threads, chains] {
        paired.retain(|edge| edge.end != Span::SPENT);
        paired.shrink_to_fit();
        for span in &mut paired {
            if span.end == Span::BEGINS {
                warnings.count(Irregular::BeginWithoutEnd);
                span.end = last_seen[span.track as usize];
                span.extra = spans.store(Extra {
                    is_open: true,
                    ..spans.extras[span.extra as usize]
                });
            }
            span.track = spans.tracks.home(span.track);
        }
        if paired.len() > spans.whole.len() {
            std::mem::swap(&mut paired, &mut spans.whole);
        }
        spans.whole.extend(paired);
    }
}

/// Pairs by position in the file, as clang's `Source` events must be where their times are equal.
fn pair_neighbours(edges: &mut [Span], waiting: &mut Vec<usize>) {
    waiting.clear();
    for at in 0..edges.len() {
        let edge = edges[at];
        let is_closed_by_edge = |&mut begin: &mut usize| {
            edge.end == Span::ENDS
                && edges[begin].end == Span::BEGINS
                && edges[begin].start <= edge.start
        };
        match waiting.pop_if(is_closed_by_edge) {
            Some(begin) => (edges[begin].end, edges[at].end) = (edge.start, Span::SPENT),
            None => waiting.push(at),
        }
    }
}

/// Gives an end to the innermost open begin, whatever its name.
#[inline]
fn pair_with_innermost(
    edges: &mut [Span],
    at: usize,
    open: &mut Vec<usize>,
    warnings: &mut Warnings,
) {
    let edge = edges[at];
    if edge.end == Span::BEGINS {
        open.push(at);
    } else if edge.end == Span::ENDS {
        edges[at].end = Span::SPENT;
        let Some(begin) = open.pop().map(|begin| &mut edges[begin]) else {
            return warnings.count(Irregular::EndWithoutBegin);
        };
        begin.end = edge.start;
        if edge.name != begin.name && edge.name != TextId::default() {
            warnings.count(Irregular::EndNameDiffers);
        }
    }
}
