//! The tree view: where the time went, from the top down.

use sigprof_core::internal::table::Table;

use super::{View, bounds, changes, runs};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::choice::Choice;
use crate::machine::Roofline;

impl View {
    /// Each scope under its parent, busiest first. In a comparison it shows what changed.
    pub const TREE: Self = Self {
        name: "tree",
        help: "Each scope under its parent, busiest first",
        takes: &[
            Choice::Depth,
            Choice::MinPercent,
            Choice::Percentiles,
            Choice::Baseline,
            Choice::Machine,
            Choice::FailAbove,
        ],
        plan: |_| Plan::tree(),
        prepare: |_, _| Ok(()),
        table: |findings, options| {
            Ok(match &findings.comparison {
                Some(comparison) => changes::table(comparison, options),
                None => table(findings, options, |_| ()),
            })
        },
    };
}

/// `extend` may add columns.
pub fn table<'a>(
    findings: &'a Findings,
    options: &'a Options,
    extend: impl FnOnce(&mut Table<'a>),
) -> Table<'a> {
    let profile = &findings.profile;
    let roofline = (options.machine.as_ref()).map(|machine| Roofline::new(machine, profile));
    let bound_notes = roofline.as_ref().map(bounds::notes);
    let mut table = Table::tree(profile, options.limits().shown(profile), |table| {
        if options.percentiles {
            table.show_percentiles(profile);
        }
        extend(table);
        runs::add_spread(table, findings);
        if let Some(roofline) = roofline {
            bounds::add_columns(table, roofline);
        }
    });
    if profile.nodes().is_empty() {
        let narrowing = options.given().filter(|choice| choice.narrows());
        match *Vec::from_iter(narrowing.map(|choice| options.name(choice))) {
            [] => {}
            [ref focus] if !options.focus.is_empty() => {
                table.if_empty = format!("No scope matches {focus}.")
            }
            ref names => {
                table.if_empty = format!("No scope is left after {}.", names.join(" and "))
            }
        }
    }
    // It would give the length of what is kept as that of the run.
    table.title.take_if(|_| options.picking().is_given());
    table.notes.extend(runs::merge_notes(findings));
    table.notes.extend(bound_notes.into_iter().flatten());
    table
}
