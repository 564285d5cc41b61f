//! Tells from the system's counts what a thread did while it was late.
//!
//! The counts are for the call with the budget, a stage or a task, and not for the culprit alone.
//! So the reason is whichever of them has grown by enough to explain the delay.

use std::time::Duration;

use crate::model::{Reason, SystemUse};

/// A fault of a small page costs from a fraction of this to a few times it, in a virtual machine.
const FAULT_SECONDS: f64 = 1.5e-6;

/// The most that a fault of a huge page costs.
const HUGE_FAULT_SECONDS: f64 = 500e-6;

/// A few of the scheduler's time slices.
const LONG_PREEMPTION: Duration = Duration::from_millis(12);

/// What a thread did for `excess`, in a span that the system counted `late` for.
pub(super) fn find(late: SystemUse, usual: Option<SystemUse>, excess: Duration) -> Option<Reason> {
    // Counts that are not shorter by the delay are of some other span.
    let usual = usual.filter(|usual| usual.elapsed + excess / 2 <= late.elapsed);
    let usual = usual.unwrap_or_default();
    let grown = |of: fn(SystemUse) -> Option<Duration>| {
        Some((of(late)?.saturating_sub(of(usual).unwrap_or_default())).as_secs_f64())
    };
    let (cpu, excess) = (grown(|it| Some(it.cpu))?, excess.as_secs_f64());
    let off = grown(|it| Some(it.elapsed.saturating_sub(it.cpu)))?;
    let ready = grown(ready).map(|ready| ready.min(off));
    let running = Some(of_running(late.since(usual), cpu.min(excess)));
    let mut suspects = match ready {
        // On a busy machine any long stretch of work is preempted too, and that is not what to mend.
        Some(ready) if cpu >= excess / 4.0 => vec![(running, (cpu + ready).min(cpu.max(excess)))],
        Some(ready) => vec![(Some(Reason::Preempted), ready)],
        None => vec![(running, cpu)],
    };
    // With no switch at all, the time went to a hypervisor.
    let blocked = (ready.is_some() && late.blocks > 0).then_some(Reason::Blocked);
    suspects.push((blocked, off - ready.unwrap_or(0.0)));
    suspects.retain(|&(_, time)| time >= excess / 3.0);
    suspects.sort_by(|a, b| (a.1 - excess).abs().total_cmp(&(b.1 - excess).abs()));
    match suspects[..] {
        [(_, nearest), (_, next)]
            if (next - excess).abs() - (nearest - excess).abs() < excess / 4.0 =>
        {
            None
        }
        _ => suspects.first()?.0,
    }
}

/// The time waiting for a core. Where it was not measured, the switches may leave no doubt of it.
fn ready(counts: SystemUse) -> Option<Duration> {
    let off = counts.elapsed.saturating_sub(counts.cpu);
    let most = LONG_PREEMPTION.saturating_mul(counts.preemptions.try_into().unwrap_or(u32::MAX));
    counts.ready.or(match counts.blocks {
        _ if most <= off / 2 => Some(Duration::ZERO),
        0 => Some(off),
        _ => None,
    })
}

fn of_running(grown: SystemUse, seconds: f64) -> Reason {
    let faults = grown.page_faults as f64;
    // The time in the kernel is sampled, so it can miss a short stall that the count does not.
    let in_kernel = (grown.kernel.as_secs_f64()).min(faults * HUGE_FAULT_SECONDS);
    match faults > 0.0 && in_kernel.max(faults * FAULT_SECONDS) >= seconds / 3.0 {
        true => Reason::PageFaults,
        false => Reason::Computing,
    }
}
