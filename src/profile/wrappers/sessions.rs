//! The sessions of the copy that serves: the program's own, and a standing one at other times.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{LazyLock, Once};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, process, ptr};

use super::calls;
use super::interface::{Recorder, Wrappers};
use crate::config::{Process, with_infix};
use crate::record::gate::COMPILED_OUT;
use crate::{Config, Profile, Session};

/// The variable with the pattern for the names of the parts. `SIGPROF_OUTPUT` starts as the same.
pub const PARTS_VARIABLE: &str = "SIGPROF_PARTS";

static RECORDER: Recorder = Recorder {
    begin: calls::begin,
    end: calls::end,
    repeat: calls::repeat,
    start_standing,
    finish_standing,
    finish_at_exit: system::finish_all_or_none,
    catch_signals: system::catch_signals_at_once,
};

/// `None` unless this process is under `sigprof run`.
static RUN: LazyLock<Option<Run>> = LazyLock::new(Run::find);

/// A box, or null. A lock could be held by a thread that the child of a `fork` lacks.
static STANDING: AtomicPtr<Session> = AtomicPtr::new(ptr::null_mut());

/// Read as this copy is loaded, since the program may change its environment later.
struct Run {
    wrappers: &'static Wrappers,
    parts: PathBuf,
    standing: Config,
}

/// While this lives, a session of the program serves the wrappers.
pub struct Lease {
    run: &'static Run,
    is_part: bool,
    pid: u32,
}

/// Runs as this copy is loaded, so that a program which has scopes need not start a session.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
#[unsafe(link_section = ".init_array")]
static WHEN_LOADED: extern "C" fn() = offer_to_serve;

/// Does nothing unless this process is under `sigprof run`.
pub extern "C" fn offer_to_serve() {
    if !COMPILED_OUT && let Some(run) = &*RUN {
        (run.wrappers.offer)(&RECORDER);
    }
}

/// Whether scopes may be recorded although the program has no session.
#[must_use]
pub fn is_under_run() -> bool {
    RUN.is_some()
}

/// A part need not reach the disk, since the sum does. Waiting for that would slow every process.
pub fn is_part(file: &Path) -> bool {
    fn folder(file: &Path) -> Option<&OsStr> {
        file.parent()?.file_name()
    }

    RUN.as_ref()
        .is_some_and(|run| folder(&run.parts) == folder(file))
}

impl Run {
    fn find() -> Option<Self> {
        let parts = env::var_os(PARTS_VARIABLE)?.into();
        Some(Self {
            wrappers: system::wrappers()?,
            parts,
            standing: Config::new().with_env().ok()?,
        })
    }

    /// A process can have many sessions, and keeps its id over an `exec`.
    fn new_part(&self) -> PathBuf {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        with_infix(&self.parts, &now.unwrap_or_default().as_nanos().to_string())
    }
}

impl Lease {
    /// Makes way for a session of the program. If that is to write a part, `config` gets its name.
    pub fn take(config: &mut Config) -> Option<Self> {
        let run = RUN.as_ref()?;
        let is_part = config.output_path() == Some(&run.parts);
        if is_part {
            config.output = Some(run.new_part());
        }
        (run.wrappers.session_starts)(&RECORDER).then(|| Self {
            run,
            is_part,
            pid: process::id(),
        })
    }

    /// The session has started.
    pub fn begun(self) -> Self {
        watch_forks();
        self
    }

    /// The session has ended. It has the library calls, so if it was no part, a copy must be.
    pub fn keep_copy(&self, profile: &Profile) {
        if !self.is_part {
            let part = Process::current().own_name(&self.run.new_part());
            let _ = profile.save(part.with_extension("txt"));
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.pid == process::id() {
            (self.run.wrappers.session_ended)(&RECORDER);
        }
    }
}

/// A failure is passed over: the program's streams are its own, and `sigprof run` tells of a run
/// that left nothing.
extern "C" fn start_standing() {
    if let Some(run) = &*RUN
        && STANDING.load(Ordering::Acquire).is_null()
        && let Ok(session) = Session::standing(&run.standing.clone().output(run.new_part()))
    {
        STANDING.store(Box::into_raw(Box::new(session)), Ordering::Release);
        watch_forks();
    }
}

extern "C" fn finish_standing() {
    let session = STANDING.swap(ptr::null_mut(), Ordering::AcqRel);
    if !session.is_null() {
        // SAFETY: it is the box that `start_standing` left, and the swap gave it to this thread.
        // That is not freed, since a signal's handler may be calling `exec`.
        let _ = unsafe { session.read() }.finish_or_print();
    }
}

/// Follows the start of a session, so that the handlers of that have run before this one.
fn watch_forks() {
    extern "C" fn in_child() {
        STANDING.store(ptr::null_mut(), Ordering::Release);
        RUN.as_ref().inspect(|run| (run.wrappers.forked)(&RECORDER));
        // The child has inherited its handlers, and a pool ends its workers with a signal.
        // SAFETY: it is null, or the box that this process's only thread has just left.
        unsafe { STANDING.load(Ordering::Acquire).as_ref() }.inspect(|it| it.catch_signals());
    }

    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| system::in_child_of_fork(in_child));
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod system {
    pub(super) use crate::session::{catch_signals_at_once, finish_all_or_none};
    use crate::wrappers::interface::{WRAPPERS_SYMBOL, Wrappers};

    pub fn wrappers() -> Option<&'static Wrappers> {
        // SAFETY: only the wrappers export this name, and they are never unloaded.
        unsafe {
            let address = libc::dlsym(libc::RTLD_DEFAULT, WRAPPERS_SYMBOL.as_ptr());
            address.cast::<Wrappers>().as_ref()
        }
    }

    pub fn in_child_of_fork(handler: extern "C" fn()) {
        // SAFETY: the wrappers keep a copy that has served from being unloaded.
        unsafe { libc::pthread_atfork(None, None, Some(handler)) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod system {
    pub fn wrappers() -> Option<&'static super::Wrappers> {
        None
    }

    pub fn in_child_of_fork(_: extern "C" fn()) {}

    pub extern "C" fn finish_all_or_none() {}

    pub extern "C" fn catch_signals_at_once() {}
}
