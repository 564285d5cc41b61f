//! Aligns columns for a terminal. Names come last, so that none is ever cut to fit.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::text::printable;

/// Longer cells stick out instead of widening every line.
const MAX_COLUMN_WIDTH: usize = 40;

/// Right-aligned columns and then a name. A column with no cells is left out.
#[derive(Clone, Debug, Default)]
pub struct Grid<'a> {
    /// One for each column, and last the name's.
    pub headings: Vec<&'a str>,
    /// Whether to write ANSI styles.
    pub colour: bool,
}

/// One line of a [`Grid`]. Any text is safe in it.
#[derive(Clone, Debug, Default)]
pub struct GridRow {
    /// One for each column.
    pub cells: Vec<String>,
    /// Indentation before the name.
    pub guides: String,
    /// What the line is about.
    pub name: String,
    /// Lesser text after the name, such as a shape.
    pub remark: String,
    /// The style of the cells and the name.
    pub style: Style,
}

impl Grid<'_> {
    /// Goes through `rows` twice, to measure and to write, so that it need not hold them.
    pub fn write<Rows>(&self, out: &mut dyn Write, rows: impl Fn() -> Rows) -> fmt::Result
    where
        Rows: Iterator<Item = GridRow>,
    {
        let Some((name, columns)) = self.headings.split_last() else {
            return Ok(());
        };
        let mut widths = vec![0; columns.len()];
        for row in rows() {
            for ((width, cell), heading) in widths.iter_mut().zip(&row.cells).zip(columns) {
                if !cell.is_empty() {
                    let needed = printable(cell).width().min(MAX_COLUMN_WIDTH);
                    *width = needed.max(heading.width()).max(*width);
                }
            }
        }
        let headings = GridRow {
            cells: columns.iter().map(|&heading| heading.into()).collect(),
            name: (*name).into(),
            style: Style::new().underline(),
            ..GridRow::default()
        };
        (std::iter::once(headings).chain(rows())).try_for_each(|row| self.line(out, &widths, &row))
    }

    fn line(&self, out: &mut dyn Write, widths: &[usize], row: &GridRow) -> fmt::Result {
        let styled = |style| if self.colour { style } else { Style::new() };
        let style = styled(row.style);
        write!(out, "{style}")?;
        for (cell, &width) in row.cells.iter().zip(widths).filter(|(_, w)| **w > 0) {
            let cell = printable(cell);
            let padding = width.saturating_sub(cell.width());
            write!(out, "{:padding$}{cell}  ", "")?;
        }
        write!(out, "{style:#}")?;
        let faint = styled(Style::new().dimmed());
        write!(out, "{faint}{}{faint:#}", row.guides)?;
        let name = if row.name.is_empty() {
            r#""""#
        } else {
            &row.name
        };
        write!(out, "{style}{}{style:#}", printable(name))?;
        if !row.remark.is_empty() {
            let tint = styled(AnsiColor::Cyan.on_default());
            write!(out, "  {tint}{}{tint:#}", printable(&row.remark))?;
        }
        writeln!(out)
    }
}
