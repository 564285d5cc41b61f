//! Keeps the last run's profile beside the new one, as `raw.txt.old`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::with_ending;

/// The last extension of a profile that a later run has put aside.
pub const OLD_EXTENSION: &str = "old";

/// A file with no call in it is no longer than this.
const LONGEST_EMPTY: usize = 8192;

/// Moves `file` over the one that was kept before, unless there is nothing in it to keep.
pub fn put_aside(file: &Path) -> io::Result<()> {
    let mut start = Vec::new();
    let read =
        File::open(file).and_then(|it| it.take(LONGEST_EMPTY as u64).read_to_end(&mut start));
    let is_empty = match read {
        Ok(len) => len < LONGEST_EMPTY && has_no_call(&String::from_utf8_lossy(&start)),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    if is_empty {
        return Ok(());
    }
    fs::rename(file, old_name(file))
}

fn old_name(file: &Path) -> PathBuf {
    let name = file.file_name().unwrap_or_default();
    file.with_file_name(with_ending(name, format!(".{OLD_EXTENSION}").as_ref()))
}

/// Whether it is a file of ours, in any format, with neither a row, an event nor a gauge.
fn has_no_call(text: &str) -> bool {
    let is_ours = text.starts_with("# format: sigprof") || text.starts_with("{\"sigprof\"");
    let is_frame = |line: &str| {
        let line = line.trim_start_matches("#| ").trim_start_matches('"');
        (line.starts_with("# ") && !line.starts_with("# gauge:"))
            || line.starts_with("{\"sigprof\"")
            || line.starts_with(']')
            || line.contains(",\"ph\":\"M\",")
    };
    text.is_empty() || (is_ours && text.lines().all(is_frame))
}
