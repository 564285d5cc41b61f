//! Appends to a trace's file, and keeps a provisional ending after what has been written so far.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::sync::Arc;

use crate::output::Destination;
use crate::output::pipe::Pipe;

pub enum TraceFile {
    /// `len` is where the provisional ending begins, and `file_len` where it ends.
    File { file: File, len: u64, file_len: u64 },
    /// A terminal, pipe or device, where nothing can be taken back.
    Pipe(Arc<Pipe>),
}

impl TraceFile {
    pub fn open(destination: &Destination) -> io::Result<Self> {
        Ok(match destination {
            Destination::File(claim) => Self::File {
                file: File::create(claim.path())?,
                len: 0,
                file_len: 0,
            },
            Destination::Pipe(pipe) => Self::Pipe(pipe.clone()),
        })
    }

    /// Writes `text` over the last ending. `text` is left holding scraps.
    pub fn append(&mut self, text: &mut Vec<u8>, ending: &[u8]) -> io::Result<()> {
        match self {
            Self::Pipe(_) if text.is_empty() => Ok(()),
            Self::Pipe(pipe) => pipe.write(|out| out.write_all(text)),
            Self::File {
                file,
                len,
                file_len,
            } => {
                let start = file.seek(SeekFrom::Start(*len))?;
                *len += text.len() as u64;
                // One write, padded to cover the last ending, leaves no moment with a broken file.
                text.extend_from_slice(ending);
                *file_len = (start + text.len() as u64).max(*file_len);
                text.resize((*file_len - start) as usize, b' ');
                file.write_all(text)
            }
        }
    }

    /// Replaces the provisional ending with what `end` writes.
    pub fn close(self, end: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Pipe(pipe) => pipe.write(end),
            Self::File { mut file, len, .. } => {
                file.set_len(len)?;
                file.seek(SeekFrom::Start(len))?;
                let mut out = BufWriter::new(file);
                end(&mut out)?;
                out.flush()
            }
        }
    }
}
