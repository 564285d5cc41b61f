//! Writes a file so that no reader, crash or full disk ever finds it half written.
//!
//! Profiles and reports are stored this way, and a program can store its own results so too.

mod descriptor;
mod draft;
mod previous;
pub(crate) mod signal_mask;
mod target;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(crate) use self::descriptor::Descriptor;
pub(crate) use self::draft::Draft;
#[doc(hidden)]
pub use self::previous::OLD_EXTENSION;
pub(crate) use self::target::OutputTarget;

/// In bytes, on the usual file systems.
const LONGEST_NAME: usize = 255;

/// Replaces `path` with what `fill` writes, or leaves it as it was if anything fails.
///
/// The new file is on the disk before it takes the old one's place, and it keeps that one's
/// permissions. A symbolic link is followed, even if its file is not there yet. A device, a pipe,
/// or a stream that the process has open, such as `/dev/stdout`, is written through instead.
///
/// ```
/// # use sigprof_core as sigprof;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("peaks.txt");
/// sigprof::file::check_writable(&path)?;
/// sigprof::file::replace(&path, |out| writeln!(out, "3 peaks"))?;
///
/// let failed = sigprof::file::replace(&path, |_| Err(std::io::Error::other("no data")));
/// assert!(failed.is_err());
/// assert_eq!(std::fs::read_to_string(&path)?, "3 peaks\n");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// The error of `fill`, or of the file system.
pub fn replace<E: From<io::Error>>(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let through = match OutputTarget::of(path.as_ref())? {
        OutputTarget::File(path) => {
            let draft = Draft::of(&path)?;
            write_buffered(&draft.file, fill)?;
            return Ok(draft.publish()?);
        }
        OutputTarget::Open { file, .. } => file,
        OutputTarget::Special(path) => File::options().append(true).open(path)?,
    };
    write_buffered(&Descriptor::new(through), fill)
}

pub(crate) fn write_buffered<E: From<io::Error>>(
    file: &Descriptor,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let mut out = BufWriter::with_capacity(1 << 15, file);
    fill(&mut out)?;
    Ok(out.flush()?)
}

/// Finds out before a long job whether [`replace`] could begin. It changes nothing.
///
/// # Errors
///
/// If `path` is a folder, or no file can be made in its place.
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    match OutputTarget::of(path.as_ref())? {
        OutputTarget::File(path) => Draft::of(&path).map(drop),
        OutputTarget::Open { .. } | OutputTarget::Special(_) => Ok(()),
    }
}

/// `stem` and then `ending`. The stem is cut if they are too long for a file's name.
pub(crate) fn with_ending(stem: &OsStr, ending: &OsStr) -> OsString {
    let mut name = stem.to_owned();
    if name.len() + ending.len() > LONGEST_NAME {
        let mut stem = name.to_string_lossy().into_owned();
        while stem.len() + ending.len() > LONGEST_NAME && stem.pop().is_some() {}
        name = stem.into();
    }
    name.push(ending);
    name
}
