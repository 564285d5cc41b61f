//! An output on which nothing can be taken back, and whose reader may be slow or missing.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::background;
use super::standard::{StandardStream, warn};

/// How long a program that is ending waits for a named pipe to be read.
const PATIENCE: Duration = Duration::from_secs(3);

const RETRY: Duration = Duration::from_millis(10);

pub struct Pipe {
    name: String,
    end: WritingEnd,
    is_hurried: AtomicBool,
}

enum WritingEnd {
    /// Waited for as the program's own output would be, since a person may be reading with `less`.
    Standard(StandardStream),
    Open(File),
    /// It can be opened only once it has a reader.
    Named(PathBuf, OnceLock<File>),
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
        Self::new(path.display(), WritingEnd::Open(file))
    }

    /// A device or a named pipe.
    pub fn special(path: &Path) -> io::Result<Self> {
        let end = match system::is_named_pipe(path) {
            true => WritingEnd::Named(path.to_owned(), OnceLock::new()),
            false => WritingEnd::Open(system::open_without_waiting(path)?),
        };
        Ok(Self::new(path.display(), end))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// From now on, a write that gets nowhere for a few seconds fails. One that cannot be made to
    /// is explained on standard error, unless the sender has been dropped by then.
    pub fn hurry(&self) -> Sender<()> {
        self.is_hurried.store(true, Ordering::Relaxed);
        let ((waiting, done), name) = (mpsc::channel(), self.name.clone());
        let explain = move || {
            if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                warn(format_args!(
                    "waiting for the profile to be read from {name}"
                ));
            }
        };
        if let WritingEnd::Standard(StandardStream::Output) | WritingEnd::Open(_) = self.end {
            let _ = background::spawn(explain);
        }
        waiting
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let write = |file: &File| {
            let mut out = BufWriter::with_capacity(1 << 16, Persistent { pipe: self, file });
            let written = fill(&mut out).and_then(|()| out.flush());
            // Dropping it would try again, and wait again.
            drop(out.into_parts());
            written
        };
        match &self.end {
            WritingEnd::Standard(stream) => stream.between_lines(write),
            WritingEnd::Open(file) => write(file),
            WritingEnd::Named(path, file) => write(match file.get() {
                Some(file) => file,
                None => {
                    let opened = self.persist(None, || system::open_without_waiting(path))?;
                    file.get_or_init(|| opened)
                }
            }),
        }
    }

    /// Repeats `attempt` for as long as it would block, and the program can wait.
    fn persist<T>(
        &self,
        file: Option<&File>,
        mut attempt: impl FnMut() -> io::Result<T>,
    ) -> io::Result<T> {
        let (since, mut has_warned) = (Instant::now(), false);
        loop {
            match attempt() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                done => return done,
            }
            if since.elapsed() > PATIENCE && !matches!(self.end, WritingEnd::Standard(_)) {
                if self.is_hurried.load(Ordering::Relaxed) {
                    return Err(io::Error::new(
                        io::ErrorKind::TimedOut,
                        "nobody is reading it",
                    ));
                } else if !std::mem::replace(&mut has_warned, true) {
                    let name = &self.name;
                    warn(format_args!(
                        "nobody is reading {name}; the program goes on"
                    ));
                }
            }
            system::wait_for_room(file, RETRY);
        }
    }
}

/// Makes a file that does not block look like one that does, for a while.
struct Persistent<'a> {
    pipe: &'a Pipe,
    file: &'a File,
}

impl Write for Persistent<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut file = self.file;
        self.pipe.persist(Some(self.file), || file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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

    #[allow(unsafe_code)]
    pub fn wait_for_room(file: Option<&File>, longest: Duration) {
        let mut wanted = libc::pollfd {
            fd: file.map_or(-1, File::as_raw_fd),
            events: libc::POLLOUT,
            revents: 0,
        };
        // SAFETY: the pointer is to one `pollfd`, as the count says.
        unsafe { libc::poll(&raw mut wanted, 1, longest.as_millis() as libc::c_int) };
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

    pub fn wait_for_room(_: Option<&File>, longest: Duration) {
        std::thread::sleep(longest);
    }
}
