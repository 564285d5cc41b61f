//! An open file that the program may close behind our back, as a daemon closes all.
//!
//! Its number then goes to the program's next file, which must be neither written nor closed.

use std::fs::File;
use std::io::{self, Write};
use std::mem;

use super::signal_mask::without_write_signals;
use crate::output::background::on_disk;

pub struct Descriptor {
    file: Option<File>,
    identity: system::Identity,
}

impl Descriptor {
    pub fn new(file: File) -> Self {
        let file = system::out_of_the_way(file);
        Self {
            identity: system::identity(&file),
            file: Some(file),
        }
    }

    /// The file, if the number still stands for it.
    pub fn get(&self) -> io::Result<&File> {
        let ours = (self.file.as_ref()).filter(|file| system::identity(file) == self.identity);
        ours.ok_or_else(|| io::Error::other("the program has closed its descriptor"))
    }

    /// Gives up the number without closing it.
    pub fn abandon(&mut self) {
        mem::forget(self.file.take());
    }
}

impl Write for &Descriptor {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        on_disk(|| without_write_signals(|| self.get()?.write(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if self.get().is_err() {
            self.abandon();
        }
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::os::unix::fs::MetadataExt;

    /// A process's table starts with 64, and takes milliseconds to grow once there are threads.
    const LOWEST_NUMBER: i32 = 48;

    pub type Identity = Option<(u64, u64)>;

    pub fn identity(file: &File) -> Identity {
        file.metadata().ok().map(|it| (it.dev(), it.ino()))
    }

    /// New files get the lowest free number. So a high one is not given away between a check and
    /// the write that follows, and is never taken for a standard stream.
    #[allow(unsafe_code)]
    pub fn out_of_the_way(file: File) -> File {
        // SAFETY: the call takes no pointer, and nothing else owns the descriptor that it makes.
        unsafe {
            match libc::fcntl(file.as_raw_fd(), libc::F_DUPFD_CLOEXEC, LOWEST_NUMBER) {
                ..0 => file,
                copy => File::from_raw_fd(copy),
            }
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::File;

    /// No program closes handles that it does not know.
    #[derive(PartialEq)]
    pub struct Identity;

    pub fn identity(_: &File) -> Identity {
        Identity
    }

    pub fn out_of_the_way(file: File) -> File {
        file
    }
}
