//! Keeps the runs that are going on, to finish them if the process ends without unwinding.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Once};

#[cfg(unix)]
use super::keeper;
use super::run::LiveRun;
use crate::Error;
use crate::mutex::lock;
use crate::output::background::Awaited;

/// A run stays here until its output is whole, so that an exit waits for one that is finishing.
static UNFINISHED: Mutex<Vec<Arc<LiveRun>>> = Mutex::new(Vec::new());

static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local!(static HOLDS_A_LOCK: Cell<bool> = const { Cell::new(false) });

/// Starts a run, while no exit or `fork` can come between. Once the process is exiting there is
/// none, since its output would be left half written.
pub fn start(
    start: impl FnOnce() -> Result<Arc<LiveRun>, Error>,
) -> Result<Option<Arc<LiveRun>>, Error> {
    static HOOKS: Once = Once::new();
    super::library::keep_loaded();
    HOOKS.call_once(|| {
        // First, so that a fork takes the locks of this module before those of the recorder.
        crate::record::fork::watch();
        hooks::install(at_exit);
        hook_aborting_panics();
    });
    with_locks(|| {
        let mut runs = lock(&UNFINISHED);
        if IS_EXITING.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let run = start()?;
        // This process has been forked, and now needs no telling that it has no session.
        for inherited in runs.extract_if(.., |other| !other.is_ours()) {
            inherited.abandon();
        }
        runs.push(run.clone());
        Ok(Some(run))
    })
}

pub fn remove(run: &Arc<LiveRun>) {
    with_locks(|| {
        lock(&UNFINISHED).retain(|other| !Arc::ptr_eq(other, run));
        #[cfg(unix)]
        if !IS_EXITING.load(Ordering::Relaxed) {
            keeper::stop(run);
        }
    });
    // Its end starts another session, so the lock must have been released.
    let _lease = lock(&run.lease).take();
}

/// Runs code that takes a lock which an exit needs. If a signal's handler interrupts it and exits,
/// the last flush has to do, since the thread would wait for itself.
pub fn with_locks<T>(work: impl FnOnce() -> T) -> T {
    let (before, _awaited) = (HOLDS_A_LOCK.replace(true), Awaited::begin());
    let value = work();
    HOLDS_A_LOCK.set(before);
    value
}

extern "C" fn at_exit() {
    IS_EXITING.store(true, Ordering::Relaxed);
    if HOLDS_A_LOCK.get() {
        return;
    }
    #[cfg(unix)]
    if keeper::finish_all() {
        return;
    }
    finish_all_here();
}

pub fn finish_all_here() {
    IS_EXITING.store(true, Ordering::Relaxed);
    let runs = with_locks(|| lock(&UNFINISHED).clone());
    runs.iter().for_each(LiveRun::finish_unattended);
}

/// A panic that unwinds drops the session instead, and may yet be caught.
fn hook_aborting_panics() {
    if cfg!(panic = "abort") {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            previous(panic);
            at_exit();
        }));
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod hooks {
    use std::cell::Cell;
    use std::mem::ManuallyDrop;
    use std::sync::{Arc, MutexGuard};

    use super::{LiveRun, UNFINISHED, keeper, lock};
    use crate::output::{Names, background};

    type Locks = (
        MutexGuard<'static, Vec<Arc<LiveRun>>>,
        keeper::Locked,
        Names,
    );

    thread_local!(static HELD: Cell<Option<ManuallyDrop<Locks>>> = const { Cell::new(None) });

    pub fn install(at_exit: extern "C" fn()) {
        // SAFETY: the C library only stores the pointers, which are valid for ever.
        unsafe {
            libc::atexit(at_exit);
            libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child));
        }
    }

    /// The child would otherwise find a lock held by a thread that it does not have.
    extern "C" fn before_fork() {
        let locks = (lock(&UNFINISHED), keeper::Locked::take(), Names::lock());
        HELD.set(Some(ManuallyDrop::new(locks)));
    }

    extern "C" fn in_parent() {
        drop(HELD.take().map(ManuallyDrop::into_inner));
    }

    extern "C" fn in_child() {
        background::after_fork();
        if let Some((_runs, keeper, names)) = HELD.take().map(ManuallyDrop::into_inner) {
            keeper.leave_to_parent();
            names.leave_to_parent();
        }
    }
}

#[cfg(not(unix))]
#[allow(unsafe_code)]
mod hooks {
    unsafe extern "C" {
        /// The C library's. It only stores the pointer, which is valid for ever.
        safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
    }

    pub fn install(at_exit: extern "C" fn()) {
        atexit(at_exit);
    }
}
