//! The signal, its handler and the timers that send it.
//!
//! The signal is the one that glibc keeps for `setuid`. A program cannot block it, wait for it or
//! replace its handler, so every thread is sampled, and `SIGPROF` stays the program's. glibc's
//! handler gets each one that is not from a timer of ours.
//!
//! The kernel looks at a thread's CPU timers as that thread returns to its own code. So the signal
//! never finds it inside a system call.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::{CStr, c_int, c_void};
use std::fs::File;
use std::io::Seek;
use std::os::fd::AsRawFd;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::time::Duration;
use std::{mem, process, ptr};

use super::queue::{self, RawSample};
use crate::file::Descriptor;
use crate::output::background;

pub type ThreadId = libc::pid_t;

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

const SIGNAL: c_int = 33;

/// Older ones send the signal from the timer's interrupt, which may be inside a system call.
const OLDEST_KERNEL: ([u32; 2], &str) = match cfg!(target_arch = "x86_64") {
    true => ([5, 10], "they need Linux 5.10 or later"),
    false => ([5, 16], "they need Linux 5.16 or later"),
};

/// The handler that ours replaced: glibc's, or that of another copy of the recorder.
static REPLACED: AtomicUsize = AtomicUsize::new(0);

/// Its value is where a thread keeps its innermost row. A thread-local value would not do for a
/// handler: in a library, its first use allocates.
static ROW_KEY: AtomicU32 = AtomicU32::new(0);

/// The kernel's `sigaction`. glibc's function refuses this signal.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Action {
    handler: usize,
    flags_restorer_and_mask: [u64; 3],
}

/// The start of a timer's `siginfo_t`.
#[repr(C)]
struct Expiry {
    _signal_and_error: [c_int; 2],
    code: c_int,
    _padding_and_timer: [c_int; 2],
    overruns: u32,
    value: usize,
}

/// Installs the handler for good, and returns the time between two ticks of the kernel.
pub fn prepare() -> Result<Duration, &'static str> {
    static INSTALLED: OnceLock<Result<(), &str>> = OnceLock::new();
    (*INSTALLED.get_or_init(install))?;
    Ok(read_clock(libc::clock_getres, libc::CLOCK_MONOTONIC_COARSE))
}

fn install() -> Result<(), &'static str> {
    if kernel() < OLDEST_KERNEL.0 {
        return Err(OLDEST_KERNEL.1);
    }
    // glibc installs its handler as the first thread is started.
    if exchange(None).handler <= libc::SIG_IGN {
        let _ = background::spawn(|| ());
    }
    let (found, mut key) = (exchange(None), 0);
    // SAFETY: it only fills in the key.
    let has_key = unsafe { libc::pthread_key_create(&raw mut key, None) } == 0;
    if found.handler <= libc::SIG_IGN || !has_key {
        return Err("their signal could not be caught");
    }
    ROW_KEY.store(key, Ordering::Relaxed);
    REPLACED.store(found.handler, Ordering::SeqCst);
    let handler = on_signal as Handler as usize;
    exchange(Some(&Action { handler, ..found }));
    Ok(())
}

fn kernel() -> [u32; 2] {
    // SAFETY: it is valid when zeroed, and the call ends each text with a zero.
    let release = unsafe {
        let mut names: libc::utsname = mem::zeroed();
        libc::uname(&raw mut names);
        CStr::from_ptr(names.release.as_ptr()).to_owned()
    };
    let release = release.to_string_lossy();
    let mut numbers = release.split(|c: char| !c.is_ascii_digit());
    [(); 2].map(|()| numbers.next().and_then(|it| it.parse().ok()).unwrap_or(0))
}

fn exchange(action: Option<&Action>) -> Action {
    let (action, mut found) = (action.map_or(ptr::null(), ptr::from_ref), Action::default());
    let mask_size = size_of::<u64>();
    // SAFETY: each pointer is null or to an action. Our handler calls only what a handler may.
    unsafe {
        libc::syscall(
            libc::SYS_rt_sigaction,
            SIGNAL,
            action,
            &raw mut found,
            mask_size,
        )
    };
    found
}

/// What the timers of this copy of the recorder send with the signal.
fn mark() -> usize {
    ptr::from_ref(&REPLACED).addr()
}

unsafe extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes these, and what was replaced is a handler like this one. A row is
    // shown only while its place is there. No call here takes a lock, or fails and sets `errno`.
    unsafe {
        let expiry = &*info.cast::<Expiry>();
        if expiry.code != libc::SI_TIMER || expiry.value != mark() {
            let replaced = mem::transmute::<usize, Handler>(REPLACED.load(Ordering::SeqCst));
            return replaced(signal, info, context);
        }
        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext;
        let row = libc::pthread_getspecific(ROW_KEY.load(Ordering::Relaxed)).cast::<usize>();
        let mut name = [0_u8; 16];
        libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr());
        queue::push(&RawSample {
            #[cfg(target_arch = "x86_64")]
            address: registers.gregs[libc::REG_RIP as usize] as u64,
            #[cfg(target_arch = "aarch64")]
            address: registers.pc,
            row: if row.is_null() {
                0
            } else {
                row.read_volatile()
            },
            at: now(),
            periods: expiry.overruns.saturating_add(1),
            is_ours: name.starts_with(b"sigprof\0"),
        });
    }
}

pub fn now() -> Duration {
    read_clock(libc::clock_gettime, libc::CLOCK_MONOTONIC)
}

pub fn process_time() -> Duration {
    read_clock(libc::clock_gettime, libc::CLOCK_PROCESS_CPUTIME_ID)
}

fn read_clock(
    read: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> c_int,
    clock: libc::clockid_t,
) -> Duration {
    let mut time = timespec(Duration::ZERO);
    // SAFETY: either function only writes the time.
    unsafe { read(clock, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn timespec(time: Duration) -> libc::timespec {
    libc::timespec {
        tv_sec: time.as_secs() as _,
        tv_nsec: time.subsec_nanos().into(),
    }
}

pub fn this_thread() -> ThreadId {
    // SAFETY: the call takes nothing, and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as ThreadId }
}

/// The folder of the process's threads. It stays open, since opening it again and again could take
/// a number that the program expects for its next file.
#[derive(Default)]
pub struct Threads(Option<Descriptor>);

impl Threads {
    pub fn list(&mut self) -> Option<BTreeSet<ThreadId>> {
        const LENGTH_AT: usize = mem::offset_of!(libc::dirent64, d_reclen);
        const NAME_AT: usize = mem::offset_of!(libc::dirent64, d_name);

        if self.0.as_ref().is_none_or(|folder| folder.get().is_err()) {
            self.0 = Some(Descriptor::new(File::open("/proc/self/task").ok()?));
        }
        let mut folder = self.0.as_ref()?.get().ok()?;
        folder.rewind().ok()?;
        let (mut threads, mut buffer) = (BTreeSet::new(), [0_u8; 4096]);
        loop {
            let (number, place, room) = (folder.as_raw_fd(), buffer.as_mut_ptr(), buffer.len());
            // SAFETY: the kernel writes no more than there is room for.
            let filled = unsafe { libc::syscall(libc::SYS_getdents64, number, place, room) };
            let mut entries = &buffer[..usize::try_from(filled).ok()?];
            if entries.is_empty() {
                return Some(threads);
            }
            while !entries.is_empty() {
                let length = u16::from_ne_bytes([entries[LENGTH_AT], entries[LENGTH_AT + 1]]);
                let name = CStr::from_bytes_until_nul(&entries[NAME_AT..]).ok()?;
                threads.extend(name.to_str().ok()?.parse::<ThreadId>());
                entries = &entries[length.into()..];
            }
        }
    }
}

pub struct Timer {
    id: c_int,
    /// The child of a `fork` has no timer with that id, or one of its own.
    process: u32,
}

impl Timer {
    pub fn start(thread: ThreadId, first: Duration, period: Duration) -> Option<Self> {
        // As `pthread_getcpuclockid` makes it.
        let clock: libc::clockid_t = !thread << 3 | 6;
        let times = libc::itimerspec {
            it_interval: timespec(period),
            it_value: timespec(first),
        };
        let (mut id, nowhere): (c_int, _) = (0, ptr::null_mut::<libc::itimerspec>());
        // SAFETY: an event is valid when zeroed, and the kernel keeps none of the pointers.
        unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, SIGNAL);
            event.sigev_notify_thread_id = thread;
            event.sigev_value.sival_ptr = ptr::without_provenance_mut(mark());
            if libc::syscall(libc::SYS_timer_create, clock, &raw const event, &raw mut id) != 0 {
                return None;
            }
            libc::syscall(libc::SYS_timer_settime, id, 0, &raw const times, nowhere);
        }
        let process = process::id();
        Some(Self { id, process })
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if self.process == process::id() {
            // SAFETY: the call takes no pointer.
            unsafe { libc::syscall(libc::SYS_timer_delete, self.id) };
        }
    }
}

/// While this lives, the handler reads the thread's innermost row from a place. The thread itself
/// must drop it, before that place is gone.
pub struct ShownRow(usize);

impl ShownRow {
    /// It follows [`prepare`].
    pub fn at(place: *const usize) -> Option<Self> {
        // SAFETY: the key exists, and the C library only stores the pointer.
        let failure =
            unsafe { libc::pthread_setspecific(ROW_KEY.load(Ordering::Relaxed), place.cast()) };
        (failure == 0).then(|| Self(place.addr()))
    }
}

impl Drop for ShownRow {
    fn drop(&mut self) {
        let key = ROW_KEY.load(Ordering::Relaxed);
        // SAFETY: the key exists.
        unsafe {
            if libc::pthread_getspecific(key).addr() == self.0 {
                libc::pthread_setspecific(key, ptr::null());
            }
        }
    }
}
