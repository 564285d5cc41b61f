//! Stalls of every kind, planted at seeded places in a program that runs on the real clock.

use std::hint::{black_box, spin_loop};
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use sigprof_core::{Config, Profile, scope};

use crate::support::{Folder, json};

const BUDGET: Duration = Duration::from_millis(10);
const FRAMES: usize = 9;
const PLACES: [&str; 6] = ["frame", "form", "compress", "fft", "window", "detect"];
const REASONS: [&str; 4] = ["blocked", "computing", "page faults", "preempted"];

#[derive(Clone, Copy, Debug)]
struct Stall {
    frame: usize,
    place: &'static str,
    reason: &'static str,
    length: Duration,
}

/// What really happened, by measurements that the profiler has no part in.
#[derive(Default)]
struct Truth {
    stalled: Duration,
    /// The part of that in which the thread was ready to run, and another ran.
    passed_over: Duration,
    /// All other time, of all frames.
    rest: Duration,
}

/// Threads on this thread's processor that spin until the moment that they are sent.
struct Rivals(Vec<Sender<Instant>>);

#[test]
#[ignore = "runs in real time for some seconds"]
fn at_least_95_of_100_planted_stalls_get_their_culprit_and_reason() {
    let (mut random, folder) = (fastrand::Rng::with_seed(11), Folder::new());
    let rivals = Rivals::new();
    let (mut wrong, mut repeated, mut crowded) = (Vec::new(), 0, 0);
    for _ in 0..100 {
        let stall = Stall {
            frame: random.usize(..FRAMES),
            place: PLACES[random.usize(..PLACES.len())],
            reason: REASONS[random.usize(..REASONS.len())],
            length: Duration::from_millis(random.u64(20..50)),
        };
        // A busy machine plants stalls of its own. A run in which those rival ours is repeated,
        // whatever the profiler makes of it.
        let mut runs = (0..50)
            .map(|_| run_frames(stall, &rivals))
            .inspect(|_| repeated += 1);
        let (profile, truth) = (runs.find(|(_, truth)| truth.rest < truth.stalled / 2))
            .expect("the machine is too busy to tell any stall from the rest");
        let is_crowded = stall.reason != "preempted" && truth.passed_over > truth.stalled / 3;
        crowded += usize::from(is_crowded);

        profile.save(folder.path("raw.txt")).unwrap();
        let rows = json("", &[&folder.path("raw.txt"), "--view", "overruns"]).rows();
        let worst = &rows[0];
        let is_right = worst["detail"] == format!("frame {}", stall.frame)
            && worst["culprit"].as_array().unwrap().last().unwrap() == stall.place
            && (worst["reason"] == stall.reason || (is_crowded && worst["reason"] == "preempted"));
        if !is_right {
            let system = profile.diagnoses()[0].overrun.system;
            wrong.push(format!("{stall:?} gave {worst} from {system:?}"));
        }
    }
    println!(
        "{} of 100 right; {} runs repeated; {crowded} stalls were also preempted for over a third \
         of their time, and may be called that\n{}",
        100 - wrong.len(),
        repeated - 100,
        wrong.join("\n")
    );
    assert!(wrong.len() <= 5);
}

fn run_frames(stall: Stall, rivals: &Rivals) -> (Profile, Truth) {
    let mut truth = Truth::default();
    let mut work = |frame, place| {
        spin_until(Instant::now() + Duration::from_micros(100));
        if (frame, place) == (stall.frame, stall.place) {
            let (start, before) = (Instant::now(), time_passed_over());
            stall.happen(rivals);
            (truth.passed_over, truth.stalled) = (time_passed_over() - before, start.elapsed());
        }
    };
    let frames = || {
        let start = Instant::now();
        for frame in 0..FRAMES {
            scope!(
                "frame",
                budget = BUDGET,
                detail = move || format!("frame {frame}")
            );
            work(frame, "frame");
            for stage in ["form", "compress", "detect"] {
                scope!(stage);
                work(frame, stage);
                for step in ["window", "fft"]
                    .into_iter()
                    .filter(|_| stage == "compress")
                {
                    scope!(step);
                    work(frame, step);
                }
            }
        }
        start.elapsed()
    };
    let (all, profile) = Config::new().capture(frames).unwrap();
    truth.rest = all - truth.stalled;
    (profile, truth)
}

impl Stall {
    fn happen(self, rivals: &Rivals) {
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
    fn new() -> Self {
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

fn spin_until(end: Instant) {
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

fn time_passed_over() -> Duration {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    Duration::from_nanos(counts.split(' ').nth(1).unwrap().parse().unwrap())
}
