//! Where a profile goes.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use super::background::give_way;
use super::claim::{self, Claim};
use super::pipe::Pipe;
use super::standard::StandardStream;
use crate::config::Process;
use crate::file::{self, Draft, OutputTarget};
use crate::format::{chrome, raw};
use crate::model::Header;
use crate::{Error, Profile};

#[derive(Clone)]
pub enum Destination {
    /// A regular file, which can be written again.
    File(Arc<Claim>),
    /// A terminal, pipe, device or open stream, where nothing can be taken back.
    Pipe(Arc<Pipe>),
}

impl Destination {
    /// Fails if nothing could be written there. It changes no file.
    ///
    /// `header` gets the file's name, and the run that it belongs to unless it has one.
    pub fn named(pattern: &Path, process: &Process, header: &mut Header) -> Result<Self, Error> {
        if pattern == Path::new("-") {
            return Ok(Self::standard(StandardStream::Output));
        }
        let path = process.own_name(pattern);
        // The program may change its working folder before the profile is written.
        let path = path::absolute(&path).unwrap_or(path);
        let is_inherited = env::var_os("SIGPROF_OUTPUT").is_some_and(|name| name == pattern);
        let mut run = Some(header.run.clone()).filter(|run| !run.is_empty());
        let named = Self::at(path.clone(), &mut run, is_inherited)
            .map_err(|cause| Error::output(path.display(), cause))?;
        header.run = run.unwrap_or_else(claim::new_run);
        match &named {
            Self::File(claim) => {
                let common = process.common_name(pattern);
                let folder = claim.path.ancestors().nth(common.iter().count());
                let own = folder.and_then(|folder| claim.path.strip_prefix(folder).ok());
                header.output = common.to_string_lossy().into();
                header.file = own.unwrap_or(&claim.path).to_string_lossy().into();
            }
            Self::Pipe(_) if is_inherited && path.is_file() => {
                claim::hold_for_life(&fs::canonicalize(&path).unwrap_or(path), &header.run);
            }
            Self::Pipe(_) => {}
        }
        Ok(named)
    }

    fn at(path: PathBuf, run: &mut Option<String>, is_inherited: bool) -> io::Result<Self> {
        Ok(match OutputTarget::of(&path)? {
            OutputTarget::File(file) => {
                Self::File(Arc::new(Claim::of(path, file, run, is_inherited)?))
            }
            OutputTarget::Open { number: 1, .. } => Self::standard(StandardStream::Output),
            OutputTarget::Open { number: 2, .. } => Self::standard(StandardStream::Error),
            OutputTarget::Open { file, .. } => Self::Pipe(Arc::new(Pipe::open(&path, file))),
            OutputTarget::Special(_) => Self::Pipe(Arc::new(Pipe::special(&path)?)),
        })
    }

    pub fn standard(stream: StandardStream) -> Self {
        Self::Pipe(Arc::new(Pipe::standard(stream)))
    }

    pub fn error(&self, cause: io::Error) -> Error {
        match self {
            Self::File(claim) => Error::output(claim.path.display(), cause),
            Self::Pipe(pipe) => Error::output(pipe.name(), cause),
        }
    }
}

/// An output that has only totals.
#[derive(Clone)]
pub struct TotalsOutput {
    pub destination: Destination,
    pub is_json: bool,
}

impl TotalsOutput {
    /// Puts a file of this run in the last one's place, whatever becomes of the program.
    pub fn begin(&self, first: &Profile) -> io::Result<()> {
        let Destination::File(claim) = &self.destination else {
            return Ok(());
        };
        let draft = Draft::of(&claim.file)?;
        file::write_buffered(&draft.file, |out| self.spell(first, out))?;
        draft.succeed()
    }

    pub fn write(&self, totals: &Profile) -> Result<(), Error> {
        let written = match &self.destination {
            Destination::File(claim) => Draft::of(&claim.file).and_then(|draft| {
                file::write_buffered(&draft.file, |out| self.spell(totals, out))?;
                draft.publish()
            }),
            Destination::Pipe(pipe) => pipe.write(|out| self.spell(totals, out)),
        };
        written.map_err(|cause| self.destination.error(cause))
    }

    fn spell(&self, totals: &Profile, out: &mut dyn Write) -> io::Result<()> {
        let out = &mut GivingWay(out);
        if !self.is_json {
            return raw::write(totals, out);
        }
        out.write_all(br#"{"sigprof":1,"sigprofTotalsOnly":true,"traceEvents":["#)?;
        chrome::close(out, Some(totals))
    }
}

struct GivingWay<'a>(&'a mut dyn Write);

impl Write for GivingWay<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        give_way();
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
