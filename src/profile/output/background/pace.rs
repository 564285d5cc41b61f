//! Has our threads work in short bursts, unless the program is waiting for them.
//!
//! The lowest priority would not do. A thread that has the core keeps it until the kernel's next
//! tick, and one that has lost it can hold up a snapshot, or the program's exit, for seconds.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const BURST: Duration = Duration::from_micros(40);

/// Long enough for the kernel to really take the thread off its core.
const REST: Duration = Duration::from_micros(20);

/// How many of the program's threads are waiting.
static WAITERS: AtomicUsize = AtomicUsize::new(0);

/// Changes for as long as the work that they wait for goes on.
static STEPS: AtomicUsize = AtomicUsize::new(0);

/// The thread that last began to wait for a file system, until it has done. Otherwise 0.
static ON_DISK: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// `None` on the program's threads, and on one of ours that is behind with its work.
    static BURST_BEGAN: Cell<Option<Instant>> = const { Cell::new(None) };
    static ITEMS: Cell<u8> = const { Cell::new(0) };
}

pub(super) fn begin_round(is_behind: bool) {
    BURST_BEGAN.set((!is_behind).then(Instant::now));
}

/// Leaves the core for a moment, if this is a thread of ours and has had it for a burst.
pub fn give_way() {
    if WAITERS.load(Ordering::Relaxed) > 0 {
        let steps = STEPS.load(Ordering::Relaxed);
        STEPS.store(steps.wrapping_add(1), Ordering::Relaxed);
    } else if BURST_BEGAN.get().is_some_and(|at| at.elapsed() > BURST) {
        thread::sleep(REST);
        BURST_BEGAN.set(Some(Instant::now()));
    }
}

/// Whether this is a thread of ours that nobody is waiting for.
#[cfg(target_os = "linux")]
pub fn has_time() -> bool {
    WAITERS.load(Ordering::Relaxed) == 0 && BURST_BEGAN.get().is_some()
}

/// [`give_way`] at every 32nd call, for `Iterator::inspect` in a loop with little work for each item.
#[inline]
pub fn giving_way<T>(_item: &T) {
    if ITEMS.replace(ITEMS.get().wrapping_add(8)) == 0 {
        give_way();
    }
}

/// Makes calls to a file system, which may be slow without being stuck.
pub fn on_disk<T>(calls: impl FnOnce() -> T) -> T {
    give_way();
    let thread = this_thread();
    ON_DISK.store(thread, Ordering::Relaxed);
    let value = calls();
    let _ = ON_DISK.compare_exchange(thread, 0, Ordering::Relaxed, Ordering::Relaxed);
    value
}

/// A thread-local value would not do for a handler: in a library, its first use allocates.
#[allow(unsafe_code)]
fn this_thread() -> usize {
    #[cfg(unix)]
    // SAFETY: the call takes nothing, and cannot fail.
    return unsafe { libc::pthread_self() } as usize;
    #[cfg(not(unix))]
    0
}

/// While this lives, our threads work without rests.
pub struct Awaited(());

impl Awaited {
    pub fn begin() -> Self {
        WAITERS.fetch_add(1, Ordering::Relaxed);
        Self(())
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        WAITERS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Where work has stopped.
#[cfg(unix)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stall {
    /// Most likely at a lock that the waiting thread held when a signal interrupted it.
    InProcess,
    OnDisk,
}

/// Waits for as long as our threads get on with their work. A signal's handler may call this.
#[cfg(unix)]
pub fn wait_until(is_done: impl Fn() -> bool, patience: Duration) -> Result<(), Stall> {
    const POLL: Duration = Duration::from_micros(500);
    const DISK_PATIENCE: Duration = Duration::from_secs(30);

    let _awaited = Awaited::begin();
    // Polls are counted, since a clock would go on while the process is stopped.
    let (mut steps, mut in_process, mut on_disk) = (0, Duration::ZERO, Duration::ZERO);
    while !is_done() {
        thread::sleep(POLL);
        let latest = STEPS.load(Ordering::Relaxed);
        if latest != steps {
            (steps, in_process, on_disk) = (latest, Duration::ZERO, Duration::ZERO);
        }
        match [0, this_thread()].contains(&ON_DISK.load(Ordering::Relaxed)) {
            true if in_process > patience => return Err(Stall::InProcess),
            true => in_process += POLL,
            false if on_disk > DISK_PATIENCE => return Err(Stall::OnDisk),
            false => on_disk += POLL,
        }
    }
    Ok(())
}

/// The child has none of the threads that were counted.
#[cfg(unix)]
pub fn after_fork() {
    WAITERS.store(0, Ordering::Relaxed);
    ON_DISK.store(0, Ordering::Relaxed);
}
