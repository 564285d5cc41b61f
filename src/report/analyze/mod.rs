//! Keeps what a report needs of its input, and works out what can be known from that.

mod account;
mod callers;
mod compare;
mod findings;
mod following;
mod gaps;
mod limits;
mod merge;
mod picking;
mod timeline;

pub use self::account::{Account, Recursive};
pub use self::callers::callers;
pub use self::compare::{Certainty, Change, Comparison, Finding, Rules, Symptom, Verdict};
pub use self::findings::{Findings, Kept, Plan};
pub use self::gaps::Gap;
pub use self::limits::{Limits, innermost, levels};
pub use self::merge::sum;
pub use self::picking::{Picking, Supply};
pub use self::timeline::{TimedCall, TimedFlow, Timeline};
