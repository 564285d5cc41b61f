//! Replaces a file without ever leaving half of one.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Writes beside `path` and then renames, so a failure leaves what was there.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        anyhow::Ok(out.flush()?)
    };
    let written = match draft(path)? {
        Some(draft) => {
            fill(draft.as_file()).and_then(|()| Ok(draft.persist(resolve(path)).map(drop)?))
        }
        None => File::create(path)
            .map_err(Into::into)
            .and_then(|device| fill(&device)),
    };
    written.with_context(|| cannot_write(path))
}

pub fn check_writable(path: &Path) -> Result<()> {
    draft(path).map(drop)
}

/// A new file to rename to `path`, or `None` for a device or a pipe, which must not be replaced.
fn draft(path: &Path) -> Result<Option<NamedTempFile>> {
    ensure!(!path.is_dir(), "{}: it is a folder", cannot_write(path));
    if path.exists() && !path.is_file() {
        return Ok(None);
    }
    let draft =
        tempfile::Builder::new().make_in(folder_of(&resolve(path)), |path| File::create_new(path));
    draft.map(Some).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write the image", path.display())
}

/// Whether writing one path would replace the file at the other. Neither need exist yet.
pub fn are_same(a: &Path, b: &Path) -> bool {
    (a.is_file() || !a.exists()) && resolve(a) == resolve(b)
}

/// `path` with its links followed, as far as it exists.
fn resolve(path: &Path) -> PathBuf {
    let in_folder = |_| {
        folder_of(path)
            .canonicalize()
            .map(|folder| folder.join(path.file_name().unwrap_or_default()))
    };
    path.canonicalize()
        .or_else(in_folder)
        .unwrap_or_else(|_| path.to_owned())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
