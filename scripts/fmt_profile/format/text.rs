//! Writes a sheet for a terminal.

use std::fmt;
use std::io::{self, Write};

use sigprof_core::__private::grid::{Grid, GridRow};
use sigprof_core::__private::text;

use super::{Format, Writer};
use crate::view::{Sheet, Title};

pub const FORMAT: Format = Format {
    name: "text",
    help: "A table for the terminal",
    extension: None,
    writer: Writer::Sheet(write),
};

fn write(sheet: &Sheet<'_>, out: &mut dyn Write, colour: bool) -> io::Result<()> {
    write!(out, "{}", Text { sheet, colour })
}

struct Text<'a> {
    sheet: &'a Sheet<'a>,
    colour: bool,
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sheet, colour } = *self;
        if let Some(render) = &sheet.text {
            return render(out, colour);
        }
        if sheet.rows.is_empty() {
            writeln!(out, "No rows to show.")?;
        } else {
            let headings = sheet.figures().map(|(heading, _)| heading);
            let headings = headings.chain([sheet.title_heading]).collect();
            let rows = || sheet.rows.iter().map(|&row| grid_row(sheet, row));
            Grid { headings, colour }.write(out, rows)?;
        }
        if !sheet.notes.is_empty() {
            writeln!(out)?;
        }
        (sheet.notes.iter()).try_for_each(|note| writeln!(out, "{}", text::printable(note)))
    }
}

fn grid_row(sheet: &Sheet<'_>, row: usize) -> GridRow {
    let Title {
        guides,
        name,
        remark,
        style,
    } = (sheet.title)(row);
    GridRow {
        cells: (sheet
            .figures()
            .map(|(_, column)| (column.value)(row).to_string()))
        .collect(),
        guides,
        name,
        remark,
        style,
    }
}
