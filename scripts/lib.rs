//! What the programs `fmt-profile` and `sigprof` share. It is no API.

pub mod terminal;

use std::process::ExitCode;

/// The exit status of a gate that judged, and failed.
pub const GATE_FAILED: u8 = 1;
const BAD_INPUT_OR_USAGE: u8 = 2;

/// Tells of an error, and gives the exit status for it.
#[must_use]
pub fn exit_status(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        terminal::tell("error", &format!("{error:#}"));
        ExitCode::from(BAD_INPUT_OR_USAGE)
    })
}
