//! However a program ends, its profile is there.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::tempdir;

use crate::subject::{EXIT_STATUS, PULSES};
use crate::support::{assert_ended_inside_the_frame, file_names, recording, row, subject};

const OUTPUTS: [(&str, &str); 4] = [
    ("accum", "raw.txt"),
    ("accum", "raw.json"),
    ("trace", "trace.txt"),
    ("trace", "trace.json"),
];

pub fn nothing_is_written_with_the_mode_off() {
    let folder = tempdir().unwrap();
    let run = subject(folder.path(), "return")
        .envs(recording("off", "raw.txt"))
        .output()
        .unwrap();
    assert!(run.status.success() && run.stderr.is_empty(), "{run:?}");
    assert_eq!(file_names(folder.path()), [""; 0]);
}

pub fn a_bad_setting_stops_the_program_before_its_work() {
    let folder = tempdir().unwrap();
    for (variable, value, message) in [
        ("SIGPROF_MODE", "acum", "must be accum, trace, log or off"),
        ("SIGPROF_OUTPUT", "missing/raw.txt", "cannot write"),
        ("SIGPROF_FLUSH", "-1", "SIGPROF_FLUSH is \"-1\""),
    ] {
        let run = subject(folder.path(), "return")
            .env("SIGPROF_MODE", "accum")
            .env(variable, value)
            .output()
            .unwrap();
        assert!(!run.status.success() && run.stdout.is_empty(), "{run:?}");
        assert!(String::from_utf8_lossy(&run.stderr).contains(message));
    }
}

pub fn exit_leaves_a_profile_with_its_scopes_open() {
    assert_each_output_survives("exit", EXIT_STATUS);
}

pub fn a_panic_leaves_a_profile_with_its_scopes_open() {
    assert_each_output_survives("panic", 101);
}

fn assert_each_output_survives(ending: &str, status: i32) {
    let folder = tempdir().unwrap();
    for (mode, output) in OUTPUTS {
        let run = subject(folder.path(), ending)
            .envs(recording(mode, output))
            .output()
            .unwrap();
        assert_eq!(run.status.code(), Some(status), "{run:?}");
        assert_ended_inside_the_frame(&folder.path().join(output));
    }
}

pub fn a_killed_program_leaves_its_last_flush() {
    let folder = tempdir().unwrap();
    let mut subject = subject(folder.path(), "hang");
    subject
        .envs(recording("accum", "raw.txt"))
        .env("SIGPROF_FLUSH", "0.001");
    assert_survives_a_kill(&mut subject, &folder.path().join("raw.txt"));
}

pub fn a_killed_program_leaves_a_readable_trace() {
    let folder = tempdir().unwrap();
    for output in ["trace.txt", "trace.json"] {
        let mut subject = subject(folder.path(), "hang");
        subject.envs(recording("trace", output));
        assert_survives_a_kill(&mut subject, &folder.path().join(output));
    }
}

fn assert_survives_a_kill(subject: &mut Command, profile: &Path) {
    let mut child = subject.stdout(Stdio::null()).spawn().unwrap();
    let give_up = Instant::now() + Duration::from_secs(60);
    let is_written = || row(profile, "pulse").is_some_and(|pulse| is_complete(&pulse));
    while !is_written() && Instant::now() < give_up {
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_ended_inside_the_frame(profile);
}

fn is_complete(pulse: &serde_json::Value) -> bool {
    pulse["calls"] == PULSES && pulse["open_calls"] == 0
}
