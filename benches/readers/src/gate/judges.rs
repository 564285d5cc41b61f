//! Puts one pair of programs before each of the tools that could judge it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::pipeline::{Pipeline, Slowdown};

const HYPERFINE_RUNS: usize = 20;

/// A normal variable exceeds this many standard deviations once in a hundred times.
const ONE_PERCENT: f64 = 2.33;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    CannotJudge,
    /// It fails, but does not give the slowed operation as a cause.
    Fails,
    Names,
}

pub struct Trial<'a> {
    programs: &'a Path,
    commands: [String; 2],
    /// The channel and the operation.
    slowed: [String; 2],
    limit: usize,
    kept: TempDir,
}

impl Outcome {
    pub fn fails(self) -> bool {
        matches!(self, Self::Fails | Self::Names)
    }
}

impl<'a> Trial<'a> {
    pub fn new(
        programs: &'a Path,
        pipeline: Pipeline,
        slowdown: Slowdown,
        limit: usize,
    ) -> Result<Self> {
        let (this, name) = (std::env::current_exe()?, pipeline.name);
        let Slowdown { operation, percent } = slowdown;
        let command = |percent| format!("'{}' --run {name} {operation} {percent}", this.display());
        Ok(Self {
            programs,
            commands: [0, percent].map(command),
            slowed: pipeline.names_of(operation),
            limit,
            kept: tempfile::tempdir()?,
        })
    }

    /// Also returns the number of pairs.
    pub fn sigprof_compare(&self) -> Result<(Outcome, usize)> {
        let mut command = Command::new(self.programs.join("sigprof"));
        command.args(["compare", "--keep"]).arg(self.kept.path());
        let outcome = self.outcome(command.args(&self.commands))?;
        Ok((outcome, fs::read_dir(self.kept.path().join("old"))?.count()))
    }

    /// Takes the first runs that [`sigprof_compare`](Self::sigprof_compare) kept.
    pub fn three_runs_a_side(&self) -> Result<Outcome> {
        let mut command = Command::new(self.programs.join("fmt-profile"));
        for run in ["001.txt", "002.txt", "003.txt"] {
            let files = ["old", "new"].map(|side| self.kept.path().join(side).join(run));
            command.arg("--baseline").args(files);
        }
        self.outcome(&mut command)
    }

    fn outcome(&self, command: &mut Command) -> Result<Outcome> {
        let limit = self.limit.to_string();
        let output = command
            .args(["--fail-above", &limit, "--format", "json"])
            .output()?;
        let report: Value = serde_json::from_slice(&output.stdout)
            .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        let is_slowed = |path: &Vec<Value>| matches!(&**path, [_, channel, .., name] if *channel == self.slowed[0] && *name == self.slowed[1]);
        let is_named = (report["rows"].as_array().into_iter().flatten())
            .filter(|row| row["is_cause"] == true && row["over_limit"] == true)
            .any(|row| row["path"].as_array().is_some_and(is_slowed));
        Ok(match output.status.code() {
            Some(0) => Outcome::Passes,
            Some(1) if is_named => Outcome::Names,
            Some(1) => Outcome::Fails,
            Some(2) => Outcome::CannotJudge,
            _ => bail!("{command:?} ended with {}", output.status),
        })
    }

    /// hyperfine has no gate. This is whether its mean for the new program is clearly the greater,
    /// by however little.
    pub fn hyperfine(&self) -> Result<bool> {
        let (file, runs) = (
            self.kept.path().join("times.json"),
            HYPERFINE_RUNS.to_string(),
        );
        let mut command = Command::new("hyperfine");
        command.args([
            "--shell=none",
            "--warmup",
            "1",
            "--runs",
            &runs,
            "--export-json",
        ]);
        let output = (command.arg(&file).args(&self.commands).output()).context("hyperfine")?;
        ensure!(output.status.success(), "{command:?} failed");
        let report: Value = serde_json::from_slice(&fs::read(file)?)?;
        let figure = |side: usize, key| report["results"][side][key].as_f64().context(key);
        let deviation = figure(0, "stddev")?.hypot(figure(1, "stddev")?);
        let error = deviation / (HYPERFINE_RUNS as f64).sqrt();
        Ok(figure(1, "mean")? - figure(0, "mean")? > ONE_PERCENT * error)
    }
}
