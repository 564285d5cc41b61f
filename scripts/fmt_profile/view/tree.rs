//! The tree view: where the time went, from the top down.

use anyhow::Result;
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Branch, ExtraColumn, TableOptions, Tree, write_table};

use super::{Print, Sheet, Title, Value, View, bounds, changes, runs};
use crate::analyze::{Profile, levels};
use crate::job::Job;
use crate::machine::Roofline;

pub const VIEW: View = View {
    name: "tree",
    help: "Each scope under its parent, longest first",
    options: &["--depth", "--min-percent", "--baseline", "--machine"],
    show,
};

/// A longer path is named by its end.
const MOST_LEVELS_NAMED: usize = 8;

fn show(job: &Job<'_>, print: Print<'_>) -> Result<()> {
    if !job.options.comparing.baseline.is_empty() {
        return changes::show(job, print);
    }
    let profile = job.tree()?;
    let outline = Outline::new(&profile.tree);
    let shown = job.limits(levels(&profile.tree)).shown(&outline);
    let roofline = job.roofline(&outline, &profile.runs);
    print(&sheet(&profile, &outline, &shown, roofline.as_ref()))
}

pub fn sheet<'a>(
    profile: &'a Profile,
    outline: &'a Outline<'a>,
    shown: &'a [bool],
    roofline: Option<&'a Roofline<'a>>,
) -> Sheet<'a> {
    let tree = &profile.tree;
    let totals = |row: usize| &tree.nodes[row].totals;
    let seconds = |ticks| Value::Seconds(tree.header.seconds(ticks));

    let mut sheet = nested_sheet(outline, shown, "scope");
    sheet.data("shape", |row| Value::text(&tree.nodes[row].label.shape));
    add_times(&mut sheet, tree, outline.whole_ticks());
    sheet
        .data("ops", move |row| Value::Count(totals(row).ops))
        .figure("mflops", "MFLOP/s", |row| {
            mflops(tree, row, outline.ops(row))
        })
        .data("bytes", move |row| Value::Count(totals(row).bytes))
        .data("busy_s", move |row| seconds(outline.busy_ticks(row)))
        .data("min_s", move |row| totals(row).shortest.map(seconds).into())
        .data("max_s", move |row| totals(row).longest.map(seconds).into())
        .data("open_calls", move |row| {
            Value::Count(totals(row).open_calls)
        });

    // Any figure added from here on is a further column of the terminal's table too.
    let mut further = Sheet::new([], "", |_| Title::default());
    runs::add_spread(&mut further, profile);
    if let Some(roofline) = roofline {
        bounds::add_columns(&mut further, roofline);
        further.notes = bounds::notes(roofline, outline);
    }
    let extra_columns: Vec<_> = (further.figures())
        .map(|(heading, column)| ExtraColumn {
            heading: heading.into(),
            cells: (0..tree.nodes.len())
                .map(|row| (column.value)(row).to_string())
                .collect(),
        })
        .collect();
    sheet.columns.extend(further.columns);
    sheet.notes = [runs::profile_notes(profile), further.notes.clone()].concat();

    let further_notes = [runs::merge_notes(profile), further.notes].concat();
    sheet.text = Some(Box::new(move |out, colour| {
        let options = TableOptions {
            colour,
            shown: Some(shown.to_vec()),
            extra_columns: extra_columns.clone(),
            extra_notes: further_notes.clone(),
        };
        write_table(out, tree, &options)
    }));
    sheet
}

/// Such as `vmmul:vmul C,C 480`.
pub(super) fn path(outline: &Outline<'_>, node: usize) -> String {
    let nodes = &outline.tree().nodes;
    let upwards = std::iter::successors(Some(node), |&node| outline.parent(node));
    let mut names: Vec<_> = (upwards
        .take(MOST_LEVELS_NAMED)
        .map(|up| &*nodes[up].label.name))
    .collect();
    if nodes[node].depth >= MOST_LEVELS_NAMED {
        names.push("…");
    }
    names.reverse();
    let path = format!("{} {}", names.join(":"), nodes[node].label.shape);
    path.trim_end().into()
}

/// The shown nodes, longest first, with their paths and the lines that join them.
pub(super) fn nested_sheet<'a>(
    outline: &'a Outline<'a>,
    shown: &[bool],
    heading: &'static str,
) -> Sheet<'a> {
    let nodes = &outline.tree().nodes;
    let rows: Vec<_> = outline.longest_first().filter(|&row| shown[row]).collect();
    let mut last_child = vec![0; nodes.len()];
    for &row in &rows {
        if let Some(parent) = outline.parent(row) {
            last_child[parent] = row;
        }
    }
    let mut branches = vec![Branch::default(); nodes.len()];
    for &row in &rows {
        if let Some(parent) = outline.parent(row) {
            branches[row] = branches[parent].child(row != last_child[parent]);
        }
    }
    let mut sheet = Sheet::new(rows, heading, move |row| Title {
        guides: branches[row].guides(),
        ..Title::from(&nodes[row].label)
    });
    sheet.data("path", |row| {
        let upwards = std::iter::successors(Some(row), |&row| outline.parent(row));
        let mut names: Vec<_> = upwards.map(|row| nodes[row].label.name.clone()).collect();
        names.reverse();
        Value::Path(names)
    });
    sheet
}

/// The columns that every view of totals has.
pub(super) fn add_times<'a>(sheet: &mut Sheet<'a>, tree: &'a Tree, whole_ticks: u64) {
    let totals = |row: usize| &tree.nodes[row].totals;
    let seconds = |ticks| Value::Seconds(tree.header.seconds(ticks));
    let share = move |row| totals(row).ticks as f64 / whole_ticks.max(1) as f64;
    sheet
        .figure("total_s", "total", move |row| seconds(totals(row).ticks))
        .figure("self_s", "self", move |row| seconds(totals(row).self_ticks))
        .figure("calls", "calls", move |row| Value::Count(totals(row).calls))
        .figure("share", "share", move |row| Value::Share(share(row)));
}

pub(super) fn mflops(tree: &Tree, row: usize, ops: u64) -> Value {
    let seconds = tree.header.seconds(tree.nodes[row].totals.ticks);
    ((ops > 0 && seconds > 0.0).then(|| Value::Rate(ops as f64 / 1e6 / seconds))).into()
}
