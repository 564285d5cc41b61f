//! Pairs `b` and `e` events, and takes apart spans that share an id but run side by side.
//!
//! By the format, spans with one id nest. But Node gives every `console.time` the id 0, and
//! tracing-chrome gives every span the id of its root.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::pair::names_agree;
use super::spans::{Span, Spans};
use super::tracks::Tracks;
use crate::calls::{Irregular, TextId, Warnings};

/// Gives each end to the latest begin with its id and name.
pub fn pair(edges: &mut [Span], warnings: &mut Warnings) {
    name_ends(edges);
    let mut open = Vec::new();
    edges.sort_unstable_by_key(|edge| (edge.track, edge.name, edge.order));
    for chain in edges.chunk_by_mut(|a, b| (a.track, a.name) == (b.track, b.name)) {
        // First by position in the file, as clang's `Source` events need where times are equal.
        pair_in_order(chain, &mut open);
        chain.sort_unstable_by_key(|edge| (edge.start, edge.order));
        pair_in_order(chain, &mut open);
        for stray in chain.iter_mut().filter(|edge| edge.end == Span::ENDS) {
            stray.end = Span::SPENT;
            warnings.count(Irregular::EndWithoutBegin);
        }
    }
}

/// An end with no name is that of the innermost open span of its id.
fn name_ends(edges: &mut [Span]) {
    let is_nameless_end = |edge: &Span| edge.end == Span::ENDS && edge.name == TextId::default();
    if !edges.iter().any(is_nameless_end) {
        return;
    }
    edges.sort_unstable_by_key(|edge| (edge.track, edge.start, edge.order));
    for chain in edges.chunk_by_mut(|a, b| a.track == b.track) {
        let mut open = Vec::new();
        for edge in chain {
            if edge.end == Span::BEGINS {
                open.push(edge.name);
            } else if let Some(name) = open.pop_if(|&mut name| names_agree(name, edge.name)) {
                edge.name = name;
            }
        }
    }
}

fn pair_in_order(edges: &mut [Span], waiting: &mut Vec<usize>) {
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
            None if matches!(edge.end, Span::BEGINS | Span::ENDS) => waiting.push(at),
            None => {}
        }
    }
}

/// Moves what does not nest on its chain to lanes of its own. `paired` is as [`pair`] sorted it.
pub fn separate(paired: &mut [Span], spans: &mut Spans, warnings: &mut Warnings) {
    for chain in paired.chunk_by_mut(|a, b| a.track == b.track) {
        if chain.len() == 1 || spans.tracks.home(chain[0].track) != chain[0].track {
            continue;
        }
        let mut concurrent = names_that_cross(chain);
        if !concurrent.is_empty() || spans.ids_are_of_roots {
            for of_name in chain.chunk_by_mut(|a, b| a.name == b.name) {
                if end_in_turn(of_name, warnings) {
                    concurrent.insert(of_name[0].name);
                }
            }
        }
        let mut moved = Vec::from_iter(chain.iter_mut().filter(|it| concurrent.contains(&it.name)));
        moved
            .iter()
            .for_each(|_| warnings.count(Irregular::SharedId));
        put_on_lanes(&mut moved, &mut spans.tracks);
    }
}

/// The names of spans that begin inside another and end after it.
fn names_that_cross(chain: &[Span]) -> HashSet<TextId> {
    let mut extents = Vec::from_iter(chain.iter().map(|it| (it.start, Reverse(it.end), it.name)));
    extents.sort_unstable();
    let (mut names, mut open_ends) = (HashSet::default(), Vec::new());
    for (start, Reverse(end), name) in extents {
        while open_ends.pop_if(|around| *around <= start).is_some() {}
        if open_ends.last().is_some_and(|&around| around < end) {
            names.insert(name);
        } else {
            open_ends.push(end);
        }
    }
    names
}

/// If spans of one name overlap, has them end in the order that they began, and returns true.
fn end_in_turn(spans: &mut [Span], warnings: &mut Warnings) -> bool {
    let overlap = spans.windows(2).any(|pair| pair[1].start < pair[0].end);
    if overlap {
        let mut ends = Vec::from_iter(spans.iter().map(|span| span.end));
        ends.sort_unstable();
        for (span, end) in spans.iter_mut().zip(ends) {
            span.end = end;
            warnings.count(Irregular::SharedIdAndName);
        }
    }
    overlap
}

fn put_on_lanes(spans: &mut [&mut Span], tracks: &mut Tracks) {
    spans.sort_unstable_by_key(|span| (span.start, span.order));
    let mut lanes = BinaryHeap::new();
    for span in spans {
        let is_free = (lanes.peek()).is_some_and(|&Reverse((end, _))| end <= span.start);
        span.track = match is_free.then(|| lanes.pop()).flatten() {
            Some(Reverse((_, lane))) => lane,
            None => tracks.lane(span.track, lanes.len() + 2),
        };
        lanes.push(Reverse((span.end, span.track)));
    }
}
