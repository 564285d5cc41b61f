//! `sigprof._native`, over the public API of `sigprof-core` and `sigprof-report`.
//!
//! The package in `python/sigprof` adds what is simpler in Python. The comments on exported items
//! are their docstrings, and `_native.pyi` has their types.

mod arguments;
mod handover;
mod open_calls;
mod orders;
mod profile;
mod recording;
mod scope;
mod tasks;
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
        orders::Orders,
        profile::{Comparison, Profile, Report, compare, load},
        recording::Recording,
        scope::{Scope, gauge, instant, scope},
        tasks::{resume_task, suspend_task},
        worker::{begin_worker, end_worker},
    };
}
