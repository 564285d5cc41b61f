//! Tells one build of a file from another, and keeps copies of those that were sampled.
//!
//! A report needs the very build to name its functions, and the next compilation replaces that.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, iter};

use crate::file;
use crate::model::samples::Site;

/// The copies that were used longest ago make room for a new one.
const MOST_BYTES: u64 = 1 << 30;

/// The system's own files change seldom, and are many.
const NOT_KEPT: [&str; 3] = ["/usr/bin/", "/usr/lib", "/lib"];

/// The linker's build id in hexadecimal, or for a file with none its size and time of change.
#[must_use]
pub fn of_file(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut start = Vec::new();
    (File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start))).ok()?;
    if let Some(id) = build_id(&start) {
        return Some(id.iter().map(|byte| format!("{byte:02x}")).collect());
    }
    let changed = (metadata.modified().ok()?).duration_since(SystemTime::UNIX_EPOCH);
    Some(format!("{}-{}", metadata.len(), changed.ok()?.as_nanos()))
}

/// Linkers put its note on a file's first page, so that a core dump has it.
fn build_id(start: &[u8]) -> Option<&[u8]> {
    const TYPE_AND_OWNER: &[u8] = b"\x03\0\0\0GNU\0";
    let mut places = iter::successors(Some(start), |rest| rest.get(4..));
    places.find_map(|note| match note {
        [4, 0, 0, 0, length, 0, 0, 0, rest @ ..] => {
            rest.strip_prefix(TYPE_AND_OWNER)?.get(..(*length).into())
        }
        _ => None,
    })
}

/// The copies of one user.
pub struct Copies(PathBuf);

impl Copies {
    /// `None` if the user has no home.
    #[must_use]
    pub fn of_user() -> Option<Self> {
        let folder = |name| {
            env::var_os(name)
                .map(PathBuf::from)
                .filter(|it| it.is_absolute())
        };
        let cache = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?;
        Some(Self(cache.join("sigprof/builds")))
    }

    /// A file that is the build of `site`: the library itself, or a copy.
    #[must_use]
    pub fn find(copies: Option<&Self>, site: &Site) -> Option<PathBuf> {
        let copy = copies.map(|it| it.0.join(&*site.build));
        let mut paths = iter::once(PathBuf::from(&*site.library)).chain(copy);
        paths.find(|path| of_file(path).is_some_and(|build| *build == *site.build))
    }

    /// Copies the library of `site`, unless there is a copy already.
    pub(crate) fn keep(&self, site: &Site) -> io::Result<()> {
        if NOT_KEPT.iter().any(|it| site.library.starts_with(it)) {
            return Ok(());
        }
        let copy = self.0.join(&*site.build);
        let open_copy = || File::options().append(true).open(&copy);
        if let Ok(copy) = open_copy() {
            // One with no build id is known by the time of its last change.
            return copy.set_times(fs::FileTimes::new().set_accessed(SystemTime::now()));
        }
        let mut library = File::open(&*site.library)?;
        let metadata = library.metadata()?;
        let room = MOST_BYTES.checked_sub(metadata.len());
        self.make_room(room.ok_or(io::ErrorKind::FileTooLarge)?)?;
        file::replace(&copy, |out| io::copy(&mut library, out).map(drop))?;
        open_copy()?.set_modified(metadata.modified()?)
    }

    /// Leaves no more than `bytes`.
    fn make_room(&self, bytes: u64) -> io::Result<()> {
        self.0.parent().map(fs::create_dir_all);
        let folder = &mut DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(folder, 0o700);
        folder.recursive(true).create(&self.0)?;
        let entries = fs::read_dir(&self.0)?.flatten();
        let mut copies = Vec::from_iter(entries.filter_map(|it| Some((it.metadata().ok()?, it))));
        copies.sort_by_key(|(metadata, _)| Reverse(metadata.accessed().ok()));
        let mut sum = 0;
        for (metadata, entry) in copies {
            sum += metadata.len();
            if sum > bytes {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_is_found_after_another_has_replaced_it_until_its_room_is_needed() {
        let folder = tempfile::tempdir().unwrap();
        let (copies, program) = (Copies(folder.path().join("a/b")), folder.path().join("rx"));
        let with_id = b"\x7fELF\x04\0\0\0\x02\0\0\0\x03\0\0\0GNU\0\xab\x01 code";
        for (content, id) in [(&with_id[..], "ab01"), (b"no id", "5-")] {
            fs::write(&program, content).unwrap();
            let site = Site {
                build: of_file(&program).unwrap().into(),
                ..Site::within(program.to_str().unwrap().into())
            };
            assert!(site.build.starts_with(id));
            copies.keep(&site).unwrap();

            fs::write(&program, "the next build").unwrap();
            let found = Copies::find(Some(&copies), &site).unwrap();
            assert_eq!(fs::read(found).unwrap(), content);
            copies.make_room(4).unwrap();
            assert_eq!(Copies::find(Some(&copies), &site), None);
        }
    }
}
