//! Keeps processes that were given the same output from writing into one file.
//!
//! A name is taken while a process has its lock, and for as long as its file is that of another
//! process of the same run. Whoever finds it taken writes beside it, as part of the same run.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::{io, process};

use super::name_lock::{Holder, NameLock, hash};
use super::warn;
use crate::config::with_infix;
use crate::model::Header;
use crate::mutex::lock;

static NAMES: Mutex<Vec<Name>> = Mutex::new(Vec::new());

/// A name that this process holds, or that its parent held when it was forked.
pub struct Name {
    file: PathBuf,
    run: String,
    /// `None` if it is the parent's.
    lock: Option<NameLock>,
    is_in_use: bool,
}

/// The right to write one file.
pub struct Claim {
    /// As the user knows it.
    pub path: PathBuf,
    /// Where that leads.
    pub file: PathBuf,
    /// Whether the name stays taken until the process ends.
    is_for_life: bool,
}

/// An identity for a run that was given none.
pub fn new_run() -> String {
    spelled(RandomState::new().hash_one(process::id()) as u32)
}

fn spelled(run: u32) -> String {
    format!("{run:08x}")
}

/// The number that stands for a run in a lock.
fn number_of(run: &str) -> u32 {
    let hashed = |_| hash(run.as_bytes()) as u32;
    u32::from_str_radix(run, 16).unwrap_or_else(hashed).max(1)
}

impl Claim {
    /// Claims `path`, which leads to `file`, or else a name beside it. A process that was given no
    /// `run` then gets that of the name's holder.
    ///
    /// A name that `is_for_life` is one that children inherit, and they may start at any time.
    pub fn of(
        path: PathBuf,
        file: PathBuf,
        run: &mut Option<String>,
        is_for_life: bool,
    ) -> io::Result<Self> {
        let mut names = lock(&NAMES);
        for idle in names.extract_if(.., |name| name.file == file && !name.is_in_use) {
            match idle.lock {
                Some(lock) => lock.release(),
                None => _ = run.get_or_insert(idle.run),
            }
        }
        let own_run = run.clone().unwrap_or_else(new_run);
        let stored = Header::of_file(&file).unwrap_or_default();
        let is_of_sibling = stored.run == own_run && stored.pid != Some(process::id());
        let holder = match (!is_of_sibling).then(|| take(&mut names, &file, &own_run)) {
            Some(Ok(())) => {
                *run = Some(own_run);
                return Ok(Self {
                    path,
                    file,
                    is_for_life,
                });
            }
            Some(Err(holder)) => Some(holder),
            None => None,
        };
        let stranger = holder.filter(|it| it.run != number_of(&own_run) && !is_kin(it.pid));
        let run = run.get_or_insert_with(|| match holder {
            Some(holder) if holder.run != number_of(&stored.run) => spelled(holder.run),
            _ => stored.run,
        });
        let pid = process::id();
        let infixes = (1..=1000).map(|nth| match nth {
            1 => format!("pid{pid}"),
            _ => format!("pid{pid}-{nth}"),
        });
        let beside = (infixes.map(|infix| with_infix(&path, &infix)))
            .find(|it| it.symlink_metadata().is_err() && take(&mut names, it, run).is_ok())
            .ok_or(io::ErrorKind::ResourceBusy)?;
        drop(names);
        if let Some(Holder { pid, .. }) = stranger {
            let (path, beside) = (path.display(), beside.display());
            warn(format_args!(
                "{path} is in use, so this profile goes to {beside} (process {pid} has the name)"
            ));
        }
        Ok(Self {
            path: beside.clone(),
            file: beside,
            is_for_life: false,
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut names = lock(&NAMES);
        let Some(at) = (names.iter()).position(|name| name.file == self.file && name.is_in_use)
        else {
            return;
        };
        names[at].is_in_use = false;
        if !self.is_for_life {
            names.remove(at).lock.inspect(NameLock::release);
        }
    }
}

/// Keeps other processes from replacing a file that one of this process's streams goes to.
pub fn hold_for_life(file: &Path, run: &str) {
    let _ = take(&mut lock(&NAMES), file, run);
}

fn take(names: &mut Vec<Name>, file: &Path, run: &str) -> Result<(), Holder> {
    let holder = Holder {
        pid: process::id(),
        run: number_of(run),
    };
    names.push(Name {
        lock: Some(NameLock::take(file, holder)?),
        file: file.to_owned(),
        run: run.to_owned(),
        is_in_use: true,
    });
    Ok(())
}

/// Whether it is this process, with a second copy of the recorder, or its parent.
fn is_kin(pid: u32) -> bool {
    #[cfg(unix)]
    if pid == std::os::unix::process::parent_id() {
        return true;
    }
    pid == process::id()
}

/// The names, held over a `fork`.
#[cfg_attr(not(unix), allow(dead_code))]
pub struct Names(MutexGuard<'static, Vec<Name>>);

#[cfg_attr(not(unix), allow(dead_code))]
impl Names {
    pub fn lock() -> Self {
        Self(lock(&NAMES))
    }

    /// Closes a child's copies of the locks, which would keep them from the parent's next run.
    pub fn leave_to_parent(mut self) {
        for name in self.0.iter_mut() {
            (name.lock, name.is_in_use) = (None, false);
        }
    }
}
