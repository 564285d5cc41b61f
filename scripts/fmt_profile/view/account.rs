//! The account view: how long single calls take, up to the worst case.

use anyhow::Result;

use super::{Print, Value, View, flat, runs};
use crate::analyze::{Account, AccountSink};
use crate::job::Job;

pub const VIEW: View = View {
    name: "account",
    help: "Least, median, 90%, 99% and longest call of each name (needs a trace)",
    options: &["--by", "--recursive-calls-only", "--sort", "--top"],
    show,
};

fn show(job: &Job<'_>, print: Print<'_>) -> Result<()> {
    let recursive = job.options.recursive_calls_only;
    let mut sink = AccountSink::new(job.options.by.unwrap_or_default(), recursive);
    let names = job.stream(&mut sink)?;
    let accounts = &sink.accounts();
    let time = |pick: fn(&Account) -> f64| move |row: usize| Value::Seconds(pick(&accounts[row]));

    let mut sheet = flat::named_sheet(job, accounts.len(), |row| names.label(accounts[row].label));
    sheet
        .figure("count", "count", |row| Value::Count(accounts[row].count))
        .figure("min_s", "min", time(|account| account.min))
        .figure("median_s", "median", time(|account| account.median))
        .figure("p90_s", "90%", time(|account| account.p90))
        .figure("p99_s", "99%", time(|account| account.p99))
        .figure("max_s", "max", time(|account| account.max))
        .figure("sum_s", "sum", time(|account| account.sum));
    sheet.notes.extend(runs::trace_notes(&sink.runs));
    if recursive.is_some() {
        let (recursing, all) = (accounts.len(), sink.functions());
        (sheet.notes).push(format!("{recursing} of {all} functions recurse."));
    }
    sheet.rank(job.options, "sum")?;
    print(&sheet)
}
