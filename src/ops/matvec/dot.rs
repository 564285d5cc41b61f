//! Dot products.

use bytemuck::cast_slice;
use ndarray::{ArrayRef1, Axis};

use crate::elementwise::walk::{STAGE, contiguous};
use crate::error::ShapeCheck;
use crate::scalar::from_complex;
use crate::scalar::sealed::Precision;
use crate::{Error, Scalar, event, parallel};

/// The sum of `a[i] * b[i]`. Neither is conjugated.
///
/// # Errors
/// If the lengths differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// assert_eq!(ops::dot(&array![1.0, 2.0], &array![3.0, 4.0])?, 11.0);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn dot<T: Scalar>(a: &ArrayRef1<T>, b: &ArrayRef1<T>) -> Result<T, Error> {
    ShapeCheck::new("dot", "`a`", a.shape()).matches("b", b.shape())?;
    let (ops, bytes) = (dot_ops::<T>(a.len()), 2 * a.len() * size_of::<T>());
    let _scope = event::dot(T::LETTER, a.shape(), ops, bytes);
    Ok(sum_products(a, b, false))
}

/// The sum of `a[i] * conj(b[i])`.
///
/// # Errors
/// If the lengths differ.
///
/// ```
/// use sigprof::{ndarray::array, num_complex::c32, ops};
///
/// assert_eq!(ops::cvjdot(&array![c32(2.0, 0.0)], &array![c32(3.0, 4.0)])?, c32(6.0, -8.0));
/// # Ok::<(), ops::Error>(())
/// ```
pub fn cvjdot<T: Scalar>(a: &ArrayRef1<T>, b: &ArrayRef1<T>) -> Result<T, Error> {
    ShapeCheck::new("cvjdot", "`a`", a.shape()).matches("b", b.shape())?;
    let ops = dot_ops::<T>(a.len()) + if T::IS_COMPLEX { a.len() } else { 0 };
    let bytes = 2 * a.len() * size_of::<T>();
    let _scope = event::cvjdot(T::LETTER, a.shape(), ops, bytes);
    Ok(sum_products(a, b, true))
}

pub(super) fn dot_ops<T: Scalar>(len: usize) -> usize {
    len * T::MUL_OPS + len.saturating_sub(1) * T::ADD_OPS
}

#[inline]
fn sum_products<T: Scalar>(a: &ArrayRef1<T>, b: &ArrayRef1<T>, conjugate: bool) -> T {
    let cost = 2 * a.len() * size_of::<T>();
    if let (Some(a), Some(b)) = (a.as_slice(), b.as_slice()) {
        return parallel::sum_parts((a, b), cost, |(a, b)| slice_dot(a, b, conjugate));
    }
    parallel::sum_parts((a.view(), b.view()), cost, |(a, b)| {
        let mut stages = ([T::zero(); STAGE], [T::zero(); STAGE]);
        let pieces = a
            .axis_chunks_iter(Axis(0), STAGE)
            .zip(b.axis_chunks_iter(Axis(0), STAGE));
        pieces.fold(T::zero(), |sum, (a, b)| {
            let (a, b) = (contiguous(a, &mut stages.0), contiguous(b, &mut stages.1));
            sum + slice_dot(a, b, conjugate)
        })
    })
}

#[inline]
pub fn slice_dot<T: Scalar>(a: &[T], b: &[T], conjugate: bool) -> T {
    let (kernels, a, b) = (T::Real::kernels(), cast_slice(a), cast_slice(b));
    from_complex(if T::IS_COMPLEX {
        kernels.complex_dot(a, b, conjugate)
    } else {
        kernels.dot(a, b).into()
    })
}
