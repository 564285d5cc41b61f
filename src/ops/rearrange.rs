//! Operations that move elements about.

use std::ops::Range;

use ndarray::{ArrayRef, ArrayRef2, ArrayView2, ArrayViewMut2, Dimension, Ix2, s};

use super::elementwise::walk;
use super::error::ShapeCheck;
use super::lines::as_matrix;
use super::scalar::conjugate;
use super::{Each, Error, Scalar, VectorOrMatrix, event, kernel, parallel};

/// Copies `input` to `out`. Between row-major and column-major matrices, this is a corner turn.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::{array, s}, ops};
///
/// let mut padded = array![0.0, 0.0, 0.0];
/// ops::copy(&array![1.0, 2.0], &mut padded.slice_mut(s![..2]))?;
/// assert_eq!(padded, array![1.0, 2.0, 0.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn copy<T: Scalar, D: Dimension>(
    input: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    ShapeCheck::new("copy", "`input`", input.shape()).matches("out", out.shape())?;
    let _scope = event::copy(T::LETTER, input.shape(), 0, copied_bytes(input));
    let from = input.view().into_dimensionality::<Ix2>();
    match (from, out.view_mut().into_dimensionality()) {
        (Ok(input), Ok(out)) => copy_matrix(input, out),
        _ => walk::map(input, out, 0, |x| x),
    }
    Ok(())
}

/// Sets every element of `out` to `value`.
///
/// ```
/// use sigprof::{ndarray::{array, s}, ops};
///
/// let mut signal = array![1.0, 2.0, 3.0];
/// ops::fill(0.0, &mut signal.slice_mut(s![1..]));
/// assert_eq!(signal, array![1.0, 0.0, 0.0]);
/// ```
pub fn fill<T: Scalar, D: Dimension>(value: T, out: &mut ArrayRef<T, D>) {
    let bytes = out.len() * size_of::<T>();
    let _scope = event::fill(T::LETTER, out.shape(), 0, bytes);
    walk::zip::<T, T, T, D>(None, None, out, 0, |_, _, out| out.fill(value));
}

/// Copies the transpose of `input` to `out`. For a view that copies nothing, use `input.t()`.
///
/// # Errors
/// If `out` does not have the transposed shape.
///
/// ```
/// use sigprof::{ndarray::{Array2, array}, ops};
///
/// let mut out = Array2::zeros((2, 1));
/// ops::trans(&array![[1.0, 2.0]], &mut out)?;
/// assert_eq!(out, array![[1.0], [2.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
#[doc(alias = "transpose")]
pub fn trans<T: Scalar>(input: &ArrayRef2<T>, out: &mut ArrayRef2<T>) -> Result<(), Error> {
    ShapeCheck::new("trans", "`input`", input.shape()).needs(
        "out",
        out.shape(),
        input.t().shape(),
    )?;
    let _scope = event::trans(T::LETTER, input.shape(), 0, copied_bytes(input));
    copy_matrix(input.t(), out.view_mut());
    Ok(())
}

/// Copies the conjugate transpose of `input` to `out`.
///
/// # Errors
/// If `out` does not have the transposed shape.
///
/// ```
/// use sigprof::{ndarray::{Array2, array}, num_complex::c32, ops};
///
/// let mut out = Array2::zeros((2, 1));
/// ops::herm(&array![[c32(1.0, 2.0), c32(3.0, 4.0)]], &mut out)?;
/// assert_eq!(out, array![[c32(1.0, -2.0)], [c32(3.0, -4.0)]]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn herm<T: Scalar>(input: &ArrayRef2<T>, out: &mut ArrayRef2<T>) -> Result<(), Error> {
    ShapeCheck::new("herm", "`input`", input.shape()).needs(
        "out",
        out.shape(),
        input.t().shape(),
    )?;
    let ops = if T::IS_COMPLEX { input.len() } else { 0 };
    let _scope = event::herm(T::LETTER, input.shape(), ops, copied_bytes(input));
    trans(input, out)?;
    if T::IS_COMPLEX {
        out.mapv_inplace(conjugate);
    }
    Ok(())
}

/// Swaps the halves of a vector, or of both axes of a matrix, which moves frequency 0 to the
/// middle. It is NumPy's `fftshift`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::{Array1, array}, ops};
///
/// let mut out = Array1::zeros(5);
/// ops::freqswap(&array![0.0, 1.0, 2.0, -2.0, -1.0], &mut out)?;
/// assert_eq!(out, array![-2.0, -1.0, 0.0, 1.0, 2.0]);
/// # Ok::<(), ops::Error>(())
/// ```
#[doc(alias = "fftshift")]
pub fn freqswap<T: Scalar, D: VectorOrMatrix>(
    input: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    /// Each half of an axis, and where it goes.
    fn halves(len: usize) -> [(Range<usize>, Range<usize>); 2] {
        [
            (0..len.div_ceil(2), len / 2..len),
            (len.div_ceil(2)..len, 0..len / 2),
        ]
    }

    ShapeCheck::new("freqswap", "`input`", input.shape()).matches("out", out.shape())?;
    let _scope = event::freqswap(T::LETTER, input.shape(), 0, copied_bytes(input));
    let (input, mut out) = (as_matrix(input.view()), as_matrix(out.view_mut()));
    for (from_rows, to_rows) in halves(input.nrows()) {
        for (from_columns, to_columns) in halves(input.ncols()) {
            let quadrant = input.slice(s![from_rows.clone(), from_columns]);
            copy_matrix(quadrant, out.slice_mut(s![to_rows.clone(), to_columns]));
        }
    }
    Ok(())
}

fn copied_bytes<T, D: Dimension>(input: &ArrayRef<T, D>) -> usize {
    2 * input.len() * size_of::<T>()
}

/// Copies between matrices of one shape and any layouts, without an event.
pub(super) fn copy_matrix<T: Scalar>(input: ArrayView2<'_, T>, out: ArrayViewMut2<'_, T>) {
    let (lines, cost) = (
        Each::densest(out.shape(), out.strides()),
        copied_bytes(&input),
    );
    let whole = (lines.as_rows(input), lines.as_rows(out));
    parallel::for_each_part(whole, 16, cost, |(input, out)| kernel::copy(input, out));
}
