//! The nested table that `Display for Profile` and `fmt-profile` both print.

pub mod grid;
mod lines;
mod notes;
pub mod outline;
#[cfg(test)]
mod tests;
pub mod text;

use std::fmt::{self, Write};

use anstyle::Style;

use self::grid::{Grid, GridRow};
use self::lines::{Line, Subject};
use self::outline::Outline;
use crate::tree::Tree;

pub use self::lines::Branch;
pub use self::notes::{FLAT_NOTE, omissions};

/// How to print a table. The default is every row, without colour.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// Whether to write ANSI styles.
    pub colour: bool,
    /// For each node, whether it gets a line. The rest are summed in one line under their parent.
    pub shown: Option<Vec<bool>>,
    /// Columns to add between the usual figures and the share.
    pub extra_columns: Vec<ExtraColumn>,
}

/// A column that the caller has worked out.
#[derive(Clone, Debug, Default)]
pub struct ExtraColumn {
    /// Its heading.
    pub heading: String,
    /// A cell for each node, in the order of [`Tree::nodes`].
    pub cells: Vec<String>,
}

/// Writes `tree` longest first, then notes on whatever a reader could misjudge.
pub fn write_table(out: &mut dyn Write, tree: &Tree, options: &TableOptions) -> fmt::Result {
    let table = Table::new(tree, options);
    if let Some(title) = notes::title(&tree.header) {
        writeln!(out, "{title}\n")?;
    }
    if tree.nodes.is_empty() {
        writeln!(out, "No scopes were recorded.")?;
    } else {
        let grid = Grid {
            headings: table.headings(),
            colour: options.colour,
        };
        grid.write(out, || table.lines.iter().map(|line| table.row(line)))?;
    }
    let notes = table.notes();
    if !notes.is_empty() {
        writeln!(out, "\n{}", notes.join("\n"))?;
    }
    Ok(())
}

struct Table<'a> {
    tree: &'a Tree,
    outline: Outline<'a>,
    lines: Vec<Line>,
    extra_columns: &'a [ExtraColumn],
    has_busy_time: bool,
}

impl<'a> Table<'a> {
    fn new(tree: &'a Tree, options: &'a TableOptions) -> Self {
        let outline = Outline::new(tree);
        Self {
            tree,
            lines: lines::arrange(&outline, options.shown.as_deref()),
            extra_columns: &options.extra_columns,
            has_busy_time: (0..tree.nodes.len()).any(|node| outline.ran_in_parallel(node)),
            outline,
        }
    }

    /// The grid leaves out a column that has no cells.
    fn headings(&self) -> Vec<&str> {
        let total = if self.has_busy_time { "wall" } else { "total" };
        [total, "busy", "self", "calls", "mean", "MFLOP/s"]
            .into_iter()
            .chain(self.extra_columns.iter().map(|column| &*column.heading))
            .chain(["share", "scope"])
            .collect()
    }

    fn row(&self, line: &Line) -> GridRow {
        let mut cells = vec![self.duration(line.ticks)];
        let (name, remark) = match line.subject {
            Subject::Node(node) => {
                cells.extend(self.figures(node));
                (
                    self.tree.nodes[node].label.name.to_string(),
                    self.remark(node),
                )
            }
            Subject::Unexplained => ("(unexplained)".into(), String::new()),
            Subject::OutsideScopes => ("(outside any scope)".into(), String::new()),
            Subject::NotShown(rows) => (format!("({} more)", text::count(rows)), String::new()),
        };
        cells.resize(6 + self.extra_columns.len(), String::new());
        let share = self.outline.share(line.ticks);
        cells.push(text::percent(share));
        let style = match line.subject {
            Subject::Node(node) if self.is_hot(node) => Style::new().bold(),
            Subject::Node(_) => Style::new(),
            _ => Style::new().dimmed(),
        };
        GridRow {
            cells,
            guides: line.branch.guides(),
            name,
            remark,
            style,
        }
    }

    fn figures(&self, node: usize) -> impl Iterator<Item = String> {
        let header = &self.tree.header;
        let totals = &self.tree.nodes[node].totals;
        let seconds = header.seconds(totals.ticks);
        let ops = self.outline.ops(node);
        let usual = [
            (self.outline.ran_in_parallel(node))
                .then(|| self.duration(self.outline.busy_ticks(node))),
            header.nested.then(|| self.duration(totals.self_ticks)),
            Some(text::count(totals.calls)),
            (totals.calls > 0).then(|| text::duration(seconds / totals.calls as f64)),
            (ops > 0 && seconds > 0.0).then(|| text::figure(ops as f64 / 1e6 / seconds)),
        ];
        let extra = (self.extra_columns.iter()).map(move |column| column.cells.get(node).cloned());
        (usual.into_iter().chain(extra)).map(Option::unwrap_or_default)
    }

    fn remark(&self, node: usize) -> String {
        let row = &self.tree.nodes[node];
        let open = match row.totals.open_calls {
            0 => String::new(),
            calls if calls == row.totals.calls => "[open]".into(),
            calls => format!("[{} open]", text::count(calls)),
        };
        let cost = if self.is_costly(node) { "*" } else { "" };
        let parts = [&*row.label.shape, &open, cost];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join(" ")
    }

    fn duration(&self, ticks: u64) -> String {
        text::duration(self.tree.header.seconds(ticks))
    }

    fn is_hot(&self, node: usize) -> bool {
        self.outline.share(self.tree.nodes[node].totals.self_ticks) >= 0.1
    }

    /// Whether a row's own scopes, with those inside them, cost over a tenth of its time.
    fn is_costly(&self, node: usize) -> bool {
        let each = self.tree.header.scope_cost_ticks.unwrap_or(0.0);
        let busy = self.outline.busy_ticks(node);
        busy > 0 && each * self.outline.scopes(node) as f64 > busy as f64 / 10.0
    }
}
