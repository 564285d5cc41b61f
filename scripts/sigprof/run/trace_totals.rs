//! Replaces the totals at the end of a trace, to store the names of its functions.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use sigprof_core::Profile;
use sigprof_core::internal::format::{chrome, raw};

/// A trace that has no totals stays as it is.
pub fn replace(trace: &Path, is_json: bool, totals: &Profile) -> io::Result<()> {
    let mut ending = Vec::new();
    let start: &[u8] = if is_json {
        chrome::close(&mut ending, Some(totals))?;
        b"\n],\"sigprofTotals\":["
    } else {
        let mut lines = Vec::new();
        raw::write(totals, &mut lines)?;
        for line in String::from_utf8_lossy(&lines).lines() {
            write!(ending, "\n#| {line}")?;
        }
        writeln!(ending, "\n{}", raw::END)?;
        b"\n#| # format: "
    };
    let mut file = File::options().read(true).write(true).open(trace)?;
    // They are no longer than the limit on sites lets them be, unless there are very many rows.
    let reach = 4 * ending.len() as u64 + (8 << 20);
    let from = file.metadata()?.len().saturating_sub(reach);
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(from))?;
    file.read_to_end(&mut tail)?;
    if let Some(at) = tail.windows(start.len()).rposition(|bytes| bytes == start) {
        let at = file.seek(SeekFrom::Start(from + at as u64))?;
        file.write_all(&ending)?;
        file.set_len(at + ending.len() as u64)?;
    }
    Ok(())
}
