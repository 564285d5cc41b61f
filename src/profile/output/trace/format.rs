//! What the trace writer tells a format. Times are ticks since recording began.

use std::io;

use crate::Profile;
use crate::model::{Counts, SystemUse};
use crate::record::journal::ThreadName;
use crate::record::recording::RecorderId;
use crate::record::row::ThreadRow;

/// A row's number among those of all threads, counted from 0.
pub type TraceRowId = usize;

/// A call, or a visit: work for a row under a context or a flow, which is no call of that row.
#[derive(Clone, Default)]
pub struct TracedCall {
    pub row: TraceRowId,
    pub recorder: RecorderId,
    pub thread: u32,
    pub start: u64,
    pub visit: Option<VisitReason>,
    pub counts: Counts,
    /// Those given after it began.
    pub late_counts: Counts,
    pub budget: Option<u64>,
    pub detail: String,
    /// Whether the detail came only with the exit.
    pub is_described_late: bool,
    /// How many calls enclose it on its thread.
    pub depth: usize,
    /// The number that the format gave it.
    pub index: u64,
    /// The number of the enclosing call, or 0.
    pub parent: u64,
    /// The row that a call at its place on the thread would be under, were it not for a context.
    pub row_around: Option<TraceRowId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VisitReason {
    Task,
    Stage { flow: u64 },
    PoolWait,
}

/// When a call ended, or was last known to be open.
#[derive(Clone, Default)]
pub struct CallEnd {
    pub at: u64,
    pub is_open: bool,
    /// What the system counted, if it was asked.
    pub system: Option<Box<SystemUse>>,
}

impl TracedCall {
    /// A call that is late is written, whatever the granularity.
    pub fn shortest_shown(&self, granularity: u64) -> u64 {
        (self.budget).map_or(granularity, |budget| {
            granularity.min(budget.saturating_add(1))
        })
    }
}

impl CallEnd {
    pub fn open_at(at: u64) -> Self {
        Self {
            at,
            is_open: true,
            system: None,
        }
    }
}

/// A flow, put together from all the threads that it passed through.
#[derive(Default)]
pub struct TracedFlow {
    pub row: TraceRowId,
    /// Where it began.
    pub thread: u32,
    pub start: u64,
    pub end: CallEnd,
    pub budget: Option<u64>,
    pub is_abandoned: bool,
    pub detail: String,
    /// The start and thread of each stage, earliest first.
    pub stages: Vec<(u64, u32)>,
}

/// A way of writing calls.
pub trait TraceFormat: Send {
    /// What has been formatted and not yet written.
    fn pending(&mut self) -> &mut Vec<u8>;

    /// Announces the next row, after its parent. `parent` is `None` at the top level.
    fn row(&mut self, row: &ThreadRow, parent: Option<TraceRowId>);

    /// Announces the thread whose calls a recorder holds from now on.
    fn thread(&mut self, _recorder: RecorderId, _thread: &ThreadName) {}

    /// Returns a number by which the call is known to those inside it.
    fn enter(&mut self, call: &TracedCall) -> u64;

    fn exit(&mut self, call: TracedCall, end: CallEnd);

    fn instant(&mut self, call: &TracedCall);

    fn flow(&mut self, _id: u64, _flow: &TracedFlow) {}

    /// Comes once for a flow that is past its budget and has not ended, in case it never does.
    fn late_flow(&mut self, _id: u64, _flow: &TracedFlow) {}

    fn gauge(&mut self, _row: TraceRowId, _thread: u32, _at: u64, _value: f64) {}

    /// Sees every call begin and end, also those that are too short to be written.
    fn tally(&mut self, _call: &TracedCall, _end: Option<u64>) {}

    /// All that happened before `now` has been told.
    fn caught_up(&mut self, _now: u64) {}

    /// The same, and the calls that are open should be seen to have lasted until then.
    fn mark_time(&mut self, _now: u64) {}

    /// Text that would make the file whole if the program were killed now. `open` gives the
    /// outermost calls first, each with the time until which it is known to have lasted.
    fn provisional_end(&self, _open: &mut dyn Iterator<Item = (&TracedCall, u64)>) -> Vec<u8> {
        Vec::new()
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()>;
}
