//! Draws a table as text. Names come last, so that none is ever cut to fit.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::text::printable;
use super::{Caption, Table, Tone};

/// Longer cells stick out instead of widening every line.
const MAX_COLUMN_WIDTH: usize = 40;

/// The alternate form, `{:#}`, has ANSI styles.
impl Display for Table<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(title) = &self.title {
            writeln!(out, "{}\n", printable(title))?;
        }
        if self.is_empty() {
            writeln!(out, "{}", printable(&self.if_empty))?;
        } else {
            self.write_lines(out)?;
        }
        if !self.notes.is_empty() {
            writeln!(out)?;
        }
        (self.notes.iter()).try_for_each(|note| writeln!(out, "{}", printable(note)))
    }
}

impl Table<'_> {
    /// Goes through the lines twice, to measure and to write, so that it need not hold them.
    fn write_lines(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = self.figures();
        let cells = |line| figures.iter().map(move |it| it.cell(line).to_string());
        let mut widths = Vec::from_iter(figures.iter().map(|column| column.name.width()));
        for line in self.lines() {
            for (width, cell) in widths.iter_mut().zip(cells(line)) {
                *width = printable(&cell).width().min(MAX_COLUMN_WIDTH).max(*width);
            }
        }
        if !figures.is_empty() {
            let headings = figures.iter().map(|column| column.name.into());
            let caption = Caption::named(self.caption_heading);
            write_line(
                out,
                headings.zip(&widths),
                &caption,
                Style::new().underline(),
            )?;
        }
        self.lines().try_for_each(|line| {
            let caption = self.caption(line);
            write_line(out, cells(line).zip(&widths), &caption, style(&caption))
        })
    }
}

fn write_line<'a>(
    out: &mut fmt::Formatter<'_>,
    cells: impl Iterator<Item = (String, &'a usize)>,
    caption: &Caption,
    style: Style,
) -> fmt::Result {
    let [style, faint, tint] = if out.alternate() {
        [style, Style::new().dimmed(), AnsiColor::Cyan.on_default()]
    } else {
        [Style::new(); 3]
    };
    write!(out, "{style}")?;
    for (cell, width) in cells {
        let cell = printable(&cell);
        let padding = width.saturating_sub(cell.width());
        write!(out, "{:padding$}{cell}  ", "")?;
    }
    write!(out, "{style:#}{faint}{}{faint:#}", caption.guides)?;
    match &*caption.name {
        "" => write!(out, r#"{style}""{style:#}"#)?,
        name => write!(out, "{style}{}{style:#}", printable(name))?,
    }
    if !caption.remark.is_empty() {
        write!(out, "  {tint}{}{tint:#}", printable(&caption.remark))?;
    }
    writeln!(out)
}

fn style(caption: &Caption) -> Style {
    let style = match caption.tone {
        Tone::Plain => Style::new(),
        Tone::Sampled => Style::new().italic(),
        Tone::Unexplained | Tone::Remainder | Tone::Waiting => Style::new().dimmed(),
        Tone::Slower => AnsiColor::Red.on_default(),
        Tone::Faster => AnsiColor::Green.on_default(),
        Tone::New | Tone::Gone => AnsiColor::Yellow.on_default(),
    };
    if caption.is_stressed {
        style.bold()
    } else {
        style
    }
}
