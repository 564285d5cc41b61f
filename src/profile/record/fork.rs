//! Gives the child of a `fork` a recorder that is off, and free to start again.
//!
//! The child has none of its parent's other threads, so nobody would write its recordings out, and
//! a lock in them may never be released. They are leaked and left alone.

use std::sync::atomic::{AtomicU32, Ordering};

static FORKS: AtomicU32 = AtomicU32::new(0);

/// How many forks lie between this process and the one that first recorded.
#[inline]
pub fn generation() -> u32 {
    FORKS.load(Ordering::Relaxed)
}

#[cfg(not(unix))]
pub fn watch() {}

/// Makes sure that later forks are noticed.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn watch() {
    use std::cell::Cell;
    use std::mem::{self, ManuallyDrop};
    use std::sync::Once;

    use super::recording::{self, ProcessWideLock};
    use super::{gate, thread};

    thread_local! {
        /// Held over the fork, so that no thread that the child lacks can be holding it.
        static HELD: Cell<Option<ManuallyDrop<ProcessWideLock>>> = const { Cell::new(None) };
    }

    extern "C" fn before() {
        HELD.set(Some(ManuallyDrop::new(recording::lock_process_wide())));
    }

    extern "C" fn in_parent() {
        drop(HELD.take().map(ManuallyDrop::into_inner));
    }

    extern "C" fn in_child() {
        FORKS.fetch_add(1, Ordering::Relaxed);
        gate::close();
        thread::forget_recorders();
        if let Some(mut slot) = HELD.take().map(ManuallyDrop::into_inner) {
            mem::forget(slot.take());
        }
    }

    static HANDLERS: Once = Once::new();
    // SAFETY: the handlers live for ever, and the child's neither allocates nor waits.
    HANDLERS.call_once(|| unsafe {
        libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child));
    });
}
