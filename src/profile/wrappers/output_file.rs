//! The file that `sigprof run` adds the parts up into.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::config::Process;
use crate::output::Destination;
use crate::{Error, Profile};

/// An output that is named, claimed and written as a session's is.
pub struct OutputFile(Destination);

impl OutputFile {
    /// It changes no file.
    ///
    /// # Errors
    ///
    /// If nothing could be written there.
    pub fn claim(pattern: &Path) -> Result<Self, Error> {
        Destination::named(pattern, &Process::current(), false).map(Self)
    }

    /// `None` for a stream or a device, which can be written only once.
    #[must_use]
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Destination::File(claim) => Some(claim.path()),
            Destination::Pipe(_) => None,
        }
    }

    /// Puts a file of this run in the last one's place.
    pub fn begin(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Replaces it with these totals, or leaves it as it was.
    pub fn write(&self, totals: &mut Profile) -> Result<(), Error> {
        self.0.write_totals(totals)
    }

    /// Moves a trace that lies on the same file system into its place.
    pub fn take(&self, trace: &Path) -> Result<(), Error> {
        let moved = match &self.0 {
            Destination::File(claim) => fs::rename(trace, claim.path()),
            Destination::Pipe(pipe) => {
                let _waiting = pipe.hurry();
                pipe.write(|out| io::copy(&mut File::open(trace)?, out).map(drop))
            }
        };
        moved.map_err(|cause| self.0.error(cause))
    }

    /// The same, under a name beside its own, as for a child's session.
    pub fn take_beside(&self, trace: &Path) -> Result<PathBuf, Error> {
        let beside = Self::claim(self.path().unwrap())?;
        beside.take(trace)?;
        Ok(beside.path().unwrap().into())
    }
}
