//! The one word that a scope reads when profiling is off.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::thread;
use crate::Category;

/// Whether `SIGPROF_OFF` was set at build time. It is not a feature because features only add.
pub(crate) const COMPILED_OUT: bool = match option_env!("SIGPROF_OFF") {
    Some(value) => !matches!(value.as_bytes(), b"" | b"0"),
    None => false,
};

/// How many recordings want each category, and last how many want any.
static WANTED: [AtomicU32; ANY + 1] = [const { AtomicU32::new(0) }; ANY + 1];
const ANY: usize = Category::NAMED.len();

/// Whether a thread that has no recorder should get one. A capture leaves such threads alone.
static REACHES_ALL_THREADS: AtomicBool = AtomicBool::new(false);

/// Whether a scope of this category may be recorded on the calling thread.
#[inline(always)]
pub fn is_on(category: Category) -> bool {
    if COMPILED_OUT || WANTED[category as usize].load(Ordering::Relaxed) == 0 {
        return false;
    }
    super::rarely();
    thread::has_recorder() || reaches_all_threads()
}

/// Whether any thread may be recording.
#[inline(always)]
pub(crate) fn is_any_on() -> bool {
    !COMPILED_OUT && WANTED[ANY].load(Ordering::Relaxed) != 0
}

#[inline(always)]
pub(super) fn reaches_all_threads() -> bool {
    REACHES_ALL_THREADS.load(Ordering::Relaxed)
}

pub(super) fn reach_all_threads(all: bool) {
    REACHES_ALL_THREADS.store(all, Ordering::Relaxed);
}

/// Notes that one recording went from wanting the categories `before` to wanting those `after`.
pub(super) fn update(before: u8, after: u8) {
    let wants = |categories: u8, at: usize| match at {
        ANY => u32::from(categories != 0),
        _ => u32::from(categories >> at & 1),
    };
    for (at, count) in WANTED.iter().enumerate() {
        let change = wants(after, at).wrapping_sub(wants(before, at));
        count.fetch_add(change, Ordering::Relaxed);
    }
}

/// Forgets every recording.
#[cfg(unix)]
pub(super) fn close() {
    reach_all_threads(false);
    for count in &WANTED {
        count.store(0, Ordering::Relaxed);
    }
}
