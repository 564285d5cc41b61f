//! A folder to run `sigprof compare` in, and stand-ins for the programs that it compares.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, scope};

pub struct Bench(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Bench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        fs::create_dir(bench.path("tmp 100%p")).unwrap();
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns a command whose nth run notes its `name` in the file `turns`, and leaves the nth
    /// profile, starting over after `runs`. `fft` gives the microseconds of a run's frame.
    pub fn program(&self, name: &str, runs: usize, fft: impl Fn(usize, usize) -> f64) -> String {
        for run in 0..runs {
            let clock = FakeClock::default();
            let frames = || {
                for frame in 0..20 {
                    for (stage, microseconds) in [("fft", fft(run, frame)), ("detect", 900.0)] {
                        scope!(stage);
                        clock.advance((microseconds * 1000.0) as u64);
                    }
                }
            };
            let config = Config::new().output(self.path(&format!("{name}.{run}")));
            config.fake_clock(&clock).capture(frames).unwrap();
        }
        format!(
            r#"echo {name} >> turns; run=$(( ($(grep -c {name} turns) - 1) % {runs} ))
               cp {name}.$run "$(echo "$SIGPROF_OUTPUT" | sed s/%%/%/)""#
        )
    }

    pub fn steady(&self, name: &str, fft: f64) -> String {
        self.program(name, 1, |_, _| fft)
    }

    /// The names of the programs in the order that they ran, after the warm-up.
    pub fn turns(&self) -> Vec<String> {
        let turns = fs::read_to_string(self.path("turns")).unwrap_or_default();
        turns.lines().skip(2).map(String::from).collect()
    }

    pub fn pairs(&self) -> usize {
        self.turns().len() / 2
    }

    /// Checks too that it leaves no temporary file.
    pub fn compare(&self, old: &str, new: &str, flags: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sigprof"));
        command.args(["compare", old, new]);
        command.env("XDG_CACHE_HOME", self.path("cache"));
        let outcome = self.run(command.env("TMPDIR", self.path("tmp 100%p")), flags);
        assert_eq!(self.path("tmp 100%p").read_dir().unwrap().count(), 0);
        outcome
    }

    pub fn fmt_profile(&self, arguments: &str) -> Outcome {
        self.run(
            &mut Command::new(env!("CARGO_BIN_EXE_fmt-profile")),
            arguments,
        )
    }

    fn run(&self, command: &mut Command, flags: &str) -> Outcome {
        let command = command.args(flags.split_whitespace()).current_dir(&self.0);
        let output = command.env_remove("CLICOLOR_FORCE").output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    /// `message` may be on either stream.
    #[track_caller]
    pub fn ends(&self, status: i32, message: &str) -> &Self {
        let says_it = self.stdout.contains(message) || self.stderr.contains(message);
        let Self { stdout, stderr, .. } = self;
        assert!(
            self.status == Some(status) && says_it,
            "{:?}\n{stdout}{stderr}",
            self.status
        );
        self
    }

    #[track_caller]
    pub fn row(&self, name: &str) -> Option<Value> {
        let report: Value = serde_json::from_str(&self.stdout).expect(&self.stderr);
        let mut rows = report["rows"].as_array().unwrap().iter();
        rows.find(|row| row["path"][0] == name).cloned()
    }
}
