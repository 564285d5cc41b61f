//! A lock on a file's name, which leaves nothing on the disk and ends with its process.
//!
//! The file itself cannot be locked, since it may be missing and is replaced at each flush. So one
//! byte of its folder is, at an offset made from the name. A folder takes only shared locks: each
//! comer takes one, and gives way if it then sees another.

use std::path::Path;

cfg_if::cfg_if! {
    if #[cfg(target_os = "linux")] {
        use std::ffi::c_int;
        use std::fs::File;
        use std::os::fd::AsRawFd;

        /// `None` where the file system has no such locks.
        pub struct NameLock(Option<File>);

        impl NameLock {
            /// `None` if another has it, in this process or any other on this host.
            pub fn take(file: &Path) -> Option<Self> {
                let (lock, byte) = Self::place_of(file);
                lock.request(libc::F_OFD_SETLK, libc::F_RDLCK, byte, 1);
                (!lock.sees_another(byte)).then_some(lock)
            }

            pub fn is_held(file: &Path) -> bool {
                let (lock, byte) = Self::place_of(file);
                lock.sees_another(byte)
            }

            fn place_of(file: &Path) -> (Self, libc::off_t) {
                let name = file.file_name().unwrap_or_default().as_encoded_bytes();
                let fnv = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                let hash = name.iter().fold(0xcbf2_9ce4_8422_2325, fnv);
                let folder = file.parent().and_then(|folder| File::open(folder).ok());
                (Self(folder), (hash % libc::off_t::MAX as u64) as libc::off_t)
            }

            fn sees_another(&self, byte: libc::off_t) -> bool {
                self.request(libc::F_OFD_GETLK, libc::F_WRLCK, byte, 1) == Some(libc::F_RDLCK)
            }

            /// Returns the kind of lock that the call left in the request.
            #[allow(unsafe_code)]
            fn request(
                &self,
                command: c_int,
                kind: c_int,
                start: libc::off_t,
                len: libc::off_t,
            ) -> Option<c_int> {
                // SAFETY: it is all integers.
                let mut range: libc::flock = unsafe { std::mem::zeroed() };
                (range.l_type, range.l_start, range.l_len) = (kind as libc::c_short, start, len);
                let folder = self.0.as_ref()?.as_raw_fd();
                // SAFETY: both commands take a pointer to an `flock`, and do not keep it.
                let status = unsafe { libc::fcntl(folder, command, &raw mut range) };
                (status == 0).then_some(range.l_type.into())
            }
        }

        /// Closing would not be enough, while a forked child has a copy of the descriptor.
        impl Drop for NameLock {
            fn drop(&mut self) {
                self.request(libc::F_OFD_SETLK, libc::F_UNLCK, 0, 0);
            }
        }
    } else {
        pub struct NameLock;

        impl NameLock {
            pub fn take(_file: &Path) -> Option<Self> {
                Some(Self)
            }

            pub fn is_held(_file: &Path) -> bool {
                false
            }
        }
    }
}
