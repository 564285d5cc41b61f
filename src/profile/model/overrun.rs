//! The calls of a row that took longer than their budget, and what made them late.

use std::fmt;
use std::time::Duration;

use super::samples::Samples;
use super::{Label, SystemUse};

/// An *incident*: a call that took longer than its budget, with the calls right after it that were
/// late for the same cause. The fields describe the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrun {
    /// When it began, from the start of recording.
    pub start: Duration,
    /// How long it took.
    pub duration: Duration,
    /// How long it was allowed.
    pub budget: Duration,
    /// Its detail; empty if it has none.
    pub detail: String,
    /// The MPI rank that it ran on, once profiles have been merged.
    pub rank: Option<u32>,
    /// What the system says of the culprit's thread, where it can tell.
    pub system: Option<SystemUse>,
    /// The scopes on the path that decided this call's time, depth first. Work that ran beside that
    /// path, and ended sooner, is not among them.
    pub parts: Vec<Part>,
    /// How many calls were late, this one included.
    pub late_calls: u64,
    /// By how much the worst of them was late.
    pub worst_excess: Duration,
    /// What made them late.
    pub cause: Cause,
    /// What the culprit did.
    pub finding: Finding,
    /// The time that the finding speaks of.
    pub culprit_time: Duration,
    /// The name of the culprit's thread; empty if it is not known.
    pub thread: String,
    /// What other threads were in meanwhile. One that stopped as the culprit went on comes first.
    pub meanwhile: Vec<Meanwhile>,
    /// Those of the culprit during this call.
    #[doc(hidden)]
    pub samples: Samples,
}

/// The calls of one name inside an [`Overrun`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// 0 directly inside the late call.
    pub depth: usize,
    /// What was called.
    pub label: Label,
    /// How often.
    pub calls: u64,
    /// How long those calls took together.
    pub time: Duration,
    /// What the system says of its thread, if it was asked apart, as for a stage of a flow.
    pub system: Option<SystemUse>,
}

/// A culprit and a reason. Either is left out where the evidence does not decide.
#[derive(Clone, Debug, Default, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The path of a row, from the top level. It is empty if there is no culprit.
    pub culprit: Vec<Label>,
    /// What the culprit's thread did.
    pub reason: Option<Reason>,
}

/// What the examination of a late call found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// The call took longer than calls like it.
    Stalled,
    /// Calls like it are late as a rule, or there are none.
    Usual,
    /// It is a flow that waited while the culprit's thread did other work.
    HeldUp,
    /// Its calls were gone before they could be looked at.
    #[default]
    NotExamined,
}

/// Why a call was late. Printing it gives `computing`, `blocked`, `preempted` or `page faults`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The thread ran, and had more to do or did it more slowly.
    Computing,
    /// It gave up its processor to wait, as for a lock, a file or a timer.
    Blocked,
    /// It was ready to run, and the system ran something else.
    Preempted,
    /// The system was mapping memory for it.
    PageFaults,
}

/// Where another thread spent most of the culprit's longest stretch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Meanwhile {
    /// The thread's name.
    pub thread: String,
    /// The path of the innermost such row.
    pub path: Vec<Label>,
    /// Whether that row is a wait.
    pub is_wait: bool,
}

impl Overrun {
    /// How many a row keeps. The late calls of the rest are counted by their cause.
    pub const MOST_KEPT: usize = 32;

    /// By how much it was late.
    #[must_use]
    pub fn excess(&self) -> Duration {
        self.duration.saturating_sub(self.budget)
    }
}

/// Shapes make no difference.
impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| it.culprit.iter().map(|label| &label.name));
        self.reason == other.reason && ours.eq(theirs)
    }
}

impl Finding {
    pub(crate) const NAMED: [(&str, Self); 4] = [
        ("stalled", Self::Stalled),
        ("usual", Self::Usual),
        ("held up", Self::HeldUp),
        ("not examined", Self::NotExamined),
    ];
}

impl Reason {
    pub(crate) const NAMED: [(&str, Self); 4] = [
        ("computing", Self::Computing),
        ("blocked", Self::Blocked),
        ("preempted", Self::Preempted),
        ("page faults", Self::PageFaults),
    ];
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMED[*self as usize].0)
    }
}

/// Which of some incidents to give up: the mildest of the cause that has the most. So no cause
/// crowds out another. Each comes with its cause and how late it was.
pub(crate) fn least_needed<Cause: PartialEq, Late: Ord>(
    incidents: impl Iterator<Item = (Cause, Late)>,
) -> Option<usize> {
    let all = Vec::from_iter(incidents);
    let alike = |cause| all.iter().filter(|(other, _)| other == cause).count();
    let need = |&at: &usize| (std::cmp::Reverse(alike(&all[at].0)), &all[at].1);
    (0..all.len()).rev().min_by_key(need)
}
