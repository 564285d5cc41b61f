//! Appends to a trace's file, and keeps a provisional ending after what has been written so far.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use crate::output::Destination;

pub enum Spool {
    /// `len` is where the provisional ending begins, and `file_len` where it ends.
    File { file: File, len: u64, file_len: u64 },
    /// A terminal, pipe or device, where nothing can be taken back.
    Pipe(Box<dyn Write + Send>),
}

impl Spool {
    pub fn open(destination: &Destination) -> io::Result<Self> {
        Ok(match destination {
            Destination::StandardOutput => Self::Pipe(Box::new(io::stdout())),
            Destination::StandardError => Self::Pipe(Box::new(io::stderr())),
            Destination::File(path) if destination.is_replaceable() => Self::File {
                file: File::create(path)?,
                len: 0,
                file_len: 0,
            },
            Destination::File(path) => Self::Pipe(Box::new(File::create(path)?)),
        })
    }

    /// Writes `text` over the last ending. `text` is left holding scraps.
    pub fn append(&mut self, text: &mut Vec<u8>, ending: &[u8]) -> io::Result<()> {
        match self {
            Self::Pipe(pipe) => pipe.write_all(text).and_then(|()| pipe.flush()),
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
        let out: Box<dyn Write> = match self {
            Self::Pipe(pipe) => pipe,
            Self::File { mut file, len, .. } => {
                file.set_len(len)?;
                file.seek(SeekFrom::Start(len))?;
                Box::new(file)
            }
        };
        let mut out = BufWriter::new(out);
        end(&mut out)?;
        out.flush()
    }
}
