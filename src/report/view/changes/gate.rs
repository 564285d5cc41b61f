//! Says why the gate cannot judge, or why it fails: against a baseline, or with none against the
//! run's own budgets.

use sigprof_core::internal::table::text;
use sigprof_core::model::Metric;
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
    let of_time = || {
        options.fail_above?;
        unfinished(findings, options, Choice::FailAbove).or_else(|| match &findings.comparison {
            Some(comparison) => unfit_to_compare(comparison, options),
            None => unfit_for_budgets(findings, options),
        })
    };
    let of_allocations = || {
        options
            .no_allocations
            .then(|| unfit_for_allocations(findings, options))?
    };
    (of_time().or_else(of_allocations)).map_or(Ok(()), |cause| Err(Error::new(cause)))
}

/// What such a profile lacks is its end, which is where a run that crashed went wrong.
fn unfinished(findings: &Findings, options: &Options, gate: Choice) -> Option<String> {
    let baseline = findings.comparison.iter().flat_map(|it| &it.old_runs);
    let Run { file, .. } = (baseline.chain(&findings.runs)).find(|run| run.header.running)?;
    let gate = options.name(gate);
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
    (findings
        .profile
        .rows()
        .all(|row| row.budget().is_none() && row.abandoned() == 0))
    .then(|| format!("{file}: no row here has a budget, so {gate} needs a {baseline}"))
}

fn unfit_for_allocations(findings: &Findings, options: &Options) -> Option<String> {
    let (gate, file) = (
        options.name(Choice::NoAllocations),
        &findings.runs.first()?.file,
    );
    let rows = || findings.profile.rows();
    let cause = if rows().all(|row| row.budget().is_none()) {
        "no row here has a budget"
    } else if rows().any(|row| row.budget().is_some() && row.get(Metric::Allocations).is_none()) {
        "the allocations of these calls were not counted"
    } else {
        return unfinished(findings, options, Choice::NoAllocations);
    };
    Some(format!("{file}: {cause}, so {gate} could not fail"))
}

pub fn failure(findings: &Findings, options: &Options) -> Option<String> {
    let of_time = match &findings.comparison {
        Some(comparison) => against_baseline(comparison),
        None => {
            (options.fail_above).and_then(|percent| against_budgets(&findings.profile, percent))
        }
    };
    let of_allocations = options
        .no_allocations
        .then(|| allocating(&findings.profile))
        .flatten();
    (of_time.into_iter().chain(of_allocations)).reduce(|first, second| format!("{first}; {second}"))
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
    let missed = |row: Row<'_>| row.overruns().saturating_add(row.abandoned());
    let is_too_late = |&row: &Row<'_>| missed(row) as f64 * 100.0 > row.calls() as f64 * percent;
    let late = Vec::from_iter(profile.rows().filter(is_too_late).map(Row::index));
    let rows = list(&late, |at| {
        let row = profile.row_at(at);
        let [missed, all, abandoned] = [missed(row), row.calls(), row.abandoned()].map(text::count);
        match row.abandoned() {
            0 => format!("{} ({missed} of {all})", path(row)),
            _ => format!(
                "{} ({missed} of {all}, with {abandoned} abandoned)",
                path(row)
            ),
        }
    })?;
    Some(format!(
        "over {percent}% of the calls passed their budget: {rows}"
    ))
}

/// Names the deepest rows that allocated, in or under a row with a budget.
fn allocating(profile: &Profile) -> Option<String> {
    let mut is_budgeted: Vec<bool> = Vec::new();
    for row in profile.rows() {
        is_budgeted
            .push(row.budget().is_some() || row.parent().is_some_and(|up| is_budgeted[up.index()]));
    }
    let count = |row: Row<'_>| row.get(Metric::Allocations).unwrap_or(0);
    let rows = innermost(profile, |row| is_budgeted[row.index()] && count(row) > 0);
    let rows = list(&Vec::from_iter(rows.into_iter().map(Row::index)), |at| {
        let row = profile.row_at(at);
        format!("{} ({})", path(row), text::count(count(row)))
    })?;
    Some(format!("calls with a budget allocated memory: {rows}"))
}
