//! A view's result: columns that are functions of a row's number, so that no cell is stored.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use anstyle::Style;
use anyhow::{Result, anyhow};
use sigprof_core::__private::{Label, text};

use crate::cli::Options;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Absent,
    Text(Arc<str>),
    /// Names, from the top level down.
    Path(Vec<Arc<str>>),
    Flag(bool),
    Count(u64),
    Seconds(f64),
    /// Seconds more, or fewer.
    Difference(f64),
    /// A fraction of the run.
    Share(f64),
    /// A fraction by which something grew or shrank.
    Change(f64),
    Rate(f64),
}

pub struct Column<'a> {
    /// Its name in JSON and CSV. Without one it is only for people.
    pub key: Option<&'static str>,
    /// Its name for people. Without one it is only for programs.
    pub heading: Option<&'static str>,
    pub value: Box<dyn Fn(usize) -> Value + 'a>,
}

/// What a row is about, for people.
#[derive(Debug, Default)]
pub struct Title {
    pub guides: String,
    pub name: String,
    pub remark: String,
    /// Of the whole row, where there is colour.
    pub style: Style,
}

/// Writes text for a terminal, with colour or without.
pub type Render<'a> = Box<dyn Fn(&mut dyn fmt::Write, bool) -> fmt::Result + 'a>;

pub struct Sheet<'a> {
    /// What the functions are called with, in order.
    pub rows: Vec<usize>,
    pub columns: Vec<Column<'a>>,
    pub title_heading: &'static str,
    pub title: Box<dyn Fn(usize) -> Title + 'a>,
    /// Sentences that follow the rows.
    pub notes: Vec<String>,
    /// Stands in for the plain grid and the notes in a terminal.
    pub text: Option<Render<'a>>,
}

impl<'a> Sheet<'a> {
    pub fn new(
        rows: impl IntoIterator<Item = usize>,
        title_heading: &'static str,
        title: impl Fn(usize) -> Title + 'a,
    ) -> Self {
        Self {
            rows: rows.into_iter().collect(),
            columns: Vec::new(),
            title_heading,
            title: Box::new(title),
            notes: Vec::new(),
            text: None,
        }
    }

    /// Adds a column for people and programs.
    pub fn figure(
        &mut self,
        key: &'static str,
        heading: &'static str,
        value: impl Fn(usize) -> Value + 'a,
    ) -> &mut Self {
        self.column(Some(key), Some(heading), value)
    }

    /// Adds a column for programs only.
    pub fn data(&mut self, key: &'static str, value: impl Fn(usize) -> Value + 'a) -> &mut Self {
        self.column(Some(key), None, value)
    }

    pub fn column(
        &mut self,
        key: Option<&'static str>,
        heading: Option<&'static str>,
        value: impl Fn(usize) -> Value + 'a,
    ) -> &mut Self {
        let value = Box::new(value);
        self.columns.push(Column {
            key,
            heading,
            value,
        });
        self
    }

    /// The columns for programs, with their keys.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &Column<'a>)> {
        (self.columns.iter()).filter_map(|column| Some((column.key?, column)))
    }

    /// The columns for people, with their headings.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, &Column<'a>)> {
        (self.columns.iter()).filter_map(|column| Some((column.heading?, column)))
    }

    /// Applies `--sort`, or else sorts by `default`, and then `--top`. Ties go by the first column.
    pub fn rank(&mut self, options: &Options, default: &str) -> Result<()> {
        let wanted = options.sort.as_deref().unwrap_or(default);
        let short = |key: &'static str| key.strip_suffix("_s").unwrap_or(key);
        let (_, column) = (self
            .fields()
            .chain(self.figures())
            .find(|&(name, _)| name == wanted || short(name) == wanted))
        .ok_or_else(|| {
            let known: Vec<_> = self.fields().map(|(key, _)| short(key)).collect();
            anyhow!(
                "cannot sort by `{wanted}`; this view has {}",
                known.join(", ")
            )
        })?;
        let keys = |&row: &usize| ((column.value)(row), (self.columns[0].value)(row), row);
        let mut keyed: Vec<_> = self.rows.iter().map(keys).collect();
        keyed.sort_by(|a, b| a.0.rank(&b.0).then_with(|| a.1.rank(&b.1)));
        let top = options.top.map_or(usize::MAX, Into::into);
        self.rows = keyed.into_iter().take(top).map(|(.., row)| row).collect();
        Ok(())
    }
}

impl From<&Label> for Title {
    fn from(label: &Label) -> Self {
        Self {
            name: label.name.to_string(),
            remark: label.shape.to_string(),
            ..Self::default()
        }
    }
}

impl Value {
    pub fn text(text: &Arc<str>) -> Self {
        Self::Text(text.clone())
    }

    /// Texts go from A to Z, and numbers from the greatest down.
    fn rank(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => other.partial_cmp(self).unwrap_or(Ordering::Equal),
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

/// Rounded, and with units.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Absent => Ok(()),
            Self::Text(ref text) => f.write_str(text),
            Self::Path(ref names) => f.write_str(&names.join(":")),
            Self::Flag(flag) => flag.fmt(f),
            Self::Count(count) => f.write_str(&text::count(count)),
            Self::Seconds(seconds) => f.write_str(&text::duration(seconds)),
            Self::Difference(seconds) => {
                let sign = if seconds > 0.0 {
                    "+"
                } else if seconds < 0.0 {
                    "-"
                } else {
                    ""
                };
                write!(f, "{sign}{}", text::duration(seconds.abs()))
            }
            Self::Share(share) => f.write_str(&text::percent(share)),
            // Adding zero turns the -0 that rounding can leave into 0.
            Self::Change(by) => write!(f, "{:+.1}%", (by * 1000.0).round() / 10.0 + 0.0),
            Self::Rate(rate) => f.write_str(&text::figure(rate)),
        }
    }
}
