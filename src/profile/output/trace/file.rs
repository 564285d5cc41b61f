//! Appends to a trace's file, and keeps a provisional ending after what has been written so far.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::file::{self, Descriptor, Draft};
use crate::output::Destination;
use crate::output::pipe::Pipe;

pub enum TraceFile {
    File(GrowingFile),
    /// A terminal, pipe or device, where nothing can be taken back.
    Pipe(Arc<Pipe>),
}

pub struct GrowingFile {
    path: PathBuf,
    descriptor: Descriptor,
    /// Where the provisional ending begins, and where it ends.
    len: u64,
    file_len: u64,
}

impl TraceFile {
    pub fn open(destination: &Destination) -> io::Result<Self> {
        Ok(match destination {
            Destination::File(claim) => {
                // In a folder that cannot be written to, a file that is there still can be.
                let _ = Draft::of(&claim.file).and_then(Draft::succeed);
                Self::File(GrowingFile {
                    descriptor: Descriptor::new(File::create(&claim.file)?),
                    path: claim.file.clone(),
                    len: 0,
                    file_len: 0,
                })
            }
            Destination::Pipe(pipe) => Self::Pipe(pipe.clone()),
        })
    }

    /// Writes `text` over the last ending. `text` is left holding scraps.
    pub fn append(&mut self, text: &mut Vec<u8>, ending: &[u8]) -> io::Result<()> {
        match self {
            Self::Pipe(pipe) => pipe.write(|out| out.write_all(text)),
            Self::File(file) => {
                let (start, added) = (file.len, text.len() as u64);
                // One write, padded to cover the last ending, leaves no moment with a broken file.
                text.extend_from_slice(ending);
                file.file_len = (start + text.len() as u64).max(file.file_len);
                text.resize((file.file_len - start) as usize, b' ');
                let mut write = || file.at_ending()?.write_all(text);
                // The program may have closed the descriptor in between.
                write().or_else(|_| write())?;
                file.len += added;
                Ok(())
            }
        }
    }

    /// Replaces the provisional ending with what `end` writes.
    pub fn close(self, end: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Pipe(pipe) => pipe.write(end),
            Self::File(mut file) => {
                let len = file.len;
                let descriptor = file.at_ending()?;
                descriptor.get()?.set_len(len)?;
                file::write_buffered(descriptor, end)
            }
        }
    }
}

impl GrowingFile {
    /// Opens the file again if the program has closed it.
    fn at_ending(&mut self) -> io::Result<&Descriptor> {
        if self.descriptor.get().is_err() {
            self.descriptor.abandon();
            self.descriptor = Descriptor::new(File::options().write(true).open(&self.path)?);
        }
        self.descriptor.get()?.seek(SeekFrom::Start(self.len))?;
        Ok(&self.descriptor)
    }
}
