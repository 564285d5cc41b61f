//! Stores the profiles of one command, for `fmt-profile --baseline` to read again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sigprof_report::{Format, Inputs, Request};

pub struct Store(PathBuf);

impl Store {
    /// Refuses a folder that has files, which would be lost or be taken for runs of today.
    pub fn create(folder: PathBuf) -> Result<Self> {
        let entries = fs::create_dir_all(&folder).and_then(|()| fs::read_dir(&folder));
        let name = folder.display();
        let mut entries = entries.with_context(|| format!("cannot write {name}"))?;
        ensure!(
            entries.next().is_none(),
            "{name} is not empty (give --keep a new folder)"
        );
        Ok(Self(folder))
    }

    /// Merges the files of one run, so that its ranks are not taken for repeats.
    pub fn add(&self, number: usize, run: &Path) -> Result<()> {
        let whole = Request::new(Format::RAW).read(&Inputs::new([run]))?;
        whole.save(self.0.join(format!("{number:03}.txt")))?;
        Ok(())
    }
}
