//! Stores that go straight to memory. An ordinary store first reads its cache line, which is a
//! quarter of the traffic of `out = a * b` once the arrays are too large to stay in cache.

use fearless_simd::Simd;

use super::vector::Vector;

/// The least output that, with its inputs, would not have stayed in the last-level cache anyway.
const LEAST_BYTES: usize = 16 << 20;

/// The least run of it that repays the wait in [`finish`].
const LEAST_RUN_BYTES: usize = 64 << 10;

/// The size and alignment of each store.
const PIECE_BYTES: usize = 16;

/// Whether to fill `run`, which is part of an output of `whole_bytes`, by [`write`].
#[inline(always)]
pub fn suits<T>(run: &[T], whole_bytes: usize) -> bool {
    cfg!(target_arch = "x86_64")
        && whole_bytes >= LEAST_BYTES
        && size_of_val(run) >= LEAST_RUN_BYTES
        && run.as_ptr().addr().is_multiple_of(PIECE_BYTES)
}

/// # Safety
/// `to` must be valid for writing a vector, and aligned as an address that [`suits`] is.
/// This thread must call [`finish`] before anything else touches that memory.
#[inline(always)]
pub unsafe fn write<S: Simd, V: Vector<S>>(vector: V, to: *mut V::Element) {
    #[cfg(target_arch = "x86_64")]
    for piece in 0..size_of::<V>() / PIECE_BYTES {
        use std::arch::x86_64::{__m128, _mm_stream_ps};
        let from = vector.as_slice().as_ptr().cast::<__m128>();
        // SAFETY: the caller's promise, and every x86-64 processor has the instruction.
        unsafe {
            let to = to.byte_add(piece * PIECE_BYTES);
            _mm_stream_ps(to.cast(), from.add(piece).read_unaligned());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller's promise.
    unsafe {
        vector.write(to);
    }
}

/// Orders this thread's [`write`]s before whatever it does next.
#[inline(always)]
pub fn finish() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
