//! A view's table as rows that the page can fold and sort.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use sigprof_core::Profile;
use sigprof_core::internal::table::{Caption, Cell, Column, Line, Table, Tone};

use super::lazy::Lazy;
use super::printable;

pub(super) struct PageTable<'a>(pub &'a Table<'a>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Heading {
    heading: &'static str,
    is_text: bool,
}

#[derive(Serialize)]
struct PageRow {
    depth: usize,
    name: String,
    remark: String,
    tone: String,
    cells: Vec<String>,
    values: Vec<Option<f64>>,
}

/// For each row of a profile, its position among the lines of the tree if it is shown. The script
/// knows a row by that.
pub(super) struct Positions(Vec<Option<u32>>);

impl Serialize for PageTable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(table) = self;
        let figures = table.figures();
        let has_numbers =
            |it: &Column<'_>| (table.lines()).any(|line| number(&it.cell(line)).is_some());
        // A column of phrases, such as `300 → 1,340`, is sorted by the field with its name.
        let sorted_by = Vec::from_iter(figures.iter().map(|&it| match has_numbers(it) {
            true => it,
            false => table.find(it.name).unwrap_or(it),
        }));
        let headings = Vec::from_iter(figures.iter().zip(&sorted_by).map(|(column, by)| Heading {
            heading: column.name,
            is_text: !has_numbers(by),
        }));
        let row = |line| {
            let caption = table.caption(line);
            let cells = (figures.iter()).map(|it| printable(&it.cell(line).to_string()));
            let values = sorted_by.iter().map(|it| number(&it.cell(line)));
            PageRow {
                depth: caption.depth,
                name: printable(&caption.name),
                remark: printable(&caption.remark),
                tone: classes(&caption),
                cells: cells.collect(),
                values: values.collect(),
            }
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("title", &table.title.as_deref().map(printable))?;
        map.serialize_entry("nameHeading", table.caption_heading)?;
        map.serialize_entry("columns", &headings)?;
        map.serialize_entry("rows", &Lazy(|| table.lines().map(row)))?;
        map.serialize_entry("ifEmpty", &printable(&table.if_empty))?;
        let notes = || table.notes.iter().map(|note| printable(note));
        map.serialize_entry("notes", &Lazy(notes))?;
        map.end()
    }
}

impl Positions {
    /// `tree` must be the tree view of `profile`.
    pub fn new(tree: &Table<'_>, profile: &Profile) -> Self {
        let mut positions = vec![None; profile.nodes().len()];
        for (line, position) in tree.lines().zip(0..) {
            if let Line::Item(row) = line {
                positions[row] = Some(position);
            }
        }
        Self(positions)
    }

    pub fn of(&self, row: usize) -> Option<u32> {
        self.0[row]
    }
}

/// The style of a line, in the page and in SVG.
pub(super) fn classes(caption: &Caption) -> String {
    let tone = match caption.tone {
        Tone::Unexplained => "unexplained",
        Tone::Sampled => "sampled",
        Tone::Remainder | Tone::Waiting => "remainder",
        Tone::Slower => "slower",
        Tone::Faster => "faster",
        Tone::New => "new",
        Tone::Gone => "gone",
        _ if caption.is_stressed => return "hot".into(),
        _ => return String::new(),
    };
    [tone, if caption.is_stressed { " cause" } else { "" }].concat()
}

fn number(cell: &Cell) -> Option<f64> {
    match *cell {
        Cell::Count(count) => Some(count as f64),
        _ => cell.as_f64(),
    }
}
