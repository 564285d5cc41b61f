//! `sigprof compare`.

use std::process::ExitCode;

/// Runs two commands in turn, and says which rows changed.
#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn main(_: &Arguments) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`sigprof compare` is not built yet")
}
