//! Starts a command so that it records itself.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

const SHELL: [&str; 2] = if cfg!(windows) {
    ["cmd", "/C"]
} else {
    ["sh", "-c"]
};

/// Runs `command` to its end. Its profiles go into the empty `folder`, one for each rank or child,
/// and all that it prints goes to `log`.
pub fn record(command: &str, is_traced: bool, folder: &Path, log: &File) -> io::Result<ExitStatus> {
    // In the name of an output, `%` begins a placeholder.
    let output = folder.join("raw.txt").to_string_lossy().replace('%', "%%");
    Command::new(SHELL[0])
        .args([SHELL[1], command])
        .env("SIGPROF_MODE", if is_traced { "trace" } else { "accum" })
        .env("SIGPROF_OUTPUT", output)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?)
        .status()
}
