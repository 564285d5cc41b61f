//! The recorder leaves the program its descriptors, its core and its priority.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io::Write;
use std::{env, mem};

use sigprof_core::instant;

use crate::support::*;

cases! {
    files_that_get_our_descriptors_numbers_are_left_alone => close_all_and_open_own,
    a_limit_on_file_size_is_an_error_and_no_signal => limit_file_size,
    our_threads_take_neither_the_programs_core_nor_its_priority => start_in_real_time,
}

fn close_all_and_open_own() {
    let session = session();
    instant!("before");
    let output = env::var("SIGPROF_OUTPUT").unwrap();
    assert!(eventually(|| fs::read_to_string(&output)
        .unwrap()
        .contains("before")));
    // SAFETY: no file of this program's is open.
    (3..100).for_each(|number| _ = unsafe { libc::close(number) });
    let own = Vec::from_iter((3..100).map(|number| File::create(format!("own {number}")).unwrap()));
    instant!("after");
    session.finish().unwrap();
    for mut file in own {
        file.write_all(b"mine").unwrap();
    }
}

fn files_that_get_our_descriptors_numbers_are_left_alone(subject: &Subject) {
    for (mode, output) in OUTPUTS {
        succeed(&mut subject.command(mode, output));
        for (name, text) in subject.take_files() {
            match name == output {
                true => assert!(is_whole(output, &text) && text.contains("after"), "{text}"),
                false => assert_eq!(text, "mine"),
            }
        }
    }
}

fn limit_file_size() {
    let session = session();
    (0..1000).for_each(|track| instant!(format!("track {track}")));
    let limit = libc::rlimit {
        rlim_cur: 1,
        rlim_max: 1,
    };
    // SAFETY: the pointer is to a limit.
    unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &raw const limit) };
    eprintln!("{}", session.finish().unwrap_err());
}

fn a_limit_on_file_size_is_an_error_and_no_signal(subject: &Subject) {
    assert!(succeed(&mut subject.command("accum", "raw.txt")).contains("File too large"));
}

fn cores_of(thread: libc::pid_t) -> Vec<usize> {
    // SAFETY: a set is valid when zeroed, and its size is given.
    unsafe {
        let mut cores = mem::zeroed();
        libc::sched_getaffinity(thread, size_of_val(&cores), &raw mut cores);
        Vec::from_iter((0..1024).filter(|&core| libc::CPU_ISSET(core, &cores)))
    }
}

/// Without privileges it keeps its policy, and only its core is put to the test.
fn start_in_real_time() {
    let policy: i32 = env::args().nth(1).unwrap().parse().unwrap();
    let (cores, is_deadline) = (cores_of(0), policy == libc::SCHED_DEADLINE);
    // SAFETY: both structures are valid when zeroed, and their sizes are given.
    let own_policy = unsafe {
        let (mut one, mut wanted): (_, libc::sched_attr) = (mem::zeroed(), mem::zeroed());
        (wanted.size, wanted.sched_policy) = (size_of_val(&wanted) as u32, policy as u32);
        if is_deadline {
            (wanted.sched_runtime, wanted.sched_deadline) = (2_000_000, 10_000_000);
        } else {
            wanted.sched_priority = 1;
            libc::CPU_SET(cores[0], &mut one);
            libc::sched_setaffinity(0, size_of_val(&one), &raw const one);
        }
        libc::syscall(libc::SYS_sched_setattr, 0, &raw const wanted, 0);
        libc::sched_getscheduler(0)
    };
    let _session = session();
    let tasks = fs::read_dir("/proc/self/task").unwrap().flatten();
    let threads = Vec::from_iter(tasks.map(|it| it.file_name().to_str().unwrap().parse().unwrap()));
    // SAFETY: the call takes no pointer.
    let policy_of = |thread| unsafe { libc::sched_getscheduler(thread) };
    assert!(threads.len() > 1 && policy_of(0) == own_policy);
    let has_choice = !is_deadline && cores[1..].iter().any(|core| cores_of(1).contains(core));
    for &ours in &threads[1..] {
        assert_eq!(policy_of(ours), libc::SCHED_BATCH);
        assert!(!has_choice || !cores_of(ours).contains(&cores[0]));
    }
}

fn our_threads_take_neither_the_programs_core_nor_its_priority(subject: &Subject) {
    for policy in [libc::SCHED_FIFO, libc::SCHED_DEADLINE] {
        succeed(subject.command("accum", "raw.txt").arg(policy.to_string()));
    }
}
