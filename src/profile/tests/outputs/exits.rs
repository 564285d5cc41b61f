//! Programs that are ended by a signal, or by one thread while others are busy.
#![allow(unsafe_code)]

use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use sigprof_core::{Config, instant, scope};

use crate::support::*;

const ROWS: usize = 20_000;

cases! {
    a_kill_leaves_a_profile_with_no_flush_asked_for => hang,
    a_signal_that_the_program_waits_for_is_left_to_it => wait_for_a_signal,
    an_exit_waits_for_the_thread_that_is_finishing => exit_during_finish,
    an_exit_among_captures_leaves_every_file_whole => exit_among_captures,
    a_handler_can_exit_while_its_thread_allocates => exit_from_a_handler,
}

fn hang() {
    let _session = session();
    scope!("stuck");
    loop {
        thread::park();
    }
}

fn a_kill_leaves_a_profile_with_no_flush_asked_for(subject: &Subject) {
    let mut child = subject.command("accum", "raw.txt").spawn().unwrap();
    let is_written = eventually(|| subject.read("raw.txt").contains("\nstuck : "));
    let first = subject.read("raw.txt");
    let is_renewed = eventually(|| subject.read("raw.txt") != first);
    send(libc::SIGKILL, child.id());
    assert_eq!(wait(&mut child).signal(), Some(libc::SIGKILL));
    let files = subject.take_files();
    assert!(is_written && is_renewed && is_whole("raw.txt", &files.last().unwrap().1));
}

fn wait_for_a_signal() {
    let _session = session();
    // SAFETY: the pointers are to a signal set, which is valid when zeroed, and an integer.
    unsafe {
        let (mut signals, mut received) = (std::mem::zeroed(), 0);
        libc::sigaddset(&raw mut signals, libc::SIGTERM);
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const signals, std::ptr::null_mut());
        thread::sleep(Duration::from_millis(20));
        send(libc::SIGTERM, process::id());
        libc::sigwait(&raw const signals, &raw mut received);
    }
}

fn a_signal_that_the_program_waits_for_is_left_to_it(subject: &Subject) {
    for (mode, output) in OUTPUTS {
        succeed(&mut subject.command(mode, output));
    }
}

fn exit_during_finish() {
    static IS_FINISHING: AtomicBool = AtomicBool::new(false);
    let session = session();
    (0..ROWS).for_each(|track| instant!(format!("track {track}")));
    thread::spawn(|| {
        IS_FINISHING.store(true, Ordering::Relaxed);
        session.finish()
    });
    eventually(|| IS_FINISHING.load(Ordering::Relaxed));
    process::exit(0);
}

fn an_exit_waits_for_the_thread_that_is_finishing(subject: &Subject) {
    for (mode, output) in OUTPUTS {
        succeed(&mut subject.command(mode, output));
        let [(_, text)] = &*subject.take_files() else {
            panic!("not one file");
        };
        assert!(is_whole(output, text) && text.contains(&format!("track {}", ROWS - 1)));
    }
}

fn exit_among_captures() {
    let _session = session();
    instant!("work");
    for number in 0..3 {
        let config = Config::new().output(format!("{number}.json"));
        thread::spawn(move || {
            loop {
                config.clone().capture(|| instant!("work")).unwrap();
            }
        });
    }
    thread::sleep(Duration::from_millis(5));
    process::exit(0);
}

fn an_exit_among_captures_leaves_every_file_whole(subject: &Subject) {
    for _ in 0..30 {
        succeed(&mut subject.command("accum", "raw.txt"));
        assert!(subject.read("raw.txt").contains("\nwork : "));
        for (name, text) in subject.take_files() {
            assert!(
                is_whole(name.trim_end_matches(".old"), &text),
                "{name}: {text}"
            );
        }
    }
}

fn exit_from_a_handler() {
    extern "C" fn exit(_: i32) {
        process::exit(0);
    }
    let _session = session();
    instant!("work");
    // SAFETY: a handler may not exit, but C programs do. The other call takes no pointer.
    unsafe {
        libc::signal(libc::SIGALRM, exit as extern "C" fn(i32) as _);
        libc::alarm(1);
    }
    crate::signals::allocate_for_ever();
}

fn a_handler_can_exit_while_its_thread_allocates(subject: &Subject) {
    succeed(&mut subject.command("accum", "raw.txt"));
    let text = subject.read("raw.txt");
    assert!(is_whole("raw.txt", &text) && text.contains("\nwork : "));
}
