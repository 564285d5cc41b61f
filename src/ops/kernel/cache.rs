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

/// Memory to prefetch: runs of bytes, evenly spaced.
#[derive(Clone, Copy)]
pub struct Region {
    start: *const u8,
    run_bytes: usize,
    run_stride: isize,
    runs: usize,
}

impl Region {
    const EMPTY: Self = Self {
        start: std::ptr::null(),
        run_bytes: 0,
        run_stride: 0,
        runs: 0,
    };

    fn new(start: *const u8, mut run_bytes: usize, run_stride: isize, runs: usize) -> Self {
        // A run that starts within a cache line may end in one more.
        if !(start.addr() | run_stride as usize).is_multiple_of(LINE_BYTES) {
            run_bytes += LINE_BYTES;
        }
        Self {
            start,
            run_bytes,
            run_stride,
            runs,
        }
    }

    /// A matrix whose elements and strides are so many bytes. It is empty unless the rows or the
    /// columns are contiguous.
    pub(super) fn of_matrix(
        start: *const u8,
        size: usize,
        [rows, columns]: [usize; 2],
        [down, across]: [isize; 2],
    ) -> Self {
        match size as isize {
            _ if rows == 0 || columns == 0 => Self::EMPTY,
            step if step == across => Self::new(start, columns * size, down, rows),
            step if step == down => Self::new(start, rows * size, across, columns),
            _ => Self::EMPTY,
        }
    }

    pub fn of_view<T>(view: ArrayView2<'_, T>) -> Self {
        let strides = [0, 1].map(|axis| view.strides()[axis] * size_of::<T>() as isize);
        let start = view.as_ptr().cast();
        Self::of_matrix(start, size_of::<T>(), view.dim().into(), strides)
    }

    pub fn of_slice<T>(slice: &[T]) -> Self {
        Self::new(slice.as_ptr().cast(), size_of_val(slice), 0, 1)
    }

    fn cache_lines(&self) -> usize {
        self.runs * self.run_bytes.div_ceil(LINE_BYTES)
    }
}

/// The regions that a [`Lookahead`] can hold. It ignores any more.
const MAX_REGIONS: usize = 6;

/// A cursor that prefetches some regions in turn, a few cache lines at a time.
///
/// A panel's arithmetic touches only the cache, while its gather and scatter mostly wait for
/// memory. Fetching what they will need during the arithmetic overlaps the two.
pub struct Lookahead {
    /// The rest of the present run.
    next: *const u8,
    end: *const u8,
    /// The runs after it. The regions before `current` have none left.
    regions: [Region; MAX_REGIONS],
    current: usize,
    /// The cache lines to fetch for each cycle of work.
    rate: f32,
}

impl Lookahead {
    /// Spreads the fetching of `regions` over about so many `cycles` of work.
    pub fn new(regions: impl IntoIterator<Item = Region>, cycles: usize) -> Self {
        let mut regions = regions.into_iter().filter(|region| region.runs > 0).fuse();
        let regions = std::array::from_fn(|_| regions.next().unwrap_or(Region::EMPTY));
        let cache_lines: usize = regions.iter().map(Region::cache_lines).sum();
        Self {
            next: std::ptr::null(),
            end: std::ptr::null(),
            regions,
            current: 0,
            rate: cache_lines as f32 / cycles.max(1) as f32,
        }
    }

    /// The cache lines to fetch during so many `cycles` of work.
    #[inline(always)]
    pub fn share(&self, cycles: usize) -> usize {
        (cycles as f32 * self.rate).ceil() as usize
    }

    #[inline(always)]
    pub fn fetch(&mut self, cache_lines: usize) {
        let mut next = self.next;
        for _ in 0..cache_lines {
            if next >= self.end {
                let Some(region) = self.regions.get_mut(self.current) else {
                    break;
                };
                if region.runs == 0 {
                    break;
                }
                next = region.start;
                self.end = next.wrapping_add(region.run_bytes);
                region.start = next.wrapping_offset(region.run_stride);
                region.runs -= 1;
                self.current += usize::from(region.runs == 0);
            }
            prefetch(next);
            next = next.wrapping_add(LINE_BYTES);
        }
        self.next = next;
    }
}
