//! Forward transforms of a few points, in registers.
//!
//! Each output is handed to `emit` as soon as it is known, which frees its registers.

use std::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;

use crate::kernel::vector::{Split, Vector};

/// Transforms `x`, whose length is 2, 4, 6, 8, 16, or odd and up to 13. `roots` holds the powers of `exp(2πi / R)`.
#[inline(always)]
pub fn butterfly<S: Simd, V: Vector<S>, const R: usize>(
    x: [Split<V>; R],
    roots: &[Split<V>; R],
    mut emit: impl FnMut(usize, Split<V>),
) {
    if const { R == 2 } {
        emit(0, x[0] + x[1]);
        emit(1, x[0] - x[1]);
    } else if const { R == 4 } {
        for (k, y) in four([x[0], x[1], x[2], x[3]]).into_iter().enumerate() {
            emit(k, y);
        }
    } else if const { R == 6 } {
        six(&x, roots[1], emit);
    } else if const { R == 8 } {
        eight(&x, emit);
    } else if const { R == 16 } {
        sixteen(&x, roots, emit);
    } else {
        odd(x, roots, emit);
    }
}

#[inline(always)]
fn four<S: Simd, V: Vector<S>>([a, b, c, d]: [Split<V>; 4]) -> [Split<V>; 4] {
    let (even, odd) = (a + c, b + d);
    let (first, third) = (a - c).minus_plus_i(b - d);
    [even + odd, first, even - odd, third]
}

/// Two by three, which are coprime and so need no twiddles.
#[inline(always)]
fn six<S: Simd, V: Vector<S>>(
    x: &[Split<V>],
    root: Split<V>,
    mut emit: impl FnMut(usize, Split<V>),
) {
    let sums = ([x[0] + x[3], x[2] + x[5], x[4] + x[1]], [0, 4, 2]);
    let differences = ([x[0] - x[3], x[2] - x[5], x[4] - x[1]], [3, 1, 5]);
    for ([a, b, c], outputs) in [sums, differences] {
        let (first, second) = (b + c)
            .mul_add(-root.re, a)
            .minus_plus_i((b - c).scale(root.im));
        emit(outputs[0], a + (b + c));
        emit(outputs[1], first);
        emit(outputs[2], second);
    }
}

#[inline(always)]
fn eight<S: Simd, V: Vector<S>>(x: &[Split<V>], mut emit: impl FnMut(usize, Split<V>)) {
    let even = four([x[0], x[2], x[4], x[6]]);
    let odd = four([x[1], x[3], x[5], x[7]]);
    emit(0, even[0] + odd[0]);
    emit(4, even[0] - odd[0]);
    let (second, sixth) = even[2].minus_plus_i(odd[2]);
    emit(2, second);
    emit(6, sixth);
    // The other roots of unity are ±(1 ∓ i) / √2. The division joins the last addition.
    let half_root = V::constant(x[0].re.token(), FRAC_1_SQRT_2);
    let first = odd[1].minus_plus_i(odd[1]).0;
    emit(1, first.mul_add(half_root, even[1]));
    emit(5, first.mul_add(-half_root, even[1]));
    let third = odd[3].minus_plus_i(odd[3]).1;
    emit(3, third.mul_add(-half_root, even[3]));
    emit(7, third.mul_add(half_root, even[3]));
}

/// Four by four.
#[inline(always)]
fn sixteen<S: Simd, V: Vector<S>>(
    x: &[Split<V>],
    roots: &[Split<V>],
    mut emit: impl FnMut(usize, Split<V>),
) {
    #[inline(always)]
    fn turn<S: Simd, V: Vector<S>>(x: Split<V>, root: Split<V>) -> Split<V> {
        Split {
            re: x.re.mul_add(root.re, x.im * root.im),
            im: x.im.mul_sub(root.re, x.re * root.im),
        }
    }
    let a = four([x[0], x[4], x[8], x[12]]);
    let b = four([x[1], x[5], x[9], x[13]]);
    let c = four([x[2], x[6], x[10], x[14]]);
    let d = four([x[3], x[7], x[11], x[15]]);
    macro_rules! outputs {
        ($($k:literal)*) => {$(
            let points = match $k {
                0 => [a[0], b[0], c[0], d[0]],
                k => [a[k], turn(b[k], roots[k]), turn(c[k], roots[2 * k]), turn(d[k], roots[3 * k])],
            };
            for (j, y) in four(points).into_iter().enumerate() {
                emit($k + 4 * j, y);
            }
        )*};
    }
    outputs!(0 1 2 3);
}

/// An odd length up to 13. Points `j` and `R - j` have conjugate factors, so their sum meets only
/// cosines and their difference only sines, and outputs `k` and `R - k` share both totals.
#[inline(always)]
fn odd<S: Simd, V: Vector<S>, const R: usize>(
    mut x: [Split<V>; R],
    roots: &[Split<V>; R],
    mut emit: impl FnMut(usize, Split<V>),
) {
    let mut total = x[0];
    for j in 1..R / 2 + 1 {
        (x[j], x[R - j]) = (x[j] + x[R - j], x[j] - x[R - j]);
        total = total + x[j];
    }
    emit(0, total);
    // Spelt out, because the compiler will not unroll both loops of the larger sizes.
    macro_rules! outputs {
        ($($k:literal)*) => {$(
            if const { $k <= R / 2 } {
                let (low, high) = output_pair(&x, roots, $k);
                emit($k, low);
                emit(R - $k, high);
            }
        )*};
    }
    outputs!(1 2 3 4 5 6);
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
