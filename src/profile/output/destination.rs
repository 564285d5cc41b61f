//! Where a profile goes.

use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::claim::{self, Claim};
use super::pipe::Pipe;
use super::standard::StandardStream;
use crate::config::Process;
use crate::file::{self, OutputTarget};
use crate::format::raw;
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
    /// If the name `is_inherited` by the processes that this one starts, they must find another.
    pub fn named(pattern: &Path, process: &Process, is_inherited: bool) -> Result<Self, Error> {
        if pattern == Path::new("-") {
            return Ok(Self::standard(StandardStream::Output));
        }
        let path = process.own_name(pattern);
        // The program may change its working folder before the profile is written.
        let path = path::absolute(&path).unwrap_or(path);
        let named = Self::at(path.clone()).map_err(|cause| Error::output(path.display(), cause))?;
        let file = match &named {
            Self::File(claim) => claim.as_asked().map(Path::to_owned),
            // A stream may be redirected to it. A child with other streams would replace it.
            Self::Pipe(_) => path.canonicalize().ok().filter(|file| file.is_file()),
        };
        if let Some(file) = file.filter(|_| is_inherited) {
            claim::keep_from_children(&file);
        }
        Ok(named)
    }

    fn at(path: PathBuf) -> io::Result<Self> {
        Ok(match OutputTarget::of(&path)? {
            OutputTarget::File(file) => Self::File(Arc::new(Claim::of(path, file)?)),
            OutputTarget::Open { number: 1, .. } => Self::standard(StandardStream::Output),
            OutputTarget::Open { number: 2, .. } => Self::standard(StandardStream::Error),
            OutputTarget::Open { file, .. } => Self::Pipe(Arc::new(Pipe::open(&path, file))),
            OutputTarget::Special(_) => Self::Pipe(Arc::new(Pipe::special(&path)?)),
        })
    }

    pub fn standard(stream: StandardStream) -> Self {
        Self::Pipe(Arc::new(Pipe::standard(stream)))
    }

    pub fn write_totals(&self, totals: &Profile) -> Result<(), Error> {
        let written = match self {
            Self::File(claim) => file::replace(claim.path(), |out| raw::write(totals, out)),
            Self::Pipe(pipe) => pipe.write(|out| raw::write(totals, out)),
        };
        written.map_err(|cause| self.error(cause))
    }

    pub fn error(&self, cause: io::Error) -> Error {
        match self {
            Self::File(claim) => Error::output(claim.path().display(), cause),
            Self::Pipe(pipe) => Error::output(pipe.name(), cause),
        }
    }
}
