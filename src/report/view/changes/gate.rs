//! Says why the gate fails: against a baseline, or with none against the run's own budgets.

use sigprof_core::internal::table::text;
use sigprof_core::{Profile, Row};

use super::phrases::{finding, list};
use crate::Options;
use crate::analyze::{Comparison, Findings, innermost};
use crate::choice::Choice;
use crate::error::{Error, Result};
use crate::view::columns::path;

/// Refuses a gate that could not fail.
pub fn check(findings: &Findings, options: &Options) -> Result<()> {
    if options.fail_above.is_none() {
        return Ok(());
    }
    let (gate, baseline) = (
        options.name(Choice::FailAbove),
        options.name(Choice::Baseline),
    );
    match (&findings.comparison, &*findings.runs) {
        (Some(comparison), _) if !comparison.has_a_row_in_common() => {
            let (old, new) = (&comparison.old_runs[0].file, &comparison.new_runs[0].file);
            let cause = format!(
                "{old} and {new} have no row in common that is judged, so {gate} could not fail"
            );
            Err(Error::new(cause))
        }
        (None, _) if options.picking().is_given() => Err(Error::new(format!(
            "{gate} holds a whole run to its budgets, and not some of its calls"
        ))),
        (None, [run, ..]) if findings.profile.rows().all(|row| row.budget().is_none()) => {
            let file = &run.file;
            let cause = format!("{file}: no row here has a budget, so {gate} needs a {baseline}");
            Err(Error::new(cause))
        }
        _ => Ok(()),
    }
}

pub fn failure(findings: &Findings, options: &Options) -> Option<String> {
    match &findings.comparison {
        Some(comparison) => against_baseline(comparison),
        None => against_budgets(&findings.profile, options.fail_above?),
    }
}

/// Such as `10%`.
pub(super) fn limit(comparison: &Comparison) -> Option<String> {
    // Through `f32`, so that 7% does not come back as 7.000000000000001%.
    Some(format!("{}%", (comparison.rules.limit? * 100.0) as f32))
}

/// Names the rows over the limit that have no such row under them, or else the whole.
pub(super) fn against_baseline(comparison: &Comparison) -> Option<String> {
    let Comparison {
        profile,
        changes,
        whole,
        ..
    } = comparison;
    let limit = limit(comparison).filter(|_| comparison.is_over_limit())?;
    let deepest = innermost(profile, |row| changes[row.index()].is_over_limit);
    let mut nodes = comparison.greatest(|change| change.is_over_limit);
    nodes.retain(|node| {
        deepest
            .binary_search_by_key(node, |row| row.index())
            .is_ok()
    });
    let describe = |node| {
        format!(
            "{} ({})",
            path(profile.row_at(node)),
            finding(&changes[node])
        )
    };
    let rows = list(&nodes, describe)
        .or_else(|| whole.map(|whole| format!("the whole run ({})", finding(&whole))))?;
    Some(format!("over {limit} slower than the baseline: {rows}"))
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
