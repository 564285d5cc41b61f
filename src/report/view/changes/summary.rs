//! A comparison in sentences: what changed, why, how sure that is, and whether the gate holds.

use sigprof_core::Row;
use sigprof_core::model::Header;
use sigprof_core::table::{Cell, text};

use super::{calls, difference, whole_calls, word};
use crate::Options;
use crate::analyze::{Change, Comparison, Verdict, innermost};
use crate::calls::Run;
use crate::view::{columns, runs};

/// The table has the rest.
const MOST_NAMED: usize = 5;

/// Why the gate fails, if it does.
pub fn failure(comparison: &Comparison, options: &Options) -> Option<String> {
    Summary {
        comparison,
        options,
    }
    .failure()
}

/// What to say under the rows: the findings, then what could mislead, and last the gate.
pub fn notes(comparison: &Comparison, options: &Options) -> Vec<String> {
    let summary = Summary {
        comparison,
        options,
    };
    let mut notes = Vec::from_iter(summary.whole());
    notes.extend(summary.causes());
    notes.extend(summary.came_or_went(Verdict::Came, "New rows"));
    notes.extend(summary.came_or_went(Verdict::Gone, "Rows that are gone"));
    notes.push(summary.repeats());
    notes.extend(summary.scaling());
    notes.extend(summary.inner_loop());
    notes.extend(summary.unlike_runs());
    if let Some(limit) = summary.limit() {
        notes.push(match summary.failure() {
            Some(failure) => format!("The gate fails: {failure}."),
            None => format!("The gate passes: nothing is clearly slower by more than {limit}."),
        });
    }
    notes
}

struct Summary<'a> {
    comparison: &'a Comparison,
    options: &'a Options,
}

impl Summary<'_> {
    fn whole(&self) -> Option<String> {
        let whole = self.comparison.whole?;
        let [old, new] = [whole.old, whole.new].map(|side| text::duration(side.total));
        let verdict = match whole.verdict {
            Verdict::WithinNoise => ", within noise",
            _ => "",
        };
        Some(format!(
            "In all: {old} → {new} ({}{verdict}).",
            percent(&whole)
        ))
    }

    fn causes(&self) -> Vec<String> {
        let causes = self.comparison.greatest(|change| change.is_cause);
        if causes.is_empty() {
            return vec!["No row changed clearly.".into()];
        }
        let sentence = |&node: &usize| {
            let change = &self.comparison.changes[node];
            let (path, verdict) = (self.path(node), word(change.verdict));
            let mut figures = difference(change.seconds()).to_string();
            if matches!(change.verdict, Verdict::Slower | Verdict::Faster) {
                figures += &format!(", {}", percent(change));
                if has_other_calls(change) {
                    figures += &format!(", calls {}", calls(change));
                }
            }
            format!("Cause: {path} is {verdict} ({figures}).")
        };
        let mut sentences: Vec<_> = causes.iter().take(MOST_NAMED).map(sentence).collect();
        if causes.len() > MOST_NAMED {
            sentences.push(format!("Smaller causes: {}.", causes.len() - MOST_NAMED));
        }
        sentences
    }

    /// Names only the top of each subtree.
    fn came_or_went(&self, verdict: Verdict, heading: &str) -> Option<String> {
        let mut nodes = self.comparison.greatest(|change| change.verdict == verdict);
        let differs = |parent: Row<'_>| self.comparison.changes[parent.index()].verdict != verdict;
        nodes.retain(|&node| self.row(node).parent().is_none_or(differs));
        let paths = list(&nodes, |node| self.path(node))?;
        Some(format!("{heading}: {paths}."))
    }

    fn repeats(&self) -> String {
        match (
            self.comparison.old_runs.len(),
            self.comparison.new_runs.len(),
        ) {
            (1, 1) => "With one run on each side, noise is unknown: any of this may be chance. \
                       Give several runs of each."
                .into(),
            (old, new) => format!(
                "Times are medians over the runs: {old} of the baseline, and {new} compared with it."
            ),
        }
    }

    fn scaling(&self) -> Option<String> {
        let paths = list(&self.comparison.scaled, |node| self.path(node))?;
        Some(format!(
            "Loop counts differ, so runs are scaled to the same number of calls of: {paths}."
        ))
    }

    /// A loop inside a scope cannot be told from a function that is now called more often.
    fn inner_loop(&self) -> Option<String> {
        let changes = &self.comparison.changes;
        let node = (0..changes.len()).find(|&node| {
            let change = &changes[node];
            let has_changed = matches!(change.verdict, Verdict::Slower | Verdict::Faster);
            self.row(node).depth() == 1 && has_changed && has_other_calls(change)
        })?;
        Some(format!(
            "If the calls of {} are a loop count, {} on it to compare call for call.",
            self.path(node),
            self.options.name("focus"),
        ))
    }

    fn unlike_runs(&self) -> Vec<String> {
        let Comparison {
            old_runs, new_runs, ..
        } = self.comparison;
        let all = || old_runs.iter().chain(new_runs);
        let differing = |what: &str, fact: fn(&Header) -> &str| {
            let mut known = all()
                .map(|run| fact(&run.header))
                .filter(|text| !text.is_empty());
            let first = known.next()?;
            let other = known.find(|&other| other != first)?;
            Some(format!(
                "The runs come from different {what}: {first}, and {other}."
            ))
        };
        let is_ranks = |side: &&Vec<Run>| side.len() > 1 && runs::are_ranks(side);
        let ranks = [old_runs, new_runs].into_iter().find(is_ranks).map(|_| {
            "Ranks are taken for repeats. To compare whole jobs, merge each into one raw profile."
                .into()
        });
        let flat = all().find(|run| !run.header.nested).map(|run| {
            format!(
                "{} is flat, so rows are compared by name, call for call.",
                run.file
            )
        });
        let processors = differing("processors", |header| &header.cpu);
        let builds = differing("builds", |header| &header.build);
        [processors, builds, ranks, flat]
            .into_iter()
            .flatten()
            .collect()
    }

    fn limit(&self) -> Option<String> {
        // Through `f32`, so that 7% does not come back as 7.000000000000001%.
        Some(format!(
            "{}%",
            (self.comparison.rules.limit? * 100.0) as f32
        ))
    }

    /// Names the rows over the limit that have no such row under them, or else the whole.
    fn failure(&self) -> Option<String> {
        let Comparison { changes, whole, .. } = self.comparison;
        let limit = self.limit().filter(|_| self.comparison.is_over_limit())?;
        let is_over = |row: Row<'_>| changes[row.index()].is_over_limit;
        let deepest = innermost(&self.comparison.profile, is_over);
        let mut nodes = self.comparison.greatest(|change| change.is_over_limit);
        nodes.retain(|node| {
            deepest
                .binary_search_by_key(node, |row| row.index())
                .is_ok()
        });
        let rows = list(&nodes, |node| {
            format!("{} ({})", self.path(node), percent(&changes[node]))
        })
        .or_else(|| whole.map(|whole| format!("the whole run ({})", percent(&whole))))?;
        Some(format!("over {limit} slower than the baseline: {rows}"))
    }

    fn path(&self, node: usize) -> String {
        columns::path(self.row(node))
    }

    fn row(&self, node: usize) -> Row<'_> {
        self.comparison.profile.row_at(node)
    }
}

fn has_other_calls(change: &Change) -> bool {
    let [old, new] = whole_calls(change);
    old != new && old > 0 && new > 0
}

fn percent(change: &Change) -> String {
    (change.relative(change.seconds()))
        .map_or_else(|| "from nothing".into(), |by| Cell::Change(by).to_string())
}

/// Such as `a; b; c; and 4 more`. Shapes hold commas.
fn list(nodes: &[usize], describe: impl Fn(usize) -> String) -> Option<String> {
    let mut items: Vec<_> = nodes
        .iter()
        .copied()
        .take(MOST_NAMED)
        .map(describe)
        .collect();
    if nodes.len() > MOST_NAMED {
        items.push(format!("and {} more", nodes.len() - MOST_NAMED));
    }
    (!items.is_empty()).then(|| items.join("; "))
}
