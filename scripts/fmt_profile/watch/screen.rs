//! Draws a table on the whole terminal: the title, the rows that fit, the notes and the keys.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{self, Paragraph, Row, Wrap};
use sigprof_core::internal::table::text::printable;
use sigprof_core::internal::table::{self, Caption, Column, Table, Tone};

use super::viewer::Viewer;

const SPACING: u16 = 2;
const LEAST_NAME_WIDTH: u16 = 20;

/// On a narrow terminal these columns give way to the names, in this order.
const FIRST_TO_GO: [&str; 7] = [
    "items/s", "history", "calls/s", "late", "p99", "margin", "share",
];

pub fn draw(viewer: &mut Viewer, frame: &mut Frame<'_>) {
    let table = viewer.outline.table(&viewer.scene);
    let area = frame.area();
    let (title, title_height) = wrapped(table.title.iter(), area.width);
    let (notes, notes_height) = wrapped(table.notes.iter(), area.width);
    let [top, middle, bottom, last] = area.layout(&Layout::vertical([
        Constraint::Length(title_height.min(2)),
        Constraint::Fill(1),
        Constraint::Length(notes_height.min(area.height / 2)),
        Constraint::Length(1),
    ]));
    let page = usize::from(middle.height).saturating_sub(1).max(1);
    let cursor = viewer.cursor(&table.items);
    let scroll = (viewer.scroll.min(table.items.len().saturating_sub(page)))
        .clamp((cursor + 1).saturating_sub(page), cursor);

    frame.render_widget(title.bold(), top);
    if table.is_empty() {
        frame.render_widget(Line::from(&*table.if_empty).dim(), middle);
    } else {
        let visible = &table.items[scroll..table.items.len().min(scroll + page)];
        frame.render_widget(
            rows(&table, visible, table.items[cursor], area.width),
            middle,
        );
    }
    frame.render_widget(notes, bottom);
    frame.render_widget(keys(viewer), last);
    drop(table);
    (viewer.scroll, viewer.page) = (scroll, page);
}

/// With the lines that it needs, allowing for a word that moves down at each break.
fn wrapped<'a>(texts: impl Iterator<Item = &'a String>, width: u16) -> (Paragraph<'a>, u16) {
    let lines = Vec::from_iter(texts.map(|text| Line::from(printable(text))));
    let width = usize::from(width).max(1);
    let height = |line: &Line<'_>| match line.width() {
        cells if cells <= width => 1,
        cells => (cells + cells / 8).div_ceil(width),
    };
    let height = lines.iter().map(height).sum::<usize>().try_into();
    let paragraph = Paragraph::new(lines).wrap(Wrap { trim: true });
    (paragraph, height.unwrap_or(u16::MAX))
}

/// The columns that fit beside the names, each with its width. No figure is ever cut.
fn fitting<'t, 'a>(
    table: &'t Table<'a>,
    visible: &[usize],
    room: u16,
) -> Vec<(&'t Column<'a>, u16)> {
    let with_width = |column: &'t Column<'a>| {
        let cells = (visible.iter()).map(|&item| column.cell(table::Line::Item(item)).to_string());
        let widths = cells.map(|text| Line::from(text).width());
        (column, widths.fold(column.name.len(), usize::max) as u16)
    };
    let mut columns = Vec::from_iter(table.figures().into_iter().map(with_width));
    for heading in FIRST_TO_GO {
        let figures: u16 = columns.iter().map(|(_, width)| width + SPACING).sum();
        if figures + LEAST_NAME_WIDTH > room {
            columns.retain(|(column, _)| column.name != heading);
        }
    }
    columns
}

fn rows<'a>(
    table: &Table<'_>,
    visible: &[usize],
    selected: usize,
    room: u16,
) -> widgets::Table<'a> {
    let columns = fitting(table, visible, room);
    let row = |&item: &usize| {
        let line = table::Line::Item(item);
        let cells =
            (columns.iter()).map(|(it, _)| Line::from(it.cell(line).to_string()).right_aligned());
        let caption = table.caption(line);
        let style = match caption.tone {
            _ if item == selected => Style::new().reversed(),
            Tone::Slower => Style::new().red(),
            Tone::Waiting => Style::new().dim(),
            _ => Style::new(),
        };
        Row::new(cells.chain([name(caption)])).style(style)
    };
    let rows = Vec::from_iter(visible.iter().map(row));
    let headings = columns
        .iter()
        .map(|(it, _)| Line::from(it.name).right_aligned());
    let widths = columns.iter().map(|&(_, width)| Constraint::Length(width));
    widgets::Table::new(rows, widths.chain([Constraint::Fill(1)]))
        .header(Row::new(headings.chain([table.caption_heading.into()])).underlined())
        .column_spacing(SPACING)
}

fn name(caption: Caption) -> Line<'static> {
    Line::from_iter([
        Span::from(caption.guides),
        Span::from(printable(&caption.name).into_owned()),
        Span::from(format!("  {}", printable(&caption.remark))).dim(),
    ])
}

fn keys(viewer: &Viewer) -> Line<'static> {
    let search = printable(&viewer.outline.search);
    if viewer.is_typing {
        return format!("Search: {search}▏  enter keep  esc clear").into();
    }
    let pause = if viewer.is_paused {
        "p resume"
    } else {
        "p pause"
    };
    let search = match &*search {
        "" => "/ search".into(),
        text => format!("esc clear “{text}”"),
    };
    let order = viewer.outline.order();
    Line::from_iter([
        Span::from(if viewer.is_paused { "PAUSED " } else { "" }).bold(),
        format!("q quit  {pause}  s sort ({order})  {search}  ↑↓ move  enter fold").dim(),
    ])
}
