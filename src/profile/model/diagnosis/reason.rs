//! Tells from the system's counts what a thread did while it was late.
//!
//! The counts are for a whole call, or for a stage of a flow, and not for the culprit alone. So each
//! rule asks whether a cause is large enough to be the excess.

use std::fmt;

use super::usual::{self, Habits, Suspect};
use crate::model::{Overrun, SystemUse};

/// A fault of a small page costs from a fraction of this to a few times it, in a virtual machine.
const FAULT_SECONDS: f64 = 1.5e-6;
/// The most that a fault of a huge page costs.
const HUGE_FAULT_SECONDS: f64 = 500e-6;

/// A few of the scheduler's time slices.
const LONG_PREEMPTION_SECONDS: f64 = 0.012;

/// A wait may spin for a while, so it can be this much longer than the time off the processor.
const WAIT_SLACK: f64 = 1.25;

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

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Computing => "computing",
            Self::Blocked => "blocked",
            Self::Preempted => "preempted",
            Self::PageFaults => "page faults",
        })
    }
}

/// What the suspect at `culprit`, or else the call itself, did for `excess` seconds.
pub(super) fn find(
    habits: &Habits<'_>,
    overrun: &Overrun,
    suspects: &[Suspect<'_>],
    culprit: Option<usize>,
    excess: f64,
) -> Option<Reason> {
    if culprit.is_some_and(|at| suspects[at].row.is_none()) {
        // A flow in a queue is on no thread.
        return None;
    }
    let around = |at| usual::ancestry(suspects, at);
    let stage = around(culprit).find(|&at| suspects[at].part.system.is_some());
    let (mut system, seconds) = match stage {
        Some(at) => (suspects[at].part.system?, suspects[at].seconds),
        None => (overrun.system?, overrun.duration.as_secs_f64()),
    };
    let cpu = system.cpu.as_secs_f64();
    // A wait that leaves no room for the work, or for the excess, was on another thread.
    let room = (seconds - cpu.max(excess)).max(0.0);
    let mut waited = 0.0_f64;
    for (at, suspect) in suspects.iter().enumerate().filter(|(_, it)| it.is_wait()) {
        let is_counted = stage.is_none_or(|stage| around(Some(at)).any(|it| it == stage));
        let is_outermost = !around(suspect.parent).any(|it| suspects[it].is_wait());
        let is_innocent = !around(culprit).any(|it| it == at)
            && culprit.is_none_or(|culprit| !around(Some(at)).any(|it| it == culprit));
        if is_counted && is_outermost && is_innocent && suspect.seconds <= room * WAIT_SLACK {
            waited += suspect.seconds;
            let blocks = suspect.row.map_or(0, |_| suspect.part.calls);
            system.blocks = system.blocks.saturating_sub(blocks);
        }
    }
    let off = (seconds - cpu - waited.min(room)).max(0.0);

    let more_cpu = match usual_cpu(habits).filter(|_| stage.is_none()) {
        Some(usual) => cpu - usual,
        // The rest of the call is taken to be all on the processor or all off it, whichever fits.
        None if (off - excess).abs() < (cpu - excess).abs() => excess - off,
        None => cpu,
    };
    let faults = system.page_faults as f64;
    // The time in the kernel is sampled, so it can miss a short stall that the count does not.
    let in_kernel = (system.kernel.as_secs_f64()).min(faults * HUGE_FAULT_SECONDS);
    let is_faulting =
        faults > 0.0 && in_kernel.max(faults * FAULT_SECONDS) >= cpu.min(excess) / 3.0;
    let away = why_off_processor(system, off);
    // On a busy machine any stall is preempted too, and that is not what to mend.
    let decisive = match away {
        Some(Reason::Preempted) if is_faulting || system.cpu > overrun.budget => excess / 4.0,
        _ => excess / 2.0,
    };
    if more_cpu < decisive && off >= excess / 3.0 {
        away
    } else if is_faulting {
        Some(Reason::PageFaults)
    } else {
        (cpu > excess / 4.0).then_some(Reason::Computing)
    }
}

/// The processor time of an ordinary call, if the program counted it for every call.
fn usual_cpu(habits: &Habits<'_>) -> Option<f64> {
    let kept = habits.row.worst_overruns().iter();
    let in_kept: Option<f64> = kept.map(|it| Some(it.system?.cpu.as_secs_f64())).sum();
    habits.in_other_calls(habits.row.cpu_time()?.as_secs_f64(), in_kept?)
}

/// With no switch at all, the time went to a hypervisor or the system does not count them.
fn why_off_processor(system: SystemUse, seconds: f64) -> Option<Reason> {
    let SystemUse {
        blocks,
        preemptions,
        ..
    } = system;
    let could_fill = preemptions as f64 * LONG_PREEMPTION_SECONDS >= seconds;
    match (blocks, preemptions) {
        (0, 0) => None,
        (0, _) => Some(Reason::Preempted),
        _ if could_fill && preemptions / 4 >= blocks => Some(Reason::Preempted),
        _ => Some(Reason::Blocked),
    }
}
