//! Element-wise loops over slices.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::cache::{SECOND_LEVEL_BYTES, prefetch};
use super::vector::{Vector, blend_parts, duplicate_parts, magnitude, swap_parts};

/// How far ahead to prefetch: about a kilobyte.
const STEPS_AHEAD: usize = 16;

/// An operation on one array.
#[derive(Clone, Copy, Debug)]
pub enum Unary<T> {
    /// Reals, or the parts of complex numbers, times a real.
    Scale(T),
    /// Complex numbers times a complex number.
    Rotate(Complex<T>),
    /// Complex to real.
    Magnitude,
    /// Complex to real.
    MagnitudeSquared,
}

/// An operation on two arrays.
#[derive(Clone, Copy, Debug)]
pub enum Binary {
    Add,
    Subtract,
    RealTimesReal,
    RealTimesComplex,
    ComplexTimesComplex,
    ComplexTimesConjugate,
}

/// Calls [`stream`] with a closure that is sure to be inlined.
macro_rules! stream {
    ($simd:expr, $a:expr, $b:expr, $out:expr, |$x:pat_param, $y:pat_param| $step:expr) => {
        stream::<S, V, _, _, _>(
            $simd,
            $a,
            $b,
            $out,
            #[inline(always)]
            |$x, $y| $step,
        )
    };
}

#[inline(always)]
pub fn unary<S: Simd, V: Vector<S>>(
    simd: S,
    op: Unary<V::Element>,
    input: Option<&[V::Element]>,
    out: &mut [V::Element],
) {
    match op {
        Unary::Scale(factor) => {
            stream!(simd, &[], input, out, |[], [x, y]| [x * factor, y * factor]);
        }
        Unary::Rotate(factor) => {
            let re = V::splat(simd, factor.re);
            let im = blend_parts(V::splat(simd, -factor.im), V::splat(simd, factor.im));
            stream!(simd, &[], input, out, |[], [x, y]| [
                x.mul_add(re, swap_parts(x) * im),
                y.mul_add(re, swap_parts(y) * im)
            ]);
        }
        Unary::Magnitude => stream!(simd, &[], input, out, |[], [x, y]| {
            let (re, im) = x.deinterleave(y);
            [magnitude(re, im)]
        }),
        Unary::MagnitudeSquared => stream!(simd, &[], input, out, |[], [x, y]| [power(x, y)]),
    }
}

#[inline(always)]
pub fn binary<S: Simd, V: Vector<S>>(
    simd: S,
    op: Binary,
    a: &[V::Element],
    b: Option<&[V::Element]>,
    out: &mut [V::Element],
) {
    match op {
        Binary::Add => stream!(simd, a, b, out, |[p, q], [x, y]| [p + x, q + y]),
        Binary::Subtract => stream!(simd, a, b, out, |[p, q], [x, y]| [p - x, q - y]),
        Binary::RealTimesReal => stream!(simd, a, b, out, |[p, q], [x, y]| [p * x, q * y]),
        Binary::RealTimesComplex => stream!(simd, a, b, out, |[reals], [x, y]| {
            let (p, q) = reals.interleave(reals);
            [p * x, q * y]
        }),
        Binary::ComplexTimesComplex => {
            stream!(simd, a, b, out, |[p, q], [x, y]| [
                product(p, x),
                product(q, y)
            ]);
        }
        Binary::ComplexTimesConjugate => stream!(simd, a, b, out, |[p, q], [x, y]| [
            conjugate_product(p, x),
            conjugate_product(q, y)
        ]),
    }
}

/// The squared magnitudes of the complex numbers in two vectors.
#[inline(always)]
fn power<S: Simd, V: Vector<S>>(x: V, y: V) -> V {
    let (re, im) = x.deinterleave(y);
    re.mul_add(re, im * im)
}

#[inline(always)]
fn product<S: Simd, V: Vector<S>>(a: V, b: V) -> V {
    let (re, im) = duplicate_parts(b);
    let cross = swap_parts(a) * im;
    blend_parts(a.mul_sub(re, cross), a.mul_add(re, cross))
}

#[inline(always)]
fn conjugate_product<S: Simd, V: Vector<S>>(a: V, b: V) -> V {
    let (re, im) = duplicate_parts(b);
    let cross = swap_parts(a) * im;
    blend_parts(a.mul_add(re, cross), a.mul_sub(re, cross))
}

/// Makes each `O` vectors of `out` from `A` vectors of `a` and `B` vectors of `b`, or of `out`
/// itself where there is no `b`.
#[inline(always)]
fn stream<S: Simd, V: Vector<S>, const A: usize, const B: usize, const O: usize>(
    simd: S,
    a: &[V::Element],
    b: Option<&[V::Element]>,
    out: &mut [V::Element],
    step: impl Fn([V; A], [V; B]) -> [V; O],
) {
    assert_eq!(a.len() * O, out.len() * A);
    assert_eq!(b.map_or(out.len(), <[_]>::len) * O, out.len() * B);
    let steps = out.len() / (O * V::LEN);
    let zero = V::constant(simd, 0.0);
    let (mut from_a, mut from_b) = ([zero; A], [zero; B]);

    let is_cached = size_of_val(out) <= SECOND_LEVEL_BYTES;
    let to = out.as_mut_ptr();
    let from = b.map_or(to.cast_const(), <[_]>::as_ptr);
    macro_rules! step_at {
        ($index:ident) => {
            // SAFETY: by the assertions, each slice holds `steps` times its vectors per step.
            unsafe {
                for (k, vector) in from_a.iter_mut().enumerate() {
                    *vector = V::read(simd, a.as_ptr().add(($index * A + k) * V::LEN));
                }
                for (k, vector) in from_b.iter_mut().enumerate() {
                    *vector = V::read(simd, from.add(($index * B + k) * V::LEN));
                }
                for (k, vector) in step(from_a, from_b).iter().enumerate() {
                    vector.write(to.add(($index * O + k) * V::LEN));
                }
            }
        };
    }
    if is_cached {
        for index in 0..steps {
            step_at!(index);
        }
    } else {
        // The processor's own prefetcher stops at the end of each page.
        for index in 0..steps {
            let later = (index + STEPS_AHEAD) * V::LEN;
            if A > 0 {
                prefetch(a.as_ptr().wrapping_add(later * A));
            }
            prefetch(from.wrapping_add(later * B));
            prefetch(to.wrapping_add(later * O));
            step_at!(index);
        }
    }

    if steps * O * V::LEN < out.len() {
        for (k, vector) in from_a.iter_mut().enumerate() {
            *vector = V::load_partial(simd, a, (steps * A + k) * V::LEN);
        }
        for (k, vector) in from_b.iter_mut().enumerate() {
            *vector = V::load_partial(simd, b.unwrap_or(out), (steps * B + k) * V::LEN);
        }
        for (k, vector) in step(from_a, from_b).iter().enumerate() {
            vector.store_partial(out, (steps * O + k) * V::LEN);
        }
    }
}
