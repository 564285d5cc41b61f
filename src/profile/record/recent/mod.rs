//! What each thread keeps once the program has used a budget: its latest calls, in rings.
//!
//! A call goes in as it ends, and so costs nothing more as it begins. Short, medium and long calls
//! have a ring each, so a million short ones do not push out the frame around them.

mod lookout;
mod ring;
mod system_watch;

use std::time::Duration;

pub use self::lookout::{Lookout, Pause};
use self::ring::Ring;
pub use self::system_watch::{Measure, SystemWatch};
use crate::clock::Clock;
use crate::model::SystemUse;
use crate::model::span::{Outcome, Span, SpanKind};

/// The first two rings take the calls that are shorter than these.
const LENGTHS: [Duration; 2] = [Duration::from_micros(16), Duration::from_millis(1)];

const CALLS_IN_RING: usize = 16_384;
const MEASURES_IN_RING: usize = 4096;

/// In a word of a measure.
const UNKNOWN: u64 = u64::MAX;

/// Its spans have the recorder's row numbers and the clock's ticks, and no thread.
#[derive(Debug)]
pub struct RecentCalls {
    lengths: [u64; 2],
    /// Each record is the row and the kind, the start, and the end.
    calls: [Ring<3, CALLS_IN_RING>; 3],
    /// Each record is the start and the end of a span, and what the system counted in it.
    measures: Ring<10, MEASURES_IN_RING>,
}

impl RecentCalls {
    pub fn new(clock: &Clock) -> Self {
        Self {
            lengths: LENGTHS.map(|length| clock.ticks_in(length)),
            calls: std::array::from_fn(|_| Ring::new()),
            measures: Ring::new(),
        }
    }

    #[inline(always)]
    pub fn push(&self, span: Span) {
        let record = [pack(&span), span.start, span.end];
        match span.end.wrapping_sub(span.start) {
            ticks if ticks < self.lengths[0] => self.calls[0].push(record),
            ticks => self.calls[1 + usize::from(ticks >= self.lengths[1])].push(record),
        }
    }

    pub fn push_measure(&self, span: &Span, system: SystemUse) {
        let mut record = [span.start, span.end, 0, 0, 0, 0, 0, 0, 0, 0];
        record[2..].copy_from_slice(&system.numbers().map(|number| number.unwrap_or(UNKNOWN)));
        self.measures.push(record);
    }

    /// The spans that ended at tick `from` or later. Where some are gone, `note_loss` is told when
    /// the last of those ended, if that is known, and a length that they were below.
    pub fn spans(&self, from: u64, mut note_loss: impl FnMut(Option<u64>, u64)) -> Vec<Span> {
        let mut spans = Vec::new();
        for (ring, length) in self
            .calls
            .iter()
            .zip(self.lengths.into_iter().chain([u64::MAX]))
        {
            let (records, is_cut) = ring.latest(|&[.., end]| end >= from);
            if is_cut {
                note_loss(records.first().map(|&[.., end]| end), length);
            }
            spans.extend(records.into_iter().map(unpack));
        }
        spans
    }

    /// The same for measures, each with the start and the end of its span.
    pub fn measures(&self, from: u64) -> impl Iterator<Item = ([u64; 2], SystemUse)> {
        let (records, _) = self.measures.latest(|&[_, end, ..]| end >= from);
        records
            .into_iter()
            .filter_map(|[start, end, numbers @ ..]| {
                let numbers = numbers.map(|number| (number != UNKNOWN).then_some(number));
                Some(([start, end], SystemUse::from_numbers(numbers)?))
            })
    }
}

const OUTCOMES: [Outcome; 4] = [
    Outcome::Ended,
    Outcome::OnTime,
    Outcome::Abandoned,
    Outcome::Open,
];

/// From the lowest bit: 24 for the row, 4 for the kind, 4 for the outcome, and 32 for the number
/// that the kind has.
#[inline(always)]
fn pack(span: &Span) -> u64 {
    let (kind, number) = match span.kind {
        SpanKind::Call => (0, 0),
        SpanKind::Wait => (1, 0),
        SpanKind::PoolWait => (2, 0),
        SpanKind::Task(owner) => (3, owner.unwrap_or_default()),
        SpanKind::Stage(flow) => (4, flow),
        SpanKind::Flow(flow) => (5, flow),
    };
    u64::from(span.row) | kind << 24 | (span.outcome as u64) << 28 | u64::from(number) << 32
}

fn unpack([word, start, end]: [u64; 3]) -> Span {
    let number = (word >> 32) as u32;
    Span {
        thread: 0,
        row: word as u32 & 0xff_ffff,
        start,
        end,
        kind: match word >> 24 & 0xf {
            0 => SpanKind::Call,
            1 => SpanKind::Wait,
            2 => SpanKind::PoolWait,
            3 => SpanKind::Task(Some(number)),
            4 => SpanKind::Stage(number),
            _ => SpanKind::Flow(number),
        },
        outcome: OUTCOMES[(word >> 28) as usize % OUTCOMES.len()],
    }
}
