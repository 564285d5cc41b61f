//! Forward transforms of a few points, in registers.

use std::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;

use crate::ops::kernel::vector::{Split, Vector};

/// Transforms `x`. `roots` holds the powers of `exp(2πi / R)`.
#[inline(always)]
pub fn butterfly<S: Simd, V: Vector<S>, const R: usize>(
    x: [Split<V>; R],
    roots: &[Split<V>; R],
) -> [Split<V>; R] {
    let mut y = x;
    if const { R == 2 } {
        y.copy_from_slice(&[x[0] + x[1], x[0] - x[1]]);
    } else if const { R == 4 } {
        y.copy_from_slice(&four([x[0], x[1], x[2], x[3]]));
    } else if const { R == 8 } {
        y.copy_from_slice(&eight(&x));
    } else {
        y = odd(x, roots);
    }
    y
}

#[inline(always)]
fn four<S: Simd, V: Vector<S>>([a, b, c, d]: [Split<V>; 4]) -> [Split<V>; 4] {
    let (even, odd) = (a + c, b + d);
    let (first, third) = (a - c).minus_plus_i(b - d);
    [even + odd, first, even - odd, third]
}

#[inline(always)]
fn eight<S: Simd, V: Vector<S>>(x: &[Split<V>]) -> [Split<V>; 8] {
    let even = four([x[0], x[2], x[4], x[6]]);
    let odd = four([x[1], x[3], x[5], x[7]]);
    // The eighth roots of unity are (1 ∓ i) / √2. The division joins the last addition.
    let half_root = V::constant(x[0].re.token(), FRAC_1_SQRT_2);
    let first = odd[1].minus_plus_i(odd[1]).0;
    let third = odd[3].minus_plus_i(odd[3]).1;
    let (second, sixth) = even[2].minus_plus_i(odd[2]);
    [
        even[0] + odd[0],
        first.mul_add(half_root, even[1]),
        second,
        third.mul_add(-half_root, even[3]),
        even[0] - odd[0],
        first.mul_add(-half_root, even[1]),
        sixth,
        third.mul_add(half_root, even[3]),
    ]
}

/// Any odd length. Points `j` and `R - j` have conjugate factors, so their sum meets only cosines
/// and their difference only sines, and outputs `k` and `R - k` share both totals.
#[inline(always)]
fn odd<S: Simd, V: Vector<S>, const R: usize>(
    mut x: [Split<V>; R],
    roots: &[Split<V>; R],
) -> [Split<V>; R] {
    let mut y = x;
    for j in 1..R / 2 + 1 {
        (x[j], x[R - j]) = (x[j] + x[R - j], x[j] - x[R - j]);
        y[0] = y[0] + x[j];
    }
    // Spelt out, because the compiler will not unroll both loops of the larger sizes.
    macro_rules! outputs {
        ($($k:literal)*) => {$(
            if const { $k <= R / 2 } {
                (y[$k % R], y[(R * $k - $k) % R]) = output_pair(&x, roots, $k);
            }
        )*};
    }
    outputs!(1 2 3 4 5 6);
    y
}

#[inline(always)]
fn output_pair<S: Simd, V: Vector<S>, const R: usize>(
    x: &[Split<V>; R],
    roots: &[Split<V>; R],
    k: usize,
) -> (Split<V>, Split<V>) {
    let mut cosines = x[1].mul_add(roots[k].re, x[0]);
    let mut sines = x[R - 1].scale(roots[k].im);
    for j in 2..R / 2 + 1 {
        // Only the first half of the roots is used, to spare registers.
        let power = j * k % R;
        let root = roots[power.min(R - power)];
        cosines = x[j].mul_add(root.re, cosines);
        sines = x[R - j].mul_add(if power <= R / 2 { root.im } else { -root.im }, sines);
    }
    cosines.minus_plus_i(sines)
}
