//! `fmt-profile` reports on the profiles of sigprof, VSIPL++, clang and XRay.
//!
//! ```text
//! load ─▶ read ─▶ calls ─▶ analyze ─▶ view ─▶ format, page ─▶ output
//! ```

mod analyze;
mod calls;
mod cli;
mod format;
mod job;
mod load;
mod machine;
mod output;
mod page;
mod read;
mod view;

use std::process::ExitCode;

const GATE_FAILED: u8 = 1;
const BAD_INPUT_OR_USAGE: u8 = 2;

fn main() -> ExitCode {
    match job::run(&cli::Options::from_command_line()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell("error", &format!("{error:#}"));
            ExitCode::from(if error.is::<view::changes::OverLimit>() {
                GATE_FAILED
            } else {
                BAD_INPUT_OR_USAGE
            })
        }
    }
}
