//! Transforms every row of a matrix between real samples and the lower half of their spectrum.

use std::fmt;
use std::sync::Arc;

use bytemuck::cast_slice_mut;
use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use num_complex::Complex;

use super::batch::{STAGED_ROWS, suits_lanes};
use super::{Direction, nominal_ops};
use crate::kernel::{self, ComplexView, ComplexViewMut, RealLaneFft, Unary};
use crate::scalar::sealed::RealPlans;
use crate::{Real, Scalar, parallel, scratch};

#[derive(Clone)]
pub struct RealBatch<T> {
    pub len: usize,
    /// The operations counted for one row.
    pub ops: usize,
    pub scale: T,
    plans: RealPlans<T>,
    /// Forward and inverse.
    in_lanes: Option<Arc<[RealLaneFft<T>; 2]>>,
}

impl<T: Real> RealBatch<T> {
    pub fn new([rows, len]: [usize; 2]) -> Self {
        let suits_lanes =
            rows >= T::kernels().lanes() && suits_lanes(RealLaneFft::<T>::inner_len(len));
        let directions = [Direction::Forward, Direction::Inverse];
        let in_lanes = || Arc::new(directions.map(|direction| RealLaneFft::new(len, direction)));
        Self {
            len,
            ops: nominal_ops(len) / 2,
            scale: T::one(),
            plans: T::plan_real_fft(len.max(1)),
            in_lanes: suits_lanes.then(in_lanes),
        }
    }

    pub fn bins(&self) -> usize {
        if self.len == 0 { 0 } else { self.len / 2 + 1 }
    }

    pub fn forward(&self, input: ArrayView2<'_, T>, out: ComplexViewMut<'_, T>) {
        if let Some([plan, _]) = self.in_lanes.as_deref() {
            let (kernels, cost) = (T::kernels(), out.nrows() * self.ops);
            return parallel::for_each_part((input, out), kernels.lanes(), cost, |(input, out)| {
                plan.forward(kernels, self.scale, input, out);
            });
        }
        let plan = &self.plans.0;
        self.run(
            input,
            out,
            plan.get_scratch_len(),
            |samples, bins, spare| {
                plan.process_with_scratch(samples, bins, spare)
                    .expect("the lengths were checked");
            },
        );
    }

    pub fn inverse(&self, input: ComplexView<'_, T>, out: ArrayViewMut2<'_, T>) {
        if let Some([_, plan]) = self.in_lanes.as_deref() {
            let (kernels, cost) = (T::kernels(), out.nrows() * self.ops);
            return parallel::for_each_part((input, out), kernels.lanes(), cost, |(input, out)| {
                plan.inverse(kernels, self.scale, input, out);
            });
        }
        let plan = &self.plans.1;
        self.run(
            input,
            out,
            plan.get_scratch_len(),
            |bins, samples, spare| {
                // These bins are their own conjugates, so anything imaginary in them is rounding.
                bins[0].im = T::zero();
                if self.len.is_multiple_of(2) {
                    bins[self.len / 2].im = T::zero();
                }
                plan.process_with_scratch(bins, samples, spare)
                    .expect("the lengths were checked");
            },
        );
    }

    /// Rows go through copies, because realfft needs them contiguous and overwrites its input.
    fn run<I: Scalar, O: Scalar<Real = T>>(
        &self,
        input: ArrayView2<'_, I>,
        out: ArrayViewMut2<'_, O>,
        spare_len: usize,
        transform: impl Fn(&mut [I], &mut [O], &mut [Complex<T>]) + Sync,
    ) {
        if out.is_empty() {
            return;
        }
        let cost = out.nrows() * self.ops;
        parallel::for_each_part((input, out), 1, cost, |(input, mut out)| {
            let are_rows = input.strides()[1] == 1 && out.strides()[1] == 1;
            let height = if are_rows {
                1
            } else {
                STAGED_ROWS.min(out.nrows())
            };
            let outs = out.axis_chunks_iter_mut(Axis(0), height);
            for (input, out) in input.axis_chunks_iter(Axis(0), height).zip(outs) {
                scratch::with_matrix([input.nrows(), input.ncols()], |mut from| {
                    kernel::copy(input, from.view_mut());
                    scratch::with_contiguous_rows_mut(out, false, |mut to| {
                        for (from, to) in from.outer_iter_mut().zip(to.outer_iter_mut()) {
                            let (from, to) =
                                from.into_slice().zip(to.into_slice()).expect("contiguous");
                            scratch::with(spare_len, |spare| transform(from, to, spare));
                            if self.scale != T::one() {
                                T::kernels().unary(
                                    Unary::Scale(self.scale),
                                    None,
                                    cast_slice_mut(to),
                                );
                            }
                        }
                    });
                });
            }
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
