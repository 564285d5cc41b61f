//! Convolution of a matrix, of which a vector is the case of one row.

use ndarray::{ArrayView2, ArrayViewMut2};

use super::by_fft::ByFft;
use super::direct::Direct;
use crate::ops::scalar::product_ops;
use crate::ops::{Error, Factor, Scalar};

/// Computes `out[n] = Σ kernel[k] * input[n * decimation + offset - k]` along both axes, with
/// zeros outside the input.
#[derive(Clone, Debug)]
pub struct Engine<T: Scalar> {
    pub kernel_shape: [usize; 2],
    pub decimation: usize,
    /// The operations counted for one output, by either method.
    pub ops_per_output: usize,
    direct: Direct<T>,
    by_fft: Option<ByFft<T::Real>>,
}

impl<T: Scalar> Engine<T> {
    /// `largest` is the shape of the largest output that it will be asked for.
    pub fn new<K: Factor<T>>(
        operation: &'static str,
        kernel: ArrayView2<'_, K>,
        decimation: usize,
        largest: [usize; 2],
    ) -> Result<Self, Error> {
        if kernel.is_empty() {
            return Err(Error::parameter(operation, "the kernel is empty"));
        }
        if !(1..=u32::MAX as usize).contains(&decimation) {
            let reason = format!(
                "`decimation` is {decimation}, but must be from 1 to {}",
                u32::MAX
            );
            return Err(Error::parameter(operation, reason));
        }
        let direct = Direct::new(kernel, decimation);
        let by_fft = ByFft::if_cheaper(kernel, decimation, largest, direct.cost(largest));
        Ok(Self {
            kernel_shape: kernel.dim().into(),
            decimation,
            ops_per_output: kernel.len() * (product_ops::<K, T>() + T::ADD_OPS),
            direct,
            by_fft,
        })
    }

    pub fn run(&self, input: ArrayView2<'_, T>, offset: [usize; 2], out: ArrayViewMut2<'_, T>) {
        if out.is_empty() {
            return;
        }
        // Both methods measure from the first input that the first output uses.
        let origin =
            [0, 1].map(|axis| offset[axis] as isize - (self.kernel_shape[axis] - 1) as isize);
        let shape = out.dim().into();
        match &self.by_fft {
            Some(by_fft) if by_fft.cost(shape) < self.direct.cost(shape) => {
                by_fft.run(input, origin, out)
            }
            _ => self.direct.run(input, origin, out),
        }
    }
}

/// Of the indices `first + i * step` for `i` in `0..count`, the `i` whose index is in `0..len`.
pub fn inside(first: isize, step: usize, count: usize, len: usize) -> std::ops::Range<usize> {
    let steps_to = |index: isize| {
        usize::try_from(index - first)
            .map_or(0, |gap| gap.div_ceil(step))
            .min(count)
    };
    steps_to(0)..steps_to(len as isize)
}
