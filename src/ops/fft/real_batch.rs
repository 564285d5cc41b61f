//! Transforms every row of a matrix between real samples and the lower half of their spectrum.

use std::fmt;
use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2};
use num_complex::Complex;

use super::batch::{lanes_are_quicker, suits_lanes};
use super::real_line::RealLinePlan;
use super::{Direction, nominal_ops, rows};
use crate::kernel::{ComplexView, ComplexViewMut, Lookahead, RealLaneFft, real_inner_len};
use crate::{Real, Scalar, parallel};

/// Each pair of plans is forward and inverse.
#[derive(Clone)]
pub struct RealBatch<T> {
    pub len: usize,
    /// The operations counted for one row.
    pub ops: usize,
    pub scale: T,
    one_by_one: Arc<[RealLinePlan<T>; 2]>,
    in_lanes: Option<Arc<[RealLaneFft<T>; 2]>>,
    lanes_suit_contiguous_rows: bool,
}

impl<T: Real> RealBatch<T> {
    pub fn new([rows, len]: [usize; 2]) -> Self {
        let (inner_len, directions) = (
            real_inner_len(len),
            [Direction::Forward, Direction::Inverse],
        );
        let one_by_one =
            Arc::new(directions.map(|direction| RealLinePlan::new(len.max(1), direction)));
        let fills_lanes = rows >= T::kernels().lanes() && suits_lanes(inner_len);
        let in_lanes = || Arc::new(directions.map(|direction| RealLaneFft::new(len, direction)));
        Self {
            len,
            ops: nominal_ops(len) / 2,
            scale: T::one(),
            in_lanes: fills_lanes.then(in_lanes),
            lanes_suit_contiguous_rows: fills_lanes
                && lanes_are_quicker([rows, inner_len], &one_by_one[0].inner),
            one_by_one,
        }
    }

    pub fn bins(&self) -> usize {
        if self.len == 0 { 0 } else { self.len / 2 + 1 }
    }

    pub fn forward(&self, input: ArrayView2<'_, T>, out: ComplexViewMut<'_, T>) {
        self.run(
            input,
            out,
            |[plan, _], input, out| plan.forward(T::kernels(), self.scale, input, out),
            |input, out, ahead| self.forward_line(input, out, ahead),
        );
    }

    pub fn inverse(&self, input: ComplexView<'_, T>, out: ArrayViewMut2<'_, T>) {
        self.run(
            input,
            out,
            |[_, plan], input, out| plan.inverse(T::kernels(), self.scale, input, out),
            |input, out, ahead| self.inverse_line(input, out, ahead),
        );
    }

    /// The line must not be empty.
    #[inline]
    pub fn forward_line(&self, input: &[T], out: &mut [Complex<T>], ahead: &mut Lookahead) {
        self.one_by_one[0].forward(input, out, self.scale, ahead);
    }

    /// The line must not be empty.
    #[inline]
    pub fn inverse_line(&self, input: &[Complex<T>], out: &mut [T], ahead: &mut Lookahead) {
        self.one_by_one[1].inverse(input, out, self.scale, ahead);
    }

    fn run<I: Scalar, O: Scalar>(
        &self,
        input: ArrayView2<'_, I>,
        out: ArrayViewMut2<'_, O>,
        run_in_lanes: impl Fn(&[RealLaneFft<T>; 2], ArrayView2<'_, I>, ArrayViewMut2<'_, O>) + Sync,
        run_line: impl Fn(&[I], &mut [O], &mut Lookahead) + Sync,
    ) {
        if out.is_empty() {
            return;
        }
        let are_contiguous = input.strides()[1] == 1 && out.strides()[1] == 1;
        let in_lanes = (self.in_lanes.as_deref())
            .filter(|_| !are_contiguous || self.lanes_suit_contiguous_rows);
        let granule = in_lanes.map_or(1, |_| T::kernels().lanes());
        let (cost, cycles) = (
            out.nrows() * self.ops,
            self.one_by_one[0].inner.prefetching_cycles(),
        );
        parallel::for_each_part((input, out), granule, cost, |(input, out)| match in_lanes {
            Some(plans) => run_in_lanes(plans, input, out),
            None => rows::for_each(Some(input), out, cycles, &|input, out, ahead| {
                run_line(input.unwrap_or_default(), out, ahead);
            }),
        });
    }
}

impl<T: fmt::Debug> fmt::Debug for RealBatch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut f = f.debug_struct("RealBatch");
        f.field("len", &self.len)
            .field("scale", &self.scale)
            .finish_non_exhaustive()
    }
}
