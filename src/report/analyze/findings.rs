//! All that is kept of the input. Views and formats see nothing else.

use sigprof_core::Profile;

use super::account::{DurationLists, accounts};
use super::gaps::GapFinder;
use super::merge::{Merger, Spread};
use super::{Account, Comparison, Gap, Picking, Recursive, Rules, Supply, Timeline, levels};
use crate::calls::{
    By, CallStream, Details, Excerpt, Grouping, Listener, Names, Needs, Run, Selection, regroup,
};
use crate::error::{Error, Result};

/// What to keep of the input.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    /// How to add up the rows, if they are wanted.
    pub totals: Option<Grouping>,
    /// Whether the rows of a trace get their percentiles, which can cost more than all the rest.
    pub percentiles: bool,
    pub calls: Kept,
    /// Whether a file of totals will do, although it has no calls.
    pub calls_are_optional: bool,
    /// Whether each run's profile is kept besides their sum.
    pub keeps_each_run: bool,
    /// Whether the view applies the [`Picking`] to what the totals hold, and so needs no trace for it.
    pub picks_from_totals: bool,
}

/// What is kept of single calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kept {
    #[default]
    Nothing,
    /// Every call, in order.
    Timeline,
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
    /// One for each row, or none if there is a single run.
    pub spreads: Vec<Spread>,
    pub runs: Vec<Run>,
    /// The texts and threads that calls refer to.
    pub names: Names,
    pub timeline: Timeline,
    /// One for each function that was called.
    pub accounts: Vec<Account>,
    /// Longest first.
    pub gaps: Vec<Gap>,
    pub comparison: Option<Comparison>,
    pub warnings: Vec<String>,
    each_run: Vec<Profile>,
}

impl Plan {
    /// The totals of each path.
    pub const fn tree() -> Self {
        Self {
            totals: Some(Grouping::Path),
            percentiles: false,
            calls: Kept::Nothing,
            calls_are_optional: false,
            keeps_each_run: false,
            picks_from_totals: false,
        }
    }

    /// The same, with the percentiles of each.
    pub const fn tree_with_percentiles() -> Self {
        Self {
            percentiles: true,
            ..Self::tree()
        }
    }

    /// No totals.
    pub fn calls(calls: Kept) -> Self {
        Self {
            calls,
            ..Self::default()
        }
    }

    fn takes_histograms(self) -> bool {
        matches!(self.calls, Kept::Durations(..)) && self.calls_are_optional
    }

    fn needs(self) -> Needs {
        let is_by_detail = self.totals == Some(Grouping::Flat(By::Detail))
            || matches!(self.calls, Kept::Durations(By::Detail, _));
        Needs {
            totals: self.totals,
            percentiles: self.percentiles && self.totals == Some(Grouping::Path),
            calls: is_by_detail || self.calls != Kept::Nothing,
            calls_are_optional: self.calls_are_optional,
            histograms: self.takes_histograms(),
            details: match self.calls {
                Kept::Timeline => Details::All,
                _ if is_by_detail => Details::OfMatches,
                _ => Details::None,
            },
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
        let excerpt = if plan.picks_from_totals {
            Excerpt::default()
        } else {
            picking.excerpt(selection, supply)?
        };
        let mut found = Self::default();
        let (mut merger, mut durations, mut gaps) = (Merger::default(), None, None);
        let listener: &mut dyn Listener = match plan.calls {
            Kept::Nothing => &mut (),
            Kept::Timeline => &mut found.timeline,
            Kept::Durations(by, recursive) => durations.insert(DurationLists::new(by, recursive)),
            Kept::Gaps(count) => gaps.insert(GapFinder::new(count, !selection.filter.is_empty())),
        };
        let mut totals = Vec::new();
        let mut deliver = |profile: Profile| {
            if plan.takes_histograms() {
                merger.add(profile.with_nodes(Vec::new()));
                return totals.push(regroup(profile, Grouping::Path, selection));
            }
            (found.each_run).extend(plan.keeps_each_run.then(|| profile.clone()));
            merger.add(profile);
        };
        let mut stream = CallStream::new(plan.needs(), selection, &excerpt, listener, &mut deliver);
        supply(&mut stream)?;
        (found.names, found.runs) = (stream.names, stream.runs);
        found.warnings = stream.warnings.into_messages();
        (found.profile, found.spreads) = merger.finish();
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
