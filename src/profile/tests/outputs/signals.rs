//! Signals that ask a program to end.
#![allow(unsafe_code)]

use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, mem, process, ptr, thread};

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM, sighandler_t};
use sigprof_core::{Session, instant, scope};

use crate::support::*;

const FRAMES: usize = 130;

cases! {
    a_signal_leaves_every_frame_and_still_ends_the_program => frames_and_signal,
    so_does_one_that_interrupts_the_allocator => allocate_until_signal,
    so_does_one_that_interrupts_the_last_write => signal_while_finishing,
    so_does_one_while_nobody_reads_the_output => fill_the_pipe_and_signal,
    a_program_finds_the_default_as_it_starts_and_after_its_session => look_at_the_handler,
    a_signal_that_is_ignored_stays_so => ignore_a_signal,
    a_handler_that_calls_the_one_it_replaced_keeps_the_program_alive => chain_handlers,
    a_forked_child_is_ended_by_its_own_signal => signal_a_forked_child,
}

fn handler_of(signal: i32) -> sighandler_t {
    // SAFETY: an action is valid when zeroed, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        action.sa_sigaction
    }
}

fn set_handler(signal: i32, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the handlers here only use atomics, and call the one that they replaced.
    unsafe { libc::signal(signal, handler) }
}

/// A shell has a job in the background ignore Ctrl-C, and `nohup` has it ignore a hang-up.
fn session_that_catches(signal: i32) -> Session {
    set_handler(signal, SIG_DFL);
    let session = session();
    instant!("start");
    assert!(eventually(|| handler_of(signal) != SIG_DFL));
    session
}

fn frames_and_signal() {
    let signal = env::args().nth(1).unwrap().parse().unwrap();
    let _session = session_that_catches(signal);
    (0..FRAMES).for_each(|frame| instant!(format!("frame {frame}")));
    scope!("stuck");
    send(signal, process::id());
    thread::sleep(Duration::from_secs(60));
}

fn a_signal_leaves_every_frame_and_still_ends_the_program(subject: &Subject) {
    let signals = [SIGINT, SIGTERM, SIGHUP].into_iter().cycle();
    for ((mode, output), signal) in OUTPUTS.into_iter().zip(signals) {
        let mut command = subject.command(mode, output);
        let status = command.arg(signal.to_string()).status().unwrap();
        assert_eq!(status.signal(), Some(signal));
        let text = subject.read(output);
        assert!(
            is_whole(output, &text) && !text.contains("# running"),
            "{text}"
        );
        assert!(text.contains(&format!("frame {}", FRAMES - 1)) && text.contains("stuck"));
    }
    let unstored = subject.command("accum", "").arg("2").output().unwrap();
    assert!(String::from_utf8_lossy(&unstored.stderr).contains("stuck"));
}

/// These blocks are too large for a thread's cache, so the allocator is nearly always locked.
pub fn allocate_for_ever() -> ! {
    let mut blocks = vec![Vec::<u8>::new(); 64];
    for round in 0_usize.. {
        blocks[round * 7 % 64] = black_box(Vec::with_capacity(2000 + round * 997 % 60_000));
    }
    unreachable!()
}

fn allocate_until_signal() {
    let _session = session_that_catches(SIGTERM);
    (0..20_000).for_each(|frame| instant!(format!("frame {frame}")));
    fs::write("ready", "").unwrap();
    allocate_for_ever();
}

fn so_does_one_that_interrupts_the_allocator(subject: &Subject) {
    for _ in 0..3 {
        let mut child = subject.command("accum", "raw.txt").spawn().unwrap();
        assert!(eventually(|| subject.path("ready").exists()));
        send(SIGTERM, child.id());
        assert_eq!(wait(&mut child).signal(), Some(SIGTERM));
        assert!(subject.read("raw.txt").contains("\nframe 19999 : "));
        subject.take_files();
    }
}

fn signal_while_finishing() {
    let session = session_that_catches(SIGTERM);
    (0..2000).for_each(|frame| instant!(format!("frame {frame}")));
    let delay = Duration::from_millis(env::args().nth(1).unwrap().parse().unwrap());
    thread::spawn(move || {
        thread::sleep(delay);
        send(SIGTERM, process::id());
    });
    drop(session);
    thread::sleep(Duration::from_secs(600));
}

fn so_does_one_that_interrupts_the_last_write(subject: &Subject) {
    for delay in ["0", "5", "10", "20", "40"] {
        let mut child = subject
            .command("accum", "raw.txt")
            .arg(delay)
            .spawn()
            .unwrap();
        assert_eq!(wait(&mut child).signal(), Some(SIGTERM));
        assert!(subject.read("raw.txt").contains("\nframe 1999 : "));
    }
}

fn fill_the_pipe_and_signal() {
    let _session = session_that_catches(SIGTERM);
    (0..20_000).for_each(|_| instant!("frame"));
    send(SIGTERM, process::id());
    thread::sleep(Duration::from_secs(600));
}

fn so_does_one_while_nobody_reads_the_output(subject: &Subject) {
    let mut command = subject.command("trace", "-");
    command
        .stdout(process::Stdio::piped())
        .stderr(process::Stdio::null());
    assert_eq!(wait(&mut command.spawn().unwrap()).signal(), Some(SIGTERM));
}

fn look_at_the_handler() {
    set_handler(SIGINT, SIG_DFL);
    let idle = session();
    thread::sleep(Duration::from_millis(300));
    assert_eq!(handler_of(SIGINT), SIG_DFL);
    drop(idle);
    drop(session_that_catches(SIGINT));
    assert_eq!(handler_of(SIGINT), SIG_DFL);
}

fn a_program_finds_the_default_as_it_starts_and_after_its_session(subject: &Subject) {
    succeed(&mut subject.command("accum", "raw.txt"));
}

fn ignore_a_signal() {
    set_handler(SIGINT, SIG_IGN);
    let _session = session_that_catches(SIGTERM);
    assert_eq!(handler_of(SIGINT), SIG_IGN);
}

fn a_signal_that_is_ignored_stays_so(subject: &Subject) {
    succeed(&mut subject.command("accum", "raw.txt"));
}

fn chain_handlers() {
    static REPLACED: AtomicUsize = AtomicUsize::new(0);
    static HAS_COME: AtomicBool = AtomicBool::new(false);
    extern "C" fn handle(signal: i32) {
        // SAFETY: it is the address of the handler that this one replaced.
        let replaced: extern "C" fn(i32) =
            unsafe { mem::transmute(REPLACED.load(Ordering::SeqCst)) };
        replaced(signal);
        HAS_COME.store(true, Ordering::SeqCst);
    }
    let (session, ours) = (
        session_that_catches(SIGTERM),
        handle as extern "C" fn(i32) as _,
    );
    REPLACED.store(set_handler(SIGTERM, ours), Ordering::SeqCst);
    send(SIGTERM, process::id());
    assert!(eventually(|| HAS_COME.load(Ordering::SeqCst)));
    instant!("afterwards");
    drop(session);
    assert_eq!(handler_of(SIGTERM), ours);
}

fn a_handler_that_calls_the_one_it_replaced_keeps_the_program_alive(subject: &Subject) {
    succeed(&mut subject.command("accum", "raw.txt"));
    assert!(subject.read("raw.txt").contains("afterwards"));
}

fn signal_a_forked_child() {
    let _session = session_that_catches(SIGTERM);
    let mut status = 0;
    // SAFETY: the child makes only system calls, and the pointer is to an integer.
    unsafe {
        match libc::fork() {
            0 => libc::_exit(libc::raise(SIGTERM)),
            child => libc::waitpid(child, &raw mut status, 0),
        };
    }
    assert_eq!(libc::WTERMSIG(status), SIGTERM);
    instant!("afterwards");
}

fn a_forked_child_is_ended_by_its_own_signal(subject: &Subject) {
    a_handler_that_calls_the_one_it_replaced_keeps_the_program_alive(subject);
}
