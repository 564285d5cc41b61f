//! The account view: how long single calls take, up to the worst case.

use sigprof_core::internal::table::{Cell, Table, caveats};

use super::{View, columns, ranking, runs};
use crate::Options;
use crate::analyze::{Account, Findings, Kept, Plan};
use crate::calls::{By, Rows};
use crate::choice::Choice;
use crate::error::Result;

impl View {
    /// How long single calls of each name take, from the shortest to the longest.
    pub const ACCOUNT: Self = Self {
        name: "account",
        help: "Least, median, 90%, 99%, 99.9% and longest call of each name",
        takes: &[
            Choice::By,
            Choice::RecursiveCallsOnly,
            Choice::Sort,
            Choice::Top,
        ],
        plan: |options| {
            let (by, recursive) = (options.by.unwrap_or_default(), options.recursive_calls_only);
            Plan {
                rows: if by != By::Detail && recursive.is_none() {
                    Rows::Stored
                } else {
                    Rows::None
                },
                ..Plan::calls(Kept::Durations(by, recursive))
            }
        },
        prepare: |_, _| Ok(()),
        table,
    };
}

fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let accounts = &findings.accounts;
    let time = |pick: fn(&Account) -> f64| move |at: usize| Cell::Seconds(pick(&accounts[at]));

    let label = |at: usize| accounts[at].label.clone();
    let mut table = columns::named_table(accounts.len(), label, options);
    table.items.retain(|&at| accounts[at].count > 0);
    table
        .column("count", "count", |at| Cell::Count(accounts[at].count))
        .column("min_s", "min", time(|account| account.min))
        .column("median_s", "median", time(|account| account.median))
        .column("p90_s", "90%", time(|account| account.p90))
        .column("p99_s", "99%", time(|account| account.p99))
        .figure("99.9%", time(|account| account.p999))
        .column("max_s", "max", time(|account| account.max))
        .column("sum_s", "sum", time(|account| account.sum))
        // Last, since a CSV file may be read by position.
        .field("p999_s", time(|account| account.p999))
        .field("is_wait", |at| Cell::Flag(accounts[at].is_wait));
    if accounts.iter().any(|account| account.is_from_totals) {
        let note = "Percentiles come from the totals, which have every call, and are within 2%.";
        table.notes.push(note.into());
        table.notes.extend(caveats(&findings.profile));
    } else {
        table.notes.extend(runs::trace_notes(findings));
    }
    if options.recursive_calls_only.is_some() {
        let recursing = accounts.iter().filter(|it| it.count > 0).count();
        (table.notes).push(format!(
            "{recursing} of {} functions recurse.",
            accounts.len()
        ));
    }
    ranking::rank_with_waits(&mut table, options, "sum", |at| accounts[at].is_wait)?;
    Ok(table)
}
