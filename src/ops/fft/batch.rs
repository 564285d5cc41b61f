//! Transforms every row of a complex matrix, by whichever method suits its shape and layout.

use std::fmt;
use std::sync::Arc;

use bytemuck::cast_slice_mut;
use ndarray::{Axis, Slice};
use num_complex::Complex;
use rustfft::FftDirection;

use super::{Direction, nominal_ops};
use crate::kernel::{self, ComplexView, ComplexViewMut, LaneFft, Unary};
use crate::{Real, parallel, scratch};

/// Strided rows are copied for rustfft this many at a time, which is whole cache lines of columns.
pub const STAGED_ROWS: usize = 16;

/// The points that rustfft is given at once, if the rows are shorter.
const JOINED_LEN: usize = 2048;

/// A matrix of this size is likely to be found in the last-level cache.
const CACHED_BYTES: usize = 2 << 20;

/// A panel of longer rows than this is well out of the second-level cache.
const MAX_LANE_LEN: usize = 1 << 14;

/// Lengths that cost more than this in lanes have large primes within large primes, and rustfft's
/// Bluestein algorithm is faster.
const MAX_LANE_COST: usize = 140;

#[derive(Clone)]
pub struct Batch<T> {
    len: usize,
    /// The operations counted for one row.
    pub ops: usize,
    pub direction: Direction,
    pub scale: T,
    one_by_one: Arc<dyn rustfft::Fft<T>>,
    in_lanes: Option<Arc<LaneFft<T>>>,
}

impl<T: Real> Batch<T> {
    pub fn new([rows, len]: [usize; 2], direction: Direction) -> Self {
        let one_by_one = T::plan_fft(
            len,
            match direction {
                Direction::Forward => FftDirection::Forward,
                Direction::Inverse => FftDirection::Inverse,
            },
        );
        let suits_lanes = rows >= T::kernels().lanes() && suits_lanes(len);
        let in_lanes = suits_lanes.then(|| Arc::new(LaneFft::new(len, direction)));
        Self {
            len,
            ops: nominal_ops(len),
            direction,
            scale: T::one(),
            one_by_one,
            in_lanes,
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
            (self.in_lanes.as_ref()).filter(|_| !(are_contiguous && suits_rustfft::<T>(out.dim())));
        let granule = in_lanes.map_or(1, |_| kernels.lanes());
        let cost = out.nrows() * self.ops;
        parallel::for_each_part((input, out), granule, cost, |(input, out)| match in_lanes {
            Some(plan) => plan.run(kernels, self.scale, input, out),
            None => self.run_one_by_one(input, out, are_contiguous),
        });
    }

    /// Transforms the rows with rustfft, on this thread.
    pub fn run_one_by_one(
        &self,
        input: Option<ComplexView<'_, T>>,
        mut out: ComplexViewMut<'_, T>,
        are_contiguous: bool,
    ) {
        let plan = &self.one_by_one;
        let spare_len = plan
            .get_inplace_scratch_len()
            .max(plan.get_immutable_scratch_len());
        scratch::with(spare_len, |spare| {
            if are_contiguous {
                return self.run_contiguous(input, out, spare);
            }
            scratch::with_matrix([STAGED_ROWS.min(out.nrows()), self.len], |mut stage| {
                for (index, out) in out.axis_chunks_iter_mut(Axis(0), STAGED_ROWS).enumerate() {
                    let rows = Slice::from(index * STAGED_ROWS..index * STAGED_ROWS + out.nrows());
                    let input = input
                        .as_ref()
                        .map_or(out.view(), |input| input.slice_axis(Axis(0), rows));
                    let mut stage = stage.slice_axis_mut(Axis(0), Slice::from(..out.nrows()));
                    kernel::copy(input, stage.view_mut());
                    self.run_contiguous(None, stage.view_mut(), spare);
                    kernel::copy(stage.view(), out);
                }
            });
        });
    }

    fn run_contiguous(
        &self,
        input: Option<ComplexView<'_, T>>,
        mut out: ComplexViewMut<'_, T>,
        spare: &mut [Complex<T>],
    ) {
        // Rows that join up share a call, as many as are still in the cache to be scaled.
        let join_up =
            out.is_standard_layout() && input.is_none_or(|rows| rows.is_standard_layout());
        let height = if join_up {
            JOINED_LEN.div_ceil(self.len)
        } else {
            1
        };
        let mut inputs = input
            .iter()
            .flat_map(|input| input.axis_chunks_iter(Axis(0), height));
        let plan = &self.one_by_one;
        for out in out.axis_chunks_iter_mut(Axis(0), height) {
            let out = out.into_slice().expect("the rows are contiguous");
            match inputs.next().and_then(|input| input.to_slice()) {
                Some(input) => plan.process_immutable_with_scratch(input, out, spare),
                None => plan.process_with_scratch(out, spare),
            }
            if self.scale != T::one() {
                T::kernels().unary(Unary::Scale(self.scale), None, cast_slice_mut(out));
            }
        }
    }
}

/// Whether a transform of this length should run in lanes, given enough rows to fill them.
pub fn suits_lanes(len: usize) -> bool {
    (2..=MAX_LANE_LEN).contains(&len) && kernel::lane_fft_cost(len) <= MAX_LANE_COST
}

/// Whether rustfft is the faster on contiguous rows, which must be transposed to go into lanes.
fn suits_rustfft<T>((rows, len): (usize, usize)) -> bool {
    let mut rest = len >> len.trailing_zeros();
    while rest.is_multiple_of(3) {
        rest /= 3;
    }
    let is_cached = rows * len * size_of::<Complex<T>>() <= CACHED_BYTES;
    match rest {
        _ if len < 10 => true,
        // Out of cache it waits for each long row in turn, where lanes fetch the next as they work.
        1 => is_cached || !(512..=4096).contains(&len),
        5 | 7 | 11 => is_cached && len.is_multiple_of(8),
        _ => false,
    }
}

impl<T: fmt::Debug> fmt::Debug for Batch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut f = f.debug_struct("Batch");
        f.field("direction", &self.direction)
            .field("scale", &self.scale)
            .finish_non_exhaustive()
    }
}
