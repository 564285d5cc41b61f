//! A global allocator that counts each thread's allocations.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::record::gate::COMPILED_OUT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Allocated {
    pub calls: u64,
    pub bytes: u64,
}

static IS_IN_MALLOC: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// It has no destructor, so it is there for as long as its thread can allocate.
    static ALLOCATED: Cell<Allocated> = const { Cell::new(Allocated { calls: 0, bytes: 0 }) };
}

/// Wraps the global allocator, so that each row counts its allocations and their bytes.
///
/// Installing it is all that it takes. A reallocation counts as an allocation of the new size, and
/// what is freed is not subtracted.
///
/// ```standalone_crate
/// # use sigprof_core as sigprof;
/// use std::alloc::System;
///
/// use sigprof::model::Metric;
///
/// #[global_allocator]
/// static ALLOCATOR: sigprof::CountingAllocator = sigprof::CountingAllocator::new(System);
///
/// let (samples, profile) = sigprof::Config::new().capture(|| {
///     sigprof::scope!("buffer");
///     vec![0.0_f32; 4096]
/// })?;
/// let buffer = profile.row("buffer").unwrap();
/// assert_eq!(buffer.get(Metric::Allocations), Some(1));
/// assert_eq!(buffer.get(Metric::AllocatedBytes), Some(4 * samples.len() as u64));
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct CountingAllocator<A = System>(A);

impl<A> CountingAllocator<A> {
    /// Passes every request on to `allocator`.
    pub const fn new(allocator: A) -> Self {
        Self(allocator)
    }
}

// SAFETY: every request goes to the wrapped allocator unchanged, and counting cannot unwind.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        // SAFETY: the caller has made the same promises.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        // SAFETY: the caller has made the same promises.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size);
        // SAFETY: the caller has made the same promises, and the wrapped allocator made `pointer`.
        unsafe { self.0.realloc(pointer, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller has made the same promises, and the wrapped allocator made `pointer`.
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

#[inline]
fn count(size: usize) {
    if !COMPILED_OUT {
        let Allocated { calls, bytes } = ALLOCATED.get();
        ALLOCATED.set(Allocated {
            calls: calls.wrapping_add(1),
            bytes: bytes.wrapping_add(size as u64),
        });
    }
}

#[inline]
pub fn of_thread() -> Allocated {
    ALLOCATED.get()
}

/// Counts a call of a C program's `malloc`. It allocates nothing.
#[inline]
pub fn count_in_malloc(size: usize) {
    count(size);
    if !IS_IN_MALLOC.load(Ordering::Relaxed) {
        IS_IN_MALLOC.store(true, Ordering::Relaxed);
    }
}

/// Whether the program counts its allocations.
pub fn is_installed() -> bool {
    uncounted(|| {
        // The compiler takes allocating to change nothing else, unless it cannot see the call.
        let allocate: fn() = || drop(black_box(Box::new(0_u8)));
        let before = of_thread();
        black_box(allocate)();
        of_thread() != before || IS_IN_MALLOC.load(Ordering::Relaxed)
    })
}

/// Keeps what the recorder allocates for itself out of the program's counts.
#[inline]
pub fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    let before = ALLOCATED.get();
    let value = work();
    ALLOCATED.set(before);
    value
}
