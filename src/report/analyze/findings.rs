//! All that is kept of the input. Views and formats see nothing else.

use sigprof_core::Profile;

use super::account::{DurationLists, accounts};
use super::gaps::GapFinder;
use super::merge::{Merger, Spread};
use super::{Account, Comparison, Gap, Picking, Recursive, Rules, Supply, Timeline, levels};
use crate::calls::{
    By, CallStream, Demand, Details, Excerpt, Grouping, Listener, Names, Needs, Rows, Run,
    Selection, regroup,
};
use crate::error::{Error, Result};

/// What to keep of the input.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    pub rows: Rows,
    pub calls: Kept,
    /// Whether each run's profile is kept besides their sum.
    pub keeps_each_run: bool,
    /// Whether the view applies the [`Picking`] to what the totals hold, and so needs no trace for it.
    /// A trace whose events have budgets is still picked from those.
    pub picks_from_totals: bool,
}

/// What is kept of single calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kept {
    #[default]
    Nothing,
    /// Every call, in order.
    Timeline,
    /// The same, unless the file has only totals.
    TimelineIfAny,
    /// Each one's duration.
    Durations(By, Option<Recursive>),
    /// This many of the longest stretches between them.
    Gaps(usize),
}

/// Whatever the [`Plan`] did not ask for is empty.
#[derive(Debug, Default)]
pub struct Findings {
    /// The sum of the runs.
    pub profile: Profile,
    /// What every share is a share of.
    pub whole_ticks: u64,
    /// One for each row, or none if there is a single run.
    pub spreads: Vec<Spread>,
    pub runs: Vec<Run>,
    /// The texts and threads that calls refer to.
    pub names: Names,
    pub timeline: Timeline,
    /// Whether some of its calls are those that a file of totals keeps, which have no counts.
    pub has_stretches: bool,
    /// One for each function that was called.
    pub accounts: Vec<Account>,
    /// Longest first.
    pub gaps: Vec<Gap>,
    pub comparison: Option<Comparison>,
    pub warnings: Vec<String>,
    each_run: Vec<Profile>,
}

impl Plan {
    /// These totals, and nothing of single calls.
    pub const fn rows(rows: Rows) -> Self {
        Self {
            rows,
            calls: Kept::Nothing,
            keeps_each_run: false,
            picks_from_totals: false,
        }
    }

    /// The totals of each path.
    pub const fn tree() -> Self {
        Self::rows(Rows::Grouped(Grouping::Path))
    }

    /// No totals.
    pub fn calls(calls: Kept) -> Self {
        Self {
            calls,
            ..Self::default()
        }
    }

    /// A tree gets the percentiles of each row.
    pub fn add_percentiles(&mut self) {
        if self.rows == Rows::Grouped(Grouping::Path) {
            self.rows = Rows::WithPercentiles;
        }
    }

    fn needs(self, picking: Picking<'_>) -> Needs {
        let is_by_detail = self.rows == Rows::Grouped(Grouping::Flat(By::Detail))
            || matches!(self.calls, Kept::Durations(By::Detail, _));
        let (calls, details) = match self.calls {
            Kept::Timeline => (Demand::Required, Details::All),
            Kept::TimelineIfAny => (Demand::IfAny, Details::All),
            _ if is_by_detail => (Demand::Required, Details::OfMatches),
            Kept::Nothing => (Demand::No, Details::None),
            _ if self.rows == Rows::Stored => (Demand::IfAny, Details::None),
            Kept::Durations(..) | Kept::Gaps(_) => (Demand::Required, Details::None),
        };
        // Sums over a stretch of time need all its calls. Those over a few calls need only those.
        let takes_stretches = match self.calls {
            Kept::Timeline | Kept::TimelineIfAny => {
                self.rows == Rows::None || !picking.has_window()
            }
            Kept::Nothing => {
                picking.picks_calls() && !picking.has_window() && !self.picks_from_totals
            }
            Kept::Durations(..) | Kept::Gaps(_) => false,
        };
        Needs {
            rows: self.rows,
            calls,
            details,
            takes_stretches,
        }
    }
}

impl Findings {
    /// Keeps what `plan` asks for of the runs that `supply` puts into a stream.
    pub fn gather(
        plan: Plan,
        selection: Selection<'_>,
        picking: Picking<'_>,
        supply: Supply<'_>,
    ) -> Result<Self> {
        let needs = plan.needs(picking);
        let excerpt = if plan.picks_from_totals && !picking.finds_budgets(supply)? {
            Excerpt::default()
        } else {
            picking.excerpt(selection, needs.takes_stretches, supply)?
        };
        let mut found = Self::default();
        let (mut merger, mut durations, mut gaps) = (Merger::default(), None, None);
        let listener: &mut dyn Listener = match plan.calls {
            Kept::Nothing => &mut (),
            Kept::Timeline | Kept::TimelineIfAny => &mut found.timeline,
            Kept::Durations(by, recursive) => durations.insert(DurationLists::new(by, recursive)),
            Kept::Gaps(count) => gaps.insert(GapFinder::new(count, !selection.filter.is_empty())),
        };
        let mut totals = Vec::new();
        let mut deliver = |profile: Profile| {
            if plan.rows == Rows::Stored {
                merger.add(profile.with_nodes(Vec::new()));
                return totals.push(regroup(profile, Grouping::Path, selection));
            }
            (found.each_run).extend(plan.keeps_each_run.then(|| profile.clone()));
            merger.add(profile);
        };
        let mut stream = CallStream::new(needs, selection, &excerpt, listener, &mut deliver);
        supply(&mut stream)?;
        found.has_stretches = stream.has_played_stretches;
        (found.names, found.runs) = (stream.names, stream.runs);
        found.warnings = stream.warnings.into_messages();
        (found.profile, found.spreads) = merger.finish();
        found.whole_ticks = found.profile.whole_ticks();
        if let Some(durations) = durations {
            let runs = (&*found.runs, &*totals);
            found.accounts = accounts(durations, runs, &found.names, &mut found.warnings)?;
        }
        found.gaps = gaps.map_or_else(Vec::new, |finder| finder.gaps);
        Ok(found)
    }

    /// Both sides must have kept each run.
    pub fn compare_with(&mut self, baseline: Self, rules: Rules) -> Result<()> {
        let old = Vec::from_iter(baseline.runs.into_iter().zip(baseline.each_run));
        let new = Vec::from_iter(self.runs.iter().cloned().zip(self.each_run.drain(..)));
        // A gate must not pass because a run recorded nothing, or a focus is misspelt.
        let mut both = old.iter().chain(&new);
        if let Some((Run { file, .. }, _)) = both.find(|(_, it)| it.nodes().is_empty()) {
            return Err(Error::new(format!(
                "{file}: there are no scopes to compare"
            )));
        }
        self.warnings.extend(baseline.warnings);
        self.comparison = Some(Comparison::new(old, new, rules));
        Ok(())
    }

    /// How deep its rows and calls go.
    pub fn levels(&self) -> usize {
        let rows = (self.comparison.as_ref()).map_or(&self.profile, |it| &it.profile);
        levels(rows).max(self.timeline.levels())
    }
}
