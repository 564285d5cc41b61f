//! Keeps a copy of input that can be read only once, such as a pipe, when it must be read again.

use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use foldhash::HashMap;

/// The copies are temporary files with no name, which go when this does.
#[derive(Default)]
pub(crate) struct Spool(HashMap<PathBuf, File>);

impl Spool {
    /// The copy of `path`, from its start. `open` is called only the first time.
    pub fn rewound<R: Read>(
        &mut self,
        path: &Path,
        open: impl FnOnce() -> io::Result<R>,
    ) -> io::Result<&mut File> {
        let copy = match self.0.entry(path.into()) {
            Entry::Occupied(copy) => copy.into_mut(),
            Entry::Vacant(place) => {
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut open()?, &mut copy)?;
                place.insert(copy)
            }
        };
        copy.rewind()?;
        Ok(copy)
    }
}
