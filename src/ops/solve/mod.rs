//! Linear systems and least squares, by faer.
//!
//! The work is in `f64` whatever the elements are. faer's test of rank grows with the number of
//! rows, and in `f32` it would refuse a few thousand snapshots of a strong jammer.

mod cholesky;
mod dense;
mod qr;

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
fn solve_widened<T: Scalar, D: VectorOrMatrix>(
    b: &ArrayRef<T, D>,
    x: &mut ArrayRef<T, D>,
    solve: impl FnOnce(&mut [f64]),
) {
    let (b, mut x) = (as_columns(b.view()), as_columns(x.view_mut()));
    if x.is_empty() {
        return;
    }
    scratch::with(b.len() * parts::<T>(), |wide| {
        load(b, wide);
        solve(wide);
        for ((row, column), x) in x.indexed_iter_mut() {
            let at = (column * b.nrows() + row) * parts::<T>();
            let im = if T::IS_COMPLEX { wide[at + 1] } else { 0.0 };
            *x = from_complex(rounded(Complex::new(wide[at], im)));
        }
    });
}
