//! Starts the subject in a folder of its own, and reads what it wrote with `fmt-profile`.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::subject;

/// A command with none of the caller's settings, which would make the subject end as `ending` says.
pub fn command(program: impl AsRef<OsStr>, folder: &Path, ending: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("SIGPROF_") {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).env(subject::ENDING, ending);
    command
}

pub fn subject(folder: &Path, ending: &str) -> Command {
    command(std::env::current_exe().unwrap(), folder, ending)
}

pub fn recording<'a>(mode: &'a str, output: &'a str) -> [(&'a str, &'a str); 2] {
    [("SIGPROF_MODE", mode), ("SIGPROF_OUTPUT", output)]
}

/// The row of the tree view with this name, if `input` can be read and has one.
pub fn row(input: &Path, name: &str) -> Option<Value> {
    let output = Command::new(env!("CARGO_BIN_EXE_fmt-profile"))
        .args(["--format", "json"])
        .arg(input)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).ok()?;
    let is_named = |row: &&Value| row["path"].as_array().unwrap().last().unwrap() == name;
    report["rows"].as_array()?.iter().find(is_named).cloned()
}

#[track_caller]
pub fn assert_ended_inside_the_frame(profile: &Path) {
    let calls = |name| {
        let row = row(profile, name).unwrap_or_else(|| panic!("no {name} in {profile:?}"));
        [&row["calls"], &row["open_calls"]].map(|count| count.as_u64().unwrap())
    };
    assert_eq!(calls("frame"), [1, 1], "{profile:?}");
    assert_eq!(calls("pulse"), [subject::PULSES, 0], "{profile:?}");
}

pub fn file_names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = (folder.read_dir().unwrap())
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}
