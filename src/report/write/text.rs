//! Writes a table for a terminal.

use std::io::{self, Write};

use sigprof_core::internal::table::Table;

use super::{Format, Writer};
use crate::Options;

impl Format {
    /// A table for the terminal. Its layout may change in any release.
    pub const TEXT: Self = Self::new("text", "A table for the terminal", Writer::Table(write));
}

fn write(table: &Table<'_>, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    if options.colour {
        write!(out, "{table:#}")
    } else {
        write!(out, "{table}")
    }
}
