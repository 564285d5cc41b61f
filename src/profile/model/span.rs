//! Single calls, as they are kept around a late one. Times are nanoseconds since recording began.

use std::ops::Range;

use super::Label;

/// A stretch of time that one thread spent on one row, or a flow from end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// Of a flow, the one that ended it.
    pub thread: u32,
    /// The row that it is a call of, or that it worked or waited for.
    pub row: u32,
    /// When it began.
    pub start: u64,
    /// When it ended, or was last seen to be open.
    pub end: u64,
    /// What the thread did.
    pub kind: SpanKind,
    /// How it ended.
    pub outcome: Outcome,
}

/// What a [`Span`] stands for. Flows have numbers, which need only tell apart those that overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SpanKind {
    /// A call.
    #[default]
    Call,
    /// A call that only waited.
    Wait,
    /// Work under a context, with the thread that handed it out if that is known.
    Task(Option<u32>),
    /// Waiting for the pool that works for the row.
    PoolWait,
    /// A stage of a flow.
    Stage(u32),
    /// A flow.
    Flow(u32),
}

/// How a [`Span`] ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It ended, and had no budget or passed it.
    #[default]
    Ended,
    /// It kept to its budget.
    OnTime,
    /// It is a flow that was given up.
    Abandoned,
    /// It has not ended.
    Open,
}

/// The calls around a run's incidents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stretches {
    /// The name of each thread that a span refers to.
    pub threads: Vec<String>,
    /// The same for rows. Each has the position of its parent, which comes before it.
    pub rows: Vec<(Option<u32>, Label)>,
    /// Thread by thread, each before those inside it.
    pub calls: Vec<StoredCall>,
    /// How many short calls were left out.
    pub left_out: u64,
}

/// A [`Span`], with what is known besides if it began an incident.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StoredCall {
    /// Where and when it ran.
    pub span: Span,
    /// How long it was allowed.
    pub budget: Option<u64>,
    /// Its detail.
    pub detail: String,
}

impl Span {
    /// How long it lasted.
    #[must_use]
    pub fn duration(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    pub(crate) fn times(&self) -> Range<u64> {
        self.start..self.end
    }

    /// The part of `times` in which it ran, if there is any.
    pub(crate) fn within(&self, times: &Range<u64>) -> Option<Range<u64>> {
        Some(self.start.max(times.start)..self.end.min(times.end)).filter(|it| !it.is_empty())
    }
}

impl SpanKind {
    pub(crate) fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Wait)
    }

    pub(crate) fn waits(self) -> bool {
        matches!(self, Self::Wait | Self::PoolWait)
    }

    pub(crate) fn is_flow(self) -> bool {
        matches!(self, Self::Flow(_))
    }
}
