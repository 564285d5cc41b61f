//! Joins begin and end events into whole spans, in place.

use foldhash::HashMap;

use super::chains;
use super::mend::mend;
use super::spans::{Extra, Span, Spans};
use super::tracks::TrackId;
use crate::calls::{Ending, Irregular, TextId, Warnings};

/// Where a `B` and `E` at one time belong, which only their place in the file can tell.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// The [order](Span::order) of the span around them.
    pub parent: u32,
    /// Among spans with the same start, they sort as if they ended then.
    pub sorts_at: i64,
}

/// By the order of the empty span.
pub type Anchors = HashMap<u32, Anchor>;

/// The `B` and `E` events of all threads, in order of time.
pub struct ThreadEdges {
    pub edges: Vec<Span>,
    /// The positions of each empty span and its parent, children first.
    empty: Vec<(u32, u32)>,
}

/// Leaves every span in `spans.whole`, on the track where it is to be shown.
pub fn pair(spans: &mut Spans, warnings: &mut Warnings) -> Anchors {
    let mut edges = std::mem::take(&mut spans.thread_edges);
    let mut chains = std::mem::take(&mut spans.chain_edges);
    if edges.is_empty() && chains.is_empty() {
        return Anchors::default();
    }
    let mut last_seen = vec![i64::MIN; spans.tracks.len()];
    let mut see = |track: TrackId, time: i64| {
        let last = &mut last_seen[track as usize];
        *last = time.max(*last);
        *last == time
    };
    let mut is_in_time_order = true;
    for edge in &edges {
        is_in_time_order &= see(edge.track, edge.start);
    }
    for edge in &chains {
        see(edge.track, edge.start);
    }
    for span in &spans.whole {
        see(span.track, span.end);
    }
    if !is_in_time_order {
        edges.sort_unstable_by_key(|edge| (edge.start, edge.order));
    }

    let mut threads = ThreadEdges {
        edges,
        empty: Vec::new(),
    };
    threads.pair(spans.tracks.len(), warnings);
    chains::pair(&mut chains, warnings);
    for span in threads.edges.iter_mut().chain(&mut chains) {
        if span.end == Span::BEGINS {
            warnings.count(Irregular::BeginWithoutEnd);
            span.end = last_seen[span.track as usize];
            span.extra = spans.store(Extra {
                ending: Some(Ending::Open),
                ..spans.extras[span.extra as usize]
            });
        }
    }
    let anchors = threads.anchors();
    for paired in [&mut threads.edges, &mut chains] {
        paired.retain(|edge| edge.end != Span::SPENT);
        paired.shrink_to_fit();
    }
    chains::separate(&mut chains, spans, warnings);
    for mut paired in [threads.edges, chains] {
        if paired.len() > spans.whole.len() {
            std::mem::swap(&mut paired, &mut spans.whole);
        }
        spans.whole.extend(paired);
    }
    anchors
}

/// Whether an end with one of these names can close a begin with the other.
#[inline]
pub fn names_agree(one: TextId, other: TextId) -> bool {
    one == other || one == TextId::default() || other == TextId::default()
}

impl ThreadEdges {
    /// Gives each end to the innermost open begin, until a thread has an end of another name.
    fn pair(&mut self, tracks: usize, warnings: &mut Warnings) {
        // For each thread, its open begins. Once it needs mending, all its later edges follow them.
        let mut threads = vec![(Vec::new(), false); tracks];
        for at in 0..self.edges.len() {
            let edge = self.edges[at];
            let (open, needs_mending) = &mut threads[edge.track as usize];
            if edge.end == Span::BEGINS || *needs_mending {
                open.push(at);
            } else if let Some(begin) =
                open.pop_if(|&mut it| names_agree(self.edges[it].name, edge.name))
            {
                self.edges[at].end = Span::SPENT;
                self.close(begin, edge.start, open.last().copied());
            } else {
                *needs_mending = true;
                open.push(at);
            }
        }
        for (edges, _) in threads.iter().filter(|&&(_, needs_mending)| needs_mending) {
            mend(self, edges, warnings);
        }
    }

    #[inline]
    pub fn close(&mut self, begin: usize, time: i64, parent: Option<usize>) {
        self.edges[begin].end = time;
        if let (true, Some(parent)) = (self.edges[begin].start == time, parent) {
            self.empty.push((begin as u32, parent as u32));
        }
    }

    fn anchors(&self) -> Anchors {
        let mut anchors = Anchors::default();
        for &(child, parent) in self.empty.iter().rev() {
            let (child, parent) = (self.edges[child as usize], self.edges[parent as usize]);
            let sorts_at = match anchors.get(&parent.order) {
                Some(empty_parent) => empty_parent.sorts_at,
                None if parent.start == child.start && parent.end > parent.start => parent.end,
                None => i64::MAX,
            };
            let parent = parent.order;
            anchors.insert(child.order, Anchor { parent, sorts_at });
        }
        anchors
    }
}
