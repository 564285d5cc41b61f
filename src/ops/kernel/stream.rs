//! Element-wise loops over slices.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::bypass;
use super::vector::{Vector, blend_parts, duplicate_parts, in_order, magnitude, swap_parts, unzip};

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

/// The arrays of an operation. They are too many for the registers that carry arguments,
/// and passing them down one by one would add a tenth to the time for a thousand elements.
pub struct Operands<'a, T> {
    /// Empty for a [`Unary`] operation.
    pub a: &'a [T],
    pub b: Option<&'a [T]>,
    pub out: &'a mut [T],
    /// The size of the array that `out` is a part of.
    pub whole_bytes: usize,
}

impl<'a, T> Operands<'a, T> {
    #[inline]
    pub fn whole(a: &'a [T], b: Option<&'a [T]>, out: &'a mut [T]) -> Self {
        let whole_bytes = size_of_val(out);
        Self {
            a,
            b,
            out,
            whole_bytes,
        }
    }
}

/// Calls [`stream`] with a closure that is sure to be inlined.
macro_rules! stream {
    ($simd:expr, $operands:expr, |$x:pat_param, $y:pat_param| $step:expr) => {
        stream::<S, V, _, _, _>(
            $simd,
            $operands,
            #[inline(always)]
            |$x, $y| $step,
        )
    };
}

#[inline(always)]
pub fn unary<S: Simd, V: Vector<S>>(
    simd: S,
    op: Unary<V::Element>,
    operands: &mut Operands<'_, V::Element>,
) {
    match op {
        Unary::Scale(factor) => {
            stream!(simd, operands, |[], [x, y]| [x * factor, y * factor]);
        }
        Unary::Rotate(factor) => {
            let re = V::splat(simd, factor.re);
            let im = blend_parts(V::splat(simd, -factor.im), V::splat(simd, factor.im));
            stream!(simd, operands, |[], [x, y]| [
                x.mul_add(re, swap_parts(x) * im),
                y.mul_add(re, swap_parts(y) * im)
            ]);
        }
        Unary::Magnitude => stream!(simd, operands, |[], [x, y]| {
            let (re, im) = unzip(x, y);
            [in_order(magnitude(re, im))]
        }),
        Unary::MagnitudeSquared => stream!(simd, operands, |[], [x, y]| [power(x, y)]),
    }
}

#[inline(always)]
pub fn binary<S: Simd, V: Vector<S>>(simd: S, op: Binary, operands: &mut Operands<'_, V::Element>) {
    match op {
        Binary::Add => stream!(simd, operands, |[p, q], [x, y]| [p + x, q + y]),
        Binary::Subtract => stream!(simd, operands, |[p, q], [x, y]| [p - x, q - y]),
        Binary::RealTimesReal => stream!(simd, operands, |[p, q], [x, y]| [p * x, q * y]),
        Binary::RealTimesComplex => stream!(simd, operands, |[reals], [x, y]| {
            let (p, q) = reals.interleave(reals);
            [p * x, q * y]
        }),
        Binary::ComplexTimesComplex => {
            stream!(simd, operands, |[p, q], [x, y]| [
                product(p, x),
                product(q, y)
            ]);
        }
        Binary::ComplexTimesConjugate => stream!(simd, operands, |[p, q], [x, y]| [
            conjugate_product(p, x),
            conjugate_product(q, y)
        ]),
    }
}

/// The squared magnitudes of the complex numbers in two vectors.
#[inline(always)]
fn power<S: Simd, V: Vector<S>>(x: V, y: V) -> V {
    let (re, im) = unzip(x, y);
    in_order(re.mul_add(re, im * im))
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
    operands: &mut Operands<'_, V::Element>,
    step: impl Fn([V; A], [V; B]) -> [V; O],
) {
    let (a, b, out) = (operands.a, operands.b, &mut *operands.out);
    let (len, width) = (out.len(), O * V::LEN);
    assert!(a.len() * O == len * A && b.map_or(len, <[_]>::len) * O == len * B);
    let zero = V::constant(simd, 0.0);
    let (mut from_a, mut from_b) = ([zero; A], [zero; B]);
    if len < width {
        for (k, vector) in from_a.iter_mut().enumerate() {
            *vector = V::load_partial(simd, a, k * V::LEN);
        }
        for (k, vector) in from_b.iter_mut().enumerate() {
            *vector = V::load_partial(simd, b.unwrap_or(out), k * V::LEN);
        }
        for (k, vector) in step(from_a, from_b).iter().enumerate() {
            vector.store_partial(out, k * V::LEN);
        }
        return;
    }

    // In place, the lines have been read already, so bypassing the caches would save nothing.
    let bypasses = b.is_some() && bypass::suits(out, operands.whole_bytes);
    let to = out.as_mut_ptr();
    let from = b.map_or(to.cast_const(), <[_]>::as_ptr);
    // Both take a position in `out`, which must be at most `len - width`.
    macro_rules! compute {
        ($at:expr) => {{
            // SAFETY: by the assertion, the inputs are as long in proportion as `out`.
            unsafe {
                for (k, vector) in from_a.iter_mut().enumerate() {
                    *vector = V::read(simd, a.as_ptr().add(in_step::<A, O>($at) + k * V::LEN));
                }
                for (k, vector) in from_b.iter_mut().enumerate() {
                    *vector = V::read(simd, from.add(in_step::<B, O>($at) + k * V::LEN));
                }
            }
            step(from_a, from_b)
        }};
    }
    macro_rules! store {
        ($at:expr, $vectors:expr) => {
            for (k, vector) in $vectors.iter().enumerate() {
                // SAFETY: `width` elements follow the position.
                unsafe { vector.write(to.add($at + k * V::LEN)) };
            }
        };
    }

    // The first and last steps overlap the others, whose vectors then never straddle cache lines.
    // They are stored last, in case `out` is an input. A start that is even parts no complex number.
    let end = len - width;
    let (first, last) = (compute!(0), compute!(end));
    let mut at = width - ((to.addr() % size_of::<V>() / size_of::<V::Element>()) & !1);
    if bypasses {
        while at < end {
            for (k, &vector) in compute!(at).iter().enumerate() {
                // SAFETY: `width` elements follow `at`, which is aligned, and `finish` comes next.
                unsafe { bypass::write(vector, to.add(at + k * V::LEN)) };
            }
            at += width;
        }
        bypass::finish();
    }
    while at + width < end {
        let (this, next) = (compute!(at), compute!(at + width));
        store!(at, this);
        store!(at + width, next);
        at += 2 * width;
    }
    if at < end {
        store!(at, compute!(at));
    }
    store!(0, first);
    store!(end, last);
}

/// The position in an input of `N` vectors a step that matches `at` in an output of `O`.
#[inline(always)]
const fn in_step<const N: usize, const O: usize>(at: usize) -> usize {
    if N == O { at } else { at * N / O }
}
