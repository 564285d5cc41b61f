//! The tables of a real-time run, which the page has beside the tree if there is anything in them.

use serde::Serialize;
use sigprof_core::Profile;
use sigprof_core::internal::table::Table;

use super::table::Positions;
use crate::Options;
use crate::analyze::Findings;
use crate::error::Result;
use crate::view::{gauges, overruns, runs, threads};

pub(super) struct SideTables<'a> {
    pub overruns: Option<Table<'a>>,
    pub threads: Option<Table<'a>>,
    pub gauges: Option<Table<'a>>,
}

/// What the script needs to find an overrun on the timeline.
#[derive(Serialize)]
pub(super) struct PageOverrun {
    row: Option<u32>,
    seconds: f64,
}

impl<'a> SideTables<'a> {
    pub fn new(findings: &'a Findings, options: &'a Options) -> Result<Self> {
        // What holds for the whole profile is said once, under the tree.
        let general = runs::totals_notes(findings);
        let with_at_least = |items: usize, mut table: Table<'a>| {
            table.notes.retain(|note| !general.contains(note));
            (table.items.len() >= items).then_some(table)
        };
        Ok(Self {
            overruns: with_at_least(1, overruns::table(findings, options)?),
            threads: with_at_least(2, threads::table(findings, options)?),
            gauges: with_at_least(1, gauges::table(findings, options)?),
        })
    }

    /// One for each line of the overruns.
    pub fn late_calls(&self, profile: &Profile, positions: &Positions) -> Vec<PageOverrun> {
        let diagnoses = profile.diagnoses();
        let items = self.overruns.iter().flat_map(|table| &table.items);
        Vec::from_iter(items.map(|&at| PageOverrun {
            row: positions.of(diagnoses[at].row.index()),
            seconds: diagnoses[at].overrun.duration.as_secs_f64(),
        }))
    }
}
