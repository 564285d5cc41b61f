//! One run, from the start of the program to its report.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::mpsc;
use std::time::Instant;
use std::{env, io, thread};

use anyhow::{Context, Result};
use sigprof_cli::terminal::tell;
use sigprof_core::Config;

use super::Arguments;
use super::output::Output;
use super::process::{self, Program};

/// As shells have them.
const CANNOT_BE_STARTED: u8 = 126;
const NOT_FOUND: u8 = 127;

pub fn main(arguments: &Arguments) -> Result<ExitCode> {
    // The program's sessions would fail on a bad setting, with nobody to tell.
    let _ = Config::from_env()?;
    let (name, rest) = arguments
        .command
        .split_first()
        .context("no program is named")?;
    let mut output = Output::claim(&arguments.output, arguments.trace)?;
    let mut command = Command::new(name);
    output.prepare(command.args(rest))?;
    if env::var_os("SIGPROF_SAMPLE").is_none() {
        command.env("SIGPROF_SAMPLE", "on");
    }

    let began = Instant::now();
    let mut program = match Program::start(&mut command) {
        Ok(program) => program,
        Err(error) => {
            tell(
                "error",
                &format!("cannot start {}: {error}", name.display()),
            );
            let is_missing = error.kind() == io::ErrorKind::NotFound;
            return Ok(ExitCode::from(if is_missing {
                NOT_FOUND
            } else {
                CANNOT_BE_STARTED
            }));
        }
    };
    let (status, run, has_left_processes) = thread::scope(|threads| {
        let ((_running, is_running), output) = (mpsc::channel(), &mut output);
        threads.spawn(move || output.follow(&is_running));
        (
            program.wait(),
            began.elapsed(),
            program.has_left_processes(),
        )
    });

    let finished = output.finish(Path::new(name), run);
    if has_left_processes || finished.is_err() {
        let folder = output.parts.keep();
        let why = match has_left_processes {
            true => "the program has left processes running; what they record goes on in",
            false => "the parts of the profile are in",
        };
        tell("note", &format!("{why} {}", folder.display()));
    } else {
        drop(output);
    }
    match finished {
        Err(error) if status.success() => return Err(error),
        Err(error) => tell("error", &format!("{error:#}")),
        Ok(()) => {}
    }
    Ok(process::end_as(status))
}
