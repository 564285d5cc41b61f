//! Runs commands in turn, and keeps each one's best time and its peak memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

/// A program and the arguments that come before the file.
pub type Contender<'a> = (&'a str, &'a [&'a str]);

/// Rounds are interleaved, so that a slow spell of the machine falls on all alike.
pub fn race<const N: usize>(
    file: &Path,
    rounds: usize,
    contenders: [Contender<'_>; N],
) -> Result<[Cost; N]> {
    let mut costs = [Cost {
        seconds: f64::INFINITY,
        megabytes: 0.0,
    }; N];
    for _ in 0..rounds {
        for (best, contender) in costs.iter_mut().zip(contenders) {
            let cost = run(file, contender)?;
            best.seconds = best.seconds.min(cost.seconds);
            best.megabytes = best.megabytes.max(cost.megabytes);
        }
    }
    for (Cost { seconds, megabytes }, (program, arguments)) in costs.iter().zip(contenders) {
        let program = program.rsplit('/').next().unwrap_or(program);
        println!(
            "  {seconds:7.3} s {megabytes:7.1} MB  {program} {}",
            arguments.join(" ")
        );
    }
    Ok(costs)
}

/// The median of `second`'s time over `first`'s, from runs back to back. It resolves a few percent,
/// which best times on a shared machine do not.
pub fn paired_ratio(
    file: &Path,
    rounds: usize,
    [first, second]: [Contender<'_>; 2],
) -> Result<f64> {
    let mut ratios = Vec::new();
    for _ in 0..rounds {
        // In this order neither gains from a drift, or from always landing on one core.
        let [a, b, c, d] = [first, second, second, first].map(|contender| run(file, contender));
        ratios.push((b?.seconds + c?.seconds) / (a?.seconds + d?.seconds));
    }
    ratios.sort_by(f64::total_cmp);
    Ok(ratios[rounds / 2])
}

fn run(file: &Path, (program, arguments): Contender<'_>) -> Result<Cost> {
    let mut command = Command::new(program);
    command.args(arguments).arg(file);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let usage = (command
        .spawn()
        .with_context(|| format!("cannot run {program}"))?)
    .wait4()?;
    ensure!(usage.status.success(), "{command:?} failed");
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: usage.rusage.maxrss as f64 / 1e6,
    })
}
