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

/// A moment in the life of work that passes between threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handover {
    FlowBegins,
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
    const ALL: [Self; 6] = [
        Self::FlowBegins,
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
            Self::Handover {
                ticks,
                row,
                flow,
                step,
            } => (6, row, step as u64, ticks, only(flow)),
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
            _ => Self::Handover {
                ticks,
                row,
                flow: word,
                step: Handover::ALL[small],
            },
        })
    }
}
