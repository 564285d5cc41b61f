//! Outputs that are standard streams and named pipes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::process::{self, Command, Stdio};

use sigprof_core::{Session, instant, scope};

use crate::support::*;

const CALLS: usize = 3000;

cases! {
    a_redirected_stream_is_written_through_whatever_it_is_called => print_around_a_session,
    a_thread_can_exit_with_the_streams_locked => exit_with_the_streams_locked,
    a_trace_and_the_programs_lines_do_not_tear_one_another => print_while_tracing,
    a_reader_that_leaves_does_not_kill_the_program => outlast_the_reader,
    a_named_pipe_that_nobody_opens_is_given_up_on => work,
    so_is_one_that_is_opened_and_not_read => work,
    a_named_pipe_can_get_its_reader_late => work,
    standard_output_is_waited_for_and_the_wait_is_explained => || drop(session_with_calls()),
}

fn print_around_a_session() {
    println!("before");
    let session = session();
    instant!("work");
    session.finish().unwrap();
    println!("after");
}

fn a_redirected_stream_is_written_through_whatever_it_is_called(subject: &Subject) {
    symlink("/proc/self/fd/1", subject.path("stdout")).unwrap();
    symlink("stdout", subject.path("indirect")).unwrap();
    for (mode, output) in [
        ("accum", "stdout"),
        ("trace", "indirect"),
        ("accum", "job.log"),
    ] {
        let mut log = File::create(subject.path("job.log")).unwrap();
        writeln!(log, "yesterday").unwrap();
        succeed(
            subject
                .command(mode, output)
                .env("SIGPROF_FLUSH", "0.001")
                .stdout(log),
        );
        let text = subject.read("job.log");
        assert!(
            text.starts_with("yesterday\nbefore\n# format: sigprof 1\n"),
            "{text}"
        );
        assert!(text.ends_with("\n# end\nafter\n"), "{text}");
        assert_eq!(text.matches("\n# format").count(), 1);
    }
    assert!(subject.path("stdout").is_symlink());
}

fn exit_with_the_streams_locked() {
    let _locks = (io::stdout().lock(), io::stderr().lock());
    let _session = session();
    instant!("work");
    std::thread::sleep(std::time::Duration::from_millis(50));
    process::exit(0);
}

fn a_thread_can_exit_with_the_streams_locked(subject: &Subject) {
    for mode in ["accum", "trace", "log"] {
        let out = File::create(subject.path("out")).unwrap();
        succeed(subject.command(mode, "-").stdout(out));
        assert!(subject.read("out").contains("work"));
        assert!(succeed(&mut subject.command(mode, "")).contains("work"));
    }
}

fn print_while_tracing() {
    let _session = session();
    for _ in 0..CALLS {
        (0..10).for_each(|_| instant!("work"));
        println!("pulse done");
    }
}

fn a_trace_and_the_programs_lines_do_not_tear_one_another(subject: &Subject) {
    let out = subject.command("log", "-").output().unwrap().stdout;
    let text = String::from_utf8(out).unwrap();
    let count = |line| text.lines().filter(|it| *it == line).count();
    assert_eq!([count("pulse done"), count("work")], [CALLS, 10 * CALLS]);
}

#[allow(unsafe_code)]
fn outlast_the_reader() {
    // SAFETY: it installs no handler. This is how a C program starts.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let _session = session();
    instant!("work");
    io::read_to_string(io::stdin()).unwrap();
}

fn a_reader_that_leaves_does_not_kill_the_program(subject: &Subject) {
    make_pipe(subject);
    let mut command = subject.command("trace", "pipe");
    let command = command.stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut reader = BufReader::new(File::open(subject.path("pipe")).unwrap()).lines();
    assert!(reader.any(|line| line.unwrap().starts_with("1 : work")));
    drop((reader, child.stdin.take()));
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
}

/// Its trace is more than a pipe holds.
fn session_with_calls() -> Session {
    let session = session();
    for _ in 0..CALLS {
        scope!("work");
    }
    session
}

fn work() {
    let _session = session_with_calls();
    println!("done");
}

fn make_pipe(subject: &Subject) {
    assert!(
        Command::new("mkfifo")
            .arg(subject.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
}

fn assert_gives_up(subject: &Subject, mode: &str) {
    let said = succeed(subject.command(mode, "pipe").stdout(Stdio::null()));
    assert!(said.contains("pipe: nobody is reading it"), "{said}");
    assert!(
        said.contains("this profile was not stored") && said.contains("work"),
        "{said}"
    );
}

fn a_named_pipe_that_nobody_opens_is_given_up_on(subject: &Subject) {
    make_pipe(subject);
    assert_gives_up(subject, "accum");
}

fn so_is_one_that_is_opened_and_not_read(subject: &Subject) {
    make_pipe(subject);
    let _idle = File::options()
        .read(true)
        .write(true)
        .open(subject.path("pipe"))
        .unwrap();
    assert_gives_up(subject, "trace");
}

fn a_named_pipe_can_get_its_reader_late(subject: &Subject) {
    make_pipe(subject);
    let out = File::create(subject.path("out")).unwrap();
    let mut child = subject
        .command("trace", "pipe")
        .stdout(out)
        .spawn()
        .unwrap();
    assert!(eventually(|| subject.read("out") == "done\n"));
    let text = fs::read_to_string(subject.path("pipe")).unwrap();
    assert!(wait(&mut child).success() && is_whole("pipe", &text));
    assert_eq!(
        text.lines().filter(|line| !line.starts_with('#')).count(),
        2 * CALLS
    );
}

fn standard_output_is_waited_for_and_the_wait_is_explained(subject: &Subject) {
    let (mut command, said) = (subject.command("trace", "-"), subject.path("said"));
    command
        .stdout(Stdio::piped())
        .stderr(File::create(said).unwrap());
    let child = command.spawn().unwrap();
    let is_explained = eventually(|| subject.read("said").contains("read from standard output"));
    let text = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(is_explained && is_whole("-", &text));
}
