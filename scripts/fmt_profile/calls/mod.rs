//! What passes from every reader to every analysis: calls, one at a time.
//!
//! ```text
//! reader ── enter, exit, totals ──▶ Feed ── enter, leave, call ──▶ Sink
//! ```

mod active;
mod feed;
mod frame;
mod names;
mod rows;
mod selection;
mod warnings;

use sigprof_core::__private::{Header, Totals};

pub use self::active::ActiveCalls;
pub use self::feed::{Feed, TooDeep};
pub use self::frame::{Entry, Suspended};
pub use self::names::{LabelId, Names, TextId, Thread, ThreadId};
pub use self::rows::{RowId, Rows};
pub use self::selection::Selection;
pub use self::warnings::{Irregular, Warnings};

/// One call of a scope or function. Times are in the ticks of its run.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub thread: ThreadId,
    /// 0 at the top of its thread. Hidden calls don't count.
    pub depth: u32,
    pub label: LabelId,
    /// Empty unless the sink asked for details.
    pub detail: TextId,
    pub ops: u64,
    pub start: u64,
    /// Known only in [`Sink::call`].
    pub end: u64,
    /// Known only in [`Sink::call`].
    pub ending: Ending,
    /// Counts calls as they begin, so that equal times never decide their order.
    pub serial: u64,
    /// Whether `--filter` matches its name, or was not given.
    pub passes_filter: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned,
    /// Still running when the recording stopped.
    Open,
    /// A point in time.
    Instant,
}

/// One recording of one process. A file usually holds one.
#[derive(Clone, Debug)]
pub struct Run {
    pub file: String,
    pub header: Header,
}

/// What a sink wants of each run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Each call's own times.
    pub calls: bool,
    /// Whether it makes do with a file of totals, which has no calls.
    pub calls_are_optional: bool,
    /// The file's exact totals, where it has them.
    pub totals: bool,
    /// Each call's detail, which can take as much memory as the file.
    pub details: bool,
}

/// A number that a sink gives to a call as it enters, and gets back later.
pub type Mark = usize;

/// Takes in the calls of one run after another.
///
/// A sink that lists calls needs only [`call`](Self::call). One that follows the nesting uses
/// [`enter`](Self::enter) and [`leave`](Self::leave), which always pair up on a thread: a call
/// that outlives its parent leaves with it, and enters again.
///
/// ```text
/// calls      a ━━━━━━━━━━          enter a, enter b, leave b, leave a, enter b, leave b
///                 b ━━━━━━━━━━
/// ```
pub trait Sink {
    fn needs(&self) -> Needs;

    fn begin_run(&mut self, _ticks_per_second: u64) {}

    fn enter(&mut self, _call: &Call, _at: u64, _parent: Option<Mark>) -> Mark {
        0
    }

    /// `totals` covers the time since `enter`, or a whole row where a file has only totals.
    fn leave(&mut self, _call: &Call, _at: u64, _mark: Mark, _totals: &Totals) {}

    /// Comes once for each whole call as it ends, before it leaves.
    fn call(&mut self, _call: &Call, _mark: Mark) {}

    /// The run's exact totals follow, in place of what has entered and left so far.
    fn begin_totals(&mut self) {}

    fn end_run(&mut self, _run: Run) {}
}

impl Needs {
    pub fn refuses_totals_alone(self) -> bool {
        self.calls && !self.calls_are_optional
    }
}

impl Call {
    /// As in `llvm-xray`, a clock that stepped back gives the size of the step.
    pub fn ticks(&self) -> u64 {
        self.end.abs_diff(self.start)
    }
}

pub const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

/// Converts `ticks` between two clock rates, to the nearest tick.
pub fn convert_ticks(ticks: u64, from: u64, to: u64) -> u64 {
    let from = u128::from(from.max(1));
    let converted = (u128::from(ticks) * u128::from(to) + from / 2) / from;
    converted.try_into().unwrap_or(u64::MAX)
}
