//! Convolution of a matrix, of which a vector is the case of one row.

use ndarray::{ArrayView2, ArrayViewMut2};

use super::by_fft::ByFft;
use super::direct::{self, Direct};
use crate::scalar::product_ops;
use crate::{Error, Factor, Scalar, parallel};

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
        let by_fft = ByFft::if_cheaper::<K, T>(kernel, decimation, largest, direct.cost(largest));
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
        // Both methods measure from the first input that a tile's first output uses.
        let origin = |first_output: [usize; 2]| {
            [0, 1].map(|axis| {
                let last = first_output[axis] * self.decimation + offset[axis];
                last as isize - (self.kernel_shape[axis] - 1) as isize
            })
        };
        let shape = out.dim().into();
        let direct_cost = self.direct.cost(shape);
        match &self.by_fft {
            Some(by_fft) if by_fft.cost(shape) < direct_cost => {
                let cost = by_fft.cost(shape) as usize;
                for_each_tile(out, by_fft.outputs(), cost, |first, out| {
                    by_fft.run_tile(input, origin(first), out);
                });
            }
            _ => {
                let cost = (direct_cost as usize).saturating_add(2 * out.len() * size_of::<T>());
                for_each_tile(out, [1, direct::BLOCK], cost, |first, mut out| {
                    self.direct.run_block(input, origin(first), out.row_mut(0));
                });
            }
        }
    }
}

/// Gives `work` each tile of `out` and the index of its first element, on the pool's threads.
fn for_each_tile<T: Send>(
    out: ArrayViewMut2<'_, T>,
    [height, width]: [usize; 2],
    cost: usize,
    work: impl Fn([usize; 2], ArrayViewMut2<'_, T>) + Sync,
) {
    let strip_cost = cost / out.nrows().div_ceil(height);
    parallel::for_each_chunk(out, height, cost, |row, strip| {
        // A strip is turned, because arrays divide along their first axis.
        parallel::for_each_chunk(strip.reversed_axes(), width, strip_cost, |column, tile| {
            work([row, column], tile.reversed_axes());
        });
    });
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
