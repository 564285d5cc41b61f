//! `sigprof`, which runs programs in order to profile or compare them.

mod compare;
mod run;

use std::process::ExitCode;

use clap::Parser;

/// Runs programs in order to profile them. `fmt-profile` reads the profiles.
#[derive(Debug, Parser)]
#[command(name = "sigprof", version)]
enum Command {
    Run(run::Arguments),
    Compare(compare::Arguments),
}

fn main() -> ExitCode {
    sigprof_cli::exit_status(match Command::parse() {
        Command::Run(arguments) => run::main(&arguments),
        Command::Compare(arguments) => compare::main(&arguments),
    })
}
