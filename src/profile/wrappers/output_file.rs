//! The file that `sigprof run` adds the parts up into.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use crate::config::Process;
use crate::model::Header;
use crate::output::{Destination, TotalsOutput, is_json};
use crate::{Error, Profile, file};

/// An output that is named, claimed and written as a session's is. Each error is that of writing it.
pub struct OutputFile {
    output: TotalsOutput,
    /// Says which run and which rank the file is of.
    header: Header,
}

impl OutputFile {
    /// It changes no file.
    pub fn claim(pattern: &Path) -> Result<Self, Error> {
        let process = Process::current();
        let mut header = Header::nested_at(1_000_000_000);
        header.run = std::env::var("SIGPROF_RUN").unwrap_or_default();
        header.started = Some(SystemTime::now());
        if let Some(launch) = &process.launch {
            (header.rank, header.ranks) = (Some(launch.rank), launch.ranks);
            header.job.clone_from(&launch.job);
        }
        let destination = Destination::named(pattern, &process, &mut header)?;
        if let Destination::File(claim) = &destination {
            file::check_writable(&claim.file).map_err(|cause| destination.error(cause))?;
        }
        let output = TotalsOutput {
            destination,
            is_json: is_json(Some(pattern)),
        };
        Ok(Self { output, header })
    }

    /// Where its name leads. `None` for a stream or a device, which can be written only once.
    #[must_use]
    pub fn path(&self) -> Option<&Path> {
        match &self.output.destination {
            Destination::File(claim) => Some(&claim.file),
            Destination::Pipe(_) => None,
        }
    }

    /// Whether it is to be JSON.
    #[must_use]
    pub fn is_json(&self) -> bool {
        self.output.is_json
    }

    /// A profile of this run with nothing in it.
    #[must_use]
    pub fn empty_profile(&self) -> Profile {
        Profile::new(self.header.clone(), Vec::new())
    }

    /// Gives a profile this file's name, run and rank.
    pub fn label(&self, profile: &mut Profile) {
        let own = self.header.clone();
        profile.header = Header {
            run: own.run,
            output: own.output,
            file: own.file,
            rank: own.rank,
            ranks: own.ranks,
            job: own.job,
            ..profile.header.clone()
        };
    }

    /// Puts the last run's file aside, and one of a running program in its place.
    pub fn begin(&self) -> Result<(), Error> {
        let mut first = self.empty_profile();
        first.header.running = true;
        (self.output.begin(&first)).map_err(|cause| self.output.destination.error(cause))
    }

    /// Replaces it with these totals, or leaves it as it was.
    pub fn write(&self, totals: &Profile) -> Result<(), Error> {
        self.hurry();
        self.output.write(totals)
    }

    /// Moves a trace that lies on the same file system into its place, with the same permissions.
    pub fn take(&self, trace: &Path) -> Result<(), Error> {
        self.hurry();
        let moved = match &self.output.destination {
            Destination::File(claim) => {
                let _ =
                    (claim.file.metadata()).map(|it| fs::set_permissions(trace, it.permissions()));
                fs::rename(trace, &claim.file)
            }
            Destination::Pipe(pipe) => {
                pipe.write(|out| io::copy(&mut File::open(trace)?, out).map(drop))
            }
        };
        moved.map_err(|cause| self.output.destination.error(cause))
    }

    /// A named pipe that nobody reads is then waited for only a short while.
    fn hurry(&self) {
        if let Destination::Pipe(pipe) = &self.output.destination {
            pipe.hurry();
        }
    }
}
