//! Writes a table as CSV whose names stay text in a spreadsheet.

use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;
use sigprof_core::internal::format::escape;
use sigprof_core::internal::table::{Cell, Line, Table, text};

use super::{Format, Writer};
use crate::Options;

impl Format {
    /// The fields of each row, for a spreadsheet. It has no place for notes.
    pub const CSV: Self = Self::new(
        "csv",
        "The columns of json, for a spreadsheet",
        Writer::Table(write),
    )
    .with_extension("csv")
    .with_percentiles();
}

/// What a spreadsheet would take for a formula, a number, a date, a time or a truth value.
static NOT_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^\s*(?:[=+\-@']|[.$]?[0-9][0-9 .,:/%eE+\-]*$|(?i-u:true|false)$)";
    Regex::new(pattern).expect("the pattern is valid")
});

fn write(table: &Table<'_>, _: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut file = csv::Writer::from_writer(out);
    let fields = table.fields();
    (file.write_record(fields.iter().map(|field| field.name))).map_err(into_io)?;
    for &item in &table.items {
        let cells = fields.iter().map(|it| cell(it.cell(Line::Item(item))));
        file.write_record(cells).map_err(into_io)?;
    }
    file.flush()
}

/// Keeps the kind of the error, by which a closed pipe is known.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

fn cell(value: Cell) -> String {
    match value {
        Cell::Text(text) => as_text(&text),
        Cell::Path(names) => {
            let mut tag = String::new();
            for name in &names {
                escape::push_name(&mut tag, name);
                tag.push(':');
            }
            tag.pop();
            as_text(&tag)
        }
        Cell::Threads(_) => as_text(&value.to_string()),
        Cell::Flag(flag) => flag.to_string(),
        Cell::Count(count) => count.to_string(),
        other => (other.as_f64()).map_or_else(String::new, |number| number.to_string()),
    }
}

/// A quoted cell can hold a line break. Other control characters are spelled out.
fn as_text(text: &str) -> String {
    let guard = if NOT_TEXT.is_match(text) { "'" } else { "" };
    let lines: Vec<_> = text.split('\n').map(text::printable).collect();
    format!("{guard}{}", lines.join("\n"))
}
