//! Writes to standard output or error, even while a thread of the program keeps that stream locked.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::background;
use super::stream_loans::Loan;

/// A thread that keeps the lock for longer than this is not in the middle of a line.
pub(super) const LONGEST_WAIT: Duration = Duration::from_millis(200);

/// How often a thread that has the lock looks whether a fork is waiting for it.
const RECALL_POLL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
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

    /// Runs `write` between two of the program's lines, if the program allows.
    pub fn between_lines<T>(self, write: impl FnOnce(&File) -> T) -> T {
        let _locked = self.borrow_lock();
        write(&self.file())
    }

    /// The lock cannot be tried, so another thread waits for it, and keeps it until the sender is
    /// dropped. While one such thread is waiting, nobody waits again.
    fn borrow_lock(self) -> Option<Sender<()>> {
        static IS_AWAITED: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];
        let (is_awaited, loan) = (&IS_AWAITED[self as usize], Loan::take()?);
        if is_awaited.swap(true, Ordering::Relaxed) {
            return None;
        }
        let ((locked, is_locked), (release, released)) = (mpsc::channel(), mpsc::channel());
        let hold = move || {
            let mut lock: Box<dyn Write> = match self {
                Self::Output => Box::new(io::stdout().lock()),
                Self::Error => Box::new(io::stderr().lock()),
            };
            is_awaited.store(false, Ordering::Relaxed);
            let _ = (lock.flush(), locked.send(()));
            while released.recv_timeout(RECALL_POLL) == Err(RecvTimeoutError::Timeout)
                && !loan.is_recalled()
            {}
            drop((lock, loan));
        };
        background::spawn(hold).ok()?;
        is_locked.recv_timeout(LONGEST_WAIT).ok().map(|()| release)
    }

    /// The stream itself, beneath the standard library's lock and buffer.
    #[allow(unsafe_code)]
    fn file(self) -> ManuallyDrop<File> {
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
    let line = format!("sigprof: {message}\n");
    let _ = StandardStream::Error.between_lines(|mut file| file.write_all(line.as_bytes()));
}
