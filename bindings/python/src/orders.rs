//! What a session tells the workers that record for it: a word in a file that they all map.
//!
//! A worker shares a lock on one of two files while it records, and moves to the other at each
//! reset. So the session can wait for all that are alive to have obeyed.

#![allow(unsafe_code)]

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use memmap2::MmapRaw;
use pyo3::prelude::*;
use sigprof_core::Session;

use crate::arguments::{self, CATEGORIES};

/// The lowest bit says that the session has ended. Two bits for each category say that it has been
/// switched off or on, and the rest count the resets.
const ENDED: u64 = 1;
const RESET: u64 = 1 << 16;

const NAMES: [&str; 2] = ["even", "odd"];

/// A worker that has not obeyed by then has been stopped, and will when it can.
const PATIENCE: Duration = Duration::from_secs(10);

#[pyclass(frozen, module = "sigprof._native")]
pub struct Orders {
    files: [File; 2],
    map: MmapRaw,
}

#[pymethods]
impl Orders {
    /// `folder` is an empty one of the session's own.
    #[new]
    fn new(folder: PathBuf) -> io::Result<Self> {
        for name in NAMES {
            fs::write(folder.join(name), 0_u64.to_ne_bytes())?;
        }
        Self::open(&folder)
    }

    fn reset(&self, py: Python<'_>) {
        let before = self.word().fetch_add(RESET, Ordering::SeqCst);
        py.detach(|| self.wait_for_workers_at(before));
    }

    fn set_category(&self, category: &str, on: bool) -> PyResult<()> {
        let category = arguments::category(category)?;
        let at = CATEGORIES.iter().take_while(|it| it.1 != category).count();
        let switch = |word| Some(word & !bit(at, !on) | bit(at, on));
        let _ = (self.word()).fetch_update(Ordering::SeqCst, Ordering::SeqCst, switch);
        Ok(())
    }

    /// Returns once the workers have written their files.
    fn end(&self, py: Python<'_>) {
        let before = self.word().fetch_or(ENDED, Ordering::SeqCst);
        py.detach(|| self.wait_for_workers_at(before));
    }
}

impl Orders {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let open = |name| {
            File::options()
                .read(true)
                .write(true)
                .open(folder.join(name))
        };
        let files = [open(NAMES[0])?, open(NAMES[1])?];
        let map = MmapRaw::map_raw(&files[0])?;
        Ok(Self { files, map })
    }

    #[inline]
    pub fn latest(&self) -> u64 {
        self.word().load(Ordering::SeqCst)
    }

    /// Says that this process has obeyed up to `orders`, and records on.
    pub fn stand_at(&self, orders: u64) {
        let _ = self.file_at(orders).lock_shared();
        let _ = self.file_at(orders.wrapping_add(RESET)).unlock();
    }

    pub fn leave(&self) {
        self.files.iter().for_each(|file| _ = file.unlock());
    }

    pub fn has_ended(&self) -> bool {
        self.latest() & ENDED != 0
    }

    fn wait_for_workers_at(&self, orders: u64) {
        let (began, file) = (Instant::now(), self.file_at(orders));
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && began.elapsed() < PATIENCE
        {
            thread::sleep(Duration::from_millis(1));
        }
        let _ = file.unlock();
    }

    fn file_at(&self, orders: u64) -> &File {
        &self.files[(orders / RESET % 2) as usize]
    }

    #[inline]
    fn word(&self) -> &AtomicU64 {
        // SAFETY: the mapping is a page long and lives as long as `self`, and every process uses
        // its first word only as an atomic.
        unsafe { AtomicU64::from_ptr(self.map.as_mut_ptr().cast()) }
    }
}

/// Does what has been ordered since `obeyed`. Returns whether the session goes on.
pub fn obey(session: &Session, obeyed: u64, latest: u64) -> bool {
    if latest / RESET != obeyed / RESET {
        session.reset();
    }
    for (at, (_, category)) in CATEGORIES.into_iter().enumerate() {
        for on in [false, true]
            .into_iter()
            .filter(|&on| latest & bit(at, on) != 0)
        {
            session.set_category(category, on);
        }
    }
    latest & ENDED == 0
}

fn bit(category: usize, on: bool) -> u64 {
    2 << (2 * category + usize::from(on))
}
