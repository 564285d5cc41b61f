//! Writes a file so that no reader, crash or full disk ever finds it half written.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

/// Replaces `path` with what `fill` writes, or leaves it as it was if anything fails.
///
/// A device or pipe cannot be replaced, and is written in place.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        out.flush()
    };
    if is_special(path) {
        return fill(File::create(path)?);
    }
    let (file, draft) = Draft::beside(path)?;
    fill(file)?;
    fs::rename(&draft.path, &draft.target)
}

/// Fails if [`replace`] could not begin. Changes nothing.
pub(crate) fn check_replaceable(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        Err(io::ErrorKind::IsADirectory.into())
    } else if is_special(path) {
        Ok(())
    } else {
        Draft::beside(path).map(drop)
    }
}

/// Whether `path` is there, but is no regular file.
pub(crate) fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// A temporary file that is removed unless it has been renamed.
struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    fn beside(path: &Path) -> io::Result<(File, Self)> {
        static DRAFTS: AtomicU32 = AtomicU32::new(0);
        // Renaming onto a symbolic link would replace the link, not its file.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut name = OsString::from(".");
        name.push(target.file_name().ok_or(io::ErrorKind::InvalidFilename)?);
        let serial = DRAFTS.fetch_add(1, Ordering::Relaxed);
        name.push(format!(".{}.{serial}.tmp", std::process::id()));
        let path = target.with_file_name(name);
        Ok((File::create(&path)?, Self { path, target }))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
