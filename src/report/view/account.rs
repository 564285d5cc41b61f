//! The account view: how long single calls take, up to the worst case.

use sigprof_core::table::{Cell, Table};

use super::{View, columns, ranking, runs};
use crate::Options;
use crate::analyze::{Account, Findings, Kept, Plan};
use crate::error::Result;

impl View {
    /// How long single calls of each name take, from the shortest to the longest.
    pub const ACCOUNT: Self = Self {
        name: "account",
        help: "Least, median, 90%, 99% and longest call of each name (needs a trace)",
        takes: &["by", "recursive_calls_only", "sort", "top"],
        plan: |options| {
            let by = options.by.unwrap_or_default();
            Plan::calls(Kept::Durations(by, options.recursive_calls_only))
        },
        prepare: |_, _| Ok(()),
        table,
    };
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let Findings {
        accounts, names, ..
    } = findings;
    let time = |pick: fn(&Account) -> f64| move |at: usize| Cell::Seconds(pick(&accounts[at]));

    let label = |at: usize| names.label(accounts[at].label);
    let mut table = columns::named_table(accounts.len(), label, options);
    table.items.retain(|&at| accounts[at].count > 0);
    table
        .column("count", "count", |at| Cell::Count(accounts[at].count))
        .column("min_s", "min", time(|account| account.min))
        .column("median_s", "median", time(|account| account.median))
        .column("p90_s", "90%", time(|account| account.p90))
        .column("p99_s", "99%", time(|account| account.p99))
        .column("max_s", "max", time(|account| account.max))
        .column("sum_s", "sum", time(|account| account.sum));
    table.notes.extend(runs::trace_notes(findings));
    if options.recursive_calls_only.is_some() {
        let recursing = accounts.iter().filter(|it| it.count > 0).count();
        (table.notes).push(format!(
            "{recursing} of {} functions recurse.",
            accounts.len()
        ));
    }
    ranking::rank(&mut table, options, "sum")?;
    Ok(table)
}
