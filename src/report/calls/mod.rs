//! What passes from every reader to every analysis: calls one at a time, and a profile for each run.
//!
//! ```text
//!                                       ┌─▶ Listener: sees each call
//! reader ── enter, exit ──▶ CallStream ─┤
//!    │                                  └─▶ Accumulator ─┐
//!    └───── a file's own totals ──────────▶ regroup ─────┴─▶ Profile
//! ```

mod accumulator;
mod active;
mod builder;
mod declared;
mod durations;
mod excerpt;
mod frame;
mod gauges;
mod handover;
mod lateness;
mod names;
mod regroup;
mod selection;
mod sharing;
mod stacks;
mod stream;
mod stretches;
mod tally;
mod warnings;

use std::num::NonZeroU64;

use sigprof_core::internal::Counts;
use sigprof_core::model::Header;

pub use self::accumulator::{By, Grouping};
pub use self::active::{ActiveCalls, outermost_rows};
pub use self::builder::{ProfileBuilder, RowId};
pub use self::excerpt::Excerpt;
pub use self::frame::{Entry, Suspended};
pub use self::handover::{FLOWS_THREAD, FlowId, Reading, Visit, VisitKind};
pub use self::lateness::Order;
pub use self::names::{DeclaredId, LabelId, Names, TextId, ThreadId};
pub use self::regroup::regroup;
pub use self::selection::Selection;
pub use self::sharing::unite;
pub use self::stream::{CallStream, Refusal};
pub use self::warnings::{Irregular, Warnings};

pub const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

/// One call of a scope or function. Times are in the ticks of its run.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub thread: ThreadId,
    /// 0 at the top of its thread. Hidden calls don't count.
    pub depth: u32,
    pub label: LabelId,
    /// Empty unless details are needed. It may be known only once the call has ended.
    pub detail: TextId,
    pub counts: Counts,
    pub kind: CallKind,
    pub budget: Option<Budget>,
    pub start: u64,
    /// Known only in [`Listener::call`].
    pub end: u64,
    /// Known only in [`Listener::call`].
    pub ending: Ending,
    /// Counts the calls in focus as they begin, so that equal times never decide their order.
    pub serial: u64,
    /// Whether the filter matches its name, or there is none.
    pub passes_filter: bool,
    /// The row that the file books it to, whichever thread called those around it. Its path has only
    /// rows that are shown.
    pub row: Option<DeclaredId>,
    /// Whether that path has any row around its own.
    pub is_under_shown_row: bool,
}

/// The ticks that a call is allowed. An optional one takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget(NonZeroU64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CallKind {
    #[default]
    Work,
    Wait,
    /// A flow from end to end. It is on a made-up thread, and overlaps the other flows there.
    Flow(FlowId),
    /// No call of its row, but time spent for it. A [`Listener`] sees it only as a [`Visit`].
    Visit(VisitKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned,
    /// Still running when the recording stopped.
    Open,
    /// A point in time.
    Instant,
    /// A flow that was given up.
    Abandoned,
}

/// One recording of one process. A file usually holds one.
#[derive(Clone, Debug)]
pub struct Run {
    pub file: String,
    pub header: Header,
}

/// What is wanted of each run. Only the stream acts on it: a reader hands over all that it finds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub rows: Rows,
    pub calls: Demand,
    pub details: Details,
    /// Whether the calls around the incidents of a file of totals will do for its calls.
    pub takes_stretches: bool,
}

/// Which totals are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rows {
    #[default]
    None,
    /// A file's own, if it has any, to stand in for calls that it lacks.
    Stored,
    Grouped(Grouping),
    /// Those of each path, with how many calls took how long. That can cost more than all the rest.
    WithPercentiles,
}

/// Whether each call's own times are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Demand {
    #[default]
    No,
    /// A file of totals will do, although it has none.
    IfAny,
    Required,
}

/// Which calls keep their detail. Details can take as much memory as the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Details {
    #[default]
    None,
    /// Those that pass the filter.
    OfMatches,
    /// None does, but those whose detail matches the stream's patterns get a stand-in for it.
    WhetherMatching,
    All,
}

/// A number that a listener gives to a call as it enters, and gets back later.
pub type Mark = usize;

/// Sees the visible calls of one run after another.
///
/// One that lists calls needs only [`call`](Self::call). One that follows the nesting uses
/// [`enter`](Self::enter) and [`leave`](Self::leave), which always pair up on a thread: a call
/// that outlives its parent leaves with it, and enters again.
///
/// ```text
/// calls      a ━━━━━━━━━━          enter a, enter b, leave b, leave a, enter b, leave b
///                 b ━━━━━━━━━━
/// ```
pub trait Listener {
    fn begin_run(&mut self, _ticks_per_second: u64) {}

    /// Comes during a run whose times do not count from the first call that is seen.
    fn set_origin(&mut self, _at: u64) {}

    fn enter(&mut self, _call: &Call, _at: u64) -> Mark {
        0
    }

    fn leave(&mut self, _call: &Call, _at: u64, _mark: Mark) {}

    /// Comes once for each whole call as it ends, before it leaves.
    fn call(&mut self, _call: &Call, _mark: Mark) {}

    /// Comes as the visit ends, after the calls inside it.
    fn visit(&mut self, _visit: &Visit) {}

    /// The same for a visit that an excerpt does not pick. It is whole, as calls are.
    fn unpicked_visit(&mut self, _visit: &Visit) {}

    fn reading(&mut self, _reading: &Reading) {}

    /// Says that a thread of this run only did work that was handed to it.
    fn helper(&mut self, _thread: ThreadId) {}

    fn end_run(&mut self) {}
}

/// Listens to nothing.
impl Listener for () {}

impl Rows {
    /// How calls are to be added up, if they are.
    fn grouping(self) -> Option<Grouping> {
        match self {
            Self::None | Self::Stored => None,
            Self::Grouped(grouping) => Some(grouping),
            Self::WithPercentiles => Some(Grouping::Path),
        }
    }

    /// Whether a file's own rows can give them.
    fn are_by_name(self) -> bool {
        !matches!(self, Self::None | Self::Grouped(Grouping::Flat(By::Detail)))
    }
}

impl CallKind {
    #[inline]
    fn is_visit(self) -> bool {
        matches!(self, Self::Visit(_))
    }

    #[inline]
    fn waits(self) -> bool {
        matches!(self, Self::Wait | Self::Visit(VisitKind::PoolWait))
    }
}

impl Call {
    /// As in `llvm-xray`, a clock that stepped back gives the size of the step.
    pub fn ticks(&self) -> u64 {
        self.end.abs_diff(self.start)
    }

    pub fn is_late(&self) -> bool {
        let is_timed = matches!(self.ending, Ending::Returned | Ending::Open);
        is_timed
            && self
                .budget
                .is_some_and(|budget| self.ticks() > budget.ticks())
    }
}

impl Budget {
    pub fn of(ticks: u64) -> Self {
        Self(NonZeroU64::MIN.saturating_add(ticks))
    }

    pub fn ticks(self) -> u64 {
        self.0.get() - 1
    }
}
