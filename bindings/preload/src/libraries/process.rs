//! The ways in which a process ends or changes that a session does not notice by itself.

use crate::hook::{Call, Wrapper};
use crate::serving;

/// Ends the process without its exit handlers, as Python's workers do.
struct Exit;

/// Replaces the program, or fails in a process that has a second thread, such as the recorder's.
struct WithoutSession;

pub fn find(name: &str) -> Option<Box<dyn Wrapper>> {
    match name {
        "_exit" | "_Exit" | "quick_exit" => Some(Box::new(Exit)),
        "execv" | "execve" | "execveat" | "execvp" | "execvpe" | "fexecve" | "setns"
        | "unshare" => Some(Box::new(WithoutSession)),
        _ => None,
    }
}

impl Wrapper for Exit {
    fn wrap(&self, call: &mut Call) {
        serving::recorder_of_this_process().inspect(|recorder| (recorder.finish_at_exit)());
        call.forward();
    }
}

impl Wrapper for WithoutSession {
    fn wrap(&self, call: &mut Call) {
        serving::between_sessions(|| call.forward());
    }
}
