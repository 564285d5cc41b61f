//! `sigprof run`.

use std::process::ExitCode;

/// Profiles a program that need not have been edited.
#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn main(_: &Arguments) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`sigprof run` is not built yet")
}
