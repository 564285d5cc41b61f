//! The one byte that a scope reads when profiling is off.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Category;

/// Whether `SIGPROF_OFF` was set at build time. It is not a feature because features only add.
pub(crate) const COMPILED_OUT: bool = match option_env!("SIGPROF_OFF") {
    Some(value) => !matches!(value.as_bytes(), b"" | b"0"),
    None => false,
};

/// The categories that any recording wants.
static WANTED: AtomicU8 = AtomicU8::new(0);

/// Whether a scope of this category may be recorded on some thread.
#[inline(always)]
pub fn is_on(category: Category) -> bool {
    let is_on = !COMPILED_OUT && WANTED.load(Ordering::Relaxed) & category.bit() != 0;
    if is_on {
        super::rarely();
    }
    is_on
}

#[inline(always)]
pub(crate) fn is_any_on() -> bool {
    !COMPILED_OUT && WANTED.load(Ordering::Relaxed) != 0
}

/// How many recordings want each category.
pub(crate) struct Gate([isize; 8]);

pub(crate) fn lock() -> MutexGuard<'static, Gate> {
    static GATE: Mutex<Gate> = Mutex::new(Gate([0; 8]));
    GATE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gate {
    /// Notes that one recording went from wanting the categories `before` to wanting those `after`.
    pub fn update(&mut self, before: u8, after: u8) {
        let mut wanted = 0;
        for (bit, count) in self.0.iter_mut().enumerate() {
            *count += isize::from(after >> bit & 1) - isize::from(before >> bit & 1);
            wanted |= u8::from(*count > 0) << bit;
        }
        WANTED.store(wanted, Ordering::Relaxed);
    }
}
