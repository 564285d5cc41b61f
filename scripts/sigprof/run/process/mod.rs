//! Stands in for the program towards whoever started us: its signals, and its way of ending.
#![allow(unsafe_code)]

mod signals;
mod witness;

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, process, thread};

use libc::pid_t;

use self::signals::Signals;
use self::witness::Witness;

/// Helpers such as Python's resource tracker end just after the program does.
const PATIENCE_WITH_DESCENDANTS: Duration = Duration::from_secs(1);

pub struct Program {
    pid: pid_t,
    signals: Signals,
    witness: Option<Witness>,
}

impl Program {
    /// This process must have only one thread. Those that it starts later take no signals.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let (signals, parent) = (Signals::take_over(), process::id());
        let witness = Witness::start();
        let forget_earlier = witness.as_ref().map(Witness::forgetter).transpose()?;
        let in_child = move || {
            forget_earlier.iter().for_each(|forget| forget());
            signals.give_back();
            // SAFETY: neither call takes a pointer. SIGKILL cannot be passed on in any other way.
            unsafe {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                if libc::getppid() as u32 != parent {
                    libc::raise(libc::SIGKILL);
                }
            }
            Ok(())
        };
        // SAFETY: the closure calls only what the child of a `fork` may. Orphans then come to us.
        unsafe {
            command.pre_exec(in_child);
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        }
        Ok(Self {
            pid: command.spawn()?.id() as pid_t,
            signals,
            witness,
        })
    }

    /// Passes signals on until the program ends.
    pub fn wait(&mut self) -> ExitStatus {
        loop {
            let (signal, sender) = self.signals.next();
            if signal == libc::SIGCHLD {
                while let Reaped::One(pid, status) = reap() {
                    if pid == self.pid {
                        self.witness = None;
                        return status;
                    }
                }
                continue;
            }
            let was_for_group = (self.witness.as_ref()).is_some_and(|it| it.has_had(signal));
            // SAFETY: none takes a pointer, and the program has not been reaped.
            unsafe {
                let has_had_it = was_for_group && libc::getpgid(self.pid) == libc::getpgrp();
                if !has_had_it && sender != self.pid {
                    libc::kill(self.pid, signal);
                }
            }
        }
    }

    /// Follows [`Self::wait`]. Returns whether processes that the program started are going on.
    pub fn has_left_processes(&self) -> bool {
        let began = Instant::now();
        loop {
            match reap() {
                Reaped::One(..) => {}
                Reaped::NoneLeft => return false,
                Reaped::NoneYet if began.elapsed() > PATIENCE_WITH_DESCENDANTS => return true,
                Reaped::NoneYet => thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}

/// Dies of the same signal, since a shell stops a loop only if Ctrl-C has killed its command.
pub fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(0) as u8);
    };
    signals::die_of(signal);
    ExitCode::from(128 + signal as u8)
}

enum Reaped {
    One(pid_t, ExitStatus),
    NoneYet,
    NoneLeft,
}

fn reap() -> Reaped {
    let mut status = 0;
    // SAFETY: it only writes the status.
    match unsafe { libc::waitpid(-1, &raw mut status, libc::WNOHANG) } {
        -1 => Reaped::NoneLeft,
        0 => Reaped::NoneYet,
        pid => Reaped::One(pid, ExitStatus::from_raw(status)),
    }
}
