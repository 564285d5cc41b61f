//! A lock on a file's name, which ends with its process and tells others who has it.
//!
//! The file itself cannot be locked, since it may be missing and is replaced at each flush.

use std::path::Path;

#[derive(Clone, Copy)]
pub struct Holder {
    pub pid: u32,
    /// Stands for its run, and is not 0.
    pub run: u32,
}

/// FNV-1a, which is the same in every build.
pub fn hash(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

cfg_if::cfg_if! {
    if #[cfg(all(target_os = "linux", target_pointer_width = "64"))] {
        use std::ffi::c_int;
        use std::fs::File;
        use std::os::fd::AsRawFd;

        use crate::file::Descriptor;

        /// The offsets of a folder are divided into regions of this size, one for each name.
        const REGION: i64 = 1 << 33;

        /// A range of the file's folder, so it leaves nothing on the disk. The range begins at the
        /// holder's process id in the name's region, and its length is the holder's run.
        ///
        /// It is `None` where the folder cannot be opened.
        pub struct NameLock(Option<Descriptor>);

        impl NameLock {
            /// Fails if another has it, in this process or any other on this host.
            pub fn take(file: &Path, holder: Holder) -> Result<Self, Holder> {
                let folder = file.parent().and_then(|folder| File::open(folder).ok());
                let lock = Self(folder.map(Descriptor::new));
                let name = file.file_name().unwrap_or_default().as_encoded_bytes();
                let region = (hash(name) % (i64::MAX / REGION) as u64) as i64 * REGION;
                // A folder takes only shared locks. So each comer takes one, and gives way if it
                // then sees another. Two that come together both see one, and try again.
                let mut other = None;
                for _ in 0..8 {
                    other = lock.other_in(region);
                    if other.is_some() {
                        break;
                    }
                    let start = region + i64::from(holder.pid);
                    lock.request(libc::F_OFD_SETLK, libc::F_RDLCK, start, holder.run.into());
                    other = lock.other_in(region);
                    let Some(rival) = other else { break };
                    lock.release();
                    if rival.pid < holder.pid {
                        std::thread::sleep(std::time::Duration::from_millis(1));
                    }
                }
                other.map_or(Ok(lock), Err)
            }

            /// Closing would not be enough, while a child that is starting has a copy.
            pub fn release(&self) {
                self.request(libc::F_OFD_SETLK, libc::F_UNLCK, 0, 0);
            }

            fn other_in(&self, region: i64) -> Option<Holder> {
                let range = self.request(libc::F_OFD_GETLK, libc::F_WRLCK, region, REGION)?;
                (c_int::from(range.l_type) == libc::F_RDLCK).then(|| Holder {
                    pid: (range.l_start - region) as u32,
                    run: range.l_len as u32,
                })
            }

            /// Returns what the call left in the request.
            #[allow(unsafe_code)]
            fn request(&self, command: c_int, kind: c_int, start: i64, len: i64) -> Option<libc::flock> {
                // SAFETY: it is all integers.
                let mut range: libc::flock = unsafe { std::mem::zeroed() };
                (range.l_type, range.l_start, range.l_len) = (kind as libc::c_short, start, len);
                let folder = self.0.as_ref()?.get().ok()?.as_raw_fd();
                // SAFETY: both commands take a pointer to an `flock`, and do not keep it.
                (unsafe { libc::fcntl(folder, command, &raw mut range) } == 0).then_some(range)
            }
        }
    } else {
        use std::fs::{self, File, TryLockError};

        use crate::file::Descriptor;

        /// A file in the temporary folder. Its holder is in a second, since Windows lets nobody
        /// read one that is locked.
        ///
        /// It is `None` where no such file can be made.
        pub struct NameLock(Option<Descriptor>);

        impl NameLock {
            /// Fails if another has it, in this process or any other on this host.
            pub fn take(file: &Path, holder: Holder) -> Result<Self, Holder> {
                let name = hash(file.as_os_str().as_encoded_bytes());
                let path = |extension| std::env::temp_dir().join(format!("sigprof-{name:x}.{extension}"));
                let open = |extension| {
                    let new = File::create_new(path(extension));
                    new.or_else(|_| File::open(path(extension))).ok()
                };
                let lock = open("lock");
                if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
                    let text = fs::read_to_string(path("holder")).unwrap_or_default();
                    let mut numbers = text.split(' ').flat_map(str::parse);
                    let (pid, run) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(holder.run));
                    return Err(Holder { pid, run });
                }
                // Only a new file is written, since others can put links in that folder.
                let _ = fs::remove_file(path("holder"));
                let _ = open("holder").map(|mut note| {
                    std::io::Write::write_all(&mut note, format!("{} {}", holder.pid, holder.run).as_bytes())
                });
                Ok(Self(lock.map(Descriptor::new)))
            }

            /// Closing would not be enough, while a child that is starting has a copy.
            pub fn release(&self) {
                let _ = self.0.as_ref().map(|lock| lock.get()?.unlock());
            }
        }
    }
}
