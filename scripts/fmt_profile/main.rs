//! `fmt-profile`, the command line of [`sigprof_report`]: parse, read, write, and say how it went.

mod cli;
mod watch;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use sigprof_cli::terminal::{self, Progress, tell};
use sigprof_cli::{deliver, exit_status};
use sigprof_core::file;
use sigprof_report::{Inputs, Machine, Request, Symbols};

use self::cli::Arguments;

fn main() -> ExitCode {
    exit_status(run(&Arguments::from_command_line()))
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let output = arguments.output.as_deref();
    if let Some(shell) = arguments.completions {
        write_bytes(&cli::completions(shell), output)?;
    } else if arguments.measure_machine {
        measure_machine(output)?;
    } else if arguments.watch {
        watch::run(&arguments.inputs().paths, arguments.request()?)?;
    } else {
        let progress = Progress::of_bytes();
        let mut inputs = arguments.inputs();
        inputs.progress = Some(Box::new(progress.updater()));
        let report = request(arguments, &inputs)?.read(&inputs)?;
        drop(progress);
        return deliver(&report, output);
    }
    Ok(ExitCode::SUCCESS)
}

/// What the arguments ask for, with the files that they name besides the profiles.
fn request(arguments: &Arguments, inputs: &Inputs) -> Result<Request> {
    let mut request = arguments.request()?;
    request.options.colour = arguments.output.is_none() && terminal::has_colour();
    if let Some(path) = &arguments.symbols {
        inputs.protect(path, &request.options)?;
        let name = path.display().to_string();
        let mut map: Box<dyn io::Read> = match &*name {
            "-" => Box::new(io::stdin()),
            _ => Box::new(File::open(path).with_context(|| name.clone())?),
        };
        request.options.symbols = Symbols::read(&name, &mut map)?;
    }
    if let Some(path) = &arguments.machine {
        inputs.protect(path, &request.options)?;
        request.options.machine = Some(Machine::load(path)?);
    }
    Ok(request)
}

fn measure_machine(output: Option<&Path>) -> Result<()> {
    let machine = Machine::measure(Progress::of_steps().updater());
    let mut json = Vec::new();
    machine.write(&mut json)?;
    write_bytes(&json, output)?;
    // If standard error is closed, there is nobody to tell.
    let _ = write!(io::stderr(), "{machine}");
    (machine.doubts().iter()).for_each(|doubt| tell("warning", doubt));
    Ok(())
}

fn write_bytes(bytes: &[u8], output: Option<&Path>) -> Result<()> {
    let written = match output {
        Some(path) => file::replace(path, |out| out.write_all(bytes)),
        None => io::stdout().write_all(bytes),
    };
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.with_context(|| match output {
            Some(path) => format!("cannot write {}", path.display()),
            None => "cannot write to standard output".into(),
        }),
    }
}
