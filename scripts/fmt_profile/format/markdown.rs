//! Writes a sheet as a GitHub-flavoured Markdown table.

use std::io::{self, Write};

use sigprof_core::__private::text;

use super::{Format, Writer};
use crate::view::Sheet;

pub const FORMAT: Format = Format {
    name: "markdown",
    help: "A table for a pull request or a wiki",
    extension: Some("md"),
    writer: Writer::Sheet(write),
};

fn write(sheet: &Sheet<'_>, out: &mut dyn Write, _colour: bool) -> io::Result<()> {
    write!(out, "| {} |", sheet.title_heading)?;
    for (heading, _) in sheet.figures() {
        write!(out, " {heading} |")?;
    }
    writeln!(out, "\n|:--|{}", "--:|".repeat(sheet.figures().count()))?;
    for &row in &sheet.rows {
        let title = (sheet.title)(row);
        // Plain spaces would collapse.
        let guides = escaped(&title.guides).replace(' ', "\u{a0}");
        write!(out, "| {guides}{} ", escaped(&title.name))?;
        if !title.remark.is_empty() {
            write!(out, "{} ", escaped(&title.remark))?;
        }
        for (_, column) in sheet.figures() {
            write!(out, "| {} ", escaped(&(column.value)(row).to_string()))?;
        }
        writeln!(out, "|")?;
    }
    (sheet.notes.iter()).try_for_each(|note| writeln!(out, "\n{}", escaped(note)))
}

/// Text that makes no cell, emphasis, code, link, formula or HTML.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text::printable(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
