//! Joins begin and end events into whole spans, in place.

use super::spans::{Extra, Span, Spans};
use crate::calls::{Irregular, TextId, Warnings};

/// Leaves every span in `spans.whole`, on the track where it is to be shown.
pub fn pair(spans: &mut Spans, warnings: &mut Warnings) {
    let mut threads = std::mem::take(&mut spans.thread_edges);
    let mut chains = std::mem::take(&mut spans.chain_edges);
    if threads.is_empty() && chains.is_empty() {
        return;
    }
    let mut last_seen = vec![i64::MIN; spans.tracks.len()];
    for edge in threads.iter().chain(&chains) {
        let last = &mut last_seen[edge.track as usize];
        *last = edge.start.max(*last);
    }
    for span in &spans.whole {
        let last = &mut last_seen[span.track as usize];
        *last = span.end.max(*last);
    }

    let mut stack = Vec::new();
    threads.sort_unstable_by_key(|edge| (edge.track, edge.start, edge.order));
    for thread in threads.chunk_by_mut(|a, b| a.track == b.track) {
        pair_in_order(thread, &mut stack, warnings);
    }
    chains.sort_unstable_by_key(|edge| (edge.track, edge.name, edge.order));
    for chain in chains.chunk_by_mut(|a, b| (a.track, a.name) == (b.track, b.name)) {
        pair_neighbours(chain, &mut stack);
        chain.sort_unstable_by_key(|edge| (edge.start, edge.order));
        pair_in_order(chain, &mut stack, warnings);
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

/// Gives each end to the innermost open begin, whatever its name.
fn pair_in_order(edges: &mut [Span], open: &mut Vec<usize>, warnings: &mut Warnings) {
    open.clear();
    for at in 0..edges.len() {
        let edge = edges[at];
        if edge.end == Span::BEGINS {
            open.push(at);
        } else if edge.end == Span::ENDS {
            edges[at].end = Span::SPENT;
            let Some(begin) = open.pop().map(|begin| &mut edges[begin]) else {
                warnings.count(Irregular::EndWithoutBegin);
                continue;
            };
            begin.end = edge.start;
            if edge.name != begin.name && edge.name != TextId::default() {
                warnings.count(Irregular::EndNameDiffers);
            }
        }
    }
}
