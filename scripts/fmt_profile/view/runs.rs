//! What views say about the runs behind them: their spread, their threads and their omissions.

use sigprof_core::__private::{FLAT_NOTE, Header, omissions};

use super::{Sheet, Value};
use crate::analyze::Profile;
use crate::calls::{Names, Run, ThreadId};

/// Whether each run is a different MPI rank.
pub fn are_ranks(runs: &[Run]) -> bool {
    let mut seen = foldhash::HashSet::default();
    (runs.iter()).all(|run| run.header.rank.is_some_and(|rank| seen.insert(rank)))
}

/// Adds each row's least, mean and most over the runs, if there are several.
pub fn add_spread<'a>(sheet: &mut Sheet<'a>, profile: &'a Profile) {
    let Profile {
        tree,
        runs,
        spreads,
    } = profile;
    if runs.len() < 2 {
        return;
    }
    let slowest = |row: usize| &runs[spreads[row].slowest];
    let rank = move |row| Value::from(slowest(row).header.rank.map(|n| Value::Count(n.into())));
    let file = move |row| Value::Text(slowest(row).file.as_str().into());
    let mean = |row: usize| tree.header.seconds(tree.nodes[row].totals.ticks) / runs.len() as f64;
    let are_ranks = are_ranks(runs);
    let mean_heading = if are_ranks { "mean/rank" } else { "mean/run" };
    sheet
        .figure("least_s", "least", |row| {
            Value::Seconds(spreads[row].least_seconds)
        })
        .figure("mean_s", mean_heading, move |row| Value::Seconds(mean(row)))
        .figure("most_s", "most", |row| {
            Value::Seconds(spreads[row].most_seconds)
        })
        .data("slowest_rank", rank)
        .data("slowest_file", file);
    let name = move |row| match slowest(row) {
        Run { header, .. } if are_ranks => format!("rank {}", header.rank.unwrap_or(0)),
        Run { file, .. } => file.rsplit(std::path::is_separator).take(1).collect(),
    };
    sheet.column(None, Some("slowest"), move |row| {
        Value::Text(name(row).into())
    });
}

/// What a reader of summed rows must know besides what the table of a single run says.
pub fn merge_notes(profile: &Profile) -> Vec<String> {
    let runs = &profile.runs;
    let mut notes = Vec::new();
    if runs.len() > 1 {
        let (count, what) = (runs.len(), if are_ranks(runs) { "ranks" } else { "runs" });
        notes.push(format!("Times and calls are sums over {count} {what}."));
    }
    let flat_run = runs.iter().find(|run| !run.header.nested);
    if let (true, Some(run)) = (profile.tree.header.nested, flat_run) {
        notes.push(format!(
            "{} is flat: its time may be booked twice.",
            run.file
        ));
    }
    notes
}

/// All that a reader of summed rows must know.
pub fn profile_notes(profile: &Profile) -> Vec<String> {
    let header = &profile.tree.header;
    let flat = (!header.nested).then(|| FLAT_NOTE.into());
    (flat
        .into_iter()
        .chain(omissions(header))
        .chain(merge_notes(profile)))
    .collect()
}

/// What the recorder left out of these traces.
pub fn trace_notes(runs: &[Run]) -> Vec<String> {
    let mut all = Header::default();
    for run in runs {
        all.dropped = crate::analyze::sum_dropped(all.dropped, run.header.dropped);
    }
    omissions(&all)
}

/// Such as `main`, with its process and its run where there are several.
pub fn thread_name(thread: ThreadId, names: &Names, runs: &[Run]) -> String {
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
