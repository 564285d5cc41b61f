//! Tells whether a signal was sent to this process alone, or to its whole group.
//!
//! The program is in the group, and must not get the second kind twice: a second Ctrl-C cuts short
//! what many programs do about the first. Nothing in a signal says which kind it is. So a process
//! that nobody addresses sits in the group with its signals blocked, and is asked.

use std::ffi::c_int;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::ptr;

use super::signals::take_pending;

/// In place of a signal's number, it has the witness take all that are pending.
const FORGET: c_int = 0;

pub struct Witness {
    pid: libc::pid_t,
    line: UnixStream,
}

impl Witness {
    /// The signals must be blocked, and this process must have only one thread.
    pub fn start() -> Option<Self> {
        let (line, far_end) = UnixStream::pair().ok()?;
        // SAFETY: with one thread, the child can do all that its parent can.
        match unsafe { libc::fork() } {
            -1 => None,
            0 => {
                drop(line);
                answer(far_end)
            }
            pid => Some(Self { pid, line }),
        }
    }

    /// Linux signals a group's newest process first, so the witness has had it before we do.
    pub fn has_had(&self, signal: c_int) -> bool {
        ask(&self.line, signal)
    }

    /// For the child of a `fork` to call, since it has missed the signals that came before.
    pub fn forgetter(&self) -> io::Result<impl Fn() + use<>> {
        let line = self.line.try_clone()?;
        Ok(move || _ = ask(&line, FORGET))
    }
}

fn ask(mut line: &UnixStream, signal: c_int) -> bool {
    let mut answer = [0];
    let asked = line.write_all(&[signal as u8]);
    asked.and_then(|()| line.read_exact(&mut answer)).is_ok() && answer == [1]
}

impl Drop for Witness {
    fn drop(&mut self) {
        let _ = self.line.shutdown(std::net::Shutdown::Both);
        // SAFETY: it takes no status. The witness ends as it finds the line closed.
        unsafe { libc::waitpid(self.pid, ptr::null_mut(), 0) };
    }
}

fn answer(mut line: UnixStream) -> ! {
    // SAFETY: the name ends in a zero. With ours, `pkill sigprof` would look like a group's signal.
    unsafe { libc::prctl(libc::PR_SET_NAME, c"signal-witness".as_ptr()) };
    let mut signal = [0];
    while line.read_exact(&mut signal).is_ok() {
        let signal = signal[0].into();
        if signal == FORGET {
            (1..=libc::SIGRTMAX()).for_each(|signal| while take_pending(signal) {});
        }
        let _ = line.write_all(&[take_pending(signal).into()]);
    }
    // SAFETY: it ends this process, without cleaning up what is the parent's.
    unsafe { libc::_exit(0) }
}
