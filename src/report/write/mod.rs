//! The formats. Some draw any view's table, and the rest write the profile itself.

mod chrome;
mod csv;
mod folded;
mod json;
mod markdown;
mod pictures;
mod raw;
mod text;
pub mod vsipl;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use sigprof_core::internal::table::Table;

use crate::Options;
use crate::analyze::{Findings, Plan};

/// A way to write a report. The default is [text](Self::TEXT).
///
/// ```
/// use sigprof_report::Format;
///
/// assert_eq!(Format::for_file("report.HTML".as_ref()), Some(Format::HTML));
/// assert_eq!(Format::named("csv").map(Format::name), Some("csv"));
/// ```
#[derive(Clone, Copy)]
pub struct Format {
    name: &'static str,
    help: &'static str,
    extension: Option<&'static str>,
    pub(crate) writer: Writer,
    /// What it needs of the input, if that is not what the view needs.
    pub(crate) plan: Option<Plan>,
    /// Whether it has each row's percentiles without being asked for them.
    pub(crate) has_percentiles: bool,
    /// Runs once, when all has been read.
    pub(crate) prepare: fn(&mut Findings),
}

#[derive(Clone, Copy)]
pub(crate) enum Writer {
    Table(fn(&Table<'_>, &Options, &mut dyn Write) -> io::Result<()>),
    Profile(fn(&Findings, &Options, &mut dyn Write) -> io::Result<()>),
    /// The profile, with its comparison and its roofline if they are asked for.
    Page(fn(&Findings, &Options, &mut dyn Write) -> io::Result<()>),
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::TEXT,
        Self::JSON,
        Self::CSV,
        Self::MARKDOWN,
        Self::HTML,
        Self::SVG,
        Self::FOLDED,
        Self::CHROME,
        Self::RAW,
        Self::VSIPL,
    ];

    const fn new(name: &'static str, help: &'static str, writer: Writer) -> Self {
        Self {
            name,
            help,
            extension: None,
            writer,
            plan: None,
            has_percentiles: false,
            prepare: |_| (),
        }
    }

    const fn with_extension(mut self, extension: &'static str) -> Self {
        self.extension = Some(extension);
        self
    }

    const fn with_percentiles(mut self) -> Self {
        self.has_percentiles = true;
        self
    }

    /// The format with this [name](Self::name).
    #[must_use]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name == name)
    }

    /// The format that the extension of `path` stands for, if there is one.
    #[must_use]
    pub fn for_file(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let fits = |known| extension.eq_ignore_ascii_case(known);
        (Self::ALL.iter().copied()).find(|format| format.extension.is_some_and(fits))
    }

    /// Such as `json`.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it is for, in a line.
    #[must_use]
    pub fn help(self) -> &'static str {
        self.help
    }
}

impl Default for Format {
    fn default() -> Self {
        Self::TEXT
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
