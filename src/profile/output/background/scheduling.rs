//! Keeps a new thread from inheriting its maker's core and real-time priority.

use std::io;
use std::thread::{Builder, JoinHandle};

#[cfg(not(target_os = "linux"))]
pub fn spawn_aside<T: Send + 'static>(
    thread: Builder,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    thread.spawn(work)
}

#[cfg(target_os = "linux")]
pub fn spawn_aside<T: Send + 'static>(
    thread: Builder,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let thread = linux::with_leave_to_spawn(|| {
        thread.spawn(|| {
            linux::lower_this_thread();
            work()
        })
    })?;
    // Behind a real-time maker that polls, the thread would never get to do this by itself.
    linux::move_aside(&thread);
    Ok(thread)
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux {
    use std::mem;
    use std::os::unix::thread::JoinHandleExt;
    use std::thread::JoinHandle;

    use libc::{cpu_set_t, sched_attr};

    const THIS_THREAD: libc::pid_t = 0;

    /// Its cores are those that are not set aside for real-time work.
    const INIT: libc::pid_t = 1;

    /// From Linux 6.12, a thread that wakes takes the core from one with a longer slice at once.
    const SLICE_NS: u64 = 6_000_000;

    /// A thread under `SCHED_DEADLINE` may start only threads that don't inherit that policy.
    pub fn with_leave_to_spawn<T>(spawn: impl FnOnce() -> T) -> T {
        let before = attributes();
        if before.sched_policy != libc::SCHED_DEADLINE as u32 {
            return spawn();
        }
        set_attributes(sched_attr {
            sched_flags: before.sched_flags | libc::SCHED_FLAG_RESET_ON_FORK as u64,
            ..before
        });
        let spawned = spawn();
        set_attributes(before);
        spawned
    }

    /// A batch thread has an ordinary share of a core, but takes it from nobody by waking.
    pub fn lower_this_thread() {
        let before = attributes();
        set_attributes(sched_attr {
            sched_policy: libc::SCHED_BATCH as u32,
            sched_nice: before.sched_nice.max(0),
            sched_priority: 0,
            sched_runtime: SLICE_NS,
            ..before
        });
    }

    pub fn move_aside<T>(thread: &JoinHandle<T>) {
        let (thread, size) = (thread.as_pthread_t() as _, size_of::<cpu_set_t>());
        // SAFETY: the handle keeps the thread's id valid. Each pointer is to a value of the size
        // that is given, which is all integers and so valid when zeroed.
        unsafe {
            libc::pthread_setschedparam(thread, libc::SCHED_BATCH, &mem::zeroed());
            let [makers, mut others] = [THIS_THREAD, INIT].map(|of| {
                let mut cores = mem::zeroed();
                libc::sched_getaffinity(of, size, &raw mut cores);
                cores
            });
            if libc::CPU_COUNT(&makers) == 1 {
                (0..8 * size)
                    .filter(|&core| libc::CPU_ISSET(core, &makers))
                    .for_each(|core| libc::CPU_CLR(core, &mut others));
            }
            // This fails if the process may use none of them, and the thread then stays.
            libc::pthread_setaffinity_np(thread, size, &raw const others);
        }
    }

    fn attributes() -> sched_attr {
        // SAFETY: it is all integers, and the kernel writes no more than the size that is given.
        unsafe {
            let (mut attributes, size) = (mem::zeroed(), size_of::<sched_attr>());
            let place: *mut sched_attr = &raw mut attributes;
            libc::syscall(libc::SYS_sched_getattr, THIS_THREAD, place, size, 0);
            attributes
        }
    }

    fn set_attributes(mut attributes: sched_attr) {
        attributes.size = size_of::<sched_attr>() as u32;
        // SAFETY: the kernel uses no more than `size` bytes, and keeps no pointer.
        unsafe { libc::syscall(libc::SYS_sched_setattr, THIS_THREAD, &raw mut attributes, 0) };
    }
}
