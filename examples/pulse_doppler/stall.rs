//! Faults to find with the profiler: steps that are quick, except when they are not.

use std::hint::{black_box, spin_loop};
use std::ops::Range;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use sigprof::scope;

/// One interval in this many stalls.
pub const EVERY: u32 = 10;

/// The intervals that take two periods each in a backlog.
const SLOW: Range<u32> = 8..14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Stall {
    /// Block, as on a file
    Sleep,
    /// Keep the processor busy
    Spin,
    /// Touch fresh memory
    Faults,
    /// Wait for a lock that another thread holds
    Lock,
    /// Fall behind for a while, so that intervals queue up
    Backlog,
}

/// The stalls that are asked for, and what they need.
#[derive(Default)]
pub struct Stalls {
    kinds: Vec<Stall>,
    period: Duration,
    log: Mutex<()>,
}

impl Stalls {
    pub fn new(kinds: Vec<Stall>, period: Duration) -> Self {
        Self {
            kinds,
            period,
            ..Self::default()
        }
    }

    /// Pretends to refresh the calibration.
    pub fn calibrate(&self, interval: u32) {
        scope!("calibrate");
        for kind in &self.kinds {
            match kind {
                Stall::Backlog if SLOW.contains(&interval) => repeat(self.period * 2, spin_loop),
                _ if !is_due(interval) => {}
                Stall::Sleep => thread::sleep(self.period),
                Stall::Spin => repeat(self.period, spin_loop),
                Stall::Faults => repeat(self.period, touch_fresh_pages),
                Stall::Lock | Stall::Backlog => {}
            }
        }
    }

    /// Pretends to log an interval's detections.
    pub fn report(&self) {
        scope!("report");
        drop(self.log.lock());
    }

    /// Pretends to start a new log file, as an interval arrives.
    pub fn rotate_log(&self, interval: u32) {
        if self.kinds.contains(&Stall::Lock) && is_due(interval) {
            scope!("rotate log");
            let _locked = self.log.lock();
            thread::sleep(self.period + self.period / 4);
        }
    }
}

fn is_due(interval: u32) -> bool {
    interval % EVERY == EVERY / 2
}

fn repeat(length: Duration, step: fn()) {
    let start = Instant::now();
    while start.elapsed() < length {
        step();
    }
}

fn touch_fresh_pages() {
    const PAGE: usize = 4096;
    // Allocators take so large a block straight from the system, and give it straight back.
    let mut block = vec![0_u8; 40 << 20];
    block.iter_mut().step_by(PAGE).for_each(|byte| *byte = 1);
    black_box(block);
}
