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

/// The cache lines that are fetched together, each from another run. Fewer would cost more in
/// branches, and more would fill the queue of misses and stall the arithmetic.
const BURST_RUNS: usize = 8;

/// Memory to prefetch: runs of cache lines, evenly spaced.
#[derive(Clone, Copy)]
pub struct Region {
    start: *const u8,
    run_lines: usize,
    run_stride: isize,
    /// The number of runs, in sets of [`BURST_RUNS`].
    sets: usize,
}

impl Region {
    const EMPTY: Self = Self {
        start: std::ptr::null(),
        run_lines: 0,
        run_stride: 0,
        sets: 0,
    };

    fn new(start: *const u8, run_bytes: usize, run_stride: isize, runs: usize) -> Self {
        let lead = match run_stride.unsigned_abs() % LINE_BYTES {
            0 => start.addr() % LINE_BYTES,
            _ => LINE_BYTES / 2,
        };
        Self {
            start,
            run_lines: (lead + run_bytes).div_ceil(LINE_BYTES),
            run_stride,
            sets: if run_bytes == 0 {
                0
            } else {
                runs.div_ceil(BURST_RUNS)
            },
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
        let run_bytes = (size_of_val(slice) / BURST_RUNS).next_multiple_of(LINE_BYTES);
        let start = slice.as_ptr().cast();
        Self::new(start, run_bytes, run_bytes as isize, BURST_RUNS)
    }
}

/// The regions that a [`Lookahead`] can hold. It ignores any more.
const MAX_REGIONS: usize = 4;

/// A cursor that prefetches some regions in turn, a few cache lines at a time.
///
/// A panel's arithmetic touches only the cache, while its gather mostly waits for memory. Fetching
/// what comes next during the arithmetic overlaps the two.
pub struct Lookahead {
    /// The cycles of work until the next burst, and those between two.
    wait: isize,
    interval: isize,
    /// Where the next burst starts, and how many more its set of runs has.
    next: *const u8,
    lines_left: usize,
    /// The first is the present one, from its next set of runs on.
    regions: [Region; MAX_REGIONS],
}

impl Lookahead {
    /// Spreads the fetching of `regions` over about so many `cycles` of work.
    pub fn new(regions: impl IntoIterator<Item = Region>, cycles: usize) -> Self {
        let mut regions = regions.into_iter().filter(|region| region.sets > 0).fuse();
        let regions = std::array::from_fn(|_| regions.next().unwrap_or(Region::EMPTY));
        let bursts = regions.iter().map(|region| region.sets * region.run_lines);
        Self {
            wait: 0,
            interval: (cycles / bursts.sum::<usize>().max(1)).max(1) as isize,
            next: std::ptr::null(),
            lines_left: 0,
            regions,
        }
    }

    /// One that fetches nothing.
    #[inline]
    pub const fn idle() -> Self {
        Self {
            wait: isize::MAX,
            interval: 1,
            next: std::ptr::null(),
            lines_left: 0,
            regions: [Region::EMPTY; MAX_REGIONS],
        }
    }

    /// Lends the cursor to a loop.
    #[inline(always)]
    pub fn pace(&mut self) -> Pace<'_> {
        Pace {
            wait: self.wait,
            ahead: self,
        }
    }

    /// Fetches what is overdue by `-wait` cycles, and gives the wait until the next burst.
    #[inline(always)]
    fn catch_up(&mut self, mut wait: isize) -> isize {
        #[cold]
        fn unlikely() {}
        unlikely();
        while wait < 0 {
            if self.lines_left == 0 && !self.begin_set() {
                return isize::MAX;
            }
            let stride = self.regions[0].run_stride;
            for run in 0..BURST_RUNS as isize {
                prefetch(self.next.wrapping_offset(run * stride));
            }
            self.next = self.next.wrapping_add(LINE_BYTES);
            self.lines_left -= 1;
            wait += self.interval;
        }
        wait
    }

    /// Moves on to the next set of runs, if there is one.
    #[inline(always)]
    fn begin_set(&mut self) -> bool {
        if self.regions[0].sets == 0 {
            self.begin_region();
        }
        let region = &mut self.regions[0];
        let Some(sets) = region.sets.checked_sub(1) else {
            return false;
        };
        (self.next, self.lines_left, region.sets) = (region.start, region.run_lines, sets);
        region.start = (region.start).wrapping_offset(BURST_RUNS as isize * region.run_stride);
        true
    }

    #[inline(always)]
    fn begin_region(&mut self) {
        let [_, a, b, c] = self.regions;
        self.regions = [a, b, c, Region::EMPTY];
    }
}

/// A [`Lookahead`] whose countdown is in a register. One in memory would hold up a short loop.
pub struct Pace<'a> {
    wait: isize,
    ahead: &'a mut Lookahead,
}

impl Pace<'_> {
    /// Fetches what is due after so many more `cycles` of work.
    #[inline(always)]
    pub fn advance(&mut self, cycles: usize) {
        self.wait -= cycles as isize;
        if self.wait < 0 {
            self.wait = self.ahead.catch_up(self.wait);
        }
    }
}

impl Drop for Pace<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.ahead.wait = self.wait;
    }
}
