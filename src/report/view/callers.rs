//! The callers view: which parents each name's time came from.

use sigprof_core::internal::table::Table;

use super::{View, columns, runs};
use crate::Options;
use crate::analyze::{Findings, Limits, Plan, callers, levels};
use crate::calls::Selection;
use crate::choice::Choice;
use crate::error::{Error, Result};

/// Each row of the tree makes up to this many here.
const DEFAULT_DEPTH: usize = 8;

impl View {
    /// Each name with its callers under it, and theirs under them.
    pub const CALLERS: Self = Self {
        name: "callers",
        help: "Each name, and under it the callers that its time came from",
        takes: &[Choice::Depth, Choice::MinPercent],
        plan: |_| Plan::tree(),
        prepare,
        table,
    };
}

fn limits(options: &Options) -> Limits<'_> {
    Limits {
        depth: options.depth.unwrap_or(DEFAULT_DEPTH),
        ..options.limits()
    }
}

fn prepare(findings: &mut Findings, options: &Options) -> Result<()> {
    if let (false, [run, ..]) = (findings.profile.header.nested, &*findings.runs) {
        return Err(Error::new(format!(
            "{}: this profile is flat, so it does not say who calls what \
             (record it with nested-event-names on)",
            run.file
        )));
    }
    let is_cut = options.depth.is_none() && levels(&findings.profile) > DEFAULT_DEPTH;
    findings.profile = callers(&findings.profile, &limits(options));
    findings.profile.header.notes.extend(is_cut.then(|| {
        let depth = options.name(Choice::Depth);
        format!("Chains of callers stop at {DEFAULT_DEPTH} levels ({depth} shows more).")
    }));
    Ok(())
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let inverted = &findings.profile;
    // The filter has picked the callees; all their callers stay.
    let limits = Limits {
        selection: Selection::default(),
        ..limits(options)
    };
    let is_shown = limits.shown_of(inverted, findings.whole_ticks);
    let mut table = Table::nested(inverted, is_shown, "name, then its callers");
    columns::add_times(&mut table, inverted, findings.whole_ticks);
    table.add_measured(inverted);
    columns::mark_waits(&mut table, |at| {
        let row = inverted.row_at(at);
        row.depth() == 0 && row.is_wait()
    });
    table.notes = runs::totals_notes(findings);
    Ok(table)
}
