//! Gathers events as spans. All must be held, since the last in the file may enclose the rest.

use sigprof_core::model::Counts;

use super::event::{Event, Time};
use super::tracks::{TrackId, Tracks};
use crate::calls::{CallStream, Entry, Irregular, LabelId, TextId};
use crate::read::fault::{Fault, Result};

/// Times are nanoseconds from the first event in the file. At 32 bytes it is smaller than any event.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: i64,
    pub end: i64,
    pub track: TrackId,
    /// Its position in the file.
    pub order: u32,
    pub name: TextId,
    /// A position in [`Spans::extras`].
    pub extra: u32,
}

/// What few spans have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extra {
    pub shape: TextId,
    pub detail: TextId,
    pub counts: Counts,
    pub is_open: bool,
    pub is_instant: bool,
}

pub struct Spans {
    pub whole: Vec<Span>,
    /// `B` and `E` events, and `b` and `e` events, each as a span whose end is a marker.
    pub thread_edges: Vec<Span>,
    pub chain_edges: Vec<Span>,
    pub extras: Vec<Extra>,
    pub tracks: Tracks,
    /// Whether sigprof wrote the file, so that its `args` mean what they do there.
    pub is_ours: bool,
    pub has_totals: bool,
    /// How many events had a phase.
    pub events: u32,
    origin: Option<i128>,
}

impl Span {
    /// The ends of edges that are still to be paired, and of those that have been used up.
    pub const BEGINS: i64 = i64::MAX;
    pub const ENDS: i64 = i64::MIN;
    pub const SPENT: i64 = i64::MIN + 1;
}

impl Spans {
    pub fn new() -> Self {
        Self {
            whole: Vec::new(),
            thread_edges: Vec::new(),
            chain_edges: Vec::new(),
            extras: vec![Extra::default()],
            tracks: Tracks::default(),
            is_ours: false,
            has_totals: false,
            events: 0,
            origin: None,
        }
    }

    pub fn add(&mut self, phase: u8, event: &Event, stream: &mut CallStream<'_>) -> Result<()> {
        self.events = (self.events.checked_add(1))
            .ok_or_else(|| Fault::unusable("there are more events than the limit of 2³²"))?;
        let mut span = match phase {
            b'X' if event.is_total() => {
                self.has_totals = true;
                return Ok(());
            }
            b'X' if event.duration == Time::Absent => {
                stream.warnings.count(Irregular::NoDuration);
                return Ok(());
            }
            b'M' => {
                self.tracks.read_metadata(event);
                return Ok(());
            }
            b'X' | b'B' | b'E' | b'b' | b'e' => self.span(phase, event, stream)?,
            b'i' if self.is_ours => self.span(phase, event, stream)?,
            _ => return Ok(()),
        };
        let list = match phase {
            b'B' | b'E' => &mut self.thread_edges,
            b'b' | b'e' => &mut self.chain_edges,
            _ => &mut self.whole,
        };
        match phase {
            b'X' => span.end = in_range(i128::from(span.start).saturating_add(duration(event)?))?,
            b'B' | b'b' => span.end = Span::BEGINS,
            b'E' | b'e' => span.end = Span::ENDS,
            _ => {}
        }
        list.push(span);
        Ok(())
    }

    #[inline]
    fn span(&mut self, phase: u8, event: &Event, stream: &mut CallStream<'_>) -> Result<Span> {
        let Time::Nanoseconds(time) = event.time else {
            return Err(Fault::unusable("an event has no numeric ts"));
        };
        let start = in_range(time.saturating_sub(*self.origin.get_or_insert(time)))?;
        let name = stream.names.intern_bytes(&event.name);
        let mut extra = Extra {
            detail: stream.detail(name, &event.args.detail),
            ..Extra::default()
        };
        if self.is_ours {
            extra.shape = stream.names.intern_bytes(&event.args.shape);
            extra.counts = event.args.counts;
            extra.is_open = event.args.is_open;
            extra.is_instant = phase == b'i';
        }
        Ok(Span {
            start,
            end: start,
            track: match phase {
                b'b' | b'e' => self.tracks.chain(event),
                _ => self.tracks.thread(event),
            },
            order: self.events,
            name,
            extra: self.store(extra),
        })
    }

    #[inline]
    pub fn store(&mut self, extra: Extra) -> u32 {
        if extra == Extra::default() {
            return 0;
        }
        if self.extras.last() != Some(&extra) {
            self.extras.push(extra);
        }
        self.extras.len() as u32 - 1
    }
}

impl Extra {
    pub fn entry(self, name: TextId) -> Entry {
        Entry {
            label: LabelId {
                name,
                shape: self.shape,
            },
            detail: self.detail,
            counts: self.counts,
            row: None,
        }
    }
}

fn duration(event: &Event) -> Result<i128> {
    match event.duration {
        Time::Nanoseconds(duration @ 0..) => Ok(duration),
        Time::Nanoseconds(_) => Err(Fault::unusable("an event has a negative dur")),
        _ => Err(Fault::unusable("an event has no numeric dur")),
    }
}

/// Keeps clear of the markers, and lets any two times be subtracted.
fn in_range(time: i128) -> Result<i64> {
    const LIMIT: i128 = 100 * 366 * 86_400 * 1_000_000_000;
    match time {
        ..=LIMIT if time >= -LIMIT => Ok(time as i64),
        _ => Err(Fault::unusable(
            "times span more than the limit of 100 years",
        )),
    }
}
