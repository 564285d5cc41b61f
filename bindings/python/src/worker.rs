//! The session that a `multiprocessing` worker gets from its parent's.
//!
//! It starts at the worker's first scope. So a worker that records nothing leaves no file, and one
//! that starts a session of its own leaves only that.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::{mem, process};

use pyo3::prelude::*;
use sigprof_core::{Config, Scope, Session};

use crate::{lock, recording};

/// Saves each scope from locking [`WORKER`].
static IS_DUE: AtomicBool = AtomicBool::new(false);
static WORKER: Mutex<Option<Worker>> = Mutex::new(None);

/// The session that the worker started by itself, with its process.
static OWN: Mutex<(u32, Weak<Mutex<Option<Session>>>)> = Mutex::new((0, Weak::new()));

struct Worker {
    pid: u32,
    config: Config,
    session: Option<Session>,
}

/// The child of a `fork` finds none.
fn worker() -> MutexGuard<'static, Option<Worker>> {
    let mut worker = lock(&WORKER);
    mem::forget(worker.take_if(|it| it.pid != process::id()));
    worker
}

/// Makes this process record from its first scope on.
#[pyfunction]
pub fn begin_worker(mode: Option<&str>, output: PathBuf) -> PyResult<()> {
    let config = recording::config(mode, Some(output))?;
    worker().get_or_insert(Worker {
        pid: process::id(),
        config,
        session: None,
    });
    IS_DUE.store(true, Ordering::Relaxed);
    Ok(())
}

/// Writes what it has recorded, and records no more.
#[pyfunction]
pub fn end_worker() {
    // The lock is held until the file is whole, for a signal that comes meanwhile to wait on.
    *worker() = None;
}

#[inline(always)]
pub fn start_if_due() {
    if IS_DUE.load(Ordering::Relaxed) {
        start();
    }
}

#[cold]
fn start() {
    IS_DUE.store(false, Ordering::Relaxed);
    // A worker that is spawned imports the main module, which may have started a session.
    let (mut worker, is_recording) = (worker(), Scope::named("").is_on());
    let Some(worker) = (worker.as_mut()).filter(|it| it.session.is_none() && !is_recording) else {
        return;
    };
    match worker.config.clone().start() {
        Ok(session) => worker.session = Some(session),
        Err(error) => return drop(writeln!(io::stderr(), "sigprof: {error}")),
    }
    finish_before_sigterm();
}

/// Has a session that this worker started end as an inherited one does.
pub fn adopt(session: &Arc<Mutex<Option<Session>>>) {
    *lock(&OWN) = (process::id(), Arc::downgrade(session));
    finish_before_sigterm();
}

/// Leaving `with Pool()` ends the workers with this signal.
fn finish_before_sigterm() {
    #[cfg(unix)]
    crate::terminate::before_sigterm(|| {
        end_worker();
        let (pid, own) = lock(&OWN).clone();
        if let Some(session) = own.upgrade().filter(|_| pid == process::id()) {
            *lock(&session) = None;
        }
    });
}
