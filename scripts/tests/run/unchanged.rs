//! The program is as it is without `sigprof run`, and so is what its caller sees.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::{env, fs};

use pty_process::blocking;

use crate::subject::{FRAMES, ROLE};
use crate::support::{
    Folder, Running, SIGPROF, calls, send, succeed, text, this_binary, wait_for_row, wait_until,
};

pub fn its_streams_and_status_are_its_own() {
    let folder = Folder::new();
    folder.profile_of(&[
        "sh",
        "-c",
        r#"echo "$@"; echo failed >&2; exit 7"#,
        "sh",
        "-o",
        "--",
        "",
    ]);
    fs::write(folder.path("input"), b"\xff\0 bytes").unwrap();
    let input = fs::File::open(folder.path("input")).unwrap();
    assert_eq!(
        succeed(folder.under_run(&[], &["cat"]).stdin(input)).stdout,
        b"\xff\0 bytes"
    );
}

pub fn we_die_of_the_signal_that_it_died_of() {
    for signal in ["TERM", "KILL", "PIPE", "USR1"] {
        Folder::new().profile_of(&["sh", "-c", &format!("kill -{signal} $$")]);
    }
}

pub fn it_inherits_what_we_did_of_signals_and_descriptors() {
    let folder = Folder::new();
    let probe = "grep -E '^Sig(Blk|Ign)' /proc/self/status /dev/fd/7";
    for setting in ["", "trap '' PIPE HUP CHLD;"] {
        let [alone, profiled] = ["", r#""$0" run --"#].map(|prefix| {
            let script = format!("{setting} exec 7</dev/null; exec {prefix} {probe}");
            text(&succeed(&mut folder.command(&["bash", "-c", &script, SIGPROF])).stdout)
        });
        // The C library takes two signals for itself, 32 and 33, as a second thread starts.
        let programs_own =
            |line: &str| u64::from_str_radix(&line[line.len() - 16..], 16).unwrap() & !(3 << 31);
        assert_eq!(alone.lines().count(), 2);
        assert!(
            profiled
                .lines()
                .map(programs_own)
                .eq(alone.lines().map(programs_own)),
            "{profiled}"
        );
    }
}

pub fn it_gets_each_signal_once() {
    let folder = Folder::new();
    let mut command = folder.subject(&[], "list signals");
    command
        .process_group(0)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut running = Running(command.spawn().unwrap());
    let mut lines = BufReader::new(running.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    send(-(running.0.id() as i32), libc::SIGRTMIN());
    running.signal(libc::SIGRTMIN() + 1);
    running.signal(libc::SIGRTMIN() + 2);
    assert_eq!(Vec::from_iter(lines), ["0", "1", "2"]);
    assert!(running.status().success());
}

pub fn it_dies_if_we_are_killed() {
    let folder = Folder::new();
    let mut command = folder.subject(&[], "wait for input");
    let mut running = Running(
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    wait_for_row(&folder, "frame");
    running.signal(libc::SIGKILL);
    // Its input stays open, so only its death can end its output.
    let mut output = running.0.stdout.take().unwrap();
    let reader = std::thread::spawn(move || output.read_to_end(&mut Vec::new()));
    wait_until(|| reader.is_finished());
    assert_eq!(calls(&folder.profile(), "frame"), FRAMES);
}

pub fn it_has_the_terminal_and_ctrl_c_leaves_a_whole_profile() {
    let folder = Folder::new();
    let (terminal, far_end) = blocking::open().unwrap();
    let command = blocking::Command::new(SIGPROF)
        .args(["run", "--", &this_binary()])
        .current_dir(folder.path(""))
        .env_clear()
        .envs([
            ("HOME", folder.home()),
            ("PATH", env::var_os("PATH").unwrap().into()),
        ])
        .env(ROLE, "wait for input");
    let mut running = Running(command.spawn(far_end).unwrap());
    let mut lines = BufReader::new(&terminal).lines().map_while(Result::ok);
    assert_eq!(lines.next().unwrap(), "terminal: true");
    (&terminal).write_all(b"typed\n").unwrap();
    assert!(lines.any(|line| line == "read typed"));
    wait_for_row(&folder, "frame");
    (&terminal).write_all(b"\x03").unwrap();
    assert!(
        Vec::from_iter(lines)
            .iter()
            .any(|line| line.contains("frame"))
    );
    assert_eq!(running.status().signal(), Some(libc::SIGINT));
    assert!(!folder.profile().header.running);
    assert_eq!(folder.files(), ["raw.txt"]);
}
