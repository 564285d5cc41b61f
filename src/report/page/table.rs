//! A view's table as rows that the page can fold and sort.

use serde::Serialize;
use sigprof_core::table::{Caption, Cell, Table, Tone};

use super::printable;

#[derive(Serialize)]
pub(super) struct PageTable {
    columns: Vec<Heading>,
    rows: Vec<PageRow>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Heading {
    heading: &'static str,
    unit: &'static str,
}

#[derive(Serialize)]
struct PageRow {
    depth: usize,
    name: String,
    remark: String,
    tone: String,
    cells: Vec<serde_json::Value>,
}

impl PageTable {
    pub fn new(table: &Table<'_>) -> Self {
        let figures = table.figures();
        let columns = figures.iter().map(|column| Heading {
            heading: column.name,
            unit: (table.lines().find_map(|line| unit(&column.cell(line)))).unwrap_or("text"),
        });
        let rows = table.lines().map(|line| {
            let caption = table.caption(line);
            PageRow {
                depth: caption.depth,
                name: printable(&caption.name),
                remark: printable(&caption.remark),
                tone: classes(&caption),
                cells: figures.iter().map(|it| value(&it.cell(line))).collect(),
            }
        });
        let warnings = table.warnings.iter().map(|it| format!("Warning: {it}"));
        Self {
            columns: columns.collect(),
            rows: rows.collect(),
            notes: (warnings.chain(table.notes.clone()).map(|it| printable(&it))).collect(),
        }
    }
}

/// The style of a line, in the page and in SVG.
pub(super) fn classes(caption: &Caption) -> String {
    let tone = match caption.tone {
        Tone::Unexplained => "unexplained",
        Tone::Remainder | Tone::Waiting => "remainder",
        Tone::Slower => "slower",
        Tone::Faster => "faster",
        Tone::New => "new",
        Tone::Gone => "gone",
        _ => return String::new(),
    };
    [tone, if caption.is_stressed { " cause" } else { "" }].concat()
}

fn value(cell: &Cell) -> serde_json::Value {
    match cell {
        Cell::Count(count) => (*count).into(),
        Cell::Text(_) | Cell::Path(_) | Cell::Flag(_) => printable(&cell.to_string()).into(),
        other => other.as_f64().into(),
    }
}

fn unit(cell: &Cell) -> Option<&'static str> {
    Some(match cell {
        Cell::Absent => return None,
        Cell::Count(_) => "count",
        Cell::Seconds(_) | Cell::Moment(_) => "seconds",
        Cell::Difference(_) => "difference",
        Cell::Share(_) => "share",
        Cell::Change(_) => "change",
        Cell::Number(_) => "rate",
        _ => "text",
    })
}
