//! A new file that takes another's place only when it is whole.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Descriptor, previous};
use crate::output::background::on_disk;

pub struct Draft<'a> {
    pub file: Descriptor,
    /// On Linux it has none until it is whole, so that a killed program leaves nothing behind.
    name: Option<PathBuf>,
    target: &'a Path,
}

impl<'a> Draft<'a> {
    /// An empty file beside `target`, with its owner and permissions if it is there.
    pub fn of(target: &'a Path) -> io::Result<Self> {
        on_disk(|| Self::create(target))
    }

    fn create(target: &'a Path) -> io::Result<Self> {
        let old = fs::metadata(target).ok();
        let mut options = File::options();
        options.write(true);
        #[cfg(unix)]
        if old.is_some() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let (file, name) = match unnamed::open(options.clone(), folder_of(target)) {
            Some(file) => (file, None),
            None => {
                let create = |name: &Path| OpenOptions::create_new(&mut options, true).open(name);
                under_fresh_name(target, create).map(|(file, name)| (file, Some(name)))?
            }
        };
        if let Some(old) = &old {
            copy_access(old, &file);
        }
        let file = Descriptor::new(file);
        Ok(Self { file, name, target })
    }

    /// Puts it on the disk, and then in its place.
    pub fn publish(mut self) -> io::Result<()> {
        if crate::wrappers::is_part(self.target) {
            return on_disk(|| self.take_place());
        }
        self.empty_cache_in_pieces()?;
        on_disk(|| self.file.get()?.sync_all())?;
        self.empty_cache_in_pieces()?;
        on_disk(|| self.take_place())?;
        // Not every system can sync a folder, and the file is in place either way.
        let folder = on_disk(|| File::open(folder_of(self.target)).map(Descriptor::new));
        let _ = on_disk(|| folder?.get()?.sync_all());
        Ok(())
    }

    /// Puts it in place as the start of a new run's file, and keeps the last run's beside it.
    pub fn succeed(mut self) -> io::Result<()> {
        previous::put_aside(self.target)?;
        self.take_place()
    }

    /// Starts writing the cached pages out, or frees them once they have been. To do either for a
    /// whole large file would keep a thread of ours on its core for longer than a burst.
    #[allow(unsafe_code)]
    fn empty_cache_in_pieces(&self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        {
            use std::os::fd::AsRawFd;

            use crate::output::background::has_time;

            const PIECE: u64 = 128 << 10;
            let pieces = 0..self.file.get()?.metadata()?.len() / PIECE;
            for start in pieces.map(|it| it * PIECE).take_while(|_| has_time()) {
                let (file, advice) = (self.file.get()?.as_raw_fd(), libc::POSIX_FADV_DONTNEED);
                // SAFETY: the call takes no pointer.
                on_disk(|| unsafe { libc::posix_fadvise(file, start as _, PIECE as _, advice) });
            }
        }
        Ok(())
    }

    fn take_place(&mut self) -> io::Result<()> {
        let link = |name: &Path| unnamed::link(self.file.get()?, name);
        let name = match self.name.take() {
            Some(name) => name,
            None => under_fresh_name(self.target, link)?.1,
        };
        fs::rename(self.name.insert(name), self.target)?;
        self.name = None;
        Ok(())
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let _ = self.name.as_ref().map(fs::remove_file);
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The name holds nothing of the target's, which may already be as long as a name can be.
fn under_fresh_name<T>(
    target: &Path,
    mut create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, PathBuf)> {
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    loop {
        let (pid, serial) = (std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let name = target.with_file_name(format!(".sigprof.{pid}.{serial}.tmp"));
        match create(&name) {
            // Hosts that share a folder may have the same process id.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|value| (value, name)),
        }
    }
}

/// As far as this user may, and the file system can.
fn copy_access(old: &Metadata, new: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, None, Some(old.gid()));
        let _ = fchown(new, Some(old.uid()), None);
    }
    let _ = new.set_permissions(old.permissions());
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::ffi::CString;
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::{ffi::OsStrExt, fs::OpenOptionsExt};
    use std::path::Path;

    /// `None` on a file system that has no such files, as NFS has not.
    pub fn open(mut options: OpenOptions, folder: &Path) -> Option<File> {
        let file = options.custom_flags(libc::O_TMPFILE).open(folder).ok()?;
        Path::new(&handle(&file)).exists().then_some(file)
    }

    #[allow(unsafe_code)]
    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let from = CString::new(handle(file))?;
        let to = CString::new(name.as_os_str().as_bytes())?;
        let (here, follow) = (libc::AT_FDCWD, libc::AT_SYMLINK_FOLLOW);
        // SAFETY: both strings end in a zero, and outlive the call.
        match unsafe { libc::linkat(here, from.as_ptr(), here, to.as_ptr(), follow) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    pub fn open(_: OpenOptions, _folder: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _name: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
