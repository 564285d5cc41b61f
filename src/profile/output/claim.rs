//! Keeps processes that were given the same output from writing into one file.
//!
//! A child process inherits `SIGPROF_OUTPUT`. Whoever comes first keeps the name, and the others get
//! names beside it. Two things tell a process that it is not the first:
//!
//! - a lock, which the first holds for as long as it records;
//! - its parent's word, which lasts after the parent has finished. `fork` copies it, and the
//!   environment carries it past `exec`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs, io, process};

use super::name_lock::NameLock;
use super::warn;
use crate::config::with_infix;

const TAKEN_VARIABLE: &str = "SIGPROF_OUTPUT_TAKEN";

/// What the variable held before this process could set it.
static TAKEN_BEFORE_EXEC: LazyLock<Option<OsString>> =
    LazyLock::new(|| env::var_os(TAKEN_VARIABLE));

/// The file of the latest session, and its process. Only a recording that is starting locks this,
/// and a `fork` waits for that.
static TAKEN_BY_SESSION: Mutex<Option<(PathBuf, u32)>> = Mutex::new(None);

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
        let is_inherited = is_taken_by_ancestor(&file);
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
        let mut taken = TAKEN_BY_SESSION
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *taken = Some((file.clone(), process::id()));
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

fn is_taken_by_ancestor(file: &Path) -> bool {
    let taken = TAKEN_BY_SESSION
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    TAKEN_BEFORE_EXEC.as_deref() == Some(file.as_os_str())
        || (taken.as_ref()).is_some_and(|(taken, pid)| taken == file && *pid != process::id())
}
