//! Counts the program's allocations, which `sigprof_allocations.h` reports, and none of ours.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;

use sigprof_core::internal::{count_in_malloc, uncounted};

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_count_allocation_(bytes: usize) {
    count_in_malloc(bytes);
}

/// This library allocates with the same `malloc`.
struct Uncounted;

#[global_allocator]
static ALLOCATOR: Uncounted = Uncounted;

/// The compiler takes `malloc` to change no count, unless it cannot see the call.
fn unseen(request: &dyn Fn() -> *mut u8) -> *mut u8 {
    uncounted(black_box(request))
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Uncounted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has made the same promises.
        unseen(&|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has made the same promises.
        unseen(&|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller has made the same promises.
        unseen(&|| unsafe { System.realloc(pointer, layout, new_size) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller has made the same promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}
