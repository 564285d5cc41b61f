//! Writes a sheet as CSV whose names stay text in a spreadsheet.

use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;
use sigprof_core::__private::{escape, text};

use super::{Format, Writer};
use crate::output;
use crate::view::{Sheet, Value};

pub const FORMAT: Format = Format {
    name: "csv",
    help: "The columns of json, for a spreadsheet",
    extension: Some("csv"),
    writer: Writer::Sheet(write),
};

/// What a spreadsheet would take for a formula, a number, a date, a time or a truth value.
static NOT_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^\s*(?:[=+\-@']|[.$]?[0-9][0-9 .,:/%eE+\-]*$|(?i-u:true|false)$)";
    Regex::new(pattern).expect("the pattern is valid")
});

fn write(sheet: &Sheet<'_>, out: &mut dyn Write, _colour: bool) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let keys = sheet.fields().map(|(key, _)| key);
    table.write_record(keys).map_err(into_io)?;
    for &row in &sheet.rows {
        let cells = sheet.fields().map(|(_, column)| cell((column.value)(row)));
        table.write_record(cells).map_err(into_io)?;
    }
    table.flush()?;
    for note in &sheet.notes {
        output::tell("note", note);
    }
    Ok(())
}

/// Keeps the kind of the error, by which a closed pipe is known.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

fn cell(value: Value) -> String {
    match value {
        Value::Absent => String::new(),
        Value::Text(text) => as_text(&text),
        Value::Path(names) => {
            let mut tag = String::new();
            for name in &names {
                escape::push_name(&mut tag, name);
                tag.push(':');
            }
            tag.pop();
            as_text(&tag)
        }
        Value::Flag(flag) => flag.to_string(),
        Value::Count(count) => count.to_string(),
        Value::Seconds(value)
        | Value::Difference(value)
        | Value::Share(value)
        | Value::Change(value)
        | Value::Rate(value) => value.to_string(),
    }
}

/// A quoted cell can hold a line break. Other control characters are spelled out.
fn as_text(text: &str) -> String {
    let guard = if NOT_TEXT.is_match(text) { "'" } else { "" };
    let lines: Vec<_> = text.split('\n').map(text::printable).collect();
    format!("{guard}{}", lines.join("\n"))
}
