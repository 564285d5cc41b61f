//! A comparison in sentences: what changed, why, how sure that is, and whether the gate holds.

use sigprof_core::Row;
use sigprof_core::internal::table::{Cell, text};
use sigprof_core::model::Header;

use super::phrases::{
    MOST_NAMED, counts, difference, finding, list, percentage, whole_calls, with_noise, word,
};
use super::{gate, is_about_slow_calls};
use crate::Options;
use crate::analyze::{Certainty, Change, Comparison, Symptom, Verdict};
use crate::calls::Run;
use crate::choice::Choice;
use crate::view::{columns, runs};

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
    notes.extend(summary.judging());
    notes.extend(summary.scaling());
    notes.extend(summary.inner_loop());
    notes.extend(summary.unlike_runs());
    notes.extend(summary.undecided());
    notes.extend(summary.gate());
    notes
}

struct Summary<'a> {
    comparison: &'a Comparison,
    options: &'a Options,
}

impl Summary<'_> {
    fn whole(&self) -> Option<String> {
        let whole = self
            .comparison
            .whole
            .filter(|whole| whole.old.total > 0.0)?;
        let [old, new] = [whole.old, whole.new].map(|side| text::duration(side.total));
        let total = Cell::Change(whole.new.total / whole.old.total - 1.0);
        let remark = match whole.finding {
            Some(it) if it.verdict == Verdict::WithinNoise => ", within noise".into(),
            Some(it) if it.has_changed() && it.symptom == Symptom::Typical => {
                let typical = Some(finding(&whole)).filter(|it| *it != total.to_string());
                typical.map_or_else(String::new, |it| format!(", typically {it}"))
            }
            _ => String::new(),
        };
        Some(format!("In all: {old} → {new} ({total}{remark})."))
    }

    fn causes(&self) -> Vec<String> {
        let causes = self.comparison.greatest(|change| change.is_cause);
        if causes.is_empty() {
            return vec!["No row changed clearly.".into()];
        }
        let sentence = |&node: &usize| {
            let change = &self.comparison.changes[node];
            let (path, verdict) = (self.path(node), word(change.verdict));
            if is_about_slow_calls(change) {
                return format!("Cause: {path} has more slow calls ({}).", finding(change));
            }
            let mut figures = difference(change.seconds).to_string();
            if matches!(change.verdict, Verdict::Slower | Verdict::Faster) {
                figures += &format!(", {}", finding(change));
                if let Some(calls) = counts(whole_calls(change)).filter(|_| has_other_calls(change))
                {
                    figures += &format!(", calls {calls}");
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
        let Comparison {
            old_runs,
            new_runs,
            rules,
            ..
        } = self.comparison;
        match (old_runs.len(), new_runs.len(), rules.noise.map(percentage)) {
            (pairs, ..) if rules.is_paired => {
                format!("Times are medians over {pairs} pairs of runs.")
            }
            (1, 1, Some(noise)) => {
                format!("With one run on each side, noise is the {noise} stated.")
            }
            (1, 1, None) => "With one run on each side, noise is unknown: any of this may be \
                             chance. Give several runs of each."
                .into(),
            (old, new, _) => format!(
                "Times are medians over the runs: {old} of the baseline, and {new} compared with it."
            ),
        }
    }

    fn judging(&self) -> Option<String> {
        let note = "A change counts if it is beyond the noise to its right. The typical change \
                    leaves out the slower half of the calls, and runs that stand apart.";
        let has_typical = self
            .comparison
            .changes
            .iter()
            .any(|it| it.typical.is_some());
        has_typical.then(|| note.into())
    }

    fn undecided(&self) -> Option<String> {
        let rules = self.comparison.rules;
        let is_asked = rules.limit.is_some() || rules.is_paired;
        if !is_asked || self.comparison.any(|it| it.is_over_limit) {
            return None;
        }
        let is_open = |change: &Change| change.certainty != Certainty::Settled;
        let rows = gate::deepest(self.comparison, is_open, with_noise)?;
        let bound = percentage(rules.bound());
        Some(format!(
            "It takes more runs to rule out a change of {bound} in: {rows}."
        ))
    }

    fn gate(&self) -> Option<String> {
        let limit = percentage(self.comparison.rules.limit?);
        let failure = gate::against_baseline(self.comparison);
        Some(match (failure, gate::indecision(self.comparison)) {
            (Some(failure), _) => format!("The gate fails: {failure}."),
            (None, Some(doubt)) => format!("The gate cannot judge: {doubt}."),
            (None, None) => {
                format!("The gate passes: nothing is clearly slower by more than {limit}.")
            }
        })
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
            self.options.name(Choice::Focus),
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

    fn path(&self, node: usize) -> String {
        columns::path(self.row(node))
    }

    fn row(&self, node: usize) -> Row<'_> {
        self.comparison.profile.row_at(node)
    }
}

fn has_other_calls(change: &Change) -> bool {
    matches!(whole_calls(change), [Some(old @ 1..), Some(new @ 1..)] if old != new)
}
