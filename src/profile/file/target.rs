//! What the name of an output stands for, once its links are followed.

use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};

/// As in Linux.
const MOST_LINKS: usize = 40;

pub enum OutputTarget {
    /// A regular file, or the place for one. The path is absolute, and has no link in it.
    File(PathBuf),
    /// A copy of a descriptor of this process. It shares the original's place in the file.
    #[cfg_attr(not(unix), allow(dead_code))]
    Open { number: i32, file: File },
    /// A device, a named pipe, or a descriptor of another process.
    Special(PathBuf),
}

impl OutputTarget {
    /// Follows one link at a time, since the link of a descriptor must not be followed.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path::absolute(path)?;
        if path.is_dir() || path.to_string_lossy().ends_with(path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        for _ in 0..MOST_LINKS {
            let (folder, name) =
                (path.parent().zip(path.file_name())).ok_or(io::ErrorKind::NotFound)?;
            let folder = fs::canonicalize(folder)?;
            path = folder.join(name);
            #[cfg(unix)]
            if let Some(descriptor) = descriptor::at(&path) {
                return descriptor;
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Self::Special(path)),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its symbolic links go round in a circle"))
    }
}

#[cfg(unix)]
mod descriptor {
    use std::fs::{self, File};
    use std::io::{self, Write};
    use std::os::fd::{AsFd, BorrowedFd, FromRawFd, RawFd};
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    use super::OutputTarget;

    /// The target, if `path` is a descriptor's own name, or the file behind a standard stream.
    pub fn at(path: &Path) -> Option<io::Result<OutputTarget>> {
        let folder = path.parent()?;
        let is_listing = folder == Path::new("/dev/fd")
            || (folder.starts_with("/proc") && folder.ends_with("fd"));
        if !is_listing {
            return redirected_to(path).map(duplicate);
        }
        let is_ours = folder == Path::new("/dev/fd")
            || fs::canonicalize("/proc/self").is_ok_and(|own| folder.starts_with(own));
        let number = path.file_name()?.to_str()?.parse().ok()?;
        Some(match is_ours {
            true => duplicate(number),
            false => Ok(OutputTarget::Special(path.to_owned())),
        })
    }

    /// Replacing that file would lose all that the program has printed, and will print.
    fn redirected_to(path: &Path) -> Option<RawFd> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let is_same = |stream: BorrowedFd<'_>| {
            let other = (stream.try_clone_to_owned()).and_then(|copy| File::from(copy).metadata());
            other.is_ok_and(|other| (other.dev(), other.ino()) == (file.dev(), file.ino()))
        };
        let output = is_same(io::stdout().as_fd()).then_some(libc::STDOUT_FILENO);
        output.or_else(|| is_same(io::stderr().as_fd()).then_some(libc::STDERR_FILENO))
    }

    #[allow(unsafe_code)]
    fn duplicate(number: RawFd) -> io::Result<OutputTarget> {
        // SAFETY: the call takes no pointer, and fails if the number is not an open descriptor.
        let copy = unsafe { libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 3) };
        if copy < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let mut file = unsafe { File::from_raw_fd(copy) };
        // This fails if it is open only for reading.
        let _nothing = file.write(&[])?;
        Ok(OutputTarget::Open { number, file })
    }
}
