//! Matrix products with a small dimension. They do little arithmetic for each element, so they read
//! the large matrix where it lies, once, where the general method would first repack it.

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};

use super::general::{Operand, scaled};
use super::{gram, slice_dot};
use crate::kernel::Combination;
use crate::scalar::conjugate;
use crate::scalar::sealed::Precision;
use crate::{Each, Scalar, parallel, scratch};

/// The greatest dimension that makes a product thin, and the lines of `b` that are read together.
pub const THIN: usize = 8;

/// The piece of each of those lines that is read at a time. Together they stay in the second-level
/// cache while every row of `a` meets them.
const PIECE_BYTES: usize = 16 << 10;

/// The least length that repays a call of a SIMD loop.
const LONG: usize = 64;

/// The terms that are summed apart, so that the rounding error of a long sum grows slowly.
const RUN: usize = 256;

/// `c = alpha * a · b + beta * c`, for a `c` that is not empty. `cost` is that of the whole.
pub fn multiply<'a, T: Scalar>(
    [alpha, beta]: [T; 2],
    [a, b]: [Operand<'a, T>; 2],
    c: ArrayViewMut2<'_, T>,
    cost: usize,
) {
    if c.shape().iter().all(|len| (2..=THIN).contains(len)) && b.view.nrows() >= LONG {
        return gram::multiply([alpha, beta], [a, b], c, cost);
    }
    // The loops run along the rows of `c`, so those should be long, and if possible contiguous.
    let is_turned = if c.nrows().min(c.ncols()) < LONG {
        c.nrows() > c.ncols()
    } else {
        Each::densest(c.shape(), c.strides()) == Each::Column
    };
    let (a, b, c) = if is_turned {
        (b.turned(), a.turned(), c.reversed_axes())
    } else {
        (a, b, c)
    };

    let has_dense_columns = Each::densest(b.view.shape(), b.view.strides()) == Each::Column;
    let use_dots = b.view.nrows() >= LONG && (has_dense_columns || c.ncols() < LONG);
    let granule = if use_dots { THIN } else { LONG };
    let columns = (b.view.reversed_axes(), c.reversed_axes());
    parallel::for_each_part(columns, granule, cost, |(part, c)| {
        let b = Operand {
            view: part.reversed_axes(),
            conjugate: b.conjugate,
        };
        let work = if use_dots { by_dots } else { by_runs_of_rows };
        work(
            [alpha, beta],
            [a.reborrow(), b.reborrow()],
            c.reversed_axes(),
        );
    });
}

fn by_runs_of_rows<T: Scalar>(
    [alpha, beta]: [T; 2],
    [a, b]: [Operand<'_, T>; 2],
    mut c: ArrayViewMut2<'_, T>,
) {
    if b.view.nrows() <= RUN {
        return by_rows([alpha, beta], [a, b], c);
    }
    c.mapv_inplace(|value| scaled(beta, value));
    scratch::with_matrix(c.dim().into(), |mut sum| {
        let weights = a.view.axis_chunks_iter(Axis(1), RUN);
        for (weights, rows) in weights.zip(b.view.axis_chunks_iter(Axis(0), RUN)) {
            let run = [(weights, a.conjugate), (rows, b.conjugate)];
            let run = run.map(|(view, conjugate)| Operand { view, conjugate });
            by_rows([alpha, T::zero()], run, sum.view_mut());
            c.zip_mut_with(&sum, |total, &part| *total += part);
        }
    });
}

/// Makes each row of `c` as a weighted sum of the rows of `b`.
fn by_rows<T: Scalar>(
    [alpha, beta]: [T; 2],
    [a, b]: [Operand<'_, T>; 2],
    mut c: ArrayViewMut2<'_, T>,
) {
    let (inner, piece) = (b.view.nrows(), PIECE_BYTES / size_of::<T>());
    let pieces = b.view.axis_chunks_iter(Axis(1), piece);
    for (piece, c) in pieces.zip(c.axis_chunks_iter_mut(Axis(1), piece)) {
        scratch::with_contiguous_rows_mut(c, !beta.is_zero(), |mut c| {
            let overwrite = beta.is_zero() && inner > 0;
            if !overwrite && !beta.is_one() {
                c.mapv_inplace(|value| scaled(beta, value));
            }
            for (index, group) in piece.axis_chunks_iter(Axis(0), THIN).enumerate() {
                let weights = a
                    .view
                    .slice(s![.., index * THIN..index * THIN + group.nrows()]);
                with_contiguous_rows(group, |rows| {
                    for (weights, mut out) in weights.outer_iter().zip(c.outer_iter_mut()) {
                        // w · conj(b) is conj(conj(w) · b).
                        let mut factors = [T::zero(); THIN];
                        for (factor, &weight) in factors.iter_mut().zip(&weights) {
                            let weight = alpha * conjugate_if(a.conjugate, weight);
                            *factor = conjugate_if(b.conjugate, weight);
                        }
                        let sum = Combination {
                            weights: cast_slice(&factors[..weights.len()]),
                            rows: &rows.map(cast_slice)[..weights.len()],
                            conjugate: b.conjugate,
                            accumulate: index > 0 || !overwrite,
                        };
                        let out = out.as_slice_mut().expect("the rows are contiguous");
                        T::Real::kernels().combine(sum, cast_slice_mut(out));
                    }
                });
            }
        });
    }
}

/// Makes each element of `c` as the dot product of a row of `a`, which has few, and a column of `b`.
fn by_dots<T: Scalar>(
    [alpha, beta]: [T; 2],
    [a, b]: [Operand<'_, T>; 2],
    mut c: ArrayViewMut2<'_, T>,
) {
    c.mapv_inplace(|value| scaled(beta, value));
    // Shorter, so that a row stays in the first-level cache while the columns pass it.
    let piece = PIECE_BYTES / 4 / size_of::<T>();
    let pieces = a.view.axis_chunks_iter(Axis(1), piece);
    for (a_piece, b_piece) in pieces.zip(b.view.axis_chunks_iter(Axis(0), piece)) {
        with_contiguous_rows(a_piece, |rows| {
            let groups = b_piece.axis_chunks_iter(Axis(1), THIN);
            for (group, mut c) in groups.zip(c.axis_chunks_iter_mut(Axis(1), THIN)) {
                with_contiguous_rows(group.t(), |columns| {
                    for ((row, column), out) in c.indexed_iter_mut() {
                        let sum = slice_dot(rows[row], columns[column], a.conjugate != b.conjugate);
                        *out += alpha * conjugate_if(a.conjugate, sum);
                    }
                });
            }
        });
    }
}

pub fn conjugate_if<T: Scalar>(wanted: bool, value: T) -> T {
    if wanted { conjugate(value) } else { value }
}

/// Lends `work` the rows of `matrix`, of which there are at most [`THIN`], copying them if need be.
pub fn with_contiguous_rows<T: Scalar>(matrix: ArrayView2<'_, T>, work: impl FnOnce([&[T]; THIN])) {
    scratch::with_contiguous_rows(matrix, |matrix| {
        let mut rows = matrix.outer_iter();
        work(std::array::from_fn(|_| match rows.next() {
            Some(row) => row.to_slice().expect("the rows are contiguous"),
            None => &[],
        }));
    });
}
