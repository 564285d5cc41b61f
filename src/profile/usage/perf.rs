//! The system calls that open and start perf events. Only Linux has them.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;

use super::events::PerfEvent;

cfg_if::cfg_if! {
    if #[cfg(target_os = "linux")] {
        use std::os::fd::{AsRawFd, FromRawFd};

        /// The first version of `perf_event_attr`, which every kernel takes.
        #[repr(C)]
        #[derive(Default)]
        struct Attributes {
            kind: u32,
            size: u32,
            config: u64,
            sampling: [u64; 2],
            read_format: u64,
            flags: u64,
            unused: [u64; 2],
        }

        const READ_GROUP_WITH_TIMES: u64 = 0b1011;
        const DISABLED: u64 = 1;
        /// `exclude_kernel` and `exclude_hv`, without which an event needs privileges.
        const USER_SPACE_ONLY: u64 = 0b11 << 5;
        const CLOSE_ON_EXEC: libc::c_ulong = 8;
        const THIS_THREAD: libc::pid_t = 0;
        const ANY_CORE: libc::c_int = -1;

        /// Adds an event to the group of `leader`, or begins a group that waits for [`start`].
        pub fn open(PerfEvent(kind, config): PerfEvent, leader: Option<&File>) -> io::Result<File> {
            let flags = USER_SPACE_ONLY | if leader.is_none() { DISABLED } else { 0 };
            let attributes = Attributes {
                kind,
                size: size_of::<Attributes>() as u32,
                config,
                read_format: READ_GROUP_WITH_TIMES,
                // They are bit fields in C.
                flags: if cfg!(target_endian = "big") { flags.reverse_bits() } else { flags },
                ..Attributes::default()
            };
            // SAFETY: the kernel reads `size` bytes of `attributes`, and keeps no pointer to them.
            let descriptor = unsafe {
                libc::syscall(
                    libc::SYS_perf_event_open,
                    &raw const attributes,
                    THIS_THREAD,
                    ANY_CORE,
                    leader.map_or(-1, File::as_raw_fd),
                    CLOSE_ON_EXEC,
                )
            };
            if descriptor < 0 {
                return Err(io::Error::last_os_error());
            }
            // SAFETY: the descriptor is new, so nothing else owns it.
            Ok(unsafe { File::from_raw_fd(descriptor as libc::c_int) })
        }

        /// Starts a whole group. An event that joined later might wait for a context switch.
        /// If this fails the group never runs, and reads as blank.
        pub fn start(leader: &File) {
            // SAFETY: the request is `PERF_EVENT_IOC_ENABLE`, which takes no pointer.
            unsafe { libc::ioctl(leader.as_raw_fd(), libc::_IO(b'$'.into(), 0), 0) };
        }

        /// The kernel's number for the event, which no other has. Any other kind of file has none.
        pub fn id(event: &File) -> Option<u64> {
            let (mut id, request) = (0_u64, libc::_IOR::<*mut u64>(b'$'.into(), 7));
            // SAFETY: the request is `PERF_EVENT_IOC_ID`, which writes one `u64`.
            (unsafe { libc::ioctl(event.as_raw_fd(), request, &raw mut id) } == 0).then_some(id)
        }

        /// An eighth of the descriptors that the program may have.
        pub fn most_open() -> usize {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: the pointer is to an `rlimit`.
            unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) };
            (limit.rlim_cur / 8).try_into().unwrap_or(usize::MAX)
        }
    } else {
        pub fn open(PerfEvent(_kind, _config): PerfEvent, _leader: Option<&File>) -> io::Result<File> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub fn start(_leader: &File) {}

        pub fn id(_event: &File) -> Option<u64> {
            None
        }

        pub fn most_open() -> usize {
            usize::MAX
        }
    }
}
