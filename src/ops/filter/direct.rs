//! Convolution as sums of products.
//!
//! With decimation `D`, every `D`th tap meets every `D`th sample. So the kernel is split into `D`
//! *phases*, each an undecimated filter, and no output is computed only to be dropped.

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, aview1, s};

use super::engine::inside;
use crate::kernel::Samples;
use crate::scalar::sealed::Precision;
use crate::{Factor, Scalar, scratch};

/// Outputs are made this many at a time, so that their inputs stay in the first-level cache.
pub const BLOCK: usize = 1024;

#[derive(Clone, Debug)]
pub struct Direct<T: Scalar> {
    samples: Samples,
    decimation: usize,
    phases: Vec<Phase<T::Real>>,
    /// The multiply-adds of reals for one output.
    products: usize,
}

#[derive(Clone, Debug)]
struct Phase<R> {
    /// Where its first sample is, from an output's first.
    row: usize,
    column: usize,
    len: usize,
    taps: Vec<R>,
}

impl<T: Scalar> Direct<T> {
    pub fn new<K: Factor<T>>(kernel: ArrayView2<'_, K>, decimation: usize) -> Self {
        let mut phases = Vec::new();
        for (row, taps) in kernel.slice(s![..;-1, ..;-1]).outer_iter().enumerate() {
            for column in 0..decimation.min(taps.len()) {
                let taps: Vec<K> = taps
                    .iter()
                    .skip(column)
                    .step_by(decimation)
                    .copied()
                    .collect();
                phases.push(Phase {
                    row,
                    column,
                    len: taps.len(),
                    taps: cast_slice(&taps).to_vec(),
                });
            }
        }
        let samples = match (K::IS_COMPLEX, T::IS_COMPLEX) {
            (true, _) => Samples::Complex,
            (false, true) => Samples::ComplexWithRealTaps,
            (false, false) => Samples::Real,
        };
        Self {
            samples,
            decimation,
            phases,
            products: kernel.len() * K::ADD_OPS * T::ADD_OPS,
        }
    }

    /// The time for an output of this shape, in multiply-adds.
    pub fn cost(&self, [rows, columns]: [usize; 2]) -> f64 {
        rows as f64 * columns as f64 * self.products as f64
    }

    /// `origin` is the index of the first input that the first output uses.
    pub fn run_block(
        &self,
        input: ArrayView2<'_, T>,
        origin: [isize; 2],
        mut out: ArrayViewMut1<'_, T>,
    ) {
        match out.as_slice_mut() {
            Some(out) => self.sum_phases(input, origin, out),
            None => scratch::with(out.len(), |sums| {
                self.sum_phases(input, origin, sums);
                out.assign(&aview1(sums));
            }),
        }
    }

    fn sum_phases(&self, input: ArrayView2<'_, T>, origin: [isize; 2], out: &mut [T]) {
        let mut accumulate = false;
        for phase in &self.phases {
            let row = usize::try_from(origin[0] + phase.row as isize).ok();
            let Some(row) = row.filter(|&row| row < input.nrows()) else {
                continue;
            };
            let (first, count) = (origin[1] + phase.column as isize, out.len() + phase.len - 1);
            with_samples(input.row(row), first, self.decimation, count, |samples| {
                let (samples, out) = (cast_slice(samples), cast_slice_mut(out));
                T::Real::kernels().fir(self.samples, &phase.taps, samples, out, accumulate);
            });
            accumulate = true;
        }
        if !accumulate {
            out.fill(T::zero());
        }
    }
}

/// Lends `work` a slice of `count` samples of `line`, `step` apart from `first` on, with zeros for
/// those outside it.
fn with_samples<T: Scalar>(
    line: ArrayView1<'_, T>,
    first: isize,
    step: usize,
    count: usize,
    work: impl FnOnce(&[T]),
) {
    let present = inside(first, step, count, line.len());
    let start = (first + (present.start * step) as isize).clamp(0, line.len() as isize) as usize;
    if let Some(line) = line.as_slice()
        && step == 1
        && present.len() == count
    {
        return work(&line[start..][..count]);
    }
    scratch::with(count, |samples: &mut [T]| {
        samples[..present.start].fill(T::zero());
        samples[present.end..].fill(T::zero());
        let source = line.slice(s![start..;step]).slice_move(s![..present.len()]);
        ArrayViewMut1::from(&mut samples[present]).assign(&source);
        work(samples);
    });
}
