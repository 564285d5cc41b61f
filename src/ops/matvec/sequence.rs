//! Operations that carry something from each element to the next.

use ndarray::{ArrayRef, ArrayRef1, Axis, Dimension, Slice, Zip, s};
use num_complex::Complex;

use crate::error::ShapeCheck;
use crate::scalar::{rounded, to_complex};
use crate::{Error, Scalar, event, parallel};

/// The running sum along `axis`, each element included in its own.
///
/// # Errors
/// If the shapes differ, or there is no such axis.
///
/// ```
/// use sigprof::{ndarray::{Array1, Axis, array}, ops};
///
/// let mut out = Array1::zeros(3);
/// ops::cumsum(Axis(0), &array![1.0, 2.0, 3.0], &mut out)?;
/// assert_eq!(out, array![1.0, 3.0, 6.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn cumsum<T: Scalar, D: Dimension>(
    axis: Axis,
    input: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    ShapeCheck::new("cumsum", "`input`", input.shape()).matches("out", out.shape())?;
    let Some(&len) = input.shape().get(axis.index()) else {
        return Err(Error::no_such_axis("cumsum", input.shape(), axis));
    };
    let width = input.len() / len.max(1);
    let ops = (input.len() - width) * T::ADD_OPS;
    let bytes = 2 * input.len() * size_of::<T>();
    let _scope = event::cumsum(T::LETTER, input.shape(), ops, bytes);

    // Adding whole cross-sections reads memory in order where the axis itself is strided.
    if width >= 16 && out.stride_of(axis).unsigned_abs() >= width {
        out.assign(input);
        for index in 1..len {
            let pair = out.slice_axis_mut(axis, Slice::from(index - 1..=index));
            let (before, mut section) = pair.split_at(axis, 1);
            section += &before;
        }
    } else {
        for (input, out) in input.lanes(axis).into_iter().zip(out.lanes_mut(axis)) {
            let mut sum = T::zero();
            for (&value, out) in input.iter().zip(out) {
                sum += value;
                *out = sum;
            }
        }
    }
    Ok(())
}

/// Shifts a signal in frequency: `out[n] = input[n] * exp(i (n * frequency + phase))`.
///
/// The frequency is in radians a sample. It returns the phase of the sample after the last, not
/// wrapped, to pass in with the next frame. Phases are `f64` whatever the samples are, because
/// they grow without bound.
///
/// # Errors
/// If the lengths differ.
///
/// ```
/// use sigprof::{ndarray::{Array1, array}, ops};
///
/// let mut out = Array1::zeros(2);
/// let next = ops::modulate(&array![1.0_f32, 1.0], std::f64::consts::PI, 0.0, &mut out)?;
/// assert_eq!((out[1].re, next), (-1.0, std::f64::consts::TAU));
/// # Ok::<(), ops::Error>(())
/// ```
pub fn modulate<T: Scalar>(
    input: &ArrayRef1<T>,
    frequency: f64,
    phase: f64,
    out: &mut ArrayRef1<Complex<T::Real>>,
) -> Result<f64, Error> {
    /// The carrier is one exact phasor for each block times a table, so no error builds up.
    const BLOCK: usize = 64;

    ShapeCheck::new("modulate", "`input`", input.shape()).matches("out", out.shape())?;
    let len = input.len();
    let ops = len * (6 + if T::IS_COMPLEX { 6 } else { 2 });
    let bytes = len * (size_of::<T>() + size_of::<Complex<T::Real>>());
    let _scope = event::modulate(T::LETTER, input.shape(), ops, bytes);

    let phasor = |angle: f64| rounded::<T::Real>(Complex::cis(angle));
    let table: [_; BLOCK] = std::array::from_fn(|n| phasor(n as f64 * frequency));
    parallel::for_each_chunk(out.view_mut(), BLOCK, ops + bytes, |first, out| {
        let start = phasor(first as f64 * frequency + phase);
        Zip::from(input.slice(s![first..first + out.len()]))
            .and(&table[..out.len()])
            .map_assign_into(out, |&value, &turn| start * turn * to_complex(value));
    });
    Ok(len as f64 * frequency + phase)
}
