//! A number that one thread writes and any other can read.

use std::sync::atomic::Ordering;

cfg_if::cfg_if! {
    if #[cfg(all(test, loom))] {
        pub use loom::sync::atomic::AtomicU64;
    } else {
        pub use std::sync::atomic::AtomicU64;
    }
}

/// With a single writer, adding needs no locked instruction.
#[derive(Debug, Default)]
pub struct SingleWriter(AtomicU64);

impl SingleWriter {
    pub fn new(value: u64) -> Self {
        Self(AtomicU64::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    /// A reader that [gets](Self::get_published) this value also sees all that was written before.
    #[inline(always)]
    pub fn publish(&self, value: u64) {
        self.0.store(value, Ordering::Release);
    }

    pub fn get_published(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }

    pub fn decrement(&self) {
        self.set(self.get().wrapping_sub(1));
    }
}
