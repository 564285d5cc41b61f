//! Processes that were given the same output.
#![allow(unsafe_code)]

use std::io::Read;
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io, thread};

use sigprof_core::{Config, instant};

use crate::support::*;

cases! {
    a_child_gets_a_name_beside_its_parents => || family(ChildStarts::DuringSession),
    so_does_a_child_that_starts_after_its_parents_session => || family(ChildStarts::AfterSession),
    so_does_a_later_process_of_a_named_run => || family(ChildStarts::AfterParent),
    a_child_that_outlives_its_parent_puts_that_profile_aside => || family(ChildStarts::AfterParent),
    a_forked_child_does_not_keep_the_name_from_the_next_run => fork_and_linger,
    so_does_a_grandchild_after_a_session_with_another_name => start_a_grandchild,
    a_child_leaves_alone_the_log_that_its_parent_writes_through => start_a_grandchild,
    a_forked_child_can_print_while_its_parent_traces_to_that_stream => fork_and_print,
    so_does_an_unrelated_process_and_it_is_told => hold_the_name,
    a_forked_child_can_start_its_own_session => fork_and_start,
    a_forked_child_is_told_that_it_has_no_session => fork_and_go_on,
    a_fork_never_catches_the_recorder_with_a_lock_held => fork_among_captures,
    a_process_keeps_its_name_from_one_session_to_the_next => two_sessions,
    the_ranks_of_each_launcher_get_files_of_their_own => two_sessions,
}

#[derive(PartialEq)]
enum ChildStarts {
    DuringSession,
    AfterSession,
    AfterParent,
}

fn family(when: ChildStarts) {
    if env::args().len() > 1 {
        io::stdin().read_to_end(&mut Vec::new()).unwrap();
        let _session = session();
        return instant!("younger");
    }
    let mut session = Some(session());
    instant!("elder");
    session.take_if(|_| when == ChildStarts::AfterSession);
    let mut command = Command::new(env::current_exe().unwrap());
    let mut child = command.arg("child").stdin(Stdio::piped()).spawn().unwrap();
    if when == ChildStarts::AfterParent {
        process::exit(0);
    }
    assert!(child.wait().unwrap().success());
}

fn a_child_gets_a_name_beside_its_parents(subject: &Subject) {
    assert_side_by_side(subject, "", &OUTPUTS);
}

fn assert_side_by_side(subject: &Subject, run: &str, outputs: &[(&str, &str)]) {
    for &(mode, output) in outputs {
        succeed(subject.command(mode, output).env("SIGPROF_RUN", run));
        let (stem, extension) = output.split_once('.').unwrap();
        let (parents, others): (Vec<_>, Vec<_>) = subject
            .take_files()
            .into_iter()
            .partition(|(name, _)| name == output);
        let ([(_, parent)], [(beside, child)]) = (&*parents, &*others) else {
            panic!("{parents:?} {others:?}");
        };
        assert!(beside.starts_with(&format!("{stem}.pid")) && beside.ends_with(extension));
        if mode != "log" {
            assert_eq!(fact(parent, "run"), fact(child, "run"));
        }
        for (text, own, other) in [(parent, "elder", "younger"), (child, "younger", "elder")] {
            assert!(
                text.contains(own) && !text.contains(other) && is_whole(output, text),
                "{text}"
            );
        }
    }
}

fn so_does_a_child_that_starts_after_its_parents_session(subject: &Subject) {
    a_child_gets_a_name_beside_its_parents(subject);
}

fn so_does_a_later_process_of_a_named_run(subject: &Subject) {
    assert_side_by_side(subject, "night \\ 7", &OUTPUTS[..3]);
}

fn a_child_that_outlives_its_parent_puts_that_profile_aside(subject: &Subject) {
    succeed(&mut subject.command("accum", "raw.txt"));
    let files = subject.take_files();
    // The child may yet find the lock of a parent that is half way out.
    let holds = |name| files.iter().filter(|it| it.1.contains(name)).count();
    assert_eq!([holds("elder"), holds("younger")], [1, 1]);
}

fn fork_and_linger() {
    let _session = session();
    instant!("elder");
    // SAFETY: as in `fork`.
    if env::args().len() > 1 && unsafe { libc::fork() } == 0 {
        println!("forked");
        io::stdin().read_to_end(&mut Vec::new()).unwrap();
    }
}

fn a_forked_child_does_not_keep_the_name_from_the_next_run(subject: &Subject) {
    let mut first = subject.command("accum", "raw.txt");
    first
        .arg("fork")
        .stdin(Stdio::piped())
        .stderr(Stdio::null());
    let mut first = first.stdout(Stdio::piped()).spawn().unwrap();
    let _keeps_the_child = first.stdin.take();
    first
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 7])
        .unwrap();
    assert!(wait(&mut first).success());
    assert_eq!(succeed(&mut subject.command("accum", "raw.txt")), "");
}

fn start_a_grandchild() {
    if env::args().len() > 1 {
        let _session = session();
        return instant!("younger");
    }
    let first = session();
    instant!("elder");
    drop(first);
    let elsewhere = tempfile::tempdir().unwrap();
    let _second = Config::new()
        .output(elsewhere.path().join("second"))
        .start();
    let mut shell = Command::new("sh");
    shell.args(["-c", "\"$0\" child && true"]);
    let ended = shell.arg(env::current_exe().unwrap()).output();
    assert!(ended.unwrap().status.success());
}

fn so_does_a_grandchild_after_a_session_with_another_name(subject: &Subject) {
    a_child_gets_a_name_beside_its_parents(subject);
}

fn a_child_leaves_alone_the_log_that_its_parent_writes_through(subject: &Subject) {
    let log = std::fs::File::create(subject.path("job.log")).unwrap();
    succeed(subject.command("accum", "job.log").stdout(log));
    assert!(subject.read("job.log").contains("elder"));
    assert_eq!(subject.take_files().len(), 2);
}

fn fork_and_print() {
    let _session = session();
    for _ in 0..300 {
        (0..200).for_each(|_| instant!("work"));
        let mut status = 0;
        // SAFETY: as in `fork`.
        unsafe {
            match libc::fork() {
                0 => {
                    libc::alarm(30);
                    println!("child");
                    libc::_exit(0)
                }
                child => libc::waitpid(child, &raw mut status, 0),
            };
        }
        assert_eq!(status, 0);
    }
}

fn a_forked_child_can_print_while_its_parent_traces_to_that_stream(subject: &Subject) {
    succeed(subject.command("trace", "-").stdout(Stdio::null()));
}

fn hold_the_name() {
    let _session = session();
    io::stdin().read_to_end(&mut Vec::new()).unwrap();
}

fn so_does_an_unrelated_process_and_it_is_told(subject: &Subject) {
    let command = || subject.command("trace", "trace.txt");
    let mut first = command().stdin(Stdio::piped()).spawn().unwrap();
    assert!(eventually(|| subject.path("trace.txt").exists()));
    let said = succeed(&mut command());
    assert!(first.wait().unwrap().success());
    assert!(
        said.contains("trace.txt is in use, so this profile goes to"),
        "{said}"
    );
    assert_eq!(subject.take_files().len(), 2);
}

/// Returns in the child. The parent runs `meanwhile`, and ends as the child did.
fn fork(meanwhile: impl FnOnce()) {
    // SAFETY: the child takes only locks that the C library and sigprof make safe over a fork.
    let (child, mut status) = (unsafe { libc::fork() }, 0);
    if child != 0 {
        meanwhile();
        // SAFETY: the pointer is to an integer.
        unsafe { libc::waitpid(child, &raw mut status, 0) };
        process::exit((status != 0).into());
    }
}

fn fork_and_start() {
    let mut inherited = Some(session());
    instant!("elder");
    let (mut parent_has_finished, mut finishing) = io::pipe().map(|(r, w)| (r, Some(w))).unwrap();
    fork(|| drop((inherited.take(), finishing.take())));
    drop(finishing);
    parent_has_finished.read_to_end(&mut Vec::new()).unwrap();
    let _own = session();
    instant!("younger");
    drop(inherited);
}

fn a_forked_child_can_start_its_own_session(subject: &Subject) {
    a_child_gets_a_name_beside_its_parents(subject);
    assert_eq!(succeed(&mut subject.command("accum", "raw.txt")), "");
}

fn fork_and_go_on() {
    let session = session();
    instant!("elder");
    fork(|| ());
    instant!("younger", detail = || -> String { process::abort() });
    assert_eq!(session.snapshot().rows().count(), 0);
    if env::args().len() > 1 {
        eprintln!("error: {}", session.finish().unwrap_err());
    }
}

fn a_forked_child_is_told_that_it_has_no_session(subject: &Subject) {
    for (arguments, speaker) in [(&[][..], "sigprof"), (&["finish"], "error")] {
        let said = succeed(subject.command("trace", "trace.txt").args(arguments));
        assert!(said.starts_with(&format!("{speaker}: this process has no profiling session")));
        assert_eq!(said.lines().count(), 1, "{said}");
        let files = subject.take_files();
        assert!(
            files.len() == 1 && is_whole(&files[0].0, &files[0].1),
            "{files:?}"
        );
    }
}

fn fork_among_captures() {
    let (_session, stop) = (session(), AtomicBool::new(false));
    let capture = || Config::new().capture(|| instant!("work")).unwrap().1;
    thread::scope(|threads| {
        threads.spawn(|| {
            while !stop.load(Ordering::Relaxed) {
                capture();
                thread::yield_now();
            }
        });
        for _ in 0..50 {
            let mut status = 0;
            // SAFETY: as in `fork`.
            unsafe {
                match libc::fork() {
                    0 => libc::_exit(1 - capture().rows().count() as i32),
                    child => libc::waitpid(child, &raw mut status, 0),
                };
            }
            assert_eq!(status, 0);
        }
        stop.store(true, Ordering::Relaxed);
    });
}

fn a_fork_never_catches_the_recorder_with_a_lock_held(subject: &Subject) {
    succeed(subject.command("accum", "raw.txt").stdout(Stdio::null()));
}

fn two_sessions() {
    for name in ["first", "second"] {
        let _session = session();
        instant!(name);
    }
}

fn a_process_keeps_its_name_from_one_session_to_the_next(subject: &Subject) {
    for _run in 0..2 {
        succeed(&mut subject.command("accum", "raw.txt"));
    }
    let files = subject.take_files();
    assert!(matches!(&*files, [(name, text), _] if name == "raw.txt" && text.contains("second")));
}

fn the_ranks_of_each_launcher_get_files_of_their_own(subject: &Subject) {
    let launchers = ["PMI_ID", "PALS_RANKID", "MV2_COMM_WORLD_RANK"];
    for (rank, variable) in launchers.into_iter().enumerate() {
        let in_a_batch_script = [("SLURM_PROCID", "0"), ("SLURM_NTASKS", "1")];
        let mut command = subject.command("accum", "raw.txt");
        succeed(
            command
                .envs(in_a_batch_script)
                .env(variable, rank.to_string()),
        );
    }
    succeed(subject.command("accum", "raw.txt").env("SLURM_PROCID", "0"));
    let mut names = Vec::from_iter(subject.take_files().into_iter().map(|(name, _)| name));
    names.retain(|name| !name.ends_with(".old"));
    assert_eq!(names, ["raw.0.txt", "raw.1.txt", "raw.2.txt", "raw.txt"]);
}
