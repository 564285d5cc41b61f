//! `sigprof compare`: runs two commands in pairs until it is clear which rows changed.

mod arguments;
mod keep;
mod launch;
mod side;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use sigprof_cli::deliver;
use sigprof_cli::terminal::{Progress, tell};
use sigprof_core::{Profile, file};
use sigprof_report::{Report, Request};

use self::side::Side;

/// In a box, since they are far larger than those of the other command.
pub type Arguments = Box<arguments::Arguments>;

/// Even a limit of time leaves this many pairs, since fewer say next to nothing of the noise.
const FEWEST_PAIRS: usize = 3;

/// Fewer pairs can agree by luck, so they settle nothing.
const FIRST_LOOK: usize = 8;

pub fn main(arguments: &Arguments) -> Result<ExitCode> {
    let output = arguments.output();
    if let Some(path) = output {
        file::check_writable(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let (report, limit) = run_pairs(arguments)?;
    if let Some(limit) = limit {
        tell("note", &format!("stopped at {limit}, with rows undecided"));
    }
    deliver(&report, output)
}

/// Returns the last comparison, and the limit that was reached if it is not settled.
fn run_pairs(arguments: &Arguments) -> Result<(Report, Option<String>)> {
    let (request, start) = (arguments.request(), Instant::now());
    let progress = Progress::of_at_most(arguments.max_pairs as u64);
    let sides = Side::both(arguments, &progress)?;
    progress.say(0, "Warming up");
    warm_up(&sides, &request)?;

    let (mut pairs, mut next_look) = (Vec::new(), FIRST_LOOK);
    loop {
        progress.say(pairs.len() as u64, "Running pairs");
        pairs.push(run_pair(&sides, Some(pairs.len() + 1))?);
        let count = pairs.len();
        let limit = if count >= arguments.max_pairs {
            Some(format!("--max-pairs {count}"))
        } else if count >= FEWEST_PAIRS && start.elapsed() >= arguments.max_time {
            Some(format!("--max-time {:?}", arguments.max_time))
        } else {
            None
        };
        if count == next_look || limit.is_some() {
            let report = request.clone().compare_pairs(&pairs)?;
            if report.is_settled() {
                return Ok((report, None));
            } else if limit.is_some() {
                return Ok((report, limit));
            }
            // Each look gives chance another try, and costs as much as all runs so far.
            next_look += next_look / 4;
        }
    }
}

/// Fills the caches, and finds out at once if no number of pairs could be compared.
fn warm_up(sides: &[Side<'_>; 2], request: &Request) -> Result<()> {
    let pair = run_pair(sides, None)?;
    request.clone().compare_pairs(&[pair.clone(), pair])?;
    Ok(())
}

/// In random order, so that neither side gains by its turn. The warm-up has no `number`.
fn run_pair([old, new]: &[Side<'_>; 2], number: Option<usize>) -> Result<[Profile; 2]> {
    if fastrand::bool() {
        return Ok([old.run(number)?, new.run(number)?]);
    }
    let first = new.run(number)?;
    Ok([old.run(number)?, first])
}
