//! A view's sheet as rows that the page can fold and sort.

use serde::Serialize;
use sigprof_core::__private::lines::{Line, Subject};
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Label, name_and_remark, row_notes};

use super::printable;
use crate::analyze::Comparison;
use crate::view::{Column, Sheet, Value, changes};

#[derive(Serialize)]
pub(super) struct Table {
    columns: Vec<Heading>,
    rows: Vec<Row>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Heading {
    heading: &'static str,
    unit: &'static str,
}

#[derive(Serialize)]
struct Row {
    depth: usize,
    name: String,
    remark: String,
    tone: String,
    cells: Vec<Value>,
}

impl Table {
    /// Has the lines of the terminal's table, and so its unexplained time.
    pub fn of_tree(sheet: &Sheet<'_>, outline: &Outline<'_>, lines: &[Line]) -> Self {
        let tree = outline.tree();
        let columns = Vec::from_iter(sheet.columns.iter().filter_map(|column| match column.key {
            Some("busy_s") if outline.has_busy_time() => Some(("busy", column)),
            Some("max_s") => Some(("longest", column)),
            _ => Some((column.heading?, column)),
        }));
        let cell = |line: &Line, column: &Column<'_>| match (line.subject, column.key) {
            (Subject::Node(node), _) => (column.value)(node),
            (_, Some("total_s")) => Value::Seconds(tree.header.seconds(line.ticks)),
            (_, Some("share")) => Value::Share(outline.share(line.ticks)),
            _ => Value::Absent,
        };
        let rows = lines.iter().map(|line| {
            let (name, remark) = name_and_remark(outline, line.subject);
            Row {
                depth: line.branch.depth(),
                name: printable(&name),
                remark: printable(&remark),
                tone: tone(line.subject).into(),
                cells: columns
                    .iter()
                    .map(|(_, column)| cell(line, column))
                    .collect(),
            }
        });
        let notes = row_notes(outline, lines)
            .into_iter()
            .chain(sheet.notes.clone());
        Self::new(&columns, rows.collect(), notes)
    }

    pub fn of_changes(sheet: &Sheet<'_>, comparison: &Comparison) -> Self {
        let columns = Vec::from_iter(sheet.figures());
        let rows = sheet.rows.iter().map(|&node| {
            let (change, row) = (&comparison.changes[node], &comparison.tree.nodes[node]);
            let Label { name, shape } = &row.label;
            let cause = if change.is_cause { " cause" } else { "" };
            Row {
                depth: row.depth,
                name: printable(name),
                remark: printable(shape),
                tone: changes::word(change.verdict).to_owned() + cause,
                cells: columns
                    .iter()
                    .map(|(_, column)| (column.value)(node))
                    .collect(),
            }
        });
        Self::new(&columns, rows.collect(), sheet.notes.iter().cloned())
    }

    /// Leaves out the columns that have no cells.
    fn new(
        columns: &[(&'static str, &Column<'_>)],
        mut rows: Vec<Row>,
        notes: impl Iterator<Item = String>,
    ) -> Self {
        let units = Vec::from_iter(
            (0..columns.len()).map(|at| rows.iter().find_map(|row| unit(&row.cells[at]))),
        );
        for row in &mut rows {
            let mut units = units.iter();
            row.cells
                .retain(|_| units.next().is_some_and(Option::is_some));
        }
        Self {
            columns: (columns.iter().zip(units))
                .filter_map(|(&(heading, _), unit)| {
                    Some(Heading {
                        heading,
                        unit: unit?,
                    })
                })
                .collect(),
            rows,
            notes: notes.map(|note| printable(&note)).collect(),
        }
    }
}

/// The style class of a line, in the page and in SVG.
pub(super) fn tone(subject: Subject) -> &'static str {
    match subject {
        Subject::Node(_) => "",
        Subject::Unexplained | Subject::OutsideScopes => "unexplained",
        Subject::NotShown(_) => "remainder",
    }
}

fn unit(value: &Value) -> Option<&'static str> {
    Some(match value {
        Value::Absent => return None,
        Value::Text(_) | Value::Path(_) | Value::Flag(_) => "text",
        Value::Count(_) => "count",
        Value::Seconds(_) => "seconds",
        Value::Difference(_) => "difference",
        Value::Share(_) => "share",
        Value::Change(_) => "change",
        Value::Rate(_) => "rate",
    })
}
