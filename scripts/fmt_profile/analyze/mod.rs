//! Sinks that add calls up, and what else can be worked out from a tree.

mod account;
mod callers;
mod compare;
mod flat;
mod gaps;
mod limits;
mod merge;
mod timeline;
mod tree;

pub use self::account::{Account, AccountSink, Recursive};
pub use self::callers::callers;
pub use self::compare::{Change, Comparison, Rules, Verdict};
pub use self::flat::{By, FlatSink};
pub use self::gaps::{Gap, GapSink};
pub use self::limits::{Limits, levels};
pub use self::merge::{Profile, sum_dropped};
pub use self::timeline::{Timeline, WithTimeline};
pub use self::tree::{EachRunSink, TreeSink};
