//! The flat view: what each name cost, wherever it was called.

use sigprof_core::internal::table::{Cell, Table};

use super::{View, columns, ranking, runs};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::calls::{By, Grouping, Rows};
use crate::choice::Choice;
use crate::error::Result;

impl View {
    /// Each name once, wherever it was called.
    pub const FLAT: Self = Self {
        name: "flat",
        help: "Each name once; recursion counts once in its total",
        takes: &[Choice::By, Choice::MinPercent, Choice::Sort, Choice::Top],
        plan: |options| {
            Plan::rows(Rows::Grouped(Grouping::Flat(
                options.by.unwrap_or_default(),
            )))
        },
        prepare: |_, _| Ok(()),
        table,
    };
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let (profile, whole) = (&findings.profile, findings.whole_ticks);
    let (nodes, row) = (profile.nodes(), |at| profile.row_at(at));

    let mut table = columns::named_table(nodes.len(), |at| nodes[at].label.clone(), options);
    let least = whole as f64 * options.limits().min_share;
    (table.items).retain(|&at| {
        nodes[at]
            .totals
            .busy_ticks
            .is_none_or(|it| it as f64 >= least)
    });
    columns::add_times(&mut table, profile, whole);
    table
        .field("ops", |at| Cell::Count(nodes[at].totals.ops))
        .column("mflops", "MFLOP/s", move |at| {
            Cell::rate_of(row(at).ops() as f64 / 1e6, row(at))
        });
    runs::add_spread(&mut table, findings);
    table.add_measured(profile);
    let knows_busy_time = nodes.iter().all(|node| node.totals.busy_ticks.is_some());
    if !knows_busy_time {
        let note = "Threads worked for one another, so the busy time of each detail is unknown.";
        table.notes.push(note.into());
    }
    if options.by == Some(By::Detail) {
        table.notes.extend(runs::reset_note(findings));
    }
    table.notes.extend(runs::totals_notes(findings));
    let order = if knows_busy_time { "busy" } else { "total" };
    ranking::rank_with_waits(&mut table, options, order, move |at| row(at).is_wait())?;
    Ok(table)
}
