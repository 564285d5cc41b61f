//! The tree view: where the time went, from the top down.

use anyhow::Result;
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Branch, ExtraColumn, TableOptions, Tree, text, write_table};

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
    if job.options.comparing.is_given() {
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

    add_further_columns(&mut sheet, profile, roofline);
    let bound_notes = roofline.map_or_else(Vec::new, |roofline| bounds::notes(roofline, outline));
    sheet.notes = [runs::profile_notes(profile), bound_notes.clone()].concat();

    sheet.text = Some(Box::new(move |out, colour| {
        let mut further = Sheet::new([], "", |_| Title::default());
        add_further_columns(&mut further, profile, roofline);
        let extra_columns = further.figures().map(|(heading, column)| ExtraColumn {
            heading: heading.into(),
            cells: (0..tree.nodes.len())
                .map(|row| (column.value)(row).to_string())
                .collect(),
        });
        let options = TableOptions {
            colour,
            shown: Some(shown.to_vec()),
            extra_columns: extra_columns.collect(),
            extra_notes: [runs::merge_notes(profile), bound_notes.clone()].concat(),
        };
        write_table(out, tree, &options)
    }));
    sheet
}

/// The columns that the terminal's table does not work out for itself.
fn add_further_columns<'a>(
    sheet: &mut Sheet<'a>,
    profile: &'a Profile,
    roofline: Option<&'a Roofline<'a>>,
) {
    runs::add_spread(sheet, profile);
    if let Some(roofline) = roofline {
        bounds::add_columns(sheet, roofline);
    }
}

/// Such as `vmmul:vmul C,C 480`.
pub(super) fn path(outline: &Outline<'_>, node: usize) -> String {
    let nodes = &outline.tree().nodes;
    let upwards = outline.ancestry(node).take(MOST_LEVELS_NAMED);
    let mut names: Vec<_> = upwards.map(|up| &*nodes[up].label.name).collect();
    if nodes[node].depth >= MOST_LEVELS_NAMED {
        names.push("…");
    }
    names.reverse();
    text::with_shape(&names.join(":"), &nodes[node].label.shape)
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
        let upwards = outline.ancestry(row);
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
