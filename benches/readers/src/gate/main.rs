//! Counts, with real runs, how often `--fail-above 10%` trips on identical code, and how often it
//! catches and names an operation that is 30% slower, or catches all of them being so.
//!
//! `docs/comparing.md` has the command and the results.

mod pipeline;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use self::pipeline::{EVERYTHING, OPERATIONS};

/// Each trial is judged from its first run on each side, its first three, and so on.
const REPEATS: [usize; 4] = [1, 3, 5, 10];

/// How many trials ended in each way.
#[derive(Clone, Copy, Default)]
struct Score {
    false_alarms: usize,
    caught_and_named: usize,
    caught_everything: usize,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match *Vec::from_iter(arguments.iter().map(String::as_str)) {
        ["--pipeline", output, ref slowed @ ..] => {
            pipeline::run(output.as_ref(), slowed.first().copied())
        }
        [fmt_profile, trials] => measure(fmt_profile, trials.parse()?),
        _ => bail!("usage: gate FMT_PROFILE TRIALS"),
    }
}

fn measure(fmt_profile: &str, trials: usize) -> Result<()> {
    let mut scores = REPEATS.map(|_| Score::default());
    for slowed in OPERATIONS.into_iter().cycle().take(trials) {
        let folder = tempfile::tempdir()?;
        let versions = [None, None, Some(slowed), Some(EVERYTHING)];
        let [old, same, slow, all_slow] = record_in_turns(folder.path(), versions)?;
        for (score, runs) in scores.iter_mut().zip(REPEATS) {
            let alarm = compare(fmt_profile, &old[..runs], &same[..runs])?;
            score.false_alarms += usize::from(alarm.is_some());
            let causes = compare(fmt_profile, &old[..runs], &slow[..runs])?.unwrap_or_default();
            score.caught_and_named += usize::from(causes.iter().any(|cause| cause == slowed));
            let causes = compare(fmt_profile, &old[..runs], &all_slow[..runs])?;
            score.caught_everything += usize::from(causes.is_some());
        }
    }
    println!(
        "Of {trials} trials:\nruns a side  identical code failed  slowdown caught and named  of everything"
    );
    for (score, runs) in scores.iter().zip(REPEATS) {
        let (alarms, caught) = (score.false_alarms, score.caught_and_named);
        println!(
            "{runs:11}  {alarms:21}  {caught:25}  {:13}",
            score.caught_everything
        );
    }
    Ok(())
}

/// Runs each version of the pipeline as a process of its own, and returns the files of each.
fn record_in_turns<const N: usize>(
    folder: &Path,
    versions: [Option<&str>; N],
) -> Result<[Vec<PathBuf>; N]> {
    let mut files = [const { Vec::new() }; N];
    for round in 0..REPEATS[REPEATS.len() - 1] {
        // A fixed order can give each version a core of its own.
        let mut turns = Vec::from_iter(versions.into_iter().enumerate());
        fastrand::shuffle(&mut turns);
        for (version, slowed) in turns {
            let file = folder.join(format!("{version}.{round}.txt"));
            let mut command = Command::new(std::env::current_exe()?);
            command.arg("--pipeline").arg(&file).args(slowed);
            ensure!(command.status()?.success(), "{command:?} failed");
            files[version].push(file);
        }
    }
    Ok(files)
}

/// If the gate fails, the names of the rows that are blamed.
fn compare(fmt_profile: &str, old: &[PathBuf], new: &[PathBuf]) -> Result<Option<Vec<String>>> {
    let mut command = Command::new(fmt_profile);
    for file in old {
        command.arg("--baseline").arg(file);
    }
    let command = command.args(["--fail-above", "10%", "--format", "json"]);
    let output = command.args(new).output()?;
    match output.status.code() {
        Some(0) => return Ok(None),
        Some(1) => {}
        _ => bail!("{}", String::from_utf8_lossy(&output.stderr)),
    }
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let rows = report["rows"].as_array().into_iter().flatten();
    let blamed = rows.filter(|row| row["is_cause"] == true && row["over_limit"] == true);
    let name = |row: &Value| Some(row["path"].as_array()?.last()?.as_str()?.into());
    Ok(Some(blamed.filter_map(name).collect()))
}
