//! Lays out a thread's events so that every viewer nests them as they are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub side_track: Option<SideTrack>,
    /// Whether another event begins or ends as it ends, which a sum of doubles could hide.
    pub shares_its_end: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SideTrack {
    /// For events that overlap another without nesting, which viewers drop or garble.
    Overlapping(u32),
    /// For events of no length on the edge of another, at which speedscope ends the wrong call.
    Empty,
}

/// `extents` are starts and ends, each before those inside it, or `None` for an instant.
pub fn place(extents: impl Iterator<Item = Option<(u64, u64)>>) -> Vec<Placement> {
    let mut placements: Vec<Placement> = Vec::new();
    // The end and position of each, and the latest start or end that has been passed.
    let (mut open, mut now) = (Vec::<(u64, usize)>::new(), None);
    let mut side_ends = BinaryHeap::new();
    let mut last_empty: Option<(u64, usize)> = None;
    for extent in extents {
        let position = placements.len();
        placements.push(Placement::default());
        let Some((start, end)) = extent else { continue };
        while let Some((ended, at)) = open.pop_if(|&mut (end, _)| end <= start) {
            placements[at].shares_its_end |= ended == start;
            now = Some(ended);
        }
        if let Some((_, at)) = last_empty.take().filter(|&(time, _)| time == start) {
            placements[at].side_track = Some(SideTrack::Empty);
        }
        let around = open.last().copied();
        if start == end && now >= Some(start) {
            placements[position].side_track = Some(SideTrack::Empty);
        } else if now > Some(start) || around.is_some_and(|(around, _)| around < end) {
            let is_free = (side_ends.peek()).is_some_and(|&Reverse((end, _))| end <= start);
            let free = is_free.then(|| side_ends.pop()).flatten();
            let side = free.map_or(side_ends.len() as u32, |Reverse((_, side))| side);
            side_ends.push(Reverse((end, side)));
            placements[position].side_track = Some(SideTrack::Overlapping(side));
            placements[position].shares_its_end = true;
        } else {
            if let Some((_, parent)) = around.filter(|&(around, _)| around == end) {
                placements[parent].shares_its_end = true;
                placements[position].shares_its_end = true;
            }
            open.push((end, position));
            (now, last_empty) = (Some(start), (start == end).then_some((start, position)));
        }
    }
    placements
}
