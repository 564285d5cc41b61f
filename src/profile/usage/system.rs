//! What the kernel counts for every thread without being asked.
#![allow(unsafe_code)]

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
