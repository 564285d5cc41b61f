//! The ways in which a process ends or changes that a session does not notice by itself.

use std::time::Duration;
use std::{io, process, thread};

use crate::hook::{Call, Wrapper};
use crate::serving;

/// Ends the process without its exit handlers, as Python's workers do.
struct Exit;

/// Sends a signal. Python and shells handle Ctrl-C, put the default back, and send it to themselves.
struct Signal {
    names_a_process: bool,
}

/// Replaces the program or the process, if it succeeds.
struct Replace;

/// May fail in a process that has a second thread, as the recorder gives it.
struct ChangeNamespace;

pub fn find(name: &str) -> Option<Box<dyn Wrapper>> {
    match name {
        "_exit" | "_Exit" | "quick_exit" => Some(Box::new(Exit)),
        "daemon" | "execv" | "execve" | "execveat" | "execvp" | "execvpe" | "fexecve" => {
            Some(Box::new(Replace))
        }
        "kill" | "raise" => Some(Box::new(Signal {
            names_a_process: name == "kill",
        })),
        "setns" | "unshare" => Some(Box::new(ChangeNamespace)),
        _ => None,
    }
}

impl Wrapper for Exit {
    fn wrap(&self, call: &mut Call) {
        serving::recorder_of_this_process().inspect(|recorder| (recorder.finish_at_exit)());
        call.forward();
    }
}

impl Wrapper for Signal {
    fn wrap(&self, call: &mut Call) {
        let [first, second] = [0, 1].map(|at| call.words[at] as i32);
        let (is_to_itself, signal) = match self.names_a_process {
            true => ([0, process::id() as i32].contains(&first), second),
            false => (true, first),
        };
        if is_to_itself && [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].contains(&signal) {
            serving::recorder_of_this_process().inspect(|recorder| (recorder.catch_signals)());
        }
        call.forward();
    }
}

impl Wrapper for Replace {
    fn wrap(&self, call: &mut Call) {
        serving::between_sessions(|| call.forward());
    }
}

impl Wrapper for ChangeNamespace {
    /// The recorder's threads are not waited for, and take a moment to end.
    fn wrap(&self, call: &mut Call) {
        serving::between_sessions(|| {
            call.forward();
            for pause in 0..9 {
                let error = io::Error::last_os_error().raw_os_error();
                if call.returned as i32 != -1 || error != Some(libc::EINVAL) {
                    return;
                }
                thread::sleep(Duration::from_millis(1 << pause));
                call.forward();
            }
        });
    }
}
