//! Where a profile goes.

use std::io::{self, BufWriter, Write};
use std::path::{self, Path, PathBuf};

use crate::Error;
use crate::Profile;
use crate::config::Process;
use crate::format::{file, raw};

#[derive(Clone, Debug)]
pub enum Destination {
    StandardOutput,
    StandardError,
    File(PathBuf),
}

impl Destination {
    pub fn named(pattern: &Path, process: &Process) -> Self {
        if pattern == Path::new("-") {
            return Self::StandardOutput;
        }
        let path = process.own_name(pattern);
        // The program may change its working folder before the profile is written.
        Self::File(path::absolute(&path).unwrap_or(path))
    }

    pub fn is_json(&self) -> bool {
        matches!(self, Self::File(path) if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")))
    }

    /// Whether writing again takes the place of what was written before.
    pub fn is_replaceable(&self) -> bool {
        matches!(self, Self::File(path) if !file::is_special(path))
    }

    /// Fails if totals could not be written here. Changes nothing.
    pub fn check(&self) -> Result<(), Error> {
        match self {
            Self::File(path) => file::check_replaceable(path).map_err(|cause| self.error(cause)),
            Self::StandardOutput | Self::StandardError => Ok(()),
        }
    }

    pub fn write_totals(&self, totals: &Profile) -> Result<(), Error> {
        let buffered = |stream: &mut dyn Write| {
            let mut out = BufWriter::new(stream);
            raw::write(totals, &mut out)?;
            out.flush()
        };
        let written = match self {
            Self::StandardOutput => buffered(&mut io::stdout().lock()),
            Self::StandardError => buffered(&mut io::stderr().lock()),
            Self::File(path) => file::replace(path, |out| raw::write(totals, out)),
        };
        written.map_err(|cause| self.error(cause))
    }

    pub fn error(&self, cause: io::Error) -> Error {
        match self {
            Self::StandardOutput => Error::output("standard output", cause),
            Self::StandardError => Error::output("standard error", cause),
            Self::File(path) => Error::output(path.display(), cause),
        }
    }
}
