//! `sigprof._native`, over the public API of `sigprof-core` and `sigprof-report`.
//!
//! The package in `python/sigprof` adds what is simpler in Python. The comments on exported items
//! are their docstrings, and `_native.pyi` has their types.

mod arguments;
mod handover;
mod open_calls;
mod profile;
mod recording;
mod scope;
#[cfg(unix)]
mod terminate;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic leaves nothing here half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        handover::Handover,
        profile::{Comparison, Profile, Report, compare, load},
        recording::Recording,
        scope::{Scope, gauge, instant, scope},
        worker::{begin_worker, end_worker},
    };
}
