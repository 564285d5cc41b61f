//! From the integers that a converter delivers to floating point.

use std::slice::from_mut;

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{ArrayRef, ArrayViewMut1, Axis, Dimension, aview1};
use num_complex::Complex;

use self::sealed::Integers;
use super::walk;
use crate::error::ShapeCheck;
use crate::scalar::sealed::Element;
use crate::{Error, Real, Scalar, event};

/// A sample that [`convert`] turns into a `T`: `i8` or `i16` for a real `T`, and a [`Complex`] of
/// either for a complex one.
///
/// Profiles write them as `i8`, `i16`, `ci8` and `ci16`. The trait is sealed.
///
/// ```
/// use sigprof::ndarray::{Array1, ArrayRef1, array};
/// use sigprof::ops::{Error, Sample, convert};
///
/// fn volts<I: Sample<f32>>(counts: &ArrayRef1<I>) -> Result<Array1<f32>, Error> {
///     let mut out = Array1::zeros(counts.len());
///     convert(0.5, counts, &mut out)?;
///     Ok(out)
/// }
/// assert_eq!(volts(&array![3_i8])?, volts(&array![3_i16])?);
/// # Ok::<(), Error>(())
/// ```
pub trait Sample<T: Scalar>: Integers<T> {}

mod sealed {
    pub trait Integers<T>: bytemuck::Pod + Send + Sync {
        /// The type of a real sample, or of each part of a complex one.
        type Part: bytemuck::Pod + Into<i16>;
        const LETTER: &str;
        /// What a complex sample with such parts is called.
        const PAIR: &str;
    }
}

macro_rules! samples {
    ($($integer:ty),*) => {$(
        impl<T: Real> Sample<T> for $integer {}
        impl<T: Real> Sample<Complex<T>> for Complex<$integer> {}

        impl<T: Real> Integers<T> for $integer {
            type Part = $integer;
            const LETTER: &str = stringify!($integer);
            const PAIR: &str = concat!("c", stringify!($integer));
        }

        impl<T: Real> Integers<Complex<T>> for Complex<$integer> {
            type Part = $integer;
            const LETTER: &str = concat!("c", stringify!($integer));
            const PAIR: &str = <Self as Integers<Complex<T>>>::LETTER;
        }
    )*};
}

samples!(i8, i16);

/// `out = scale * input`, from `i8` or `i16` samples, real or complex.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::num_complex::{Complex, c32};
/// use sigprof::{ndarray::array, ops};
///
/// let mut out = array![c32(0.0, 0.0)];
/// ops::convert(1.0 / 32768.0, &array![Complex::new(16384_i16, -32768)], &mut out)?;
/// assert_eq!(out, array![c32(0.5, -1.0)]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn convert<I: Sample<T>, T: Scalar, D: Dimension>(
    scale: T::Real,
    input: &ArrayRef<I, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    ShapeCheck::new("convert", "`input`", input.shape()).matches("out", out.shape())?;
    let ops = out.len() * T::ADD_OPS;
    let bytes = out.len() * (size_of::<I>() + size_of::<T>());
    let _scope = event::convert(I::LETTER, T::LETTER, out.shape(), ops, bytes);
    convert_array(scale, input, out);
    Ok(())
}

/// Like [`convert`], from plain integers whose last axis alternates real and imaginary parts.
///
/// # Errors
/// If `input` does not have the shape of `out` with its last axis twice as long.
///
/// ```
/// use sigprof::ndarray::{Array1, aview1, array};
/// use sigprof::{num_complex::c32, ops};
///
/// let (received, mut out) = ([1_i8, 2, 3, 4], Array1::zeros(2));
/// ops::convert_interleaved(1.0, &aview1(&received), &mut out)?;
/// assert_eq!(out, array![c32(1.0, 2.0), c32(3.0, 4.0)]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn convert_interleaved<I: Sample<T>, T: Real, D: Dimension>(
    scale: T,
    input: &ArrayRef<I, D>,
    out: &mut ArrayRef<Complex<T>, D>,
) -> Result<(), Error> {
    let Some(last) = out.ndim().checked_sub(1).map(Axis) else {
        let reason = "shape [] has no axis for the two parts to lie along";
        return Err(Error::parameter("convert", reason));
    };
    let mut needed = out.raw_dim();
    needed[last.index()] *= 2;
    ShapeCheck::new("convert", "`out`", out.shape()).needs(
        "input",
        input.shape(),
        needed.slice(),
    )?;
    let (ops, bytes) = (input.len(), input.len() * (size_of::<I>() + size_of::<T>()));
    let _scope = event::convert(I::PAIR, Complex::<T>::LETTER, out.shape(), ops, bytes);

    let convert_parts = |input: &[I], out: &mut [Complex<T>]| {
        let mut out = ArrayViewMut1::<T>::from(cast_slice_mut(out));
        convert_array(scale, &aview1(input), &mut out);
    };
    if let (Some(input), Some(out)) = (input.as_slice(), out.as_slice_mut()) {
        convert_parts(input, out);
        return Ok(());
    }
    for (input, mut out) in input.lanes(last).into_iter().zip(out.lanes_mut(last)) {
        if let (Some(input), Some(out)) = (input.as_slice(), out.as_slice_mut()) {
            convert_parts(input, out);
            continue;
        }
        for (index, out) in out.indexed_iter_mut() {
            let pair = [input[2 * index], input[2 * index + 1]];
            scale_parts::<I::Part, T>(scale, cast_slice(&pair), cast_slice_mut(from_mut(out)));
        }
    }
    Ok(())
}

fn convert_array<I: Sample<T>, T: Scalar, D: Dimension>(
    scale: T::Real,
    input: &ArrayRef<I, D>,
    out: &mut ArrayRef<T, D>,
) {
    walk::zip::<I, I, T, D>(None, Some(input), out, T::ADD_OPS, |_, input, out| {
        let parts = cast_slice::<I, I::Part>(input.unwrap_or_default());
        scale_parts(scale, parts, cast_slice_mut(out));
    });
}

/// A loop over plain numbers, which the compiler vectorises.
fn scale_parts<P: Copy + Into<i16>, T: Real>(scale: T, input: &[P], out: &mut [T]) {
    for (out, &part) in out.iter_mut().zip(input) {
        *out = T::from_i16(part.into()).expect("every `i16` is a float") * scale;
    }
}
