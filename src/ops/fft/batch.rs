//! Transforms every row of a complex matrix, by whichever method suits its shape and layout.

use std::fmt;
use std::sync::Arc;

use num_complex::Complex;

use super::line::{LinePlan, has_avx_rustfft};
use super::{Direction, nominal_ops, rows};
use crate::elementwise::walk::standard_slice;
use crate::kernel::{self, ComplexView, ComplexViewMut, LaneFft, Lookahead, SECOND_LEVEL_BYTES};
use crate::{Real, parallel};

/// Short rows are transformed so many points at a time, which are still in the cache to be scaled.
const JOINED_LEN: usize = 2048;

/// A panel of longer rows than this is well out of the second-level cache.
const MAX_LANE_LEN: usize = 1 << 14;

/// Lengths that cost more than this in lanes have large primes within large primes, and a
/// convolution of one line at a time is faster.
const MAX_LANE_COST: usize = 120;

/// Roughly the cycles for turning a slot of contiguous rows into lanes and back.
const TRANSPOSING_COST: usize = 9;

#[derive(Clone)]
pub struct Batch<T> {
    /// The operations counted for one row.
    pub ops: usize,
    pub direction: Direction,
    pub scale: T,
    one_by_one: Arc<LinePlan<T>>,
    in_lanes: Option<Arc<LaneFft<T>>>,
    lanes_suit_contiguous_rows: bool,
}

impl<T: Real> Batch<T> {
    pub fn new([rows, len]: [usize; 2], direction: Direction) -> Self {
        let one_by_one = Arc::new(T::plan_line(len, direction));
        let is_short = len < 10 || (len <= 256 && len.is_multiple_of(8));
        let suits_joining = is_short && one_by_one.takes_joined_lines() && has_avx_rustfft::<T>();
        let fills_lanes = rows >= T::kernels().lanes() && suits_lanes(len);
        Self {
            ops: nominal_ops(len),
            direction,
            scale: T::one(),
            in_lanes: fills_lanes.then(|| Arc::new(T::plan_lanes(len, direction))),
            lanes_suit_contiguous_rows: fills_lanes
                && !suits_joining
                && lanes_are_quicker([rows, len], &one_by_one),
            one_by_one,
        }
    }

    /// Transforms `input`, or `out` itself if there is none.
    pub fn run(&self, input: Option<ComplexView<'_, T>>, out: ComplexViewMut<'_, T>) {
        if out.is_empty() {
            return;
        }
        let kernels = T::kernels();
        let are_contiguous =
            out.strides()[1] == 1 && input.is_none_or(|input| input.strides()[1] == 1);
        let in_lanes =
            (self.in_lanes.as_ref()).filter(|_| !are_contiguous || self.lanes_suit_contiguous_rows);
        let granule = in_lanes.map_or(1, |_| kernels.lanes());
        let cost = out.nrows() * self.ops;
        parallel::for_each_part((input, out), granule, cost, |(input, out)| match in_lanes {
            Some(plan) => plan.run(kernels, self.scale, input, out),
            None => self.run_one_by_one(input, out),
        });
    }

    /// Transforms the rows one after another, on this thread.
    pub fn run_one_by_one(&self, input: Option<ComplexView<'_, T>>, out: ComplexViewMut<'_, T>) {
        let (plan, mut out) = (&*self.one_by_one, out);
        if plan.takes_joined_lines()
            && let (Some(input), len) = (standard_slice(input.as_deref()), out.ncols())
            && let Some(out) = out.as_slice_mut()
        {
            let joined_len = JOINED_LEN.next_multiple_of(len);
            let mut inputs = input.into_iter().flat_map(|input| input.chunks(joined_len));
            return out
                .chunks_mut(joined_len)
                .for_each(|out| self.run_line(inputs.next(), out));
        }
        rows::for_each(
            input,
            out,
            plan.prefetching_cycles(),
            &|input, out, ahead| {
                plan.run(input, out, self.scale, ahead);
            },
        );
    }

    #[inline]
    pub fn run_line(&self, input: Option<&[Complex<T>]>, out: &mut [Complex<T>]) {
        self.one_by_one
            .run(input, out, self.scale, &mut Lookahead::idle());
    }
}

/// Whether a transform of this length can run in lanes, given enough rows to fill them.
pub fn suits_lanes(len: usize) -> bool {
    (2..=MAX_LANE_LEN).contains(&len) && kernel::lane_fft_cost(len) <= MAX_LANE_COST
}

/// Whether contiguous rows take less time in lanes than `one_by_one`.
pub fn lanes_are_quicker<T: Real>([rows, len]: [usize; 2], one_by_one: &LinePlan<T>) -> bool {
    let lanes = T::kernels().lanes();
    // A line of a power of two has the fewest passes, and a panel of them is hard on the cache.
    if len.is_power_of_two() && len >= lanes.pow(2).min(64) {
        return false;
    }
    let leaves_cache = lanes * len * size_of::<Complex<T>>() > SECOND_LEVEL_BYTES / 2;
    let cost = kernel::lane_fft_cost(len) + TRANSPOSING_COST * (1 + usize::from(leaves_cache));
    let idle_share = rows.next_multiple_of(lanes) as f64 / rows as f64;
    (len * cost) as f64 * idle_share < (one_by_one.cycles * lanes) as f64
}

impl<T: fmt::Debug> fmt::Debug for Batch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut f = f.debug_struct("Batch");
        f.field("direction", &self.direction)
            .field("scale", &self.scale)
            .finish_non_exhaustive()
    }
}
