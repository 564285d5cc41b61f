//! The choices that shape a report, besides its view and its format.

use std::time::Duration;

use regex::Regex;
use sigprof_core::Profile;

use crate::analyze::{Limits, Picking, Recursive, Rules};
use crate::calls::{By, Selection};
use crate::machine::Machine;
use crate::read::Symbols;

/// As deep as the recorder goes by default. Formats that spell out each row's path grow with the
/// square of the depth.
pub(crate) const DEFAULT_DEPTH: usize = 1024;

/// A row that is smaller than this on both sides matters too little to judge.
const DEFAULT_JUDGED_PERCENT: f64 = 0.01;

/// What to keep of the input, and how to show it. Each field does what the option of `fmt-profile`
/// with the same name does. [`Request`](crate::Request) has an example.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Shows only scopes whose name matches one of these, and in a tree those around them.
    pub filter: Vec<Regex>,
    /// Takes out scopes whose name matches. Their parent gets their children and self time.
    pub hide: Vec<Regex>,
    /// Keeps only scopes whose name matches and all inside them, as if nothing else had run.
    pub focus: Vec<Regex>,
    /// Keeps only the time after this, counted as the events view counts.
    pub from: Option<Duration>,
    /// Keeps only the time before this.
    pub to: Option<Duration>,
    /// Keeps only the calls of a trace whose detail matches, and all inside them.
    pub detail: Vec<Regex>,
    /// Keeps only this many of the longest top-level calls that remain, and all inside them.
    pub slowest: Option<usize>,
    /// Shows this many levels.
    pub depth: Option<usize>,
    /// Leaves out rows with less than this percentage of the run.
    pub min_percent: Option<f64>,
    /// Orders the rows by the column with this key or heading.
    pub sort: Option<String>,
    /// Turns the order of the rows around.
    pub reverse: bool,
    /// Shows only this many rows.
    pub top: Option<usize>,
    /// What makes a row of the flat and account views.
    pub by: Option<By>,
    /// In the account view, counts only recursive calls.
    pub recursive_calls_only: Option<Recursive>,
    /// Leaves times out of the events view, so that a test can assert on it.
    pub no_times: bool,
    /// In the tree view, shows each row's percentiles and longest call. JSON and CSV always have them.
    pub percentiles: bool,
    /// Sets each row against this machine's limits.
    pub machine: Option<Machine>,
    /// Names the functions of an XRay log.
    pub symbols: Symbols,
    /// Names the functions that samples were taken in, and returns warnings. It is meant for
    /// `sigprof_symbols::name_functions`. Without it, a sample with no name goes by its library's.
    pub name_functions: Option<fn(&mut Profile) -> Vec<String>>,
    /// The time that one count of folded stacks stands for. It is a nanosecond if not given.
    pub period: Option<Duration>,
    /// Fails the [gate](crate::Report::failure) if a row is clearly this many percent slower.
    /// With no baseline, it fails if more than this percentage of a row's calls passed their budget
    /// or were abandoned.
    pub fail_above: Option<f64>,
    /// Fails the gate if a call with a budget allocated memory, or a scope inside one did.
    pub no_allocations: bool,
    /// The percentage by which runs of the same code differ on this machine. A smaller change does
    /// not count. A gate needs it if each side has only one run.
    pub noise: Option<f64>,
    /// In the `vsipl` format, shows seconds and not ticks.
    pub sec: bool,
    /// In the `vsipl` format, gives a row with no count the operations of its children.
    pub sum: bool,
    /// In the `vsipl` format, adds a row for the time that the children of these tags don't cover.
    pub extra: Vec<String>,
    /// Whether text has ANSI styles.
    pub colour: bool,
    /// How messages name a field of these or of the [`Inputs`](crate::Inputs), for
    /// a program that calls them something else.
    pub spell: Option<fn(field: &str) -> String>,
}

impl Options {
    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection {
            filter: &self.filter,
            hide: &self.hide,
            focus: &self.focus,
        }
    }

    pub(crate) fn picking(&self) -> Picking<'_> {
        Picking {
            from: self.from,
            to: self.to,
            details: &self.detail,
            slowest: self.slowest,
        }
    }

    pub(crate) fn limits(&self) -> Limits<'_> {
        Limits {
            depth: self.depth.unwrap_or(DEFAULT_DEPTH),
            min_share: self.min_percent.unwrap_or(0.0) / 100.0,
            selection: self.selection(),
        }
    }

    pub(crate) fn rules(&self, is_paired: bool) -> Rules {
        Rules {
            limit: self.fail_above.map(|percent| percent / 100.0),
            noise: self.noise.map(|percent| percent / 100.0),
            min_share: self.min_percent.unwrap_or(DEFAULT_JUDGED_PERCENT) / 100.0,
            is_paired,
        }
    }
}
