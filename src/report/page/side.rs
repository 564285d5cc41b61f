//! The tables that the page has beside the tree if there is anything in them.

use serde::Serialize;
use sigprof_core::Profile;
use sigprof_core::internal::table::Table;

use super::table::Positions;
use crate::Options;
use crate::analyze::Findings;
use crate::error::Result;
use crate::view::{causes, functions, gauges, overruns, runs, threads};

pub(super) struct SideTables<'a> {
    pub overruns: Option<Table<'a>>,
    pub causes: Option<Table<'a>>,
    pub functions: Option<Table<'a>>,
    pub threads: Option<Table<'a>>,
    pub gauges: Option<Table<'a>>,
}

/// What the script needs to find an incident's first call on the timeline. Times are in nanoseconds.
#[derive(Serialize)]
pub(super) struct PageIncident {
    row: Option<u32>,
    start: u128,
    duration: u128,
    budget: u128,
}

impl<'a> SideTables<'a> {
    pub fn new(findings: &'a Findings, options: &'a Options) -> Result<Self> {
        // What holds for the whole profile is said once, under the tree.
        let general = runs::totals_notes(findings);
        let with_at_least = |items: usize, mut table: Table<'a>| {
            table.notes.retain(|note| !general.contains(note));
            (table.items.len() >= items).then_some(table)
        };
        let mut causes = causes::table(findings, options)?;
        // The overruns have the same.
        causes.notes.clear();
        Ok(Self {
            causes: with_at_least(1, causes),
            overruns: with_at_least(1, overruns::table(findings, options)?),
            functions: with_at_least(1, functions::table(findings, options)?),
            threads: with_at_least(2, threads::table(findings, options)?),
            gauges: with_at_least(1, gauges::table(findings, options)?),
        })
    }

    /// One for each line of the overruns.
    pub fn incidents(&self, profile: &Profile, positions: &Positions) -> Vec<PageIncident> {
        let diagnoses = profile.diagnoses();
        let items = self.overruns.iter().flat_map(|table| &table.items);
        Vec::from_iter(items.map(|&at| &diagnoses[at]).map(|it| PageIncident {
            row: positions.of(it.row.index()),
            start: it.overrun.start.as_nanos(),
            duration: it.overrun.duration.as_nanos(),
            budget: it.overrun.budget.as_nanos(),
        }))
    }
}
