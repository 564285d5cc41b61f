//! Linear systems and least squares, by faer.
//!
//! The work is in `f64` whatever the elements are. faer's test of rank grows with the number of
//! rows, and in `f32` it would refuse a few thousand snapshots of a strong jammer.

mod cholesky;
mod dense;
mod qr;
mod scale;

use std::iter;

use ndarray::{ArrayBase, ArrayRef, ArrayView2, Ix2, RawData};
use num_complex::Complex;
use num_traits::{Float, ToPrimitive};

pub use self::cholesky::Cholesky;
pub use self::qr::{Qr, covsol, llsqsol};
use super::error::ShapeCheck;
use super::lines::as_matrix;
use super::scalar::{from_complex, rounded, to_complex};
use super::{Error, Scalar, VectorOrMatrix, scratch};

/// The number of `f64` that hold one element.
const fn parts<T: Scalar>() -> usize {
    if T::IS_COMPLEX { 2 } else { 1 }
}

/// The operations counted for so many multiplications, each with an addition.
const fn multiply_adds<T: Scalar>(count: usize) -> usize {
    count * (T::MUL_OPS + T::ADD_OPS)
}

/// How near to singular, relative to its diagonal or its columns, a matrix of `len` columns can come
/// from rounding alone.
fn rounding_level<T: Scalar>(len: usize) -> f64 {
    8.0 * (len as f64).sqrt() * widen(T::Real::epsilon())
}

fn widen(value: impl ToPrimitive) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

/// Copies `matrix` into `wide`, column by column.
fn load<T: Scalar>(matrix: ArrayView2<'_, T>, wide: &mut [f64]) {
    for (&value, wide) in matrix.t().iter().zip(wide.chunks_exact_mut(parts::<T>())) {
        let value = to_complex::<T, T::Real>(value);
        wide.copy_from_slice(&[widen(value.re), widen(value.im)][..parts::<T>()]);
    }
}

/// A matrix as it is, or a vector as a matrix of one column.
fn as_columns<S: RawData, D: VectorOrMatrix>(array: ArrayBase<S, D>) -> ArrayBase<S, Ix2> {
    match array.ndim() {
        1 => as_matrix(array).reversed_axes(),
        _ => as_matrix(array),
    }
}

/// Checks that `b` and `x` have these numbers of rows, and gives their number of columns.
fn check_sides<T, D: VectorOrMatrix>(
    shapes: &ShapeCheck<'_>,
    (b, b_rows): (&ArrayRef<T, D>, usize),
    (x, x_rows): (&ArrayRef<T, D>, usize),
) -> Result<usize, Error> {
    let columns = b.shape().get(1).copied().unwrap_or(1);
    shapes
        .needs("b", b.shape(), &[b_rows, columns][..b.ndim()])?
        .needs("x", x.shape(), &[x_rows, columns][..b.ndim()])?;
    Ok(columns)
}

/// Lets `solve` change a copy of `b` in `f64`, and sets `x` to the first rows of the result.
///
/// The matrix was [scaled](scale): its rows by the first factors, if there are any, and its columns
/// by the second.
fn solve_widened<T: Scalar, D: VectorOrMatrix>(
    [row_scales, column_scales]: [&[f64]; 2],
    b: &ArrayRef<T, D>,
    x: &mut ArrayRef<T, D>,
    solve: impl FnOnce(&mut [f64]),
) {
    let (b, mut x) = (as_columns(b.view()), as_columns(x.view_mut()));
    if x.is_empty() {
        return;
    }
    let (parts, side_len) = (parts::<T>(), b.nrows() * parts::<T>());
    scratch::with(b.ncols() * side_len, |wide| {
        scratch::with(b.ncols(), |lowered: &mut [i32]| {
            load(b, wide);
            let row_scales = row_scales.iter().copied().chain(iter::repeat(1.0));
            for (side, lowered) in wide.chunks_exact_mut(side_len).zip(&mut *lowered) {
                *lowered = scale::side(side, parts, row_scales.clone());
            }
            solve(wide);
            for ((row, column), x) in x.indexed_iter_mut() {
                let element = &wide[column * side_len + row * parts..][..parts];
                let part = |&part| scale::shifted(part, column_scales[row], lowered[column]);
                let value = Complex::new(part(&element[0]), element.get(1).map_or(0.0, part));
                *x = from_complex(rounded(value));
            }
        });
    });
}
