//! The one table that every view makes and every format draws.
//!
//! A table has *items*, such as rows of a profile or calls of a trace. Its columns are functions of
//! an item's number, so no cell is stored. *Fields* are the columns for programs, and *figures*
//! those for people, who also see made-up lines such as `(unexplained)`.
//!
//! ```
//! # use sigprof_core as sigprof;
//! use sigprof_core::internal::table::{Caption, Cell, Table};
//!
//! let stages = [("range", 0.0042), ("doppler", 0.0019)];
//! let mut table = Table::new(0..stages.len(), "stage", |item| Caption::named(stages[item].0));
//! table.column("total_s", "total", |item| Cell::Seconds(stages[item].1));
//! assert_eq!(table.to_string(), "  total  stage\n4.20 ms  range\n1.90 ms  doppler\n");
//! ```

mod caption;
mod cell;
mod functions;
mod measured;
mod nest;
mod notes;
mod remainders;
mod terminal;
#[cfg(test)]
mod tests;
pub mod text;
mod times;
mod tree;

use std::iter;
use std::rc::Rc;

pub use self::caption::{Caption, Tone};
pub use self::cell::Cell;
pub use self::functions::parts_of;
pub use self::notes::caveats;

/// Lines of typed cells, with the sentences that go with them. Printing it gives plain text.
pub struct Table<'a> {
    /// A sentence to go above it.
    pub title: Option<String>,
    /// The numbers of the items to show, in order.
    pub items: Vec<usize>,
    /// What to say in place of the lines when there are none.
    pub if_empty: String,
    /// Sentences that follow the lines.
    pub notes: Vec<String>,
    /// What was wrong with the input. A terminal shows these on standard error.
    pub warnings: Vec<String>,
    /// The heading over the captions.
    pub caption_heading: &'static str,
    caption: Box<dyn Fn(usize) -> Caption + 'a>,
    /// Each with the number of items that come before it.
    made_up: Vec<(usize, MadeUpLine)>,
    fields: Vec<Column<'a>>,
    figures: Vec<Column<'a>>,
}

/// A named function from an item to its cell.
#[derive(Clone)]
pub struct Column<'a> {
    /// A field's key, or a figure's heading.
    pub name: &'static str,
    cell: Rc<dyn Fn(usize) -> Cell + 'a>,
}

/// A line for people that stands for no item, such as `(unexplained)`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MadeUpLine {
    /// What it is about.
    pub caption: Caption,
    /// Its cells, each with the heading that it goes under.
    pub cells: Vec<(&'static str, Cell)>,
    /// The work that it stands for, which is its width in a flame graph.
    pub busy_seconds: f64,
}

/// One line of a table, as people see it.
#[derive(Clone, Copy, Debug)]
pub enum Line<'t> {
    /// The item with this number.
    Item(usize),
    /// A line that stands for no item.
    MadeUp(&'t MadeUpLine),
}

impl<'a> Table<'a> {
    /// A table with no columns yet.
    pub fn new(
        items: impl IntoIterator<Item = usize>,
        caption_heading: &'static str,
        caption: impl Fn(usize) -> Caption + 'a,
    ) -> Self {
        Self {
            title: None,
            items: items.into_iter().collect(),
            if_empty: "No rows to show.".into(),
            notes: Vec::new(),
            warnings: Vec::new(),
            caption_heading,
            caption: Box::new(caption),
            made_up: Vec::new(),
            fields: Vec::new(),
            figures: Vec::new(),
        }
    }

    /// Adds a column that is both a field and a figure.
    pub fn column(
        &mut self,
        key: &'static str,
        heading: &'static str,
        cell: impl Fn(usize) -> Cell + 'a,
    ) -> &mut Self {
        let cell = Rc::new(cell);
        let shared = cell.clone();
        (self.field(key, move |item| shared(item))).figure(heading, move |item| cell(item))
    }

    /// Adds a column for programs.
    pub fn field(&mut self, key: &'static str, cell: impl Fn(usize) -> Cell + 'a) -> &mut Self {
        let cell = Rc::new(cell);
        self.fields.push(Column { name: key, cell });
        self
    }

    /// Adds a column for people.
    pub fn figure(&mut self, name: &'static str, cell: impl Fn(usize) -> Cell + 'a) -> &mut Self {
        let cell = Rc::new(cell);
        self.figures.push(Column { name, cell });
        self
    }

    /// Adds a line that comes after this many items, and after the lines added so far.
    pub fn add_line(&mut self, after_items: usize, line: MadeUpLine) {
        self.made_up.push((after_items, line));
    }

    /// Passes the caption of each item through `change`.
    pub fn change_captions(&mut self, change: impl Fn(usize, &mut Caption) + 'a) {
        let before = std::mem::replace(&mut self.caption, Box::new(|_| Caption::default()));
        self.caption = Box::new(move |item| {
            let mut caption = before(item);
            change(item, &mut caption);
            caption
        });
    }

    /// The columns for programs.
    #[must_use]
    pub fn fields(&self) -> &[Column<'a>] {
        &self.fields
    }

    /// The columns for people, less those in which no line has a cell.
    #[must_use]
    pub fn figures(&self) -> Vec<&Column<'a>> {
        let is_used = |it: &&Column<'a>| self.lines().any(|line| it.cell(line) != Cell::Absent);
        self.figures.iter().filter(is_used).collect()
    }

    /// The field or figure with this name, used or not.
    #[must_use]
    pub fn find(&self, name: &str) -> Option<&Column<'a>> {
        (self.fields.iter().chain(&self.figures)).find(|column| column.name == name)
    }

    /// Whether it has no lines at all.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.lines().next().is_none()
    }

    /// The items and the made-up lines, from top to bottom.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut made_up = self.made_up.iter().peekable();
        let mut shown = 0;
        iter::from_fn(move || {
            if let Some((_, line)) = made_up.next_if(|(after_items, _)| *after_items <= shown) {
                return Some(Line::MadeUp(line));
            }
            shown += 1;
            self.items.get(shown - 1).copied().map(Line::Item)
        })
    }

    /// What `line` is about.
    #[must_use]
    pub fn caption(&self, line: Line<'_>) -> Caption {
        match line {
            Line::Item(item) => (self.caption)(item),
            Line::MadeUp(line) => line.caption.clone(),
        }
    }
}

impl Column<'_> {
    /// What this column has on `line`.
    #[must_use]
    pub fn cell(&self, line: Line<'_>) -> Cell {
        match line {
            Line::Item(item) => (self.cell)(item),
            Line::MadeUp(line) => (line.cells.iter())
                .find(|(heading, _)| *heading == self.name)
                .map_or(Cell::Absent, |(_, cell)| cell.clone()),
        }
    }
}

impl From<Caption> for MadeUpLine {
    fn from(caption: Caption) -> Self {
        Self {
            caption,
            ..Self::default()
        }
    }
}
