//! Tells whether an output would replace another file.

use std::path::{Path, PathBuf};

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
