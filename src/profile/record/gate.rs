//! The one byte that a scope reads when profiling is off.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, PoisonError};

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
    !COMPILED_OUT && WANTED.load(Ordering::Relaxed) & category.bit() != 0
}

#[inline(always)]
pub(crate) fn is_any_on() -> bool {
    !COMPILED_OUT && WANTED.load(Ordering::Relaxed) != 0
}

/// Notes that one recording went from wanting the categories `before` to wanting those `after`.
pub(crate) fn update(before: u8, after: u8) {
    static RECORDINGS_PER_BIT: Mutex<[isize; 8]> = Mutex::new([0; 8]);
    let mut recordings = RECORDINGS_PER_BIT
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let mut wanted = 0;
    for (bit, count) in recordings.iter_mut().enumerate() {
        *count += isize::from(after >> bit & 1) - isize::from(before >> bit & 1);
        wanted |= u8::from(*count > 0) << bit;
    }
    WANTED.store(wanted, Ordering::Relaxed);
}
