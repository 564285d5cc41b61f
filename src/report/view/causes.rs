//! The causes view: every late call, counted by its culprit and the reason.

use std::cmp::Reverse;
use std::rc::Rc;

use sigprof_core::Row;
use sigprof_core::internal::table::{Caption, Cell, Table};
use sigprof_core::model::Cause;

use super::{View, columns, overruns, ranking};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::choice::Choice;
use crate::error::Result;

const NOT_EXAMINED: &str = "not examined";

impl View {
    /// How many calls each cause made late.
    pub const CAUSES: Self = Self {
        name: "causes",
        help: "Every late call, counted by the scope to blame and why",
        takes: &[Choice::Sort, Choice::Top, Choice::FailAbove],
        plan: |_| Plan::tree(),
        prepare: |_, _| Ok(()),
        table,
    };
}

struct Line<'a> {
    row: Row<'a>,
    /// `None` for the calls that were not examined.
    cause: Option<&'a Cause>,
    late_calls: u64,
}

pub fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let rows = findings
        .profile
        .rows()
        .filter(|row| options.selection().passes_filter(row.name()));
    let mut lines = Vec::from_iter(rows.flat_map(lines_of));
    lines.sort_by_key(|line| Reverse(line.late_calls));
    let lines = Rc::new(lines);
    let of = |cell: fn(&Line<'_>) -> Cell| {
        let lines = lines.clone();
        move |at: usize| cell(&lines[at])
    };
    let sentence = of(|line| Cell::Text(sentence(line).into()));
    let mut table = Table::new(0..lines.len(), "cause", move |at| {
        Caption::named(sentence(at).to_string())
    });
    table
        .field("path", of(|line| Cell::path(line.row)))
        .field(
            "shape",
            of(|line| Cell::Text(line.row.label().shape.clone())),
        )
        .field(
            "culprit",
            of(|line| line.cause.map(|it| overruns::path(&it.culprit)).into()),
        )
        .field(
            "reason",
            of(|line| match line.cause {
                Some(cause) => overruns::reason(cause),
                None => Cell::Text(NOT_EXAMINED.into()),
            }),
        )
        .column(
            "late_calls",
            "late calls",
            of(|line| Cell::Count(line.late_calls)),
        )
        .column(
            "share_of_late",
            "share",
            of(|line| {
                Cell::Share(
                    line.late_calls as f64 / line.row.overruns().max(line.late_calls) as f64,
                )
            }),
        );
    overruns::add_notes(&mut table, findings, options);
    ranking::rank(&mut table, options, "late calls")?;
    Ok(table)
}

fn lines_of(row: Row<'_>) -> impl Iterator<Item = Line<'_>> {
    let causes = row.totals().causes().iter();
    let rest = (causes.clone()).fold(row.overruns(), |rest, (_, calls)| {
        rest.saturating_sub(*calls)
    });
    let all = causes
        .map(|(cause, calls)| (Some(cause), *calls))
        .chain([(None, rest)]);
    (all.filter(|&(_, late_calls)| late_calls > 0)).map(move |(cause, late_calls)| Line {
        row,
        cause,
        late_calls,
    })
}

/// Such as `block: sink, blocked`.
fn sentence(line: &Line<'_>) -> String {
    let late = columns::path(line.row);
    let Some(cause) = line.cause else {
        return format!("{late}: {NOT_EXAMINED}");
    };
    let inside = cause.culprit.iter().map(|label| &*label.name);
    let mut around = Vec::from_iter(line.row.ancestry().map(Row::name));
    let inside = Vec::from_iter(inside.skip_while(|name| around.pop_if(|it| it == name).is_some()));
    let culprit = match &*inside {
        _ if cause.culprit.is_empty() => "no culprit found".to_owned(),
        [] => "its own code".to_owned(),
        names => names.join(":"),
    };
    match cause.reason {
        Some(reason) => format!("{late}: {culprit}, {reason}"),
        None => format!("{late}: {culprit}"),
    }
}
