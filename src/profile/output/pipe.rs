//! An output on which nothing can be taken back, and whose reader may be slow or missing.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::background::{give_way, on_disk};
use super::standard::{StandardStream, warn};
use crate::file::Descriptor;
use crate::file::signal_mask::without_write_signals;

/// How long a program that is ending waits for a named pipe to be read.
const PATIENCE: Duration = Duration::from_secs(3);

const RETRY: Duration = Duration::from_millis(10);

/// A pipe that has room takes this much without waiting, and lets no other write come between.
const PIECE: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

static IS_BEING_KILLED: AtomicBool = AtomicBool::new(false);

/// Has every pipe give up on an idle reader, since a signal is waiting to end the process.
#[cfg(unix)]
pub fn wait_for_no_reader() {
    IS_BEING_KILLED.store(true, Ordering::Relaxed);
}

pub struct Pipe {
    name: String,
    end: WritingEnd,
    is_hurried: AtomicBool,
}

enum WritingEnd {
    Standard(StandardStream),
    Open(Descriptor),
    /// It can be opened only once it has a reader.
    Named(PathBuf, OnceLock<Descriptor>),
}

impl Pipe {
    fn new(name: impl ToString, end: WritingEnd) -> Self {
        Self {
            name: name.to_string(),
            end,
            is_hurried: AtomicBool::new(false),
        }
    }

    pub fn standard(stream: StandardStream) -> Self {
        Self::new(stream.name(), WritingEnd::Standard(stream))
    }

    pub fn open(path: &Path, file: File) -> Self {
        Self::new(path.display(), WritingEnd::Open(Descriptor::new(file)))
    }

    /// A device or a named pipe.
    pub fn special(path: &Path) -> io::Result<Self> {
        if !system::is_named_pipe(path) {
            return Ok(Self::open(path, system::open_without_waiting(path)?));
        }
        let end = WritingEnd::Named(path.to_owned(), OnceLock::new());
        Ok(Self::new(path.display(), end))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Says that the program is waiting for what is written from now on.
    pub fn hurry(&self) {
        self.is_hurried.store(true, Ordering::Relaxed);
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut out = WholeLines {
            pipe: self,
            held: Vec::with_capacity(PIECE),
        };
        fill(&mut out).and_then(|()| out.flush())
    }

    /// Waits for room for as long as the program can.
    fn write_piece(&self, mut piece: &[u8]) -> io::Result<()> {
        let (mut since, mut has_warned) = (Instant::now(), false);
        while !piece.is_empty() {
            match self.try_write(piece) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(written) => (piece, since) = (&piece[written..], Instant::now()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                Err(_) if since.elapsed() < PATIENCE => {}
                Err(_) if self.gives_up() => {
                    let cause = "nobody is reading it";
                    return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
                }
                Err(_) => has_warned = has_warned || self.explain_wait(),
            }
            give_way();
        }
        Ok(())
    }

    fn try_write(&self, piece: &[u8]) -> io::Result<usize> {
        let write = |mut file: &File| match system::wait_for_room(file, RETRY) {
            true => on_disk(|| without_write_signals(|| file.write(piece))),
            false => Err(io::ErrorKind::WouldBlock.into()),
        };
        match &self.end {
            WritingEnd::Standard(stream) => write(&stream.file()),
            WritingEnd::Open(file) => write(file.get()?),
            WritingEnd::Named(path, file) => match file.get() {
                Some(file) => write(file.get()?),
                None => {
                    let opened = system::open_without_waiting(path)
                        .inspect_err(|_| std::thread::sleep(RETRY))?;
                    write(file.get_or_init(|| Descriptor::new(opened)).get()?)
                }
            },
        }
    }

    /// A stream that the program was started with is waited for as its own output would be, since
    /// a person may be reading with `less`.
    fn gives_up(&self) -> bool {
        let is_named = matches!(self.end, WritingEnd::Named(..));
        IS_BEING_KILLED.load(Ordering::Relaxed)
            || (is_named && self.is_hurried.load(Ordering::Relaxed))
    }

    /// Returns whether there was anything to say.
    fn explain_wait(&self) -> bool {
        let name = &self.name;
        match self.end {
            WritingEnd::Standard(StandardStream::Error) => return false,
            WritingEnd::Named(..) => warn(format_args!(
                "nobody is reading {name}; the program goes on"
            )),
            _ if !self.is_hurried.load(Ordering::Relaxed) => return false,
            _ => warn(format_args!(
                "waiting for the profile to be read from {name}"
            )),
        }
        true
    }
}

/// Ends each piece with a line where it can, so that the program's own output tears none.
struct WholeLines<'a> {
    pipe: &'a Pipe,
    held: Vec<u8>,
}

impl Write for WholeLines<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.held.len() == PIECE {
            let line_end = self.held.iter().rposition(|&byte| byte == b'\n');
            let end = line_end.map_or(PIECE, |at| at + 1);
            self.pipe.write_piece(self.held.drain(..end).as_slice())?;
        }
        let taken = bytes.len().min(PIECE - self.held.len());
        self.held.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pipe.write_piece(self.held.drain(..).as_slice())
    }
}

#[cfg(unix)]
mod system {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};

    use super::{Duration, File, Path, io};

    pub fn is_named_pipe(path: &Path) -> bool {
        path.metadata().is_ok_and(|it| it.file_type().is_fifo())
    }

    /// A named pipe with no reader would block.
    pub fn open_without_waiting(path: &Path) -> io::Result<File> {
        let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
        match File::options().append(true).custom_flags(flags).open(path) {
            Err(error) if error.raw_os_error() == Some(libc::ENXIO) && is_named_pipe(path) => {
                Err(io::ErrorKind::WouldBlock.into())
            }
            opened => opened,
        }
    }

    /// Returns whether a write would now succeed or fail at once.
    #[allow(unsafe_code)]
    pub fn wait_for_room(file: &File, longest: Duration) -> bool {
        let mut wanted = libc::pollfd {
            fd: file.as_raw_fd(),
            events: libc::POLLOUT,
            revents: 0,
        };
        // SAFETY: the pointer is to one `pollfd`, as the count says.
        unsafe { libc::poll(&raw mut wanted, 1, longest.as_millis() as libc::c_int) > 0 }
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Duration, File, Path, io};

    pub fn is_named_pipe(_: &Path) -> bool {
        false
    }

    pub fn open_without_waiting(path: &Path) -> io::Result<File> {
        File::options().append(true).open(path)
    }

    pub fn wait_for_room(_: &File, _: Duration) -> bool {
        true
    }
}
