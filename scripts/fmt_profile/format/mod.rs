//! The formats. Some write any view's sheet, and the rest write the profile itself.

mod chrome;
mod csv;
mod folded;
mod json;
mod markdown;
mod raw;
mod text;
mod vsipl;

use std::io::{self, Write};

use anyhow::Result;
use sigprof_core::__private::Tree;

use crate::analyze::levels;
use crate::job::Job;
use crate::page;
use crate::view::Sheet;

pub use self::vsipl::FORMAT as VSIPL;

#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    pub help: &'static str,
    /// An output file with this extension gets this format.
    pub extension: Option<&'static str>,
    pub writer: Writer,
}

#[derive(Clone, Copy, Debug)]
pub enum Writer {
    Sheet(fn(sheet: &Sheet<'_>, out: &mut dyn Write, colour: bool) -> io::Result<()>),
    Profile(fn(&Job<'_>) -> Result<()>),
    /// The profile, with its comparison and its roofline if they are asked for.
    Page(fn(&Job<'_>) -> Result<()>),
}

pub const FORMATS: &[Format] = &[
    text::FORMAT,
    json::FORMAT,
    csv::FORMAT,
    markdown::FORMAT,
    page::HTML,
    page::SVG,
    folded::FORMAT,
    chrome::FORMAT,
    raw::FORMAT,
    vsipl::FORMAT,
];

pub const DEFAULT: &Format = &FORMATS[0];

/// The merged input, less the rows that the options leave out.
fn pruned_tree(job: &Job<'_>) -> Result<Tree> {
    let profile = job.tree()?;
    Ok(job.limits(levels(&profile.tree)).prune(profile.tree))
}
