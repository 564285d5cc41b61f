//! The ways in which a thread can be made to stall.

use std::hint::{black_box, spin_loop};
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Stall {
    pub frame: usize,
    pub place: &'static str,
    pub reason: &'static str,
    pub length: Duration,
}

/// Threads that spin until the moment that they are sent. They share one processor with the thread
/// that made them, and with those that it makes later.
pub struct Rivals(Vec<Sender<Instant>>);

impl Stall {
    pub fn happen(self, rivals: &Rivals) {
        let end = Instant::now() + self.length;
        if self.reason == "preempted" {
            rivals.0.iter().for_each(|rival| rival.send(end).unwrap());
        }
        while Instant::now() < end {
            match self.reason {
                "blocked" => thread::sleep(self.length),
                "computing" => spin_until(end),
                "page faults" => touch_fresh_pages(),
                _ => thread::yield_now(),
            }
        }
    }
}

impl Rivals {
    #[expect(unsafe_code)]
    pub fn new() -> Self {
        // SAFETY: A set of zeros is valid and empty, and the size given is that of the set.
        let status = unsafe {
            let mut only_this: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut only_this);
            libc::sched_setaffinity(0, size_of_val(&only_this), &only_this)
        };
        assert_eq!(status, 0);
        let rival = |_| {
            let (sender, ends) = channel();
            thread::spawn(move || ends.into_iter().for_each(spin_until));
            sender
        };
        Self((0..3).map(rival).collect())
    }
}

pub fn spin_until(end: Instant) {
    while Instant::now() < end {
        spin_loop();
    }
}

fn touch_fresh_pages() {
    // Allocators take so large a block straight from the system, and give it straight back.
    let mut block = vec![0_u8; 40 << 20];
    (block.iter_mut().step_by(4096).take(2000)).for_each(|byte| *byte = 1);
    black_box(block);
}

pub fn time_passed_over() -> Duration {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    Duration::from_nanos(counts.split(' ').nth(1).unwrap().parse().unwrap())
}
