//! A fault to find with the profiler: a step that is quick, except when it is not.

use std::hint::black_box;
use std::time::{Duration, Instant};

use sigprof::scope;

/// One interval in this many stalls.
pub const EVERY: u32 = 10;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Stall {
    /// Block, as on a lock or a file
    Sleep,
    /// Keep the processor busy
    Spin,
    /// Touch fresh memory
    Faults,
}

/// Pretends to refresh the calibration. With a `stall`, every tenth interval that takes `length`.
pub fn calibrate(interval: u32, stall: Option<Stall>, length: Duration) {
    scope!("calibrate");
    let Some(stall) = stall.filter(|_| interval % EVERY == EVERY / 2) else {
        return;
    };
    let start = Instant::now();
    while start.elapsed() < length {
        match stall {
            Stall::Sleep => std::thread::sleep(length),
            Stall::Spin => std::hint::spin_loop(),
            Stall::Faults => touch_fresh_pages(),
        }
    }
}

fn touch_fresh_pages() {
    const PAGE: usize = 4096;
    // Allocators take so large a block straight from the system, and give it straight back.
    let mut block = vec![0_u8; 40 << 20];
    block.iter_mut().step_by(PAGE).for_each(|byte| *byte = 1);
    black_box(block);
}
