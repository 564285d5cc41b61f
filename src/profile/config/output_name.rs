//! Which process of a job this is, and the output name that is its alone.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::file::OutputTarget;

/// The variables for the rank and the job's size. Batch systems are last, because every rank of an
/// `mpirun` inside a batch script inherits the script's own rank.
const LAUNCHERS: [(&str, &str); 9] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("PMI_ID", "PMI_SIZE"),
    ("PMIX_RANK", "PMIX_SIZE"),
    ("PALS_RANKID", "PMI_SIZE"),
    ("ALPS_APP_PE", "PMI_SIZE"),
    ("FLUX_TASK_RANK", "FLUX_JOB_SIZE"),
    ("SLURM_PROCID", "SLURM_NTASKS"),
];

/// In bytes, on the usual file systems.
const LONGEST_NAME: usize = 255;

pub(crate) struct Process {
    pub pid: u32,
    pub host: String,
    pub rank: Option<u32>,
    has_peers: bool,
}

impl Process {
    pub fn current() -> Self {
        let number = |variable| env::var(variable).ok()?.parse::<u32>().ok();
        let launch = LAUNCHERS
            .iter()
            .find_map(|&(rank, size)| Some((number(rank)?, number(size))));
        Self {
            pid: std::process::id(),
            host: hostname::get()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            rank: launch.map(|(rank, _)| rank),
            has_peers: launch.is_some_and(|(_, size)| size != Some(1)),
        }
    }

    /// Fills in the placeholders, and adds the rank if another could have the same name.
    pub fn own_name(&self, pattern: &Path) -> PathBuf {
        let rank = self.rank.unwrap_or(0).to_string();
        let (path, used) = self.expand(pattern.as_os_str(), &rank);
        let is_unique = used.contains(&b'r') || (used.contains(&b'p') && used.contains(&b'h'));
        // A device such as /dev/null, or a stream, is meant to be shared.
        let is_shared = || {
            matches!(
                OutputTarget::of(&path),
                Ok(OutputTarget::Open { .. } | OutputTarget::Special(_))
            )
        };
        if self.has_peers && !is_unique && !is_shared() {
            return with_infix(&path, &rank);
        }
        path
    }

    /// Also returns the letters of the placeholders that were there.
    fn expand(&self, mut pattern: &OsStr, rank: &str) -> (PathBuf, Vec<u8>) {
        let pid = self.pid.to_string();
        let values = [(b'r', rank), (b'p', &pid), (b'h', &self.host), (b'%', "%")];
        let (mut name, mut used) = (OsString::new(), Vec::new());
        while let Some((before, after)) = split_once(pattern, b'%') {
            let placeholder = values.iter().find_map(|&(letter, value)| {
                let (skipped, rest) = split_once(after, letter)?;
                skipped.is_empty().then_some((letter, value, rest))
            });
            let (letter, value, rest) = placeholder.unwrap_or((b'%', "%", after));
            name.extend([before, value.as_ref()]);
            used.push(letter);
            pattern = rest;
        }
        name.push(pattern);
        (name.into(), used)
    }
}

/// Puts `infix` before the extension: `raw.3.txt`. The stem is cut if the name grows too long.
pub(crate) fn with_infix(path: &Path, infix: &str) -> PathBuf {
    let mut ending = OsString::from(format!(".{infix}"));
    if let Some(extension) = path.extension() {
        ending.extend([".".as_ref(), extension]);
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    if name.len() + ending.len() > LONGEST_NAME {
        let mut stem = name.to_string_lossy().into_owned();
        while stem.len() + ending.len() > LONGEST_NAME && stem.pop().is_some() {}
        name = stem.into();
    }
    name.push(ending);
    path.with_file_name(name)
}

/// `str::split_once` for text that need not be UTF-8.
#[allow(unsafe_code)]
pub(super) fn split_once(text: &OsStr, separator: u8) -> Option<(&OsStr, &OsStr)> {
    let bytes = text.as_encoded_bytes();
    let at = (bytes.iter()).position(|&byte| byte == separator && byte.is_ascii())?;
    // SAFETY: the standard library allows a cut on either side of an ASCII character.
    let piece = |bytes| unsafe { OsStr::from_encoded_bytes_unchecked(bytes) };
    Some((piece(&bytes[..at]), piece(&bytes[at + 1..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(rank: Option<u32>, pattern: &str) -> PathBuf {
        Process {
            pid: 77,
            host: "node5".into(),
            rank,
            has_peers: rank.is_some(),
        }
        .own_name(pattern.as_ref())
    }

    #[test]
    fn placeholders_are_filled_in() {
        assert_eq!(
            name(Some(3), "%h/%r-%p.100%%.%x"),
            Path::new("node5/3-77.100%.%x")
        );
        assert_eq!(name(None, "raw.%r.txt"), Path::new("raw.0.txt"));
    }

    #[test]
    #[cfg(unix)]
    fn placeholders_are_filled_in_a_name_that_is_not_utf8() {
        let path = |bytes| Path::new(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
        let (name, _) = Process::current().expand(path(b"caf\xe9.%r%\xff").as_os_str(), "3");
        assert_eq!(name, path(b"caf\xe9.3%\xff"));
    }

    #[test]
    fn the_longest_name_makes_room_for_the_rank() {
        let name = name(Some(12), &("é".repeat(125) + ".json"));
        assert_eq!(name, Path::new(&("é".repeat(123) + ".12.json")));
    }

    #[test]
    fn a_name_that_two_ranks_could_share_gets_the_rank() {
        assert_eq!(name(Some(3), "out/raw.txt"), Path::new("out/raw.3.txt"));
        assert_eq!(name(Some(3), "%h.json"), Path::new("node5.3.json"));
        assert_eq!(name(Some(3), "raw%%r"), Path::new("raw%r.3"));
        assert_eq!(name(Some(3), "%h.%p.txt"), Path::new("node5.77.txt"));
        assert_eq!(name(None, "raw.txt"), Path::new("raw.txt"));
    }
}
