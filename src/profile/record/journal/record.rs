//! What a journal holds, and how it is packed into words.

use crate::model::Counts;
use crate::record::row::RowId;

/// No record is longer.
pub const MOST_WORDS: usize = 2 + Counts::LEN;

/// One thing that happened on a thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record {
    Enter {
        ticks: u64,
        row: RowId,
        counts: Counts,
    },
    Instant {
        ticks: u64,
        row: RowId,
        counts: Counts,
    },
    Exit {
        ticks: u64,
        row: RowId,
    },
    /// To be added to those of the row's open call that began at `start`.
    MoreCounts {
        start: u64,
        row: RowId,
        counts: Counts,
    },
    /// A piece of the detail of the next record of another kind.
    Text {
        bytes: [u8; 8],
        len: usize,
    },
    /// Something more about the next record of another kind.
    Note {
        note: Note,
        value: u64,
    },
    Gauge {
        ticks: u64,
        row: RowId,
        value: f64,
    },
    /// `flow` counts the recording's flows from 1, and is 0 in a visit under a context.
    Handover {
        ticks: u64,
        row: RowId,
        flow: u64,
        step: Handover,
    },
}

/// What the value of a note is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// In ticks.
    Budget,
    /// The tick that a flow counts from.
    Since,
    Abandoned,
    /// One of the [numbers](crate::model::SystemUse::numbers) that the system counted.
    System(u8),
}

impl Note {
    fn pack(self) -> u64 {
        match self {
            Self::Budget => 0,
            Self::Since => 1,
            Self::Abandoned => 2,
            Self::System(at) => 3 + u64::from(at),
        }
    }

    fn unpack(small: usize) -> Self {
        let named = [Self::Budget, Self::Since, Self::Abandoned];
        (named.get(small).copied()).unwrap_or_else(|| Self::System((small - named.len()) as u8))
    }
}

/// A moment in the life of work that passes between threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handover {
    FlowBegins,
    /// It has been given the budget or the start in the notes before this.
    FlowChanges,
    /// It may be on another thread than the beginning. The flow's detail comes just before it.
    FlowEnds,
    /// The thread starts to work for the row, under a context or as a stage of a flow.
    VisitBegins,
    VisitEnds,
    /// The thread starts to wait for the pool that works for the row.
    WaitBegins,
    WaitEnds,
}

impl Handover {
    const ALL: [Self; 7] = [
        Self::FlowBegins,
        Self::FlowChanges,
        Self::FlowEnds,
        Self::VisitBegins,
        Self::VisitEnds,
        Self::WaitBegins,
        Self::WaitEnds,
    ];
}

/// The first word is the row, the kind, and a small number; the second is usually a time. A word for
/// each count follows, but those that are zero are left out. A bit of the first word stands for each.
const ROW_SHIFT: u32 = 32;
const KIND_SHIFT: u32 = 16;
const SMALL_SHIFT: u32 = 12;
const _: () = assert!(Counts::LEN <= SMALL_SHIFT as usize);

impl Record {
    /// Gives `write` each word with its place, and returns how many there are.
    #[inline(always)]
    pub(super) fn pack(self, mut write: impl FnMut(usize, u64)) -> usize {
        let only = |word| std::array::from_fn(|at| if at == 0 { word } else { 0 });
        let (kind, row, small, second, more) = match self {
            Self::Enter { ticks, row, counts } => (0, row, 0, ticks, counts.0),
            Self::Instant { ticks, row, counts } => (1, row, 0, ticks, counts.0),
            Self::Exit { ticks, row } => (2, row, 0, ticks, only(0)),
            Self::MoreCounts { start, row, counts } => (3, row, 0, start, counts.0),
            Self::Text { bytes, len } => (4, 0, len as u64, u64::from_le_bytes(bytes), only(0)),
            Self::Gauge { ticks, row, value } => (5, row, 0, ticks, only(value.to_bits())),
            Self::Note { note, value } => (6, 0, note.pack(), value, only(0)),
            Self::Handover {
                ticks,
                row,
                flow,
                step,
            } => (7, row, step as u64, ticks, only(flow)),
        };
        let mut first = u64::from(row) << ROW_SHIFT | kind << KIND_SHIFT | small << SMALL_SHIFT;
        let mut len = 2;
        for (bit, word) in more.into_iter().enumerate() {
            if word != 0 {
                write(len, word);
                (first, len) = (first | 1 << bit, len + 1);
            }
        }
        write(0, first);
        write(1, second);
        len
    }

    pub(super) fn unpack(words: &mut impl Iterator<Item = u64>) -> Option<Self> {
        let (first, ticks) = (words.next()?, words.next()?);
        let counts = Counts(std::array::from_fn(|bit| match first >> bit & 1 {
            0 => 0,
            _ => words.next().unwrap_or(0),
        }));
        let (row, word) = ((first >> ROW_SHIFT) as RowId, counts.0[0]);
        let small = ((first % (1 << KIND_SHIFT)) >> SMALL_SHIFT) as usize;
        Some(match (first >> KIND_SHIFT) as u8 {
            0 => Self::Enter { ticks, row, counts },
            1 => Self::Instant { ticks, row, counts },
            2 => Self::Exit { ticks, row },
            3 => Self::MoreCounts {
                start: ticks,
                row,
                counts,
            },
            4 => Self::Text {
                bytes: ticks.to_le_bytes(),
                len: small,
            },
            5 => Self::Gauge {
                ticks,
                row,
                value: f64::from_bits(word),
            },
            6 => Self::Note {
                note: Note::unpack(small),
                value: ticks,
            },
            _ => Self::Handover {
                ticks,
                row,
                flow: word,
                step: Handover::ALL[small],
            },
        })
    }
}
