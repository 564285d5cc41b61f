//! Keeps a thread's guards on this side of the boundary. C gets a number for each, so that no order
//! of ends, no copy and no other thread can do harm.

use std::cell::RefCell;
use std::mem::{self, ManuallyDrop};
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::LocalKey;

use sigprof_core::{Entered, Scope};

use crate::failure::{Failure, Result};

/// Each stack numbers its guards from a range of this size, so no handle fits another's.
const HANDLES_PER_STACK: u64 = 1 << 40;

// The stacks have no destructor, so they work in those of C++ objects, which may run later.
thread_local! {
    pub static SCOPES: Stack<Scope> = const { Stack::new() };
    pub static TASKS: Stack<Entered> = const { Stack::new() };
}

/// `sigprof_scope` and `sigprof_task`. Zero stands for something that is not recorded.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct Handle(u64);

pub struct Stack<T>(RefCell<ManuallyDrop<Guards<T>>>);

struct Guards<T> {
    /// Innermost last, and so in the order of their handles.
    open: Vec<(Handle, T)>,
    latest: Handle,
}

impl Handle {
    #[inline(always)]
    pub fn is_recorded(self) -> bool {
        self.0 != 0
    }
}

impl<T> Stack<T> {
    const fn new() -> Self {
        Self(RefCell::new(ManuallyDrop::new(Guards {
            open: Vec::new(),
            latest: Handle(0),
        })))
    }

    /// `None` in the handler of a signal that interrupted another use.
    #[inline(always)]
    fn with<R>(key: &'static LocalKey<Self>, f: impl FnOnce(&mut Guards<T>) -> R) -> Option<R> {
        // Taking the address keeps `f` out of `try_with`, which would then not be inlined.
        let stack = key.try_with(ptr::from_ref).ok()?;
        // SAFETY: it has no destructor, so it lasts as long as this thread.
        let mut guards = unsafe { &*stack }.0.try_borrow_mut().ok()?;
        Some(f(&mut guards))
    }

    /// Keeps the guard that `begin` makes, if it makes one.
    #[inline(always)]
    pub fn push(key: &'static LocalKey<Self>, begin: impl FnOnce() -> Option<T>) -> Handle {
        Self::with(
            key,
            #[inline(always)]
            |guards| {
                let len = guards.open.len();
                if len == guards.open.capacity() {
                    guards.grow();
                }
                // `Vec::push` could unwind, so the guard would go through memory and stall its copy.
                let place = guards.open.spare_capacity_mut().first_mut()?;
                let handle = Handle(guards.latest.0 + 1);
                place.write((handle, begin()?));
                guards.latest = handle;
                // SAFETY: the place after the last guard was just filled.
                unsafe { guards.open.set_len(len + 1) };
                Some(handle)
            },
        )
        .flatten()
        .unwrap_or_default()
    }

    /// Drops a guard, after any that are still open inside it.
    #[inline(always)]
    pub fn end(key: &'static LocalKey<Self>, handle: Handle) -> Result<()> {
        if !handle.is_recorded() {
            return Ok(());
        }
        let innermost = Self::with(key, |it| it.open.pop_if(|(open, _)| *open == handle));
        (innermost.flatten()).map_or_else(|| Self::end_out_of_order(key, handle), |_| Ok(()))
    }

    #[cold]
    #[inline(never)]
    fn end_out_of_order(key: &'static LocalKey<Self>, handle: Handle) -> Result<()> {
        let ended = Self::with(key, |it| Some(it.open.split_off(it.position(handle)?)));
        (ended.flatten().ok_or_else(not_open)?.into_iter().rev()).for_each(drop);
        Err(Failure::misuse("an end came before those inside it"))
    }

    pub fn inspect(key: &'static LocalKey<Self>, handle: Handle, f: impl FnOnce(&T)) -> Result<()> {
        let found = Self::with(key, |it| it.position(handle).map(|at| f(&it.open[at].1)));
        found.flatten().ok_or_else(not_open)
    }
}

impl<T> Guards<T> {
    fn position(&self, handle: Handle) -> Option<usize> {
        (self.open.binary_search_by_key(&handle, |&(open, _)| open)).ok()
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        static STACKS: AtomicU64 = AtomicU64::new(1);
        if !self.latest.is_recorded() {
            let number = STACKS.fetch_add(1, Ordering::Relaxed);
            self.latest = Handle(number.wrapping_mul(HANDLES_PER_STACK));
        }
        free_when_thread_ends();
        self.open.reserve(16);
    }
}

fn not_open() -> Failure {
    Failure::misuse("a handle is not open on this thread")
}

/// The destructor of a POSIX key runs after those of C++'s `thread_local` objects.
fn free_when_thread_ends() {
    extern "C" fn free(_: *mut libc::c_void) {
        // The recorder comes later, and marks the scopes that never ended.
        Stack::with(&SCOPES, |it| {
            mem::take(&mut it.open).into_iter().for_each(mem::forget)
        });
        Stack::with(&TASKS, |it| it.open = Vec::new());
    }

    static KEY: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
        let mut key = 0;
        // SAFETY: it writes to `key`, and keeps a function that is never unloaded.
        let status = unsafe { libc::pthread_key_create(&raw mut key, Some(free)) };
        (status == 0).then_some(key)
    });
    // SAFETY: the key was made above, and `free` ignores the value.
    KEY.map(|key| unsafe { libc::pthread_setspecific(key, ptr::dangling()) });
}
