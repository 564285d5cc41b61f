//! The session that a `multiprocessing` worker gets from its parent's.
//!
//! It starts at the worker's first scope. So a worker that records nothing leaves no file, and one
//! that starts a session of its own leaves only that.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;
use std::{mem, process, ptr};

use pyo3::prelude::*;
use sigprof_core::internal::Periodic;
use sigprof_core::{Config, Scope, Session};

use crate::orders::{self, Orders};
use crate::{lock, recording, tasks};

/// How long an idle worker takes to notice an order. A busy one looks before each scope.
const POLL: Duration = Duration::from_millis(20);

/// No orders are like these.
const NONE_YET: u64 = u64::MAX;

static WORKER: Mutex<Option<Worker>> = Mutex::new(None);

/// These save each scope from locking [`WORKER`]. The orders are never freed.
static ORDERS: AtomicPtr<Orders> = AtomicPtr::new(ptr::null_mut());
static OBEYED: AtomicU64 = AtomicU64::new(NONE_YET);

struct Worker {
    pid: u32,
    config: Config,
    orders: &'static Orders,
    session: Option<Session>,
    listener: Option<Periodic<()>>,
}

/// The child of a `fork` finds none.
fn worker() -> MutexGuard<'static, Option<Worker>> {
    let mut worker = lock(&WORKER);
    mem::forget(worker.take_if(|it| it.pid != process::id()));
    worker
}

/// Makes this process record from its first scope on, unless its parent's session has ended.
#[pyfunction]
pub fn begin_worker(
    mode: Option<&str>,
    output: PathBuf,
    run: String,
    orders: PathBuf,
) -> PyResult<()> {
    let config = recording::config(mode, Some(output))?.run(run);
    if let (worker @ None, Ok(orders)) = (&mut *worker(), Orders::open(&orders)) {
        let orders: &Orders = Box::leak(Box::new(orders));
        *worker = Some(Worker {
            pid: process::id(),
            config,
            orders,
            session: None,
            listener: None,
        });
        OBEYED.store(NONE_YET, Ordering::Relaxed);
        ORDERS.store(ptr::from_ref(orders).cast_mut(), Ordering::Release);
    }
    Ok(())
}

/// Writes what it has recorded, and records no more.
#[pyfunction]
pub fn end_worker() {
    *worker() = None;
}

/// Comes before anything is recorded.
#[inline(always)]
#[allow(unsafe_code)]
pub fn follow_orders() {
    // SAFETY: it is null, or points to orders that are never freed.
    if let Some(orders) = unsafe { ORDERS.load(Ordering::Acquire).as_ref() }
        && orders.latest() != OBEYED.load(Ordering::Acquire)
    {
        obey(orders);
    }
}

#[cold]
fn obey(orders: &Orders) {
    let mut worker = worker();
    let (obeyed, latest) = (OBEYED.load(Ordering::Relaxed), orders.latest());
    worker.take_if(|worker| {
        if obeyed == NONE_YET {
            orders.stand_at(latest);
            worker.start();
        }
        let obeyed = if obeyed == NONE_YET { latest } else { obeyed };
        let goes_on = (worker.session.as_ref()).is_some_and(|it| orders::obey(it, obeyed, latest));
        if goes_on && latest != obeyed {
            orders.stand_at(latest);
        }
        !goes_on
    });
    OBEYED.store(latest, Ordering::Release);
}

impl Worker {
    fn start(&mut self) {
        // A worker that is spawned imports the main module, which may have started a session.
        if Scope::named("").is_on() || self.orders.has_ended() {
            return;
        }
        tasks::forget_places();
        match self.config.clone().start() {
            // Leaving `with Pool()` ends the workers with a signal.
            Ok(session) => self.session.insert(session).catch_signals(),
            Err(error) => return drop(writeln!(io::stderr(), "sigprof: {error}")),
        }
        let listen = |(): &mut ()| {
            follow_orders();
            POLL
        };
        self.listener = Periodic::spawn((), POLL, listen).ok();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.session = None;
        self.orders.leave();
    }
}
