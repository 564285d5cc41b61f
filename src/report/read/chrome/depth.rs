//! Refuses a trace that nests too deep while it is being read, before it has taken much memory.

use super::spans::Span;
use crate::calls::{CallStream, Refusal};

/// Knows a depth that the trace reaches at least. The true one needs all events, sorted.
#[derive(Default)]
pub struct LeastDepth {
    /// For each track, its begins less its ends.
    open: Vec<usize>,
    previous: Option<Span>,
    /// How many whole spans in a row were each inside the one before, and each around it.
    inwards: usize,
    outwards: usize,
}

impl LeastDepth {
    #[inline]
    pub fn check_edge(&mut self, edge: &Span) -> Result<(), Refusal> {
        let track = edge.track as usize;
        self.open.resize(self.open.len().max(track + 1), 0);
        let open = &mut self.open[track];
        *open = if edge.end == Span::BEGINS {
            *open + 1
        } else {
            open.saturating_sub(1)
        };
        CallStream::check_depth(*open)
    }

    #[inline]
    pub fn check_whole(&mut self, span: &Span) -> Result<(), Refusal> {
        let holds = |outer: &Span, inner: &Span| {
            let is_within = outer.start <= inner.start && inner.end <= outer.end;
            is_within && outer.track == inner.track && inner.start < inner.end
        };
        let previous = self.previous.replace(*span);
        self.inwards = 1 + self.inwards * usize::from(previous.is_some_and(|it| holds(&it, span)));
        self.outwards =
            1 + self.outwards * usize::from(previous.is_some_and(|it| holds(span, &it)));
        CallStream::check_depth(self.inwards.max(self.outwards))
    }
}
