//! Lays out one thread's events so that every viewer nests them as they ran.
//!
//! Viewers drop or garble events that partly overlap, and speedscope ends the wrong call at an event
//! of no length on the edge of another. Both kinds go to made-up threads beside the real one.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Event, Track, push_description, push_metadata, push_times};

/// The ids of real threads stay below this.
const FIRST_SIDE_TRACK: u64 = 1 << 30;

/// More events than this end together only if the clock stands still.
const MOST_HELD: usize = 4096;

/// The text of a file that has not been written yet.
#[derive(Debug, Default)]
pub struct Pending {
    /// The caller empties it.
    pub bytes: Vec<u8>,
    side_tracks: u64,
}

/// Is told of each event as it begins and as it ends, in the order of time.
#[derive(Debug, Default)]
pub struct ThreadTracks {
    home: Track,
    name: String,
    /// The numbers of the events that nest, outermost first.
    open: Vec<u64>,
    begun: u64,
    /// The latest moment that is known, and how many events have begun or ended at it.
    now: u64,
    edges_now: usize,
    /// The events that ended then. They wait to see what else does.
    held: Vec<Held>,
    held_text: Vec<u8>,
    /// Each side track for overlaps, with the end of its last event.
    sides: Vec<(Track, u64)>,
    side_for_empty: Option<Track>,
}

#[derive(Debug)]
struct Held {
    number: u64,
    start_ns: u64,
    /// It is before `now` if its thread was held up between reading the clock and telling of it.
    end_ns: u64,
    nests: bool,
    text: Range<usize>,
}

impl ThreadTracks {
    /// Names the thread in the file.
    pub fn new(out: &mut Pending, home: Track, name: &str) -> Self {
        super::thread_name(&mut out.bytes, home, name);
        Self {
            home,
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// Returns the number to [end](Self::end) the event with.
    #[inline]
    pub fn begin(&mut self, out: &mut Pending, at_ns: u64) -> u64 {
        self.advance(out, at_ns);
        self.edges_now += 1;
        self.begun += 1;
        self.open.push(self.begun);
        self.begun
    }

    /// Any events that began inside this one, and are still open, no longer nest.
    #[inline]
    pub fn end(&mut self, out: &mut Pending, number: u64, event: &Event<'_>) {
        let depth = self.open.binary_search(&number).ok();
        self.advance(out, event.end_ns());
        if let Some(depth) = depth {
            self.open.truncate(depth);
            self.edges_now += 1;
        }
        let first = self.held_text.len();
        push_description(&mut self.held_text, event);
        self.held.push(Held {
            number,
            start_ns: event.start_ns,
            end_ns: event.end_ns(),
            nests: depth.is_some(),
            text: first..self.held_text.len(),
        });
    }

    /// Writes the events that ended before `now_ns`.
    #[inline]
    pub fn advance(&mut self, out: &mut Pending, now_ns: u64) {
        if now_ns > self.now || self.held.len() >= MOST_HELD {
            self.release(out);
            (self.now, self.edges_now) = (self.now.max(now_ns), 0);
        }
    }

    fn release(&mut self, out: &mut Pending) {
        let mut held = std::mem::take(&mut self.held);
        // Of those that also began together, the outer must come first.
        held.sort_unstable_by_key(|event| (Reverse(event.start_ns), event.number));
        for event in held.drain(..) {
            let is_empty = event.start_ns == event.end_ns;
            let shares_its_end = !event.nests || self.edges_now > 1 + usize::from(is_empty);
            let track = if !event.nests {
                self.side_for_overlap(out, event.start_ns..event.end_ns)
            } else if is_empty && shares_its_end {
                self.side_for_empty(out)
            } else {
                self.home
            };
            out.bytes.extend_from_slice(&self.held_text[event.text]);
            push_times(
                &mut out.bytes,
                track,
                event.start_ns,
                event.end_ns,
                shares_its_end,
            );
        }
        self.held = held;
        self.held_text.clear();
    }

    fn side_for_empty(&mut self, out: &mut Pending) -> Track {
        let side =
            (self.side_for_empty).unwrap_or_else(|| self.add_side(out, "calls of no length"));
        *self.side_for_empty.insert(side)
    }

    /// The first that is free by then.
    fn side_for_overlap(&mut self, out: &mut Pending, times: Range<u64>) -> Track {
        let free = (self.sides.iter()).position(|&(_, busy_until)| busy_until <= times.start);
        let at = free.unwrap_or_else(|| {
            let side = self.add_side(out, &format!("overlapping {}", self.sides.len() + 1));
            self.sides.push((side, 0));
            self.sides.len() - 1
        });
        self.sides[at].1 = times.end;
        self.sides[at].0
    }

    fn add_side(&self, out: &mut Pending, purpose: &str) -> Track {
        let (name, tid) = (
            format!("{}, {purpose}", self.name),
            FIRST_SIDE_TRACK + out.side_tracks,
        );
        out.side_tracks += 1;
        let side = Track { tid, ..self.home };
        out.bytes.extend_from_slice(b",\n");
        push_metadata(
            &mut out.bytes,
            "thread_name",
            side,
            &name,
            Some(self.home.tid),
        );
        side
    }
}
