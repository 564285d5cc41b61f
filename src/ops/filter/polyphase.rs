//! What the resampler and the channelizer share: a stream dealt into rows, and sums over those rows.
//!
//! Outputs that are one *period* apart use the same taps, on samples that are a fixed number apart.
//! Dealing the samples into that many rows makes those neighbours, so that each *branch* of the
//! filter is a weighted sum of a few rows, with a column for each period.

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{ArrayRef1, ArrayView1, ArrayView2, s};

use super::history::History;
use crate::kernel::{self, Combination};
use crate::scalar::product_ops;
use crate::scalar::sealed::Precision;
use crate::{Error, Factor, Scalar, event, scratch};

/// The greatest factor of a resampler, and the most channels. Working memory grows with them.
pub const MAX_FACTOR: usize = 1 << 16;

/// A block has about so many samples, which stay in the cache from one step to the next.
const BLOCK_SAMPLES: usize = 4096;

/// The rows that are summed at a time.
const ROWS_AT_ONCE: usize = 32;

pub fn check_factor(operation: &'static str, name: &str, factor: usize) -> Result<(), Error> {
    if (1..=MAX_FACTOR).contains(&factor) {
        return Ok(());
    }
    let reason = format!("`{name}` is {factor}, but must be from 1 to {MAX_FACTOR}");
    Err(Error::parameter(operation, reason))
}

/// The taps of a filter, dealt into branches.
#[derive(Clone, Debug)]
pub struct Branches<T: Scalar> {
    /// The parts of the taps of each.
    taps: Vec<Vec<T::Real>>,
    parts: usize,
    /// The taps of the whole filter, and the operations counted for one of them.
    pub len: usize,
    pub ops_per_tap: usize,
}

impl<T: Scalar> Branches<T> {
    pub fn new<K: Factor<T>>(
        operation: &'static str,
        taps: &ArrayRef1<K>,
        count: usize,
    ) -> Result<Self, Error> {
        if taps.is_empty() {
            return Err(Error::parameter(operation, "there are no taps"));
        }
        let branch = |first: usize| {
            cast_slice(&taps.slice(s![first.min(taps.len())..;count]).to_vec()).to_vec()
        };
        Ok(Self {
            taps: (0..count).map(branch).collect(),
            parts: K::ADD_OPS,
            len: taps.len(),
            ops_per_tap: product_ops::<K, T>() + T::ADD_OPS,
        })
    }

    pub fn count(&self) -> usize {
        self.taps.len()
    }

    /// The taps of the longest branch.
    pub fn longest(&self) -> usize {
        self.len.div_ceil(self.count())
    }

    /// Sets `out[j]` to the sum of `taps[k] * samples[newest - k * step + j * period]`, for the taps of
    /// one `branch`. The `step` is 1 or the period.
    pub fn sum(
        &self,
        branch: usize,
        dealt: &Dealt<'_, T>,
        newest: usize,
        step: usize,
        out: &mut [T],
    ) {
        let Dealt {
            samples,
            period,
            pitch,
        } = *dealt;
        if self.taps[branch].is_empty() {
            return out.fill(T::zero());
        }
        let (mut row, mut column) = (newest % period, newest / period);
        let mut rows = [&[][..]; ROWS_AT_ONCE];
        for (index, weights) in self.taps[branch]
            .chunks(ROWS_AT_ONCE * self.parts)
            .enumerate()
        {
            let rows = &mut rows[..weights.len() / self.parts];
            for slot in &mut *rows {
                *slot = cast_slice(&samples[row * pitch + column..][..out.len()]);
                (row, column) = match row.checked_sub(step) {
                    Some(row) => (row, column),
                    None => (row + period - step, column.wrapping_sub(1)),
                };
            }
            let sum = Combination {
                weights,
                rows,
                conjugate: false,
                accumulate: index > 0,
            };
            T::Real::kernels().combine(sum, cast_slice_mut(out));
        }
    }
}

/// The periods that a block should have, if each has so many samples.
pub fn block_columns<T: Scalar>(samples: usize) -> usize {
    whole_vectors::<T>(BLOCK_SAMPLES.div_ceil(samples))
}

/// At least so many `columns`, and a number that [`Branches::sum`] takes at its full speed.
pub fn whole_vectors<T: Scalar>(columns: usize) -> usize {
    columns.next_multiple_of(kernel::COMBINED_VECTORS * T::Real::kernels().lanes() / T::ADD_OPS)
}

/// Samples of a stream, of which sample `n` is in row `n % period` and column `n / period`.
#[derive(Clone, Copy)]
pub struct Dealt<'a, T> {
    samples: &'a [T],
    period: usize,
    pitch: usize,
}

/// A frame, and what came before it. Sample 0 is the oldest of the history.
#[derive(Clone, Copy)]
pub struct Stream<'a, T> {
    pub history: &'a History<T>,
    pub frame: ArrayView1<'a, T>,
}

impl<T: Scalar> Stream<'_, T> {
    /// Lends `work` at least so many `columns` of the samples from `start` on, and records a `load`.
    pub fn with_dealt(
        self,
        start: usize,
        period: usize,
        columns: usize,
        work: impl FnOnce(&Dealt<'_, T>),
    ) {
        let pitch = columns.next_multiple_of(T::Real::kernels().lanes());
        scratch::with_matrix([period, pitch], |mut rows| {
            let (len, shape) = (rows.len(), self.frame.shape());
            let scope = event::load(T::LETTER, shape, 0, 2 * len * size_of::<T>());
            self.history.with_joined(self.frame, start, len, |samples| {
                let periods = ArrayView2::from_shape((pitch, period), samples);
                kernel::copy(
                    periods.expect("the length is the shape's").t(),
                    rows.view_mut(),
                );
            });
            drop(scope);
            let samples = rows.as_slice().expect("it is row-major");
            work(&Dealt {
                samples,
                period,
                pitch,
            });
        });
    }
}
