//! The views: each answers one question, as a [`Sheet`] that any tabular format can write.

mod account;
mod bounds;
mod callers;
pub mod changes;
mod events;
mod flat;
mod gaps;
pub mod runs;
mod sheet;
pub mod tree;

use anyhow::Result;

use crate::job::Job;

pub use self::sheet::{Column, Sheet, Title, Value};

/// Writes a view's result in the chosen format.
pub type Print<'a> = &'a dyn Fn(&Sheet<'_>) -> Result<()>;

#[derive(Debug)]
pub struct View {
    pub name: &'static str,
    pub help: &'static str,
    /// Which of [`Options::view_options`](crate::cli::Options::view_options) it takes.
    pub options: &'static [&'static str],
    pub show: fn(&Job<'_>, Print<'_>) -> Result<()>,
}

pub const VIEWS: &[View] = &[
    tree::VIEW,
    flat::VIEW,
    callers::VIEW,
    account::VIEW,
    events::VIEW,
    gaps::VIEW,
];

pub const DEFAULT: &View = &VIEWS[0];
