//! Says why the gate cannot judge, or why it fails: against a baseline, or with none against the
//! run's own budgets.

use sigprof_core::internal::table::text;
use sigprof_core::{Profile, Row};

use super::phrases::{finding, list, percentage, with_noise};
use crate::Options;
use crate::analyze::{Certainty, Change, Comparison, Findings, innermost};
use crate::calls::Run;
use crate::choice::Choice;
use crate::error::{Error, Result};
use crate::view::columns::path;

/// Refuses a gate that could not fail, or whose verdict the runs could not support. Every report
/// comes through here, whatever its view.
pub fn check(findings: &Findings, options: &Options) -> Result<()> {
    if options.fail_above.is_none() {
        return Ok(());
    }
    let refusal = unfinished(findings, options).or_else(|| match &findings.comparison {
        Some(comparison) => unfit_to_compare(comparison, options),
        None => unfit_for_budgets(findings, options),
    });
    refusal.map_or(Ok(()), |cause| Err(Error::new(cause)))
}

/// What such a profile lacks is its end, which is where a run that crashed went wrong.
fn unfinished(findings: &Findings, options: &Options) -> Option<String> {
    let baseline = findings.comparison.iter().flat_map(|it| &it.old_runs);
    let Run { file, .. } = (baseline.chain(&findings.runs)).find(|run| run.header.running)?;
    let gate = options.name(Choice::FailAbove);
    Some(format!(
        "{file}: the profile is unfinished, so {gate} cannot judge it \
         (did the program crash, or is it still running?)"
    ))
}

fn unfit_to_compare(comparison: &Comparison, options: &Options) -> Option<String> {
    let [gate, noise] = [Choice::FailAbove, Choice::Noise].map(|it| options.name(it));
    let (old, new) = (&comparison.old_runs[0].file, &comparison.new_runs[0].file);
    if !comparison.has_a_row_in_common() {
        return Some(format!(
            "{old} and {new} have no row in common that is judged, so {gate} could not fail"
        ));
    }
    (!comparison.knows_noise()).then(|| {
        format!(
            "{old} and {new} are one run each, so {gate} cannot tell a change from noise \
             (give three runs of each, or state the machine's noise with {noise})"
        )
    })
}

fn unfit_for_budgets(findings: &Findings, options: &Options) -> Option<String> {
    let [gate, baseline] = [Choice::FailAbove, Choice::Baseline].map(|it| options.name(it));
    if options.picking().is_given() {
        return Some(format!(
            "{gate} holds a whole run to its budgets, and not some of its calls"
        ));
    }
    let file = &findings.runs.first()?.file;
    (findings.profile.rows().all(|row| row.budget().is_none()))
        .then(|| format!("{file}: no row here has a budget, so {gate} needs a {baseline}"))
}

pub fn failure(findings: &Findings, options: &Options) -> Option<String> {
    match &findings.comparison {
        Some(comparison) => against_baseline(comparison),
        None => against_budgets(&findings.profile, options.fail_above?),
    }
}

pub(super) fn against_baseline(comparison: &Comparison) -> Option<String> {
    let limit = percentage(comparison.rules.limit?);
    let rows = deepest(comparison, |change| change.is_over_limit, finding)?;
    Some(format!("over {limit} slower than the baseline: {rows}"))
}

/// Why a gate on pairs neither passes nor fails. A few runs from files nearly always have some row
/// that seems over the limit, so there it is only remarked on.
pub fn indecision(comparison: &Comparison) -> Option<String> {
    let is_open = comparison.rules.is_paired && !comparison.any(|it| it.is_over_limit);
    let limit = percentage(comparison.rules.limit.filter(|_| is_open)?);
    let seems_over = |change: &Change| change.certainty == Certainty::SeemsOver;
    let rows = deepest(comparison, seems_over, with_noise)?;
    Some(format!("over {limit} slower, but within noise: {rows}"))
}

/// Names the rows that pass `test` and have no such row under them, or else the whole.
pub(super) fn deepest(
    comparison: &Comparison,
    test: fn(&Change) -> bool,
    describe: fn(&Change) -> String,
) -> Option<String> {
    let Comparison {
        profile, changes, ..
    } = comparison;
    let deepest = innermost(profile, |row| test(&changes[row.index()]));
    let mut nodes = comparison.greatest(test);
    nodes.retain(|node| deepest.binary_search_by_key(node, |it| it.index()).is_ok());
    let named = |at| format!("{} ({})", path(profile.row_at(at)), describe(&changes[at]));
    let whole = comparison.whole.filter(test);
    list(&nodes, named).or_else(|| Some(format!("the whole run ({})", describe(&whole?))))
}

fn against_budgets(profile: &Profile, percent: f64) -> Option<String> {
    let is_too_late = |row: &Row<'_>| row.overruns() as f64 * 100.0 > row.calls() as f64 * percent;
    let late = Vec::from_iter(profile.rows().filter(is_too_late).map(Row::index));
    let rows = list(&late, |at| {
        let row = profile.row_at(at);
        let [late, all] = [row.overruns(), row.calls()].map(text::count);
        format!("{} ({late} of {all})", path(row))
    })?;
    Some(format!(
        "over {percent}% of the calls passed their budget: {rows}"
    ))
}
