//! Arithmetic on two or three arrays of one shape.

use ndarray::{ArrayRef, Dimension};
use num_complex::Complex;

use super::{range, vmul, walk};
use crate::error::ShapeCheck;
use crate::kernel::Binary;
use crate::scalar::sealed::Element;
use crate::scalar::{from_complex, to_complex};
use crate::{Error, Real, Scalar, event};

/// Checks the shapes of `a`, `b` and `out`, and records `$ops` operations on each element.
macro_rules! check_and_record {
    ($name:ident, $type:ty, [$a:ident, $b:ident, $out:ident], $ops:expr) => {
        ShapeCheck::new(stringify!($name), "`a`", $a.shape())
            .matches("b", $b.shape())?
            .matches("out", $out.shape())?;
        let (ops, bytes) = ($a.len() * $ops, $a.len() * 3 * size_of::<$type>());
        let _scope = event::$name(<$type>::LETTER, <$type>::LETTER, $a.shape(), ops, bytes);
    };
}

/// `out = a + b`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut out = array![0.0, 0.0];
/// ops::add(&array![1.0, 2.0], &array![3.0, 4.0], &mut out)?;
/// assert_eq!(out, array![4.0, 6.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn add<T: Scalar, D: Dimension>(
    a: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    check_and_record!(add, T, [a, b, out], T::ADD_OPS);
    walk::binary(Binary::Add, a, Some(b), out);
    Ok(())
}

/// `b += a`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut total = array![3.0, 4.0];
/// ops::add_in_place(&array![1.0, 2.0], &mut total)?;
/// assert_eq!(total, array![4.0, 6.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn add_in_place<T: Scalar, D: Dimension>(
    a: &ArrayRef<T, D>,
    b: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    check_and_record!(add, T, [a, b, b], T::ADD_OPS);
    walk::binary(Binary::Add, a, None, b);
    Ok(())
}

/// `out = a - b`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut out = array![0.0, 0.0];
/// ops::sub(&array![5.0, 2.0], &array![3.0, 4.0], &mut out)?;
/// assert_eq!(out, array![2.0, -2.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn sub<T: Scalar, D: Dimension>(
    a: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    check_and_record!(sub, T, [a, b, out], T::ADD_OPS);
    walk::binary(Binary::Subtract, a, Some(b), out);
    Ok(())
}

/// `out = a / b`, element by element. A complex quotient overflows only if its value does.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut out = array![0.0, 0.0];
/// ops::div(&array![6.0, 2.0], &array![3.0, 4.0], &mut out)?;
/// assert_eq!(out, array![2.0, 0.5]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn div<T: Scalar, D: Dimension>(
    a: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    check_and_record!(div, T, [a, b, out], T::MUL_OPS);
    walk::zip(Some(a), Some(b), out, T::MUL_OPS, |a, b, out| {
        divide(a.unwrap_or_default(), b.unwrap_or_default(), out);
    });
    Ok(())
}

fn divide<T: Scalar>(a: &[T], b: &[T], out: &mut [T]) {
    let is_accurate = |a, b| range::can_divide_plainly::<T::Real>(to_complex(a), to_complex(b));
    // This loop has no branch, so it is vectorised. The second is seldom needed.
    let mut are_all_accurate = true;
    for ((&a, &b), out) in a.iter().zip(b).zip(&mut *out) {
        *out = a / b;
        are_all_accurate &= !T::IS_COMPLEX || is_accurate(a, b);
    }
    if are_all_accurate {
        return;
    }
    for ((&a, &b), out) in a.iter().zip(b).zip(out) {
        if !is_accurate(a, b) {
            *out = from_complex(range::quotient(to_complex(a), to_complex(b)));
        }
    }
}

/// `out = a * conj(b)`, element by element.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, num_complex::c32, ops};
///
/// let mut out = array![c32(0.0, 0.0)];
/// ops::jmul(&array![c32(2.0, 0.0)], &array![c32(3.0, 4.0)], &mut out)?;
/// assert_eq!(out, array![c32(6.0, -8.0)]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn jmul<T: Real, D: Dimension>(
    a: &ArrayRef<Complex<T>, D>,
    b: &ArrayRef<Complex<T>, D>,
    out: &mut ArrayRef<Complex<T>, D>,
) -> Result<(), Error> {
    check_and_record!(jmul, Complex<T>, [a, b, out], Complex::<T>::MUL_OPS);
    walk::binary(Binary::ComplexTimesConjugate, a, Some(b), out);
    Ok(())
}

/// `out = a * b + c`, element by element.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut out = array![0.0];
/// ops::ma(&array![2.0], &array![3.0], &array![1.0], &mut out)?;
/// assert_eq!(out, array![7.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn ma<T: Scalar, D: Dimension>(
    a: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
    c: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    ShapeCheck::new("ma", "`a`", a.shape())
        .matches("b", b.shape())?
        .matches("c", c.shape())?
        .matches("out", out.shape())?;
    let ops = a.len() * (T::MUL_OPS + T::ADD_OPS);
    let bytes = a.len() * 4 * size_of::<T>();
    let _scope = event::ma(T::LETTER, a.shape(), ops, bytes);
    vmul(a, b, out)?;
    add_in_place(c, out)
}
