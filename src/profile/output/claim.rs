//! Keeps processes that were given the same output from writing into one file.
//!
//! A child process inherits `SIGPROF_OUTPUT`. Whoever comes first keeps the name, and the others get
//! names beside it. Three things tell a process that it is not the first:
//!
//! - a lock on the name, which the first holds for as long as it records;
//! - a lock on the name and a process id, which that process holds for as long as it lives. Its
//!   children look for this, and so does a second copy of the recorder, in another of its libraries;
//! - its parent's word, which outlives the parent. `fork` copies it, and the environment carries it
//!   past `exec`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, io, mem, process};

use super::name_lock::NameLock;
use super::warn;
use crate::config::with_infix;
use crate::mutex::lock;

const TAKEN_VARIABLE: &str = "SIGPROF_OUTPUT_TAKEN";

/// What the variable held before this process could set it.
static TAKEN_BEFORE_EXEC: LazyLock<Option<OsString>> =
    LazyLock::new(|| env::var_os(TAKEN_VARIABLE));

/// Only a recording that is starting locks this, and a `fork` waits for that.
static KEPT: Mutex<Option<KeptFile>> = Mutex::new(None);

/// The file of the latest session.
struct KeptFile {
    file: PathBuf,
    pid: u32,
    lock: Option<NameLock>,
}

/// The right to write one file.
pub struct Claim {
    path: PathBuf,
    /// Where `path` leads, unless the name that was asked for went to another.
    as_asked: Option<PathBuf>,
    _lock: NameLock,
}

impl Claim {
    /// Claims `path`, which leads to `file`, or else a name beside it.
    pub fn of(path: PathBuf, file: PathBuf) -> io::Result<Self> {
        let is_inherited = is_kept_by_kin(&file);
        if !is_inherited && let Some(lock) = NameLock::take(&file) {
            let as_asked = Some(file);
            return Ok(Self {
                path,
                as_asked,
                _lock: lock,
            });
        }
        let pid = process::id();
        let infixes = (1..=1000).map(|nth| match nth {
            1 => format!("pid{pid}"),
            _ => format!("pid{pid}-{nth}"),
        });
        let (beside, lock) = (infixes.map(|infix| with_infix(&path, &infix)))
            .filter(|beside| !beside.exists())
            .find_map(|beside| NameLock::take(&beside).map(|lock| (beside, lock)))
            .ok_or(io::ErrorKind::ResourceBusy)?;
        if !is_inherited {
            let (path, beside) = (path.display(), beside.display());
            warn(format_args!(
                "{path} is in use, so this profile goes to {beside}"
            ));
        }
        Ok(Self {
            path: beside,
            as_asked: None,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Keeps the file from the processes that this one starts, for ever.
    pub fn keep_from_children(&self) {
        let Some(file) = &self.as_asked else { return };
        let (mut kept, pid) = (lock(&KEPT), process::id());
        // Dropping a lock that came with a `fork` would release it for the parent.
        mem::forget(kept.take().filter(|old| old.pid != pid).map(|old| old.lock));
        *kept = Some(KeptFile {
            file: file.clone(),
            pid,
            lock: NameLock::take(&kept_by(pid, file)),
        });
        let has_one_thread = || fs::read_dir("/proc/self/task").is_ok_and(|all| all.count() == 1);
        if env::var_os("SIGPROF_OUTPUT").is_some() && (cfg!(windows) || has_one_thread()) {
            // SAFETY: no other thread can be reading the environment, or on Windows be harmed.
            #[allow(unsafe_code)]
            unsafe {
                env::set_var(TAKEN_VARIABLE, file);
            }
        }
    }
}

/// Whether the file is an ancestor's, or that of another copy of the recorder in this process.
fn is_kept_by_kin(file: &Path) -> bool {
    let kept = lock(&KEPT);
    if let Some(kept) = kept.as_ref().filter(|kept| kept.file == file) {
        return kept.pid != process::id();
    }
    let kin = [
        process::id(),
        #[cfg(unix)]
        std::os::unix::process::parent_id(),
    ];
    TAKEN_BEFORE_EXEC.as_deref() == Some(file.as_os_str())
        || kin
            .iter()
            .any(|&pid| NameLock::is_held(&kept_by(pid, file)))
}

/// A name that is only ever locked.
fn kept_by(pid: u32, file: &Path) -> PathBuf {
    with_infix(file, &format!("kept-by-{pid}"))
}
