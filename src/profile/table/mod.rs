//! The nested table that `Display for Profile` and `fmt-profile` both print.

pub mod grid;
pub mod lines;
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
use crate::Profile;

pub use self::lines::Branch;
pub use self::notes::{FLAT_NOTE, omissions, row_notes};

/// How to print a table. The default is every row, without colour.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// Whether to write ANSI styles.
    pub colour: bool,
    /// For each node, whether it gets a line. The rest are summed in one line under their parent.
    pub shown: Option<Vec<bool>>,
    /// Columns to add between the usual figures and the share.
    pub extra_columns: Vec<ExtraColumn>,
    /// Sentences to add after the usual ones.
    pub extra_notes: Vec<String>,
}

/// A column that the caller has worked out.
#[derive(Clone, Debug, Default)]
pub struct ExtraColumn {
    /// Its heading.
    pub heading: String,
    /// A cell for each node, in the order of [`Profile::nodes`].
    pub cells: Vec<String>,
}

/// Writes `tree` longest first, then notes on whatever a reader could misjudge.
pub fn write_table(out: &mut dyn Write, tree: &Profile, options: &TableOptions) -> fmt::Result {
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
    let header = &tree.header;
    let mut notes =
        Vec::from_iter((!header.nested && !tree.nodes.is_empty()).then(|| FLAT_NOTE.into()));
    notes.extend(row_notes(&table.outline, &table.lines));
    notes.extend(omissions(header));
    notes.extend(
        options
            .extra_notes
            .iter()
            .map(|note| text::printable(note).into()),
    );
    if !notes.is_empty() {
        writeln!(out, "\n{}", notes.join("\n"))?;
    }
    Ok(())
}

/// What a line is called, and its shape and marks.
pub fn name_and_remark(outline: &Outline<'_>, subject: Subject) -> (String, String) {
    let node = match subject {
        Subject::Node(node) => node,
        Subject::Unexplained => return ("(unexplained)".into(), String::new()),
        Subject::OutsideScopes => return ("(outside any scope)".into(), String::new()),
        Subject::NotShown(rows) => return (format!("({} more)", text::count(rows)), String::new()),
    };
    let row = &outline.tree().nodes[node];
    let open = match row.totals.open_calls {
        0 => String::new(),
        calls if calls == row.totals.calls => "[open]".into(),
        calls => format!("[{} open]", text::count(calls)),
    };
    let cost = if outline.is_distorted(node) { "*" } else { "" };
    let parts = [&*row.label.shape, &open, cost];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    (row.label.name.to_string(), parts.join(" "))
}

struct Table<'a> {
    tree: &'a Profile,
    outline: Outline<'a>,
    lines: Vec<Line>,
    extra_columns: &'a [ExtraColumn],
    has_busy_time: bool,
}

impl<'a> Table<'a> {
    fn new(tree: &'a Profile, options: &'a TableOptions) -> Self {
        let outline = Outline::new(tree);
        Self {
            tree,
            lines: lines::arrange(&outline, options.shown.as_deref()),
            extra_columns: &options.extra_columns,
            has_busy_time: outline.has_busy_time(),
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
        if let Subject::Node(node) = line.subject {
            cells.extend(self.figures(node));
        }
        let (name, remark) = name_and_remark(&self.outline, line.subject);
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

    fn duration(&self, ticks: u64) -> String {
        text::duration(self.tree.header.seconds(ticks))
    }

    fn is_hot(&self, node: usize) -> bool {
        self.outline.share(self.tree.nodes[node].totals.self_ticks) >= 0.1
    }
}
