//! Writes a table as a GitHub-flavoured Markdown table.

use std::io::{self, Write};

use sigprof_core::internal::table::{Table, text};

use super::{Format, Writer};
use crate::Options;

impl Format {
    /// What the terminal shows, as a table for a pull request or a wiki.
    pub const MARKDOWN: Self = Self::new(
        "markdown",
        "A table for a pull request or a wiki",
        Writer::Table(write),
    )
    .with_extension("md");
}

fn write(table: &Table<'_>, _: &Options, out: &mut dyn Write) -> io::Result<()> {
    if let Some(title) = &table.title {
        writeln!(out, "{}\n", escaped(title))?;
    }
    if table.is_empty() {
        writeln!(out, "{}", escaped(&table.if_empty))?;
    } else {
        write_lines(table, out)?;
    }
    (table.notes.iter()).try_for_each(|note| writeln!(out, "\n{}", escaped(note)))?;
    (table.warnings.iter()).try_for_each(|it| writeln!(out, "\nWarning: {}", escaped(it)))
}

fn write_lines(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    let figures = table.figures();
    write!(out, "| {} |", table.caption_heading)?;
    (figures.iter()).try_for_each(|column| write!(out, " {} |", column.name))?;
    writeln!(out, "\n|:--|{}", "--:|".repeat(figures.len()))?;
    for line in table.lines() {
        let caption = table.caption(line);
        // Plain spaces would collapse.
        let guides = escaped(&caption.guides).replace(' ', "\u{a0}");
        write!(out, "| {guides}{} ", escaped(&caption.name))?;
        if !caption.remark.is_empty() {
            write!(out, "{} ", escaped(&caption.remark))?;
        }
        for column in &figures {
            write!(out, "| {} ", escaped(&column.cell(line).to_string()))?;
        }
        writeln!(out, "|")?;
    }
    Ok(())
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
