//! `sigprof run`, which profiles a program that need not have been edited.
//!
//! Each process of the program loads the wrappers, and writes its [`parts`] into a folder. This
//! process adds them up into the one output, and otherwise stays out of the program's way.

#[cfg(has_wrappers)]
mod output;
pub mod parts;
#[cfg(has_wrappers)]
mod process;
#[cfg(has_wrappers)]
mod static_program;
#[cfg(has_wrappers)]
mod supervise;
mod trace_totals;
#[cfg(has_wrappers)]
mod wrappers;

use std::ffi::OsString;
use std::path::PathBuf;

#[cfg(has_wrappers)]
pub use self::supervise::main;

/// Profiles a program with no edits: its calls of FFTW, VOLK and BLAS, and GNU Radio's blocks.
///
/// The report goes to standard error, and the exit status is the program's. It needs Linux.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The profile to write, for fmt-profile
    #[arg(short, long, value_name = "FILE", default_value = "raw.txt")]
    output: PathBuf,

    /// Keep every call, and not only the totals; as a Chrome trace if FILE ends in .json
    #[arg(long)]
    trace: bool,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

#[cfg(not(has_wrappers))]
pub fn main(_: &Arguments) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`sigprof run` needs Linux with glibc, on x86-64 or AArch64")
}
