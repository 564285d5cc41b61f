//! What the programs `fmt-profile` and `sigprof` share. It is no API.

pub mod flags;
pub mod terminal;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use sigprof_report::Report;

use self::terminal::tell;

/// The exit status of a gate that judged, and failed.
const GATE_FAILED: u8 = 1;
const BAD_INPUT_OR_USAGE: u8 = 2;

/// Writes a report to `output` or standard output, and gives the exit status for its gate.
/// A pipe that its reader has closed is no error.
pub fn deliver(report: &Report, output: Option<&Path>) -> anyhow::Result<ExitCode> {
    (report.warnings().iter()).for_each(|warning| tell("warning", warning));
    let written = match output {
        Some(path) => report.save(path),
        None => report.write(&mut terminal::standard_output()),
    };
    match written {
        Err(error) if error.io_kind() == Some(io::ErrorKind::BrokenPipe) => {}
        written => written?.iter().for_each(|note| tell("note", note)),
    }
    if let Some(failure) = report.failure() {
        tell("error", &failure);
        return Ok(ExitCode::from(GATE_FAILED));
    }
    match report.indecision() {
        Some(doubt) => anyhow::bail!("the gate cannot judge: {doubt}"),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// Tells of an error, and gives the exit status for it.
#[must_use]
pub fn exit_status(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        tell("error", &format!("{error:#}"));
        ExitCode::from(BAD_INPUT_OR_USAGE)
    })
}
