//! What `linux.rs` has, for the systems on which nothing is sampled.

use std::collections::BTreeSet;
use std::time::Duration;

pub type ThreadId = i32;

#[derive(Default)]
pub struct Threads {}

pub enum Timer {}

pub enum ShownRow {}

pub fn prepare() -> Result<Duration, &'static str> {
    Err("they need Linux with glibc, on x86-64 or AArch64")
}

pub fn now() -> Duration {
    Duration::ZERO
}

pub fn process_time() -> Duration {
    Duration::ZERO
}

pub fn this_thread() -> ThreadId {
    0
}

impl Threads {
    pub fn list(&mut self) -> Option<BTreeSet<ThreadId>> {
        None
    }
}

impl Timer {
    pub fn start(_: ThreadId, _first: Duration, _period: Duration) -> Option<Self> {
        None
    }
}

impl ShownRow {
    pub fn at(_: *const usize) -> Option<Self> {
        None
    }
}
