//! The output name that is one process's alone.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::launcher::Launch;
use crate::file::{OutputTarget, with_ending};

pub(crate) struct Process {
    pub pid: u32,
    pub host: String,
    pub launch: Option<Launch>,
}

impl Process {
    pub fn current() -> Self {
        Self {
            pid: std::process::id(),
            host: hostname::get()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            launch: Launch::current(),
        }
    }

    /// Fills in the placeholders, and adds the rank if another could have the same name.
    pub fn own_name(&self, pattern: &Path) -> PathBuf {
        let (path, used) = self.expand(pattern.as_os_str());
        let is_unique = used.contains(&b'r') || (used.contains(&b'p') && used.contains(&b'h'));
        // A device such as /dev/null, or a stream, is meant to be shared.
        let is_shared = || {
            matches!(
                OutputTarget::of(&path),
                Ok(OutputTarget::Open { .. } | OutputTarget::Special(_))
            )
        };
        if self.has_peers() && !is_unique && !is_shared() {
            return with_infix(&path, &self.rank());
        }
        path
    }

    /// The end of the name that all files of a run, and of its next, are made from. It begins with
    /// the first part in which ranks differ. With `%p` each run has a name of its own.
    pub fn common_name(&self, pattern: &Path) -> PathBuf {
        let (path, used) = self.expand(pattern.as_os_str());
        if used.contains(&b'p') || !(self.has_peers() || used.contains(&b'r')) {
            return path.file_name().unwrap_or_default().into();
        }
        let is_fixed = |part: &&OsStr| !part.as_encoded_bytes().contains(&b'%');
        let folders = pattern.parent().into_iter().flatten().skip_while(is_fixed);
        folders.chain(pattern.file_name()).collect()
    }

    fn has_peers(&self) -> bool {
        (self.launch.as_ref()).is_some_and(|launch| launch.ranks != Some(1))
    }

    fn rank(&self) -> String {
        self.launch.as_ref().map_or(0, |it| it.rank).to_string()
    }

    /// Also returns the letters of the placeholders that were there.
    fn expand(&self, mut pattern: &OsStr) -> (PathBuf, Vec<u8>) {
        let (rank, pid) = (self.rank(), self.pid.to_string());
        let values = [
            (b'r', &*rank),
            (b'p', &pid),
            (b'h', &self.host),
            (b'%', "%"),
        ];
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
    path.with_file_name(with_ending(path.file_stem().unwrap_or_default(), &ending))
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

    fn process(rank: Option<u32>) -> Process {
        Process {
            pid: 77,
            host: "node5".into(),
            launch: rank.map(|rank| Launch {
                rank,
                ..Launch::default()
            }),
        }
    }

    fn name(rank: Option<u32>, pattern: &str) -> PathBuf {
        process(rank).own_name(pattern.as_ref())
    }

    #[test]
    fn ranks_have_a_name_in_common_and_runs_that_are_named_apart_have_none() {
        for (rank, pattern, common) in [
            (Some(3), "out/raw.txt", "raw.txt"),
            (Some(3), "out/%h/%r/raw.txt", "%h/%r/raw.txt"),
            (None, "raw.%r.txt", "raw.%r.txt"),
            (None, "out/%h.txt", "node5.txt"),
            (Some(3), "%r.%p.txt", "3.77.txt"),
        ] {
            assert_eq!(
                process(rank).common_name(pattern.as_ref()),
                Path::new(common)
            );
        }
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
        let (name, _) = process(Some(3)).expand(path(b"caf\xe9.%r%\xff").as_os_str());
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
