//! Standard output and error, beneath the lock that a thread of the program may keep for ever.

use std::fmt;
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;

use super::pipe::Pipe;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StandardStream {
    Output,
    Error,
}

impl StandardStream {
    pub fn name(self) -> &'static str {
        match self {
            Self::Output => "standard output",
            Self::Error => "standard error",
        }
    }

    #[allow(unsafe_code)]
    pub(super) fn file(self) -> ManuallyDrop<File> {
        cfg_if::cfg_if! {
            if #[cfg(windows)] {
                use std::os::windows::io::{AsRawHandle, FromRawHandle};
                let handle = match self {
                    Self::Output => io::stdout().as_raw_handle(),
                    Self::Error => io::stderr().as_raw_handle(),
                };
                // SAFETY: anyone may write to a standard stream, and this file is never closed.
                ManuallyDrop::new(unsafe { File::from_raw_handle(handle) })
            } else {
                use std::os::fd::{AsRawFd, FromRawFd};
                let descriptor = match self {
                    Self::Output => io::stdout().as_raw_fd(),
                    Self::Error => io::stderr().as_raw_fd(),
                };
                // SAFETY: anyone may write to a standard stream, and this file is never closed.
                ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) })
            }
        }
    }
}

/// Unlike `eprintln!`, this neither panics when standard error is closed nor waits for its lock.
pub fn warn(message: impl fmt::Display) {
    let _ = Pipe::standard(StandardStream::Error).write(|out| writeln!(out, "sigprof: {message}"));
}
