//! Window functions. They are set-up work, computed in `f64`, and record no event.

use std::f64::consts::{PI, TAU};

use ndarray::Array1;
use num_complex::Complex;

use super::scalar::sealed::Precision;
use super::{Direction, Error, Real};

/// The Hann window without its zero ends: `(1 - cos(2π (n + 1) / (len + 1))) / 2`.
///
/// ```
/// let window = sigprof::ops::hanning::<f32>(3);
/// assert_eq!(window.to_vec(), [0.5, 1.0, 0.5]);
/// ```
#[doc(alias = "hann")]
pub fn hanning<T: Real>(len: usize) -> Array1<T> {
    let value = |n: usize| 0.5 - 0.5 * (TAU * (n + 1) as f64 / (len + 1) as f64).cos();
    Array1::from_shape_fn(len, |n| T::rounded(value(n)))
}

/// The Hamming window: `0.54 - 0.46 cos(2π n / (len - 1))`.
///
/// ```
/// let window = sigprof::ops::hamming::<f32>(3);
/// assert_eq!(window.to_vec(), [0.08, 1.0, 0.08]);
/// ```
pub fn hamming<T: Real>(len: usize) -> Array1<T> {
    symmetric(len, |x| 0.54 + 0.46 * (PI * x).cos())
}

/// The Blackman window, whose ends are zero.
///
/// ```
/// let window = sigprof::ops::blackman::<f32>(5);
/// assert_eq!((window[1], window[2]), (0.34, 1.0));
/// ```
pub fn blackman<T: Real>(len: usize) -> Array1<T> {
    symmetric(len, |x| {
        0.42 + 0.5 * (PI * x).cos() + 0.08 * (TAU * x).cos()
    })
}

/// The Kaiser window. A greater `beta` lowers the side lobes and widens the main one.
///
/// # Errors
/// If `beta` is not from 0 to 700, beyond which its Bessel function overflows.
///
/// ```
/// let window = sigprof::ops::kaiser::<f32>(5, 3.5)?;
/// assert!(window[0] < window[1] && window[2] == 1.0);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
pub fn kaiser<T: Real>(len: usize, beta: f64) -> Result<Array1<T>, Error> {
    if !(0.0..=700.0).contains(&beta) {
        return Err(Error::parameter(
            "kaiser",
            format!("`beta` is {beta}, but must be from 0 to 700"),
        ));
    }
    let peak = bessel_i0(beta);
    Ok(symmetric(len, |x| {
        bessel_i0(beta * (1.0 - x * x).sqrt()) / peak
    }))
}

/// The Dolph-Chebyshev window with a peak of 1, whose side lobes are all `ripple` dB down.
///
/// As in VSIPL++, the main lobe is `10^(ripple / 20) + 1` times the side lobes.
///
/// # Errors
/// If `ripple` is not from 0 to 1000.
///
/// ```
/// let window = sigprof::ops::cheby::<f32>(9, 40.0)?;
/// assert!(window[0] < window[1] && window[4] == 1.0);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
pub fn cheby<T: Real>(len: usize, ripple: f64) -> Result<Array1<T>, Error> {
    let ratio = amplitude_ratio("cheby", "ripple", ripple)?;
    if len < 2 {
        return Ok(Array1::ones(len));
    }
    // The spectrum is a Chebyshev polynomial, delayed to the middle of the window.
    let order = len - 1;
    let stretch = ((ratio + 1.0).acosh() / order as f64).cosh();
    let bin = |k: usize| {
        let angle = PI * k as f64 / len as f64;
        Complex::from_polar(
            chebyshev(order, stretch * angle.cos()),
            angle * order as f64,
        )
    };
    let mut window: Vec<_> = (0..len).map(bin).collect();
    f64::plan_rustfft(len, Direction::Forward).process(&mut window);
    let peak = window.iter().map(|value| value.re).fold(0.0, f64::max);
    Ok(window
        .iter()
        .map(|value| T::rounded(value.re / peak))
        .collect())
}

/// The Taylor window, whose first `nbar - 1` side lobes are about `sidelobes` dB down and whose
/// others fall away. Its middle is 1, and lies between two samples if `len` is even.
///
/// # Errors
/// If `nbar` is not from 1 to 1000, or `sidelobes` is not from 0 to 1000.
///
/// ```
/// let window = sigprof::ops::taylor::<f32>(9, 4, 30.0)?;
/// assert!(window[0] < window[1] && window[4] == 1.0);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
pub fn taylor<T: Real>(len: usize, nbar: usize, sidelobes: f64) -> Result<Array1<T>, Error> {
    if !(1..=1000).contains(&nbar) {
        let reason = format!("`nbar` is {nbar}, but must be from 1 to 1000");
        return Err(Error::parameter("taylor", reason));
    }
    // The pattern is a sinc whose first nulls are moved to those of a Chebyshev pattern, stretched
    // to meet the sinc's own at `nbar`. Its values at the sinc's nulls are the window's harmonics.
    let spread = amplitude_ratio("taylor", "sidelobes", sidelobes)?.acosh() / PI;
    let ideal_null = |n: usize| spread.hypot(n as f64 - 0.5);
    let null = |n: usize| ideal_null(n) * nbar as f64 / ideal_null(nbar);
    let harmonic = |m: usize| -> f64 {
        let zero_at = |place: f64| 1.0 - (m as f64 / place).powi(2);
        let removed = |n: usize| if n == m { 1.0 } else { zero_at(n as f64) };
        let sign = if m % 2 == 1 { 1.0 } else { -1.0 };
        (1..nbar).fold(sign, |product, n| product * zero_at(null(n)) / removed(n))
    };
    let harmonics: Vec<_> = (1..nbar).map(|m| (m as f64, harmonic(m))).collect();
    let value = |x: f64| {
        let terms = harmonics.iter().map(|(m, size)| size * (PI * m * x).cos());
        1.0 + terms.sum::<f64>()
    };
    let middle = value(0.0);
    Ok(Array1::from_shape_fn(len, |n| {
        T::rounded(value((2 * n + 1) as f64 / len as f64 - 1.0) / middle)
    }))
}

/// The ratio of amplitudes for a `parameter` in decibels.
fn amplitude_ratio(window: &'static str, parameter: &str, decibels: f64) -> Result<f64, Error> {
    if !(0.0..=1000.0).contains(&decibels) {
        let reason = format!("`{parameter}` is {decibels}, but must be from 0 to 1000 dB");
        return Err(Error::parameter(window, reason));
    }
    Ok(10_f64.powf(decibels / 20.0))
}

/// Samples `shape` evenly from -1 to 1. A single sample is at 0.
fn symmetric<T: Real>(len: usize, shape: impl Fn(f64) -> f64) -> Array1<T> {
    let position = |n: usize| {
        if len == 1 {
            0.0
        } else {
            2.0 * n as f64 / (len - 1) as f64 - 1.0
        }
    };
    Array1::from_shape_fn(len, |n| T::rounded(shape(position(n))))
}

/// The modified Bessel function of order 0, by its power series.
fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
    while term > sum * f64::EPSILON {
        term *= (x / (2.0 * k)).powi(2);
        sum += term;
        k += 1.0;
    }
    sum
}

/// The Chebyshev polynomial of the first kind.
fn chebyshev(order: usize, x: f64) -> f64 {
    if x.abs() <= 1.0 {
        return (order as f64 * x.acos()).cos();
    }
    let sign = if x < 0.0 && order % 2 == 1 { -1.0 } else { 1.0 };
    sign * (order as f64 * x.abs().acosh()).cosh()
}
