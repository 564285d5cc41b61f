//! The sentences above and below the table.

use super::lines::{Line, Subject};
use super::outline::Outline;
use super::text;
use crate::Profile;
use crate::model::Header;

/// What a reader must know of a profile whose rows have no parents.
pub const FLAT_NOTE: &str =
    "This profile is flat: time may be booked twice, to a scope and to one around it.";

/// Such as `ssar ran for 1.25 s`, if the length of the run is known.
pub(super) fn title(header: &Header) -> Option<String> {
    let run = text::duration(header.seconds(header.run_ticks?));
    let mut title = match &*header.program {
        "" => "The program".into(),
        program => text::printable(program).into_owned(),
    };
    if let Some(rank) = header.rank {
        title += &format!(", rank {rank},");
    }
    title += &format!(" ran for {run}");
    if !header.cpu.is_empty() {
        title += &format!(" on {}", text::printable(&header.cpu));
    }
    Some(title)
}

/// A sentence for each thing that the recorder left out of a profile, and how to get it.
pub fn omissions(header: &Header) -> Vec<String> {
    let dropped = header.dropped;
    let counts = [
        (
            dropped.too_deep,
            "Calls nested too deep, booked to the enclosing row",
            "raise SIGPROF_MAX_DEPTH",
        ),
        (
            dropped.too_many_rows,
            "Calls with no row left, booked to the enclosing row",
            "raise SIGPROF_MAX_ROWS",
        ),
        (
            dropped.trace_full,
            "Calls in the totals but not in the full trace buffer",
            "raise SIGPROF_TRACE_MEMORY",
        ),
        (
            dropped.below_granularity,
            "Calls in the totals but too short for the trace",
            "lower SIGPROF_GRANULARITY",
        ),
        (dropped.details, "Details lost", "their closure panicked"),
    ];
    let running = "The program was still running when this profile was taken.";
    counts
        .into_iter()
        .filter(|&(count, ..)| count > 0)
        .map(|(count, what, remedy)| format!("{what}: {} ({remedy}).", text::count(count)))
        .chain(header.running.then(|| running.into()))
        .collect()
}

/// What the marks and columns of these lines mean.
pub fn row_notes(outline: &Outline<'_>, lines: &[Line]) -> Vec<String> {
    let Profile { header, nodes, .. } = outline.tree();
    let any_line = |test: &dyn Fn(usize) -> bool| {
        (lines.iter()).any(|line| matches!(line.subject, Subject::Node(node) if test(node)))
    };
    let mut notes = Vec::new();
    if outline.has_busy_time() {
        notes.push("Busy time adds up the threads that worked under a scope.".into());
    }
    if any_line(&|node| nodes[node].totals.open_calls > 0) {
        notes.push("Open calls had not ended; their time so far is counted.".into());
    }
    if any_line(&|node| outline.is_distorted(node)) {
        let each = header.scope_cost_ticks.unwrap_or(0.0) * header.seconds(1);
        notes.push(format!(
            "* Profiling, at {} a scope, is over a tenth of this row's time.",
            text::duration(each)
        ));
    }
    notes
}
