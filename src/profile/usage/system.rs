//! What the kernel counts for every thread without being asked.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use crate::model::Scheduling;

/// The times that a thread was stopped.
#[derive(Clone, Copy)]
pub struct Interruptions {
    pub kernel_ns: u64,
    pub page_faults: u64,
    pub voluntary_switches: u64,
    pub involuntary_switches: u64,
}

/// `getrusage` has CPU times too, but they move only at the scheduler's ticks.
#[cfg(unix)]
pub fn cpu_ns() -> Option<u64> {
    let mut time = std::mem::MaybeUninit::uninit();
    // SAFETY: the pointer is to room for a `timespec`, which the call fills if it returns 0.
    let time = unsafe {
        (libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, time.as_mut_ptr()) == 0)
            .then(|| time.assume_init())?
    };
    Some(time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
}

#[cfg(not(unix))]
pub fn cpu_ns() -> Option<u64> {
    None
}

#[cfg(target_os = "linux")]
pub fn interruptions() -> Option<Interruptions> {
    let mut usage = std::mem::MaybeUninit::zeroed();
    // SAFETY: the pointer is to an `rusage`, which is all integers and so valid when zeroed.
    let usage = unsafe {
        (libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()) == 0)
            .then(|| usage.assume_init())?
    };
    Some(Interruptions {
        kernel_ns: (usage.ru_stime.tv_sec as u64 * 1_000_000 + usage.ru_stime.tv_usec as u64)
            * 1000,
        page_faults: usage.ru_minflt as u64 + usage.ru_majflt as u64,
        voluntary_switches: usage.ru_nvcsw as u64,
        involuntary_switches: usage.ru_nivcsw as u64,
    })
}

#[cfg(not(target_os = "linux"))]
pub fn interruptions() -> Option<Interruptions> {
    None
}

/// How long the calling thread has been ready to run, and waiting for a core. Only Linux says.
///
/// The file is opened each time, so that the program has none of our descriptors to close.
pub fn time_ready() -> Option<Duration> {
    let mut bytes = [0; 64];
    let len = (File::open("/proc/thread-self/schedstat").ok()?)
        .read(&mut bytes)
        .ok()?;
    let mut numbers = str::from_utf8(&bytes[..len]).ok()?.split_ascii_whitespace();
    // A kernel that does not count says that the thread has never run.
    numbers.next().filter(|&ran| ran != "0")?;
    numbers.next()?.parse().ok().map(Duration::from_nanos)
}

#[cfg(target_os = "linux")]
pub fn scheduling() -> Option<Scheduling> {
    // SAFETY: a set of zeros is valid, the size is that of the set, and each core is within it.
    let (policy, mut cores) = unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        (libc::sched_getaffinity(0, size_of_val(&set), &mut set) == 0).then_some(())?;
        let cores =
            (0..libc::CPU_SETSIZE as u32).filter(move |&core| libc::CPU_ISSET(core as usize, &set));
        (
            libc::sched_getscheduler(0) & !libc::SCHED_RESET_ON_FORK,
            cores,
        )
    };
    (policy >= 0).then(|| Scheduling {
        is_real_time: matches!(
            policy,
            libc::SCHED_FIFO | libc::SCHED_RR | libc::SCHED_DEADLINE
        ),
        core: cores.next().filter(|_| cores.next().is_none()),
    })
}

#[cfg(not(target_os = "linux"))]
pub fn scheduling() -> Option<Scheduling> {
    None
}

/// What the system calls the calling thread.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn thread_name() -> Option<String> {
    let mut bytes = [0_u8; 64];
    // SAFETY: the call writes no more than the length that it is given.
    unsafe {
        libc::pthread_getname_np(libc::pthread_self(), bytes.as_mut_ptr().cast(), bytes.len())
    };
    let name = std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?;
    (!name.is_empty()).then(|| name.to_string_lossy().into_owned())
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn thread_name() -> Option<String> {
    None
}
