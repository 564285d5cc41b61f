//! What the kernels assume of the caches, and how they ask for memory before they need it.

use ndarray::ArrayView2;

const LINE_BYTES: usize = 64;

/// What can stay in each level from one use to the next, with room for tables and the stack.
pub const FIRST_LEVEL_BYTES: usize = 24 << 10;
pub const SECOND_LEVEL_BYTES: usize = 320 << 10;

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// A cursor that prefetches a matrix, a few cache lines at a time.
///
/// A panel's arithmetic touches only the cache, and its gather mostly waits for memory. Fetching
/// the next panel's input during the arithmetic overlaps the two.
#[derive(Clone, Copy)]
pub struct Lookahead {
    run: *const u8,
    offset: usize,
    run_bytes: usize,
    run_stride: isize,
    later_runs: usize,
    /// The cache lines to fetch for each unit of work.
    rate: f32,
}

impl Lookahead {
    pub const IDLE: Self = Self {
        run: std::ptr::null(),
        offset: 0,
        run_bytes: 0,
        run_stride: 0,
        later_runs: 0,
        rate: 0.0,
    };

    /// Spreads the fetching of `matrix` over `work` units of work.
    pub fn new<T>(matrix: ArrayView2<'_, T>, work: usize) -> Self {
        let runs = match matrix.strides() {
            _ if matrix.is_empty() => return Self::IDLE,
            [_, 1] => matrix,
            [1, _] => matrix.reversed_axes(),
            _ => return Self::IDLE,
        };
        let run_stride = runs.strides()[0] * size_of::<T>() as isize;
        let mut run_bytes = runs.ncols() * size_of::<T>();
        // A run that starts within a cache line may end in one more.
        if !(runs.as_ptr().addr() | run_stride as usize).is_multiple_of(LINE_BYTES) {
            run_bytes += LINE_BYTES;
        }
        Self {
            run: runs.as_ptr().cast(),
            offset: 0,
            run_bytes,
            run_stride,
            later_runs: runs.nrows() - 1,
            rate: (runs.nrows() * run_bytes.div_ceil(LINE_BYTES)) as f32 / work.max(1) as f32,
        }
    }

    /// The cache lines to fetch during `work` units of work.
    #[inline(always)]
    pub fn share(&self, work: usize) -> usize {
        (work as f32 * self.rate).ceil() as usize
    }

    #[inline(always)]
    pub fn fetch(&mut self, cache_lines: usize) {
        for _ in 0..cache_lines {
            if self.offset >= self.run_bytes {
                if self.later_runs == 0 {
                    return;
                }
                self.later_runs -= 1;
                (self.run, self.offset) = (self.run.wrapping_offset(self.run_stride), 0);
            }
            prefetch(self.run.wrapping_add(self.offset));
            self.offset += LINE_BYTES;
        }
    }
}
