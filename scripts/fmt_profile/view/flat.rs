//! The flat view: what each name cost, wherever it was called.

use anyhow::Result;
use sigprof_core::__private::Label;

use super::{Print, Sheet, Value, View, runs, tree};
use crate::analyze::{By, FlatSink};
use crate::job::Job;

pub const VIEW: View = View {
    name: "flat",
    help: "Each name once; recursion counts once in its total",
    options: &["--by", "--min-percent", "--sort", "--top"],
    show,
};

fn show(job: &Job<'_>, print: Print<'_>) -> Result<()> {
    let by = job.options.by.unwrap_or_default();
    let mut sink = FlatSink::new(by);
    let names = job.stream(&mut sink)?;
    let profile = sink.into_profile(&names);
    let (flat, nodes) = (&profile.tree, &profile.tree.nodes);
    let busy = (nodes.iter()).fold(0u64, |sum, node| sum.saturating_add(node.totals.self_ticks));
    let whole = flat.header.run_ticks.unwrap_or(busy);

    let mut sheet = named_sheet(job, nodes.len(), |row| nodes[row].label.clone());
    let least = whole as f64 * job.options.min_share();
    (sheet.rows).retain(|&row| nodes[row].totals.ticks as f64 >= least);
    tree::add_times(&mut sheet, flat, whole);
    sheet
        .data("ops", |row| Value::Count(nodes[row].totals.ops))
        .figure("mflops", "MFLOP/s", |row| {
            tree::mflops(flat, row, nodes[row].totals.ops)
        });
    runs::add_spread(&mut sheet, &profile);
    sheet.notes.extend(runs::profile_notes(&profile));
    sheet.rank(job.options, "total")?;
    print(&sheet)
}

/// The rows that pass `--filter`, with the columns that `--by` gives them.
pub(super) fn named_sheet<'a>(
    job: &Job<'_>,
    rows: usize,
    label: impl Fn(usize) -> Label + Copy + 'a,
) -> Sheet<'a> {
    let passing = (0..rows).filter(|&row| job.options.selection.passes_filter(&label(row).name));
    let mut sheet = Sheet::new(passing, "name", move |row| (&label(row)).into());
    sheet.data("name", move |row| Value::Text(label(row).name));
    let key = match job.options.by.unwrap_or_default() {
        By::Name => return sheet,
        By::Shape => "shape",
        By::Detail => "detail",
    };
    sheet.data(key, move |row| Value::Text(label(row).shape));
    if (0..rows).all(|row| label(row).shape.is_empty()) {
        (sheet.notes).push(format!(
            "No call here has a {key}, so there is a row for each name."
        ));
    }
    sheet
}
