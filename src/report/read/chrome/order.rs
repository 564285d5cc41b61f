//! Sorts spans by track and time, each before those inside it.

use std::cmp::Reverse;

use super::pair::Anchors;
use super::spans::Span;

/// Which of two spans with equal extents is the outer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outer {
    FirstInFile,
    /// As where each is written when it ends.
    LastInFile,
}

pub fn sort(spans: &mut [Span], outer: Outer, anchors: &Anchors) {
    let flip = if outer == Outer::LastInFile { !0 } else { 0 };
    let tie = |span: &Span| {
        if span.end > span.start {
            return (Reverse(span.end), span.order ^ flip);
        }
        // An empty span on the edge of another is its neighbour, unless the file says otherwise.
        let anchor = anchors.get(&span.order);
        (
            Reverse(anchor.map_or(i64::MAX, |it| it.sorts_at)),
            span.order,
        )
    };
    // One integer compares without a branch, and ties are few.
    let place = |span: &Span| (i128::from(span.track) << 64) + i128::from(span.start);
    spans.sort_unstable_by_key(place);
    for tied in spans.chunk_by_mut(|a, b| place(a) == place(b)) {
        tied.sort_unstable_by_key(tie);
    }
}
