//! Runs the program, and makes its inputs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const ACCUMULATE: &str = include_str!("fixtures/format1-accumulate.txt");
pub const TRACE: &str = include_str!("fixtures/format1-trace.txt");
pub const CHROME: &str = include_str!("fixtures/format1-chrome.json");

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fmt-profile"));
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

/// Runs the program with `input` on its standard input.
pub fn run(input: impl AsRef<[u8]>, arguments: &[&str]) -> Outcome {
    run_command(command().args(arguments), input.as_ref())
}

pub fn run_command(command: &mut Command, input: &[u8]) -> Outcome {
    let command = command.stdin(Stdio::piped());
    let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may refuse its input before it has read it all.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    Outcome {
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// As [`run`], with `--format json`.
pub fn json(input: impl AsRef<[u8]>, arguments: &[&str]) -> Outcome {
    run(input, &[arguments, &["--format", "json"]].concat())
}

impl Outcome {
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        let mut report: Value = serde_json::from_str(self.text()).unwrap();
        serde_json::from_value(report["rows"].take()).unwrap()
    }

    /// A line for each row with the values of `keys`. Paths are joined by `/`, and times are in µs.
    #[track_caller]
    pub fn table(&self, keys: &str) -> Vec<String> {
        let cell = |row: &Value, key: &str| match row.get(key).expect(key) {
            Value::String(text) => text.clone(),
            Value::Array(names) => {
                let names: Vec<_> = names.iter().map(|name| name.as_str().unwrap()).collect();
                names.join("/")
            }
            Value::Number(time) if key.ends_with("_s") => {
                ((time.as_f64().unwrap() * 1e9).round() / 1e3).to_string()
            }
            other => other.to_string(),
        };
        let line = |row| Vec::from_iter(keys.split(' ').map(|key| cell(row, key))).join(" ");
        self.rows().iter().map(line).collect()
    }

    /// Each row's path, calls, total and self time.
    #[track_caller]
    pub fn tree(&self) -> Vec<String> {
        self.table("path calls total_s self_s")
    }

    #[track_caller]
    pub fn silent(&self) -> &Self {
        assert_eq!(self.stderr, "");
        self
    }

    #[track_caller]
    pub fn warns(&self, message: &str) -> &Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        assert!(self.stderr.contains(message), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn fails(&self, message: &str) {
        assert_eq!((self.status, &*self.stdout), (Some(2), ""), "{self:?}");
        assert!(self.stderr.contains(message), "{}", self.stderr);
    }
}

/// A folder that is removed with its files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        text_of(&self.0.path().join(name))
    }

    /// Writes a file, and returns its path.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = PathBuf::from(self.path(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        text_of(&path)
    }
}

pub fn text_of(path: &Path) -> String {
    path.to_str().unwrap().into()
}

/// Trace-event JSON of `X` events on one thread, from names, starts and durations in µs.
pub fn spans(spans: &[(&str, u64, u64)]) -> String {
    let event = |&(name, ts, dur): &(&str, u64, u64)| serde_json::json!({"ph": "X", "name": name, "ts": ts, "dur": dur});
    Value::from_iter(spans.iter().map(event)).to_string()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A trace as a killed program leaves it.
pub fn without_totals(trace: &str) -> String {
    match trace.split_once(",\"sigprofTotals\"") {
        Some((events, _)) => format!("{events}}}"),
        None => trace.split("#|").next().unwrap().to_owned(),
    }
}
