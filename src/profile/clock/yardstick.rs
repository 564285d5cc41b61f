//! The least that a scope could cost, for benchmarks to measure against.

use std::hint::black_box;
use std::time::Instant;

use super::{choice, cpu};

/// Reads the clock twice, `count` times over.
pub fn read_twice(count: u64) {
    fn repeat<T>(count: u64, read: impl Fn() -> T) {
        (0..count).for_each(|_| _ = black_box((read(), read())));
    }
    if choice::uses_counter() {
        repeat(count, cpu::counter);
    } else {
        repeat(count, Instant::now);
    }
}
