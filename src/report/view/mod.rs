//! The views. Each answers one question, as a table that any tabular format can draw.

mod account;
mod bounds;
mod callers;
pub mod causes;
pub mod changes;
pub mod columns;
mod events;
mod flat;
pub mod functions;
mod gaps;
pub mod gauges;
pub mod histogram;
pub mod overruns;
mod ranking;
pub mod runs;
pub mod threads;
pub mod tree;

use std::fmt;

use sigprof_core::internal::table::Table;

use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::choice::Choice;
use crate::error::Result;

/// A question about a profile, such as where the time went.
///
/// ```
/// use sigprof_report::View;
///
/// assert_eq!(View::named("flat"), Some(View::FLAT));
/// assert!(View::ALL.iter().all(|view| !view.help().is_empty()));
/// ```
#[derive(Clone, Copy)]
pub struct View {
    name: &'static str,
    help: &'static str,
    /// A choice that no view lists here goes with all of them.
    pub(crate) takes: &'static [Choice],
    pub(crate) plan: fn(&Options) -> Plan,
    /// Runs once, when all has been read.
    pub(crate) prepare: fn(&mut Findings, &Options) -> Result<()>,
    pub(crate) table: for<'a> fn(&'a Findings, &'a Options) -> Result<Table<'a>>,
}

impl View {
    /// Every view.
    pub const ALL: &[Self] = &[
        Self::TREE,
        Self::FLAT,
        Self::CALLERS,
        Self::ACCOUNT,
        Self::EVENTS,
        Self::GAPS,
        Self::OVERRUNS,
        Self::CAUSES,
        Self::HISTOGRAM,
        Self::THREADS,
        Self::GAUGES,
        Self::FUNCTIONS,
    ];

    /// The view with this [name](Self::name).
    #[must_use]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|view| view.name == name)
    }

    /// Such as `tree`.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it shows, in a line.
    #[must_use]
    pub fn help(self) -> &'static str {
        self.help
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for View {}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
