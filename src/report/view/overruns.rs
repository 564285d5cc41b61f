//! The overruns view: which call was late, in which scope, and why.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use sigprof_core::internal::table::{Caption, Cell, Table, text};
use sigprof_core::model::{Cause, Diagnosis, Label, Meanwhile, Overrun, Scheduling, ThreadTime};
use sigprof_core::{Profile, Row};

use super::{View, columns, ranking, runs};
use crate::Options;
use crate::analyze::{Findings, Picking, Plan};
use crate::choice::Choice;
use crate::error::Result;

impl View {
    /// The incidents: each run of late calls with one cause, with its culprit and the reason.
    pub const OVERRUNS: Self = Self {
        name: "overruns",
        help: "Each run of calls that overran their budget, with the scope to blame and why",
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
        .column(
            "late_calls",
            "late calls",
            of(|it| Cell::Count(it.overrun.late_calls)),
        )
        .field("worst_late_s", of(|it| seconds(it.overrun.worst_excess)))
        .field("culprit", of(|it| path(&it.culprit)))
        .field("excess_s", of(|it| seconds(it.excess)))
        .field("reason", of(|it| reason(&it.overrun.cause)))
        .field(
            "thread",
            of(|it| {
                let name = Some(&*it.overrun.thread).filter(|name| !name.is_empty());
                name.map(|name| Cell::Text(name.into())).into()
            }),
        )
        .field(
            "waited_for_core_s",
            of(|it| {
                (it.overrun.system.and_then(|it| it.ready))
                    .map(seconds)
                    .into()
            }),
        )
        .field(
            "meanwhile",
            of(|it| Cell::Threads(it.overrun.meanwhile.iter().map(place).collect())),
        )
        .field(
            "function",
            of(|it| {
                it.function()
                    .map(|it| Cell::Text(it.site.name().into()))
                    .into()
            }),
        )
        .field(
            "samples",
            of(|it| it.function().map(|it| Cell::Count(it.hits.count)).into()),
        );
    if all
        .iter()
        .any(|it| it.overrun.worst_excess > it.overrun.excess())
    {
        table.figure("worst", of(|it| seconds(it.overrun.worst_excess)));
    }
    add_notes(&mut table, findings, options);
    ranking::rank(&mut table, options, "worst_late_s")?;
    Ok(table)
}

/// It is absent if there is none.
pub(super) fn path(labels: &[Label]) -> Cell {
    let names = labels.iter().map(|label| label.name.clone());
    ((!labels.is_empty()).then(|| Cell::Path(names.collect()))).into()
}

pub(super) fn reason(cause: &Cause) -> Cell {
    cause
        .reason
        .map(|it| Cell::Text(it.to_string().into()))
        .into()
}

fn place(other: &Meanwhile) -> (String, Vec<Arc<str>>) {
    (
        other.thread.clone(),
        other.path.iter().map(|label| label.name.clone()).collect(),
    )
}

pub(super) fn add_notes(table: &mut Table<'_>, findings: &Findings, options: &Options) {
    let profile = &findings.profile;
    let passes = |row: Row<'_>| options.selection().passes_filter(row.name());
    let shown = || profile.rows().filter(|&row| passes(row));
    let late = Vec::from_iter(shown().filter(|row| row.overruns() > 0));
    table.if_empty = if_empty(profile, passes, late.is_empty()).into();
    table.notes.extend(late.iter().copied().map(how_often));
    table
        .notes
        .extend(shown().filter(|row| row.abandoned() > 0).map(|row| {
            let (abandoned, calls) = (text::count(row.abandoned()), text::count(row.calls()));
            format!(
                "{} was abandoned in {abandoned} of {calls} calls.",
                columns::path(row)
            )
        }));
    table.notes.extend(of_scheduling(profile, &late));
    table.notes.extend(runs::totals_notes(findings));
}

/// What is amiss with the way that the system runs the culprits' threads.
fn of_scheduling(profile: &Profile, late: &[Row<'_>]) -> Vec<String> {
    let incidents = late.iter().flat_map(|row| row.worst_overruns());
    let late_threads = HashSet::from_iter(incidents.map(|it| &*it.thread));
    let known = Vec::from_iter(
        profile
            .threads
            .iter()
            .filter_map(|it| Some((it, it.scheduling?))),
    );
    let is_late = |(thread, _): &&(&ThreadTime, Scheduling)| late_threads.contains(&*thread.name);
    let ordinary = known
        .iter()
        .filter(is_late)
        .filter(|(_, it)| !it.is_real_time);
    let ordinary = Vec::from_iter(ordinary.map(|(thread, _)| &*thread.name)).join(", ");
    let mut notes = Vec::from_iter(
        (!ordinary.is_empty())
            .then(|| format!("Late threads with no real-time priority: {ordinary}.")),
    );
    for core in BTreeSet::from_iter(known.iter().filter(is_late).filter_map(|(_, it)| it.core)) {
        let sharing = known.iter().filter(|(_, it)| it.core == Some(core));
        let sharing = Vec::from_iter(sharing.map(|(thread, _)| &*thread.name));
        if sharing.len() > 1 {
            notes.push(format!(
                "Threads that share core {core}: {}.",
                sharing.join(", ")
            ));
        }
    }
    notes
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
    let kept = row.worst_overruns().iter();
    let kept = kept.fold(0_u64, |sum, it| sum.saturating_add(it.late_calls));
    let rest = if kept < row.overruns() {
        format!(
            ", of which {} are in the incidents that were kept",
            text::count(kept)
        )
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
