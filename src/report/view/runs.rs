//! What views say about the runs behind them: their spread, their threads and their omissions.

use sigprof_core::internal::table::{Cell, Table, caveats, text};

use crate::analyze::Findings;
use crate::calls::{Run, ThreadId};

/// Whether each run is a different MPI rank.
pub fn are_ranks(runs: &[Run]) -> bool {
    let mut seen = foldhash::HashSet::default();
    (runs.iter()).all(|run| run.header.rank.is_some_and(|rank| seen.insert(rank)))
}

/// Adds the least, mean and most of each row's busy time over the runs, if there are several.
pub fn add_spread<'a>(table: &mut Table<'a>, findings: &'a Findings) {
    let Findings {
        profile,
        runs,
        spreads,
        ..
    } = findings;
    if runs.len() < 2 {
        return;
    }
    let slowest = |at: usize| &runs[spreads[at].slowest];
    let rank = move |at| Cell::from(slowest(at).header.rank.map(|n| Cell::Count(n.into())));
    let sum = |at| profile.header.seconds(profile.row_at(at).busy_ticks());
    let are_ranks = are_ranks(runs);
    let mean_heading = if are_ranks { "mean/rank" } else { "mean/run" };
    let name = move |at| match slowest(at) {
        Run { header, .. } if are_ranks => format!("rank {}", header.rank.unwrap_or(0)),
        Run { file, .. } => file.rsplit(std::path::is_separator).take(1).collect(),
    };
    table
        .column("least_s", "least", |at| {
            Cell::Seconds(spreads[at].least_seconds)
        })
        .column("mean_s", mean_heading, move |at| {
            Cell::Seconds(sum(at) / runs.len() as f64)
        })
        .column("most_s", "most", |at| {
            Cell::Seconds(spreads[at].most_seconds)
        })
        .field("slowest_rank", rank)
        .field("slowest_file", move |at| {
            Cell::Text(slowest(at).file.as_str().into())
        })
        .figure("slowest", move |at| Cell::Text(name(at).into()));
}

/// What a reader of summed rows must know besides what the table of a single run says.
pub fn merge_notes(Findings { profile, runs, .. }: &Findings) -> Vec<String> {
    let mut notes = Vec::new();
    if runs.len() > 1 {
        let (count, what) = (runs.len(), if are_ranks(runs) { "ranks" } else { "runs" });
        notes.push(format!("Times and calls are sums over {count} {what}."));
    }
    let flat_run = runs.iter().find(|run| !run.header.nested);
    if let (true, Some(Run { file, .. })) = (profile.header.nested, flat_run) {
        notes.push(format!("{file} is flat: its time may be booked twice."));
    }
    notes
}

/// All that a reader of summed rows must know.
pub fn totals_notes(findings: &Findings) -> Vec<String> {
    [caveats(&findings.profile), merge_notes(findings)].concat()
}

/// All that a reader of single calls must know.
pub fn trace_notes(findings: &Findings) -> Vec<String> {
    let mut notes = caveats(&findings.profile);
    notes.extend(reset_note(findings));
    notes
}

pub fn reset_note(Findings { profile, .. }: &Findings) -> Option<String> {
    let time = text::duration(profile.header.seconds(profile.header.reset_ticks?));
    Some(format!(
        "This includes the calls before the reset at {time}, which the tree does not."
    ))
}

/// Such as `main`, with its process and its run where there are several.
pub fn thread_name(thread: ThreadId, Findings { names, runs, .. }: &Findings) -> String {
    let thread = &names[thread];
    let run = if runs.len() > 1 {
        &runs[thread.run].file
    } else {
        ""
    };
    let parts = [run, &names[thread.process], &names[thread.name]];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(", ")
}
