//! The one session of this copy of the library.

use std::cell::Cell;
use std::ffi::{CStr, OsStr, OsString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{mem, process, slice};

use sigprof_core::internal::wrappers::is_under_run;
use sigprof_core::{Config, Mode, Session};

use crate::call;
use crate::failure::{Failure, Result, contain, status};
use crate::text::Text;

static RUNNING: Mutex<Option<Session>> = Mutex::new(None);

/// The process that last started a session.
static STARTED_BY: AtomicU32 = AtomicU32::new(0);

/// The macros read this in line, which saves a call whether profiling is on or off.
#[unsafe(export_name = "sigprof_has_session_")]
static HAS_SESSION: AtomicI32 = AtomicI32::new(0);

thread_local!(static HAS_LOCK: Cell<bool> = const { Cell::new(false) });

/// Under `sigprof run`, there is a session before the program starts one and after it ends.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static WHEN_LOADED: extern "C" fn() = {
    // A constructor of the program may have started its session already.
    extern "C" fn note_run() {
        HAS_SESSION.fetch_or(is_under_run().into(), Ordering::Relaxed);
    }
    note_run
};

fn note_no_own_session() {
    HAS_SESSION.store(is_under_run().into(), Ordering::Relaxed);
}

fn is_ours() -> bool {
    STARTED_BY.load(Ordering::Relaxed) == process::id()
}

/// Fails in a signal's handler that interrupted it, rather than wait for itself.
fn with_lock<T>(work: impl FnOnce(&mut Option<Session>) -> Result<T>) -> Result<T> {
    if HAS_LOCK.replace(true) {
        return Err(Failure::fixed(c"a signal's handler interrupted sigprof"));
    }
    let value = contain(|| work(&mut RUNNING.lock().unwrap_or_else(PoisonError::into_inner)));
    HAS_LOCK.set(false);
    value.ok_or(Failure::KNOWN)
}

/// The child of a `fork` has none, and must not wait for a lock that came with it.
fn with_session<T>(work: impl FnOnce(&Session) -> T) -> Option<T> {
    let locked = || with_lock(|running| Ok(running.as_ref().map(work)));
    is_ours().then(locked)?.ok()?
}

fn start(config: Config) -> Result<()> {
    with_lock(|running| {
        mem::forget(running.take_if(|_| !is_ours()));
        if running.is_some() {
            return Err(Failure::new("a profiling session is already running"));
        }
        if config.is_on() {
            *running = Some(config.start().map_err(Failure::new)?);
            STARTED_BY.store(process::id(), Ordering::Relaxed);
            HAS_SESSION.store(1, Ordering::Relaxed);
        }
        Ok(())
    })
}

fn os_str(text: &CStr) -> &OsStr {
    OsStr::from_bytes(text.to_bytes())
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_start() -> c_int {
    status(|| start(Config::from_env().map_err(Failure::new)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_start_with(mode: c_int, output: Text<'_>) -> c_int {
    const MODES: [Mode; 4] = [Mode::Off, Mode::Accumulate, Mode::Trace, Mode::Log];
    status(|| {
        let known = usize::try_from(mode).ok().and_then(|at| MODES.get(at));
        let mode = known.ok_or_else(|| Failure::new(format!("{mode} is not a sigprof_mode")))?;
        let mut config = Config::new().mode(*mode);
        if let Some(output) = output.get() {
            config = config.output(os_str(output));
        }
        start(config.with_env().map_err(Failure::new)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sigprof_start_with_args(
    argc: Option<&mut c_int>,
    argv: *mut Text<'_>,
) -> c_int {
    status(|| {
        let argc = argc.filter(|argc| **argc >= 0 && !argv.is_null());
        let argc = argc.ok_or_else(|| Failure::new("argc and argv are not those of main"))?;
        // SAFETY: `argv` has `argc` arguments, and a null pointer after them.
        let argv = unsafe { slice::from_raw_parts_mut(argv, *argc as usize + 1) };
        let texts = argv.iter().map_while(|arg| arg.get().map(os_str));
        let mut left = Vec::from_iter(texts.map(OsString::from));
        let config = Config::from_env().and_then(|config| config.with_args(&mut left));
        let config = config.map_err(Failure::new)?;
        keep_only(argv, &left);
        *argc = left.len() as c_int;
        start(config)
    })
}

/// Closes up `argv` to the arguments that are `left`, and the null pointer after them.
fn keep_only(argv: &mut [Text<'_>], left: &[OsString]) {
    let mut kept = 0;
    for at in 0..argv.len() {
        if argv[at].get().map(os_str) == left.get(kept).map(OsString::as_os_str) {
            argv[kept] = argv[at];
            kept += 1;
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_finish() -> c_int {
    status(|| {
        note_no_own_session();
        if !is_ours() {
            return Ok(());
        }
        with_lock(
            |running| match running.take().map(Session::finish_or_print) {
                Some(Err(error)) if error.is_stall() => Err(Failure::fixed(
                    c"the profile is as it was last written (did a signal interrupt malloc?)",
                )),
                Some(Err(error)) => Err(Failure::new(error)),
                Some(Ok(())) | None => Ok(()),
            },
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_save(path: Text<'_>) -> c_int {
    status(|| {
        let path = (path.get()).ok_or_else(|| Failure::new("the path is null"))?;
        let snapshot = with_session(Session::snapshot);
        snapshot.map_or(Ok(()), |it| it.save(os_str(path)).map_err(Failure::new))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_reset() -> c_int {
    status(|| {
        with_session(Session::reset);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_set_category(category: c_int, on: bool) -> c_int {
    status(|| {
        let category = call::category(category)?;
        with_session(|session| session.set_category(category, on));
        Ok(())
    })
}
