//! Reductions of an array to one value.

use std::ops::Add;

use bytemuck::cast_slice;
use ndarray::{ArrayRef, ArrayView1, Axis, Dimension, Zip};
use num_complex::Complex;
use num_traits::{Float, Zero};

use super::walk::{STAGE, contiguous};
use crate::matvec::slice_dot;
use crate::scalar::sealed::Precision;
use crate::scalar::{divide_by_count, to_complex};
use crate::{Real, Scalar, event, parallel};

/// Records `$ops` operations on each element of `$input`.
macro_rules! record_reduction {
    ($name:ident, $input:ident, $ops:expr) => {
        let (ops, bytes) = ($input.len() * $ops, $input.len() * size_of::<T>());
        let _scope = event::$name(T::LETTER, $input.shape(), ops, bytes);
    };
}

/// The sum of the elements.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// assert_eq!(ops::sumval(&array![[1.0, 2.0], [3.0, 4.0]]), 10.0);
/// ```
pub fn sumval<T: Scalar, D: Dimension>(input: &ArrayRef<T, D>) -> T {
    record_reduction!(sumval, input, T::ADD_OPS);
    sum(input, |slice| ArrayView1::from(slice).sum())
}

/// The sum of the squares of the elements. A complex element is not conjugated.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// assert_eq!(ops::sumsqval(&array![3.0, 4.0]), 25.0);
/// ```
pub fn sumsqval<T: Scalar, D: Dimension>(input: &ArrayRef<T, D>) -> T {
    record_reduction!(sumsqval, input, T::MUL_OPS + T::ADD_OPS);
    sum(input, |slice| slice_dot(slice, slice, false))
}

/// The mean of the elements, or `None` if there are none.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// assert_eq!(ops::meanval(&array![3.0, 4.0]), Some(3.5));
/// ```
pub fn meanval<T: Scalar, D: Dimension>(input: &ArrayRef<T, D>) -> Option<T> {
    record_reduction!(meanval, input, T::ADD_OPS);
    mean(input, sumval(input), |x| divide_by_count(x, input.len()))
}

/// The mean power: the mean of the squared magnitudes, or `None` if there are no elements.
///
/// ```
/// use sigprof::{ndarray::array, num_complex::c32, ops};
///
/// assert_eq!(ops::meanmagsqval(&array![c32(3.0, 4.0), c32(0.0, 1.0)]), Some(13.0));
/// ```
pub fn meanmagsqval<T: Scalar, D: Dimension>(input: &ArrayRef<T, D>) -> Option<T::Real> {
    let energy = |slice: &[T]| T::Real::kernels().dot(cast_slice(slice), cast_slice(slice));
    record_reduction!(meanmagsqval, input, 2 * T::ADD_OPS);
    mean(input, sum(input, energy), |x| {
        let root_count = T::Real::rounded((input.len() as f64).sqrt());
        to_complex(x).unscale(root_count).norm_sqr()
    })
}

/// The greatest element and its first index. NaNs are passed over, and `None` means that there is
/// nothing else.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// assert_eq!(ops::maxval(&array![[1.0, 7.0], [7.0, f32::NAN]]), Some((7.0, (0, 1))));
/// ```
pub fn maxval<T: Real, D: Dimension>(input: &ArrayRef<T, D>) -> Option<(T, D::Pattern)> {
    record_reduction!(maxval, input, 1);
    greatest(input, |x| x)
}

/// The least element and its first index. NaNs are passed over, and `None` means that there is
/// nothing else.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// assert_eq!(ops::minval(&array![4.0, -2.0, 3.0]), Some((-2.0, 1)));
/// ```
pub fn minval<T: Real, D: Dimension>(input: &ArrayRef<T, D>) -> Option<(T, D::Pattern)> {
    record_reduction!(minval, input, 1);
    greatest(input, |x| -x).map(|(x, index)| (-x, index))
}

/// The greatest squared magnitude and its first index. NaNs are passed over, and `None` means that
/// there is nothing else.
///
/// ```
/// use sigprof::{ndarray::array, num_complex::c32, ops};
///
/// assert_eq!(ops::maxmgsqval(&array![c32(1.0, 0.0), c32(3.0, -4.0)]), Some((25.0, 1)));
/// ```
pub fn maxmgsqval<T: Scalar, D: Dimension>(
    input: &ArrayRef<T, D>,
) -> Option<(T::Real, D::Pattern)> {
    record_reduction!(maxmgsqval, input, 2 * T::ADD_OPS);
    let found = greatest(input, |x| Complex::norm_sqr(&to_complex(x)))?;
    if Float::is_normal(found.0) {
        return Some(found);
    }
    // Squares that have left the range are all alike, so compare those of rescaled elements.
    let up = T::Real::epsilon() / T::Real::min_positive_value();
    let scale = if Float::is_finite(found.0) {
        up
    } else {
        up.recip()
    };
    let (_, index) = greatest(input, |x| to_complex(x).scale(scale).norm_sqr())?;
    Some((found.0, index))
}

/// The mean, from the `total`. If that has overflowed, it adds up each element's `share` instead.
fn mean<T: Scalar, O: Scalar, D: Dimension>(
    input: &ArrayRef<T, D>,
    total: O,
    share: impl Fn(T) -> O + Sync,
) -> Option<O> {
    if Float::is_finite(to_complex::<O, O::Real>(total).l1_norm()) {
        return (!input.is_empty()).then(|| divide_by_count(total, input.len()));
    }
    let add_up = |piece: &[T]| piece.iter().fold(O::zero(), |total, &x| total + share(x));
    Some(sum(input, |slice| {
        let pieces = slice.chunks(STAGE);
        pieces.fold(O::zero(), |total, piece| total + add_up(piece))
    }))
}

/// Adds up `kernel` over slices that together hold every element.
fn sum<T: Scalar, O: Zero + Add + Send, D: Dimension>(
    input: &ArrayRef<T, D>,
    kernel: impl Fn(&[T]) -> O + Sync,
) -> O {
    let cost = 2 * input.len() * size_of::<T>();
    if let Some(slice) = input.as_slice_memory_order() {
        return parallel::sum_parts(slice, cost, kernel);
    }
    parallel::sum_parts(input.view(), cost, |part| {
        let mut stage = [T::zero(); STAGE];
        Zip::from(part.rows()).fold(O::zero(), |total, row| {
            let pieces = row.axis_chunks_iter(Axis(0), STAGE);
            total
                + pieces.fold(O::zero(), |total, piece| {
                    total + kernel(contiguous(piece, &mut stage))
                })
        })
    })
}

fn greatest<T: Scalar, R: Real, D: Dimension>(
    input: &ArrayRef<T, D>,
    key: impl Fn(T) -> R,
) -> Option<(R, D::Pattern)> {
    // Finding the value first leaves both loops without an index to carry.
    let greatest = input.fold(
        R::neg_infinity(),
        |best, &x| if key(x) > best { key(x) } else { best },
    );
    let position = input.iter().position(|&x| key(x) == greatest)?;
    Some((greatest, unravel(position, input.raw_dim())))
}

/// The index of the element at `position`, counting with the last axis fastest.
pub fn unravel<D: Dimension>(mut position: usize, shape: D) -> D::Pattern {
    let mut index = shape;
    for axis in (0..index.ndim()).rev() {
        (position, index[axis]) = (position / index[axis], position % index[axis]);
    }
    index.into_pattern()
}
