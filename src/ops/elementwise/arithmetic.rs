//! Arithmetic on two or three arrays of one shape.

use ndarray::{ArrayRef, Dimension};
use num_complex::Complex;

use super::{vmul, walk};
use crate::ops::error::Basis;
use crate::ops::event::record;
use crate::ops::kernel::Binary;
use crate::ops::scalar::sealed::Element;
use crate::ops::{Error, Real, Scalar};

/// Checks the shapes of `a`, `b` and `out`, and records `$work` on them.
macro_rules! binary {
    ($name:literal, $type:ty, $a:ident, $b:ident, $out:ident, ops = $ops:expr, $work:expr) => {{
        let basis = Basis::new($name, "`a`", $a.shape());
        basis
            .matches("b", $b.shape())?
            .matches("out", $out.shape())?;
        record!(
            $name,
            Elementwise,
            [$type, $type],
            $a.raw_dim(),
            ops = $a.len() * $ops,
            bytes = $a.len() * 3 * size_of::<$type>(),
            $work,
        );
        Ok(())
    }};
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
    binary!(
        "add",
        T,
        a,
        b,
        out,
        ops = T::ADD_OPS,
        walk::binary(Binary::Add, a, Some(b), out)
    )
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
    binary!(
        "add",
        T,
        a,
        b,
        b,
        ops = T::ADD_OPS,
        walk::binary(Binary::Add, a, None, b)
    )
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
    binary!(
        "sub",
        T,
        a,
        b,
        out,
        ops = T::ADD_OPS,
        walk::binary(Binary::Subtract, a, Some(b), out)
    )
}

/// `out = a / b`, element by element.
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
    let divide = |a: Option<&[T]>, b: Option<&[T]>, out: &mut [T]| {
        for ((out, &a), &b) in out
            .iter_mut()
            .zip(a.unwrap_or_default())
            .zip(b.unwrap_or_default())
        {
            *out = a / b;
        }
    };
    binary!(
        "div",
        T,
        a,
        b,
        out,
        ops = T::MUL_OPS,
        walk::zip(Some(a), Some(b), out, T::MUL_OPS, divide)
    )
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
    let op = Binary::ComplexTimesConjugate;
    binary!(
        "jmul",
        Complex<T>,
        a,
        b,
        out,
        ops = Complex::<T>::MUL_OPS,
        walk::binary(op, a, Some(b), out)
    )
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
    let basis = Basis::new("ma", "`a`", a.shape());
    basis
        .matches("b", b.shape())?
        .matches("c", c.shape())?
        .matches("out", out.shape())?;
    record!(
        "ma",
        Elementwise,
        [T],
        a.raw_dim(),
        ops = a.len() * (T::MUL_OPS + T::ADD_OPS),
        bytes = a.len() * 4 * size_of::<T>(),
        vmul(a, b, out).and_then(|()| add_in_place(c, out)),
    )
}
