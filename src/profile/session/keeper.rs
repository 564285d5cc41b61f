//! A thread that finishes the session for a thread that cannot.
//!
//! A signal's handler cannot, and C programs call `exit` and `sigprof_finish` from theirs. It may
//! have interrupted the allocator, so it only wakes this thread and waits.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;
use std::{io, mem, process};

use super::run::LiveRun;
use super::{signals, unfinished};
use crate::Error;
use crate::mutex::lock;
use crate::output::background::{Periodic, Stall, wait_until};
use crate::output::wait_for_no_reader;

/// How often it looks whether anything has been recorded.
const FIRST_POLL: Duration = Duration::from_millis(50);

/// From then until signals are caught. Python and `ctrlc::try_set_handler` install their handlers
/// only over the default, so a program that is starting must find that.
const GRACE: Duration = Duration::from_millis(100);

/// A signal may become free later, as after `system` has ignored it.
const LATER_POLL: Duration = Duration::from_secs(1);

/// With no progress for this long, our handler lets its thread go on and release its locks.
const HANDLER_PATIENCE: Duration = Duration::from_millis(200);

/// With none for this long, the process ends with the profile as it was last written.
const LAST_PATIENCE: Duration = Duration::from_secs(2);

/// With the run that it keeps.
type Running = Option<(Weak<LiveRun>, Periodic<Keeper>)>;

static KEEPER: Mutex<Running> = Mutex::new(None);

/// The process that has a keeper, or 0.
static KEPT: AtomicU32 = AtomicU32::new(0);

/// A thread cannot begin while a library's constructor or destructor runs.
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

/// The signal that is to end the process, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Set until every run has been finished.
static IS_ENDING: AtomicBool = AtomicBool::new(false);

static TO_FINISH: Mutex<Option<Arc<LiveRun>>> = Mutex::new(None);
static FINISHED: Mutex<Option<Result<(), Error>>> = Mutex::new(None);

struct Keeper {
    run: Weak<LiveRun>,
    has_begun: bool,
    has_calls: bool,
}

impl Keeper {
    fn look(&mut self) -> Duration {
        if !mem::replace(&mut self.has_begun, true) {
            HAS_BEGUN.store(true, SeqCst);
        }
        let to_finish = lock(&TO_FINISH).take();
        if let Some(run) = to_finish {
            let finished = run.finish_or_print();
            drop(run);
            *lock(&FINISHED) = Some(finished);
        }
        if IS_ENDING.load(SeqCst) {
            unfinished::finish_all_here();
            pass_signal_on();
            IS_ENDING.store(false, SeqCst);
        } else if self.has_calls {
            catch_signals();
        } else {
            self.has_calls = self.run.upgrade().is_some_and(|run| run.has_calls());
            return if self.has_calls { GRACE } else { FIRST_POLL };
        }
        LATER_POLL
    }
}

/// Starts the keeper of the process-wide run.
pub fn start(run: &Arc<LiveRun>) -> io::Result<()> {
    let keeper = Keeper {
        run: Arc::downgrade(run),
        has_begun: false,
        has_calls: false,
    };
    HAS_BEGUN.store(false, SeqCst);
    let thread = Periodic::spawn(keeper, Duration::ZERO, Keeper::look)?;
    *lock(&KEEPER) = Some((Arc::downgrade(run), thread));
    KEPT.store(process::id(), SeqCst);
    Ok(())
}

/// Follows the end of a run. A signal that came meanwhile now ends the process.
pub fn stop(run: &Arc<LiveRun>) {
    let mut keeper = lock(&KEEPER);
    let is_its = |(kept, _): &mut (Weak<_>, _)| kept.as_ptr() == Arc::as_ptr(run);
    if keeper.take_if(is_its).is_some() {
        KEPT.store(0, SeqCst);
        signals::release();
        pass_signal_on();
    }
}

pub fn catch_signals() {
    let keeper = lock(&KEEPER);
    if keeper.is_some() && SIGNAL.load(SeqCst) == 0 {
        signals::catch();
    }
}

fn is_running() -> bool {
    KEPT.load(SeqCst) == process::id()
}

/// Has the process-wide run finished, or gives it back if there is no keeper to do that.
pub fn finish(run: Arc<LiveRun>) -> Result<Result<(), Error>, Arc<LiveRun>> {
    if !is_running() || !HAS_BEGUN.load(SeqCst) || !run.is_ours() {
        return Err(run);
    }
    (*lock(&FINISHED), *lock(&TO_FINISH)) = (None, Some(run));
    let _ = wake_and_wait(|| lock(&FINISHED).is_some(), LAST_PATIENCE);
    Ok((lock(&FINISHED).take()).unwrap_or_else(|| Err(Error::stalled())))
}

/// Has every run finished, as the process exits. Returns false if there is no keeper to do that.
pub fn finish_all() -> bool {
    HAS_BEGUN.load(SeqCst) && (end(LAST_PATIENCE).is_err() || is_running())
}

/// For `_exit`, which any handler may call. So it waits even for a keeper that has not begun.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub extern "C" fn finish_all_or_none() {
    let _ = end(LAST_PATIENCE);
}

/// For a program that is about to signal itself, perhaps from a handler that has just put the default back.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub extern "C" fn catch_signals_at_once() {
    if is_running() && SIGNAL.load(SeqCst) == 0 {
        signals::catch();
    }
}

/// For our handler. Returns false if that must return first, and the keeper will pass `signal` on.
pub fn finish_before(signal: c_int) -> bool {
    if !is_running() {
        return true;
    }
    wait_for_no_reader();
    match SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst) {
        Ok(_) => end(HANDLER_PATIENCE) != Err(Stall::InProcess),
        // `timeout` and `mpirun` send a second one straight away.
        Err(_) => {
            let _ = end(LAST_PATIENCE);
            true
        }
    }
}

fn end(patience: Duration) -> Result<(), Stall> {
    if !is_running() {
        return Ok(());
    }
    IS_ENDING.store(true, SeqCst);
    wake_and_wait(|| !IS_ENDING.load(SeqCst) || !is_running(), patience)
}

fn wake_and_wait(is_done: impl Fn() -> bool, patience: Duration) -> Result<(), Stall> {
    let wake_and_look = || {
        if let Ok(Some((_, keeper))) = KEEPER.try_lock().as_deref() {
            keeper.wake();
        }
        is_done()
    };
    wait_until(wake_and_look, patience)
}

fn pass_signal_on() {
    match SIGNAL.load(SeqCst) {
        0 => {}
        signal => signals::pass_on(signal),
    }
}

/// The keeper's locks, held over a `fork`.
pub struct Locked {
    keeper: MutexGuard<'static, Running>,
    to_finish: MutexGuard<'static, Option<Arc<LiveRun>>>,
    _finished: MutexGuard<'static, Option<Result<(), Error>>>,
}

impl Locked {
    pub fn take() -> Self {
        Self {
            keeper: lock(&KEEPER),
            to_finish: lock(&TO_FINISH),
            _finished: lock(&FINISHED),
        }
    }

    /// The child has no keeper, and its signals are its own.
    pub fn leave_to_parent(mut self) {
        mem::forget((self.keeper.take(), self.to_finish.take()));
        IS_ENDING.store(false, SeqCst);
        SIGNAL.store(0, SeqCst);
        signals::release();
    }
}
