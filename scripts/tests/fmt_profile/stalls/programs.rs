//! The programs that stalls are planted in. Each keeps its own log of the truth.

use std::sync::mpsc::channel;
use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use sigprof_core::{Config, Context, Flow, Profile, scope};

use super::stall::{Rivals, Stall, spin_until, time_passed_over};

pub const FRAMES: usize = 9;
const BUDGET: Duration = Duration::from_millis(20);

/// What the long step of every third frame takes.
const CALIBRATION: Duration = Duration::from_millis(50);

/// The time from one flow to the next.
const PERIOD: Duration = Duration::from_millis(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    OneThread,
    /// Three workers each take longer too, and by more in sum.
    Pool,
    Queue,
    Lock,
    Periodic,
    /// Another scope of the same frame stalls for half as long.
    TwoCauses,
}

/// What really happened, by measurements that the profiler has no part in.
#[derive(Debug, Default)]
pub struct Truth {
    pub stalled: Duration,
    /// The part of that in which the thread was ready to run, and another ran.
    pub passed_over: Duration,
    /// The most that any frame took besides what it was meant to.
    unplanned: Duration,
    /// How many frames in a row were late, from the one that stalled.
    pub held_up: u64,
}

pub struct Trial<'a> {
    program: Program,
    stall: Stall,
    rivals: &'a Rivals,
    /// Brings a thread into the capture.
    top_level: Context,
    truth: Mutex<Truth>,
}

impl Program {
    pub const ALL: [Self; 6] = [
        Self::OneThread,
        Self::Pool,
        Self::Queue,
        Self::Lock,
        Self::Periodic,
        Self::TwoCauses,
    ];

    pub fn places(self) -> Vec<&'static str> {
        match self {
            Self::Lock => vec!["detect"],
            Self::Pool => vec!["beam", "beam", "fft", "detect"],
            Self::Queue | Self::TwoCauses => vec!["compress", "window", "fft", "detect"],
            Self::OneThread | Self::Periodic => {
                vec!["frame", "form", "compress", "window", "fft", "detect"]
            }
        }
    }
}

impl Truth {
    pub fn is_clear(&self) -> bool {
        self.unplanned < self.stalled / 3
    }
}

impl<'a> Trial<'a> {
    pub fn run(program: Program, stall: Stall, rivals: &'a Rivals) -> (Profile, Truth) {
        let frames = || {
            let trial = Self {
                program,
                stall,
                rivals,
                top_level: Context::current(),
                truth: Mutex::default(),
            };
            match program {
                Program::Queue => trial.flows(),
                _ => (0..FRAMES).for_each(|frame| trial.frame(frame)),
            }
            trial.truth.into_inner().unwrap()
        };
        let (truth, profile) = Config::new().capture(frames).unwrap();
        (profile, truth)
    }

    fn frame(&self, frame: usize) {
        let (is_stalled, start) = (frame == self.stall.frame, Instant::now());
        let only_in = |program, is_due: bool, time: Duration| {
            time * u32::from(self.program == program && is_due)
        };
        let calibration = only_in(Program::Periodic, frame.is_multiple_of(3), CALIBRATION);
        let slow_beams = only_in(
            Program::Pool,
            is_stalled && self.stall.place != "beam",
            self.stall.length / 2,
        );
        let second_cause = only_in(Program::TwoCauses, is_stalled, self.stall.length / 2);
        let budget = BUDGET + calibration;
        scope!(
            "frame",
            budget = budget,
            detail = move || format!("frame {frame}")
        );
        self.work(frame, "frame");
        if !calibration.is_zero() {
            scope!("calibrate");
            thread::sleep(calibration);
        }
        self.step(frame, "form", || thread::sleep(second_cause));
        if self.program == Program::Pool {
            self.beams(frame, slow_beams);
        }
        self.compress(frame);
        self.step(frame, "detect", || ());
        self.note(
            frame,
            start
                .elapsed()
                .saturating_sub(calibration + slow_beams + second_cause),
        );
    }

    fn beams(&self, frame: usize, delay: Duration) {
        let context = Context::current();
        let beam = |worker| {
            scope!("beam");
            self.work(frame, if worker == 1 { "beam" } else { "" });
            thread::sleep(delay);
        };
        thread::scope(|threads| {
            for (worker, context) in [&context; 3].into_iter().enumerate() {
                threads.spawn(move || context.run(|| beam(worker)));
            }
        });
    }

    fn flows(&self) {
        let ((to_compress, arrived), (to_detect, compressed)) = (channel(), channel());
        let mut latencies = Vec::new();
        thread::scope(|threads| {
            threads.spawn(move || {
                for (frame, start, flow) in arrived {
                    Flow::run(&flow, || self.compress(frame));
                    to_detect.send((frame, start, flow)).unwrap();
                }
            });
            threads.spawn(|| {
                for (frame, start, flow) in compressed {
                    flow.run(|| self.step(frame, "detect", || ()));
                    latencies.push(Instant::elapsed(&start));
                }
            });
            for frame in 0..FRAMES {
                let flow = Flow::begin("frame")
                    .budget(BUDGET)
                    .detail(move || format!("frame {frame}"));
                to_compress.send((frame, Instant::now(), flow)).unwrap();
                thread::sleep(PERIOD);
            }
            drop(to_compress);
        });
        let (before, after) = latencies.split_at(self.stall.frame + 1);
        before
            .iter()
            .enumerate()
            .for_each(|(frame, &took)| self.note(frame, took));
        let held_up = after
            .iter()
            .take_while(|&&took| took > BUDGET + PERIOD)
            .count();
        self.truth.lock().unwrap().held_up = 1 + held_up as u64;
    }

    fn compress(&self, frame: usize) {
        self.step(frame, "compress", || {
            ["window", "fft"]
                .into_iter()
                .for_each(|name| self.step(frame, name, || ()))
        });
    }

    fn step(&self, frame: usize, name: &str, inside: impl FnOnce()) {
        scope!(name);
        self.work(frame, name);
        inside();
    }

    fn work(&self, frame: usize, place: &str) {
        spin_until(Instant::now() + Duration::from_micros(100));
        if (frame, place) == (self.stall.frame, self.stall.place) {
            let (start, before) = (Instant::now(), time_passed_over());
            match self.program {
                Program::Lock => self.wait_for_logger(),
                _ => self.stall.happen(self.rivals),
            }
            let mut truth = self.truth.lock().unwrap();
            (truth.passed_over, truth.stalled) = (time_passed_over() - before, start.elapsed());
        }
    }

    fn wait_for_logger(&self) {
        let (log, is_locked) = (Mutex::new(()), Barrier::new(2));
        let rotate = || {
            scope!("rotate");
            let _locked = log.lock();
            is_locked.wait();
            thread::sleep(self.stall.length);
        };
        thread::scope(|threads| {
            threads.spawn(|| self.top_level.run(rotate));
            is_locked.wait();
            drop(log.lock());
        });
    }

    /// `took` is without the delays that were meant, apart from the stall.
    fn note(&self, frame: usize, took: Duration) {
        let mut truth = self.truth.lock().unwrap();
        let stalled = truth.stalled * u32::from(frame == self.stall.frame);
        truth.unplanned = truth.unplanned.max(took.saturating_sub(stalled));
    }
}
