//! The file that a run leaves, and what its report says.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::subject::{FRAMES, ROLE};
use crate::support::{
    Folder, Running, calls, says, succeed, text, this_binary, wait_for_row, wait_until,
};

pub fn the_processes_of_a_script_make_one_file() {
    let folder = Folder::new();
    let script = [
        "sh",
        "-c",
        r#""$0"; cd /; "$0" | cat; exec "$0""#,
        &this_binary(),
    ];
    succeed(folder.under_run(&[], &script).env(ROLE, "no session"));
    assert_eq!(folder.files(), ["raw.txt"]);
    assert_eq!(calls(&folder.profile(), "frame"), 3 * FRAMES);
    assert!(says(&folder.profile(), "3 processes"));
}

pub fn a_running_program_can_be_watched() {
    let folder = Folder::new();
    let mut command = folder.under_run(&[], &["sh", "-c", r#""$0"; true"#, &this_binary()]);
    command.env(ROLE, "wait for input").stdin(Stdio::piped());
    let mut running = Running(
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    wait_for_row(&folder, "frame");
    let earlier = folder.profile();
    wait_until(|| folder.profile().header.run_ticks > earlier.header.run_ticks);
    assert!(earlier.header.running && folder.profile().since(&earlier).is_some());
    assert!(running.status().success());
    assert!(!folder.profile().header.running);
}

pub fn the_last_profile_is_kept() {
    let folder = Folder::new();
    succeed(&mut folder.subject(&[], "no session"));
    succeed(&mut folder.under_run(&[], &["true"]));
    assert_eq!(folder.files(), ["raw.txt", "raw.txt.old"]);
    assert_eq!(folder.profile().rows().len(), 0);
    let old = sigprof_report::load(folder.path("raw.txt.old")).unwrap();
    assert_eq!(calls(&old, "frame"), FRAMES);
}

pub fn a_trace_has_every_call() {
    for name in ["trace.txt", "trace.json"] {
        for (script, processes) in [(r#""$0"; true"#, 1), (r#""$0"; "$0""#, 2)] {
            let folder = Folder::new();
            let words = ["sh", "-c", script, &this_binary()];
            succeed(
                folder
                    .under_run(&["--trace", "-o", name], &words)
                    .env(ROLE, "no session"),
            );
            assert_eq!(folder.files(), [name]);
            let reader = [
                env!("CARGO_BIN_EXE_fmt-profile"),
                name,
                "--view=events",
                "--format=csv",
            ];
            let events = text(&succeed(&mut folder.command(&reader)).stdout);
            let events = events.lines().filter(|line| line.contains("frame"));
            assert_eq!(events.count() as u64, processes * FRAMES);
        }
    }
}

pub fn each_rank_has_a_file_and_the_first_reports() {
    let folder = Folder::new();
    for rank in ["0", "1"] {
        let mut command = folder.subject(&[], "no session");
        let output = succeed(command.env("PMI_RANK", rank).env("PMI_SIZE", "2"));
        assert_eq!(text(&output.stderr).contains("frame"), rank == "0");
    }
    assert_eq!(folder.files(), ["raw.0.txt", "raw.1.txt"]);
    let both = sigprof_report::load(folder.path("")).unwrap();
    assert_eq!(calls(&both, "frame"), 2 * FRAMES);
}

pub fn a_process_that_is_left_running_keeps_its_folder() {
    let folder = Folder::new();
    let script = r#"exec 3<&0; "$0" <&3 >/dev/null 2>&1 &"#;
    let mut command = folder.under_run(&[], &["sh", "-c", script, &this_binary()]);
    command.env(ROLE, "wait for input").stdin(Stdio::piped());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let input = child.stdin.take();
    let errors = text(&child.wait_with_output().unwrap().stderr);
    let parts = folder.files().remove(0);
    assert!(
        errors.contains("left processes running") && errors.contains(&parts),
        "{errors}"
    );
    drop(input);
    wait_until(|| {
        let left = sigprof_report::load(folder.path(&parts));
        left.is_ok_and(|it| calls(&it, "frame") == FRAMES && !it.header.running)
    });
}

pub fn the_report_says_when_nothing_was_wrapped() {
    let folder = Folder::new();
    let output = succeed(&mut folder.under_run(&[], &["true"]));
    assert!(text(&output.stderr).contains("No call of FFTW, VOLK or BLAS could be wrapped"));
    assert!(says(&folder.profile(), "could be wrapped"));
}

pub fn a_program_that_cannot_be_started_is_an_error_that_changes_no_file() {
    let folder = Folder::new();
    fs::write(folder.path("raw.txt"), "yesterday's").unwrap();
    let mut bad_setting = folder.under_run(&[], &["touch", "ran"]);
    bad_setting.env("SIGPROF_FLUSH", "often");
    for (mut command, status, words) in [
        (
            folder.under_run(&[], &["no-such-program"]),
            127,
            "cannot start no-such-program: No such",
        ),
        (
            folder.under_run(&[], &["./raw.txt"]),
            126,
            "cannot start ./raw.txt: Permission denied",
        ),
        (
            folder.under_run(&["-o", "no/raw.txt"], &["touch", "ran"]),
            2,
            "no/raw.txt",
        ),
        (bad_setting, 2, "SIGPROF_FLUSH"),
    ] {
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{command:?}");
        assert!(
            text(&output.stderr).contains(words),
            "{}",
            text(&output.stderr)
        );
        assert_eq!(folder.files(), ["raw.txt"]);
        assert_eq!(fs::read(folder.path("raw.txt")).unwrap(), b"yesterday's");
    }
}

pub fn the_wrappers_go_where_no_other_user_can_write() {
    let folder = Folder::new();
    let run = || {
        folder
            .under_run(&[], &["printenv", "LD_PRELOAD"])
            .output()
            .unwrap()
    };
    let library = || text(&run().stdout).trim().to_owned();
    let open_to_all = |path| fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();

    let (cached, cache) = (library(), folder.home().join(".cache"));
    assert!(cached.starts_with(cache.to_str().unwrap()), "{cached}");
    let whole = fs::read(&cached).unwrap();
    fs::remove_file(&cached).unwrap();
    fs::write(&cached, "spoiled").unwrap();
    assert!(fs::read(library()).unwrap() == whole);

    open_to_all(cache);
    assert!(library().starts_with(folder.home().join("sigprof-").to_str().unwrap()));
    open_to_all(folder.home());
    assert_eq!(run().status.code(), Some(2));
    assert!(text(&run().stderr).contains("another user can write to"));
}
