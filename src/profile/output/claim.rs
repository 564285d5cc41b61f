//! Keeps processes that were given the same output from writing into one file.
//!
//! A child process inherits `SIGPROF_OUTPUT`. Whoever comes first keeps the name, and the others get
//! names beside it. Three things tell a process that it is not the first:
//!
//! - a lock on the name, which the first holds for as long as it records;
//! - a lock on the name and a process id, which that process holds for as long as it lives. Its
//!   descendants look for this, and so does a second copy of the recorder in one of its libraries;
//! - its parent's word, which outlives the parent. `fork` copies it, and the environment carries it
//!   past `exec`.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, io, iter, mem, process};

use super::name_lock::NameLock;
use super::warn;
use crate::config::with_infix;
use crate::mutex::lock;

const TAKEN_VARIABLE: &str = "SIGPROF_OUTPUT_TAKEN";

/// Each name that is kept holds a descriptor open. Past this many, the oldest but the first goes.
const MOST_KEPT: usize = 8;

/// What the variable held before this process could set it.
static TAKEN_BEFORE_EXEC: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    env::var_os(TAKEN_VARIABLE).map_or_else(Vec::new, |list| env::split_paths(&list).collect())
});

/// Oldest first. Only a recording that is starting locks this, and a `fork` waits for that.
static KEPT: Mutex<Vec<KeptFile>> = Mutex::new(Vec::new());

/// The file of a session of this process, or of one that it was forked from.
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

    /// Where the name that was asked for leads, unless it went to another.
    pub fn as_asked(&self) -> Option<&Path> {
        self.as_asked.as_deref()
    }
}

impl Drop for KeptFile {
    fn drop(&mut self) {
        // Dropping a lock that came with a `fork` would release it for the parent.
        mem::forget(self.lock.take_if(|_| self.pid != process::id()));
    }
}

/// Keeps `file` from the processes that this one starts, for ever.
pub fn keep_from_children(file: &Path) {
    let (mut kept, pid) = (lock(&KEPT), process::id());
    if kept.iter().any(|kept| kept.file == file) {
        return;
    }
    if kept.len() == MOST_KEPT {
        kept.remove(1);
    }
    kept.push(KeptFile {
        file: file.to_owned(),
        pid,
        lock: NameLock::take(&kept_by(pid, file)),
    });
    let has_one_thread = || fs::read_dir("/proc/self/task").is_ok_and(|all| all.count() == 1);
    let all = (TAKEN_BEFORE_EXEC.iter()).chain(kept.iter().map(|kept| &kept.file));
    if env::var_os("SIGPROF_OUTPUT").is_some()
        && (cfg!(windows) || has_one_thread())
        && let Ok(list) = env::join_paths(all)
    {
        // SAFETY: no other thread can be reading the environment, or on Windows be harmed.
        #[allow(unsafe_code)]
        unsafe {
            env::set_var(TAKEN_VARIABLE, list);
        }
    }
}

/// Whether the file is an ancestor's, or that of another copy of the recorder in this process.
fn is_kept_by_kin(file: &Path) -> bool {
    if let Some(kept) = lock(&KEPT).iter().find(|kept| kept.file == file) {
        return kept.pid != process::id();
    }
    let mut kin = iter::successors(Some(process::id()), |&pid| parent_of(pid));
    TAKEN_BEFORE_EXEC.iter().any(|taken| taken == file)
        || kin.any(|pid| NameLock::is_held(&kept_by(pid, file)))
}

/// Known only on Linux, as the locks are.
fn parent_of(pid: u32) -> Option<u32> {
    let status = fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    parent.trim().parse().ok()
}

/// A name that is only ever locked.
fn kept_by(pid: u32, file: &Path) -> PathBuf {
    with_infix(file, &format!("kept-by-{pid}"))
}
