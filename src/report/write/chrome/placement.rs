//! Lays out a thread's events so that every viewer nests them as they are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// Counted from 0, if it overlaps another event without nesting. Viewers drop or garble those.
    pub side_track: Option<u32>,
    /// Whether another event begins or ends as it ends, which a sum of doubles could hide.
    pub shares_its_end: bool,
}

/// `extents` are starts and ends, each before those inside it.
pub fn place(extents: impl Iterator<Item = (u64, u64)>) -> Vec<Placement> {
    let mut placements: Vec<Placement> = Vec::new();
    // The end and position of each, and the latest start or end that has been passed.
    let (mut open, mut now) = (Vec::<(u64, usize)>::new(), 0);
    let mut side_ends = BinaryHeap::new();
    for (start, end) in extents {
        while let Some((ended, at)) = open.pop_if(|&mut (end, _)| end <= start) {
            placements[at].shares_its_end |= ended == start;
            now = ended;
        }
        let mut placement = Placement::default();
        if start < now || open.last().is_some_and(|&(around, _)| around < end) {
            let is_free = (side_ends.peek()).is_some_and(|&Reverse((end, _))| end <= start);
            let free = is_free.then(|| side_ends.pop()).flatten();
            let side = free.map_or(side_ends.len() as u32, |Reverse((_, side))| side);
            side_ends.push(Reverse((end, side)));
            (placement.side_track, placement.shares_its_end) = (Some(side), true);
        } else {
            if let Some(&(_, parent)) = open.last().filter(|&&(around, _)| around == end) {
                (placements[parent].shares_its_end, placement.shares_its_end) = (true, true);
            }
            open.push((end, placements.len()));
            now = start;
        }
        placements.push(placement);
    }
    placements
}
