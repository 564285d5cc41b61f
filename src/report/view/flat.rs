//! The flat view: what each name cost, wherever it was called.

use sigprof_core::model::{Metric, Node};
use sigprof_core::table::{Cell, Table};

use super::{View, columns, ranking, runs};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::calls::Grouping;
use crate::error::Result;

impl View {
    /// Each name once, wherever it was called.
    pub const FLAT: Self = Self {
        name: "flat",
        help: "Each name once; recursion counts once in its total",
        takes: &["by", "min_percent", "sort", "top"],
        plan: |options| Plan {
            totals: Some(Grouping::Flat(options.by.unwrap_or_default())),
            ..Plan::default()
        },
        prepare: |_, _| Ok(()),
        table,
    };
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let profile = &findings.profile;
    let (header, nodes) = (&profile.header, profile.nodes());
    let whole = header.run_ticks.unwrap_or_else(|| time_of_all(nodes));

    let mut table = columns::named_table(nodes.len(), |at| nodes[at].label.clone(), options);
    let least = whole as f64 * options.limits().min_share;
    (table.items).retain(|&at| nodes[at].totals.ticks as f64 >= least);
    columns::add_times(&mut table, profile, whole);
    table
        .field("ops", |at| Cell::Count(nodes[at].totals.ops))
        .column("mflops", "MFLOP/s", |at| {
            let totals = &nodes[at].totals;
            Cell::rate(totals.ops as f64 / 1e6, header.seconds(totals.ticks))
        });
    runs::add_spread(&mut table, findings);
    table.add_measured(profile);
    table.notes.extend(runs::totals_notes(findings));
    ranking::rank_with_waits(&mut table, options, "total", |at| {
        profile.row_at(at).is_wait()
    })?;
    Ok(table)
}

/// Totals overlap, and self times do not. But a flow can last longer than all the work in it.
fn time_of_all(nodes: &[Node]) -> u64 {
    let all = nodes.iter().map(|node| &node.totals);
    let apart = all
        .clone()
        .flat_map(|it| [Some(it.self_ticks), it.get(Metric::Queued)]);
    let sum = apart.flatten().fold(0, u64::saturating_add);
    all.map(|it| it.ticks).fold(sum, u64::max)
}
