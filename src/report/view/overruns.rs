//! The overruns view: which call was late, in which scope, and why.

use std::cmp::Reverse;
use std::rc::Rc;
use std::time::Duration;

use sigprof_core::internal::table::{Caption, Cell, Table, text};
use sigprof_core::model::{Diagnosis, Overrun};
use sigprof_core::{Profile, Row};

use super::{View, columns, ranking, runs};
use crate::Options;
use crate::analyze::{Findings, Picking, Plan};
use crate::choice::Choice;
use crate::error::Result;

impl View {
    /// The calls that passed their budget by the most, each with its culprit and the reason.
    pub const OVERRUNS: Self = Self {
        name: "overruns",
        help: "The calls that overran their budget the most, with the scope to blame and why",
        takes: &[Choice::Sort, Choice::Top, Choice::FailAbove],
        plan: |_| Plan {
            picks_from_totals: true,
            ..Plan::tree()
        },
        prepare: |_, _| Ok(()),
        table,
    };
}

/// An item is a position in [`Profile::diagnoses`].
pub fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let profile = &findings.profile;
    let all = Rc::new(profile.diagnoses());
    let of = |cell: fn(&Diagnosis<'_>) -> Cell| {
        let all = all.clone();
        move |at: usize| cell(&all[at])
    };
    let passes = |row: Row<'_>| options.selection().passes_filter(row.name());
    let is_kept = |&at: &usize| passes(all[at].row) && is_picked(all[at].overrun, options);
    let mut items = Vec::from_iter((0..all.len()).filter(is_kept));
    if let Some(count) = options.slowest {
        items.sort_by_key(|&at| Reverse(all[at].overrun.duration));
        items.truncate(count);
    }
    let sentence = of(|it| Cell::Text(it.to_string().into()));

    let mut table = Table::new(items, "call", move |at| {
        Caption::named(sentence(at).to_string())
    });
    table
        .field("path", of(|it| Cell::path(it.row)))
        .field("shape", of(|it| Cell::Text(it.row.label().shape.clone())))
        .field(
            "detail",
            of(|it| Cell::Text(it.overrun.detail.as_str().into())),
        )
        .field(
            "rank",
            of(|it| it.overrun.rank.map(|rank| Cell::Count(rank.into())).into()),
        )
        .column("start_s", "start", of(|it| seconds(it.overrun.start)))
        .field("duration_s", of(|it| seconds(it.overrun.duration)))
        .field("budget_s", of(|it| seconds(it.overrun.budget)))
        .column("late_s", "late by", of(|it| seconds(it.overrun.excess())))
        .field(
            "culprit",
            of(|it| Cell::Path(it.culprit.iter().map(|it| it.name.clone()).collect())),
        )
        .field("excess_s", of(|it| seconds(it.excess)))
        .field(
            "reason",
            of(|it| it.reason.map(|it| Cell::Text(it.to_string().into())).into()),
        );

    let late = Vec::from_iter(profile.rows().filter(|&it| it.overruns() > 0 && passes(it)));
    table.if_empty = if_empty(profile, passes, late.is_empty()).into();
    table.notes.extend(late.into_iter().map(how_often));
    table.notes.extend(runs::totals_notes(findings));
    ranking::rank(&mut table, options, "late")?;
    Ok(table)
}

fn is_picked(call: &Overrun, options: &Options) -> bool {
    let Picking {
        from, to, details, ..
    } = options.picking();
    from.is_none_or(|from| call.start.saturating_add(call.duration) > from)
        && to.is_none_or(|to| call.start < to)
        && (details.is_empty() || details.iter().any(|it| it.is_match(&call.detail)))
}

fn if_empty(profile: &Profile, passes: impl Fn(Row<'_>) -> bool, is_on_time: bool) -> &'static str {
    if !is_on_time {
        "None of the overruns that were kept is among these calls."
    } else if profile.rows().any(|it| it.budget().is_some() && passes(it)) {
        "No call overran its budget."
    } else {
        "No scope here has a budget. Give one with `budget =`."
    }
}

fn how_often(row: Row<'_>) -> String {
    let kept = row.worst_overruns().len() as u64;
    let rest = if kept < row.overruns() {
        format!(", of which the {kept} worst were kept")
    } else {
        String::new()
    };
    let (overruns, calls) = (text::count(row.overruns()), text::count(row.calls()));
    let path = columns::path(row);
    format!("{path} overran its budget in {overruns} of {calls} calls{rest}.")
}

fn seconds(time: Duration) -> Cell {
    Cell::Seconds(time.as_secs_f64())
}
