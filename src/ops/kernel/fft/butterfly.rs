//! Forward transforms of a few points, in registers.
//!
//! Each output is handed to `emit` as soon as it is known, which frees its registers.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::prelude::*;

use crate::kernel::vector::{Split, Vector};

/// The cosine and the sine of π / 8.
const SIXTEENTH_TURN: [f64; 2] = [0.923_879_532_511_286_7, 0.382_683_432_365_089_8];

/// Transforms 2, 4 or 8 points. `load` is not called after `emit`.
#[inline(always)]
pub fn power_of_two<S: Simd, V: Vector<S>, const R: usize>(
    simd: S,
    load: impl Fn(usize) -> Split<V>,
    mut emit: impl FnMut(usize, Split<V>),
) {
    if const { R == 2 } {
        let (a, b) = (load(0), load(1));
        emit(0, a + b);
        emit(1, a - b);
    } else if const { R == 4 } {
        let [a, b, c, d] = four([load(0), load(1), load(2), load(3)]);
        emit(0, a);
        emit(1, b);
        emit(2, c);
        emit(3, d);
    } else {
        eight(simd, load, emit);
    }
}

/// Transforms as many points as a vector has lanes.
#[inline(always)]
pub fn across_lanes<S: Simd, V: Vector<S>>(
    simd: S,
    load: impl Fn(usize) -> Split<V>,
    emit: impl FnMut(usize, Split<V>),
) {
    if const { V::LEN == 2 } {
        power_of_two::<S, V, 2>(simd, load, emit);
    } else if const { V::LEN == 4 } {
        power_of_two::<S, V, 4>(simd, load, emit);
    } else if const { V::LEN == 8 } {
        eight(simd, load, emit);
    } else {
        sixteen(simd, load, emit);
    }
}

/// Transforms 2, 4, 6, 8, or a prime number of points up to 13. `roots` holds the powers of
/// `exp(2πi / R)`. `load` gives part 0 or 1 of a point, and is not called after `emit`.
#[inline(always)]
pub fn butterfly<S: Simd, V: Vector<S>, const R: usize>(
    simd: S,
    roots: &[Split<V>; R],
    spill: &mut [[V; R]; 2],
    load: impl Fn(usize, usize) -> V,
    emit: impl FnMut(usize, Split<V>),
) {
    if const { R % 2 == 1 } {
        odd(roots, spill, load, emit);
    } else if const { R == 6 } {
        let mut x = *roots;
        for (k, point) in x.iter_mut().enumerate() {
            *point = loaded(&load, k);
        }
        six(&x, roots[1], emit);
    } else {
        power_of_two::<S, V, R>(
            simd,
            #[inline(always)]
            |k| loaded(&load, k),
            emit,
        );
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

/// The sums of opposite points give the even outputs, and their differences the odd ones.
#[inline(always)]
fn eight<S: Simd, V: Vector<S>>(
    simd: S,
    load: impl Fn(usize) -> Split<V>,
    mut emit: impl FnMut(usize, Split<V>),
) {
    let (mut sums, mut differences) = ([Split::zero(simd); 4], [Split::zero(simd); 4]);
    for k in 0..4 {
        let (low, high) = (load(k), load(k + 4));
        (sums[k], differences[k]) = (low + high, low - high);
    }
    let [a, b, c, d] = four(sums);
    emit(0, a);
    emit(4, c);
    emit(2, b);
    emit(6, d);

    let even = differences[0].minus_plus_i(differences[2]);
    let odd = differences[1].minus_plus_i(differences[3]);
    // The odd roots of unity are ±(1 ∓ i) / √2. The division joins the last addition.
    let half_root = V::constant(simd, FRAC_1_SQRT_2);
    let first = odd.0.minus_plus_i(odd.0).0;
    emit(1, first.mul_add(half_root, even.0));
    emit(5, first.mul_add(-half_root, even.0));
    let third = odd.1.minus_plus_i(odd.1).1;
    emit(7, third.mul_add(half_root, even.1));
    emit(3, third.mul_add(-half_root, even.1));
}

/// Four by four. It suits only the widest vectors, of which there are 32.
#[inline(always)]
fn sixteen<S: Simd, V: Vector<S>>(
    simd: S,
    load: impl Fn(usize) -> Split<V>,
    mut emit: impl FnMut(usize, Split<V>),
) {
    let mut columns = [[Split::zero(simd); 4]; 4];
    for (j, column) in columns.iter_mut().enumerate() {
        *column = four([load(j), load(j + 4), load(j + 8), load(j + 12)]);
    }
    let row = |k: usize| [columns[0][k], columns[1][k], columns[2][k], columns[3][k]];

    // Each twiddle is a cosine times 1 - i tan. The cosine joins the next addition.
    let [cos, sin] = SIXTEENTH_TURN;
    let (half_root, tan) = (
        V::constant(simd, FRAC_1_SQRT_2),
        V::constant(simd, sin / cos),
    );
    let cos = V::constant(simd, cos);
    macro_rules! finish {
        ($k:literal, $even:expr, $odd:expr, $factor:expr) => {{
            let ((sum, difference), (odd_sum, odd_difference), factor) = ($even, $odd, $factor);
            let turned = odd_difference.times_minus_i();
            emit($k, odd_sum.mul_add(factor, sum));
            emit($k + 8, odd_sum.mul_add(-factor, sum));
            emit($k + 4, turned.mul_add(factor, difference));
            emit($k + 12, turned.mul_add(-factor, difference));
        }};
    }
    let [a, b, c, d] = four(row(0));
    emit(0, a);
    emit(4, b);
    emit(8, c);
    emit(12, d);

    let [a, b, c, d] = row(1);
    let (b, c) = (b.times_minus_i().mul_add(tan, b), c.minus_plus_i(c).0);
    let d = d.mul_add(tan, d.times_minus_i());
    finish!(
        1,
        (c.mul_add(half_root, a), c.mul_add(-half_root, a)),
        (b + d, b - d),
        cos
    );

    let [a, b, c, d] = row(2);
    let (b, d) = (b.minus_plus_i(b).0, d.minus_plus_i(d).1);
    finish!(2, a.minus_plus_i(c), (b - d, b + d), half_root);

    let [a, b, c, d] = row(3);
    let (b, c) = (b.mul_add(tan, b.times_minus_i()), c.minus_plus_i(c).1);
    let d = d.times_minus_i().mul_add(tan, d);
    finish!(
        3,
        (c.mul_add(-half_root, a), c.mul_add(half_root, a)),
        (b - d, b + d),
        cos
    );
}

/// An odd length up to 13. Points `j` and `R - j` have conjugate factors, so their sum meets only
/// cosines and their difference only sines, and outputs `k` and `R - k` share both totals.
///
/// Several totals grow side by side, which hides the latency of each, but no more than fit in
/// sixteen registers together with their factors. The differences wait in `spill`.
#[inline(always)]
fn odd<S: Simd, V: Vector<S>, const R: usize>(
    roots: &[Split<V>; R],
    spill: &mut [[V; R]; 2],
    load: impl Fn(usize, usize) -> V,
    mut emit: impl FnMut(usize, Split<V>),
) {
    // Spelt out, because the compiler will not unroll the nested loops of the larger sizes.
    macro_rules! for_each {
        ($k:ident in [$($value:literal)*] $body:block) => {$(
            if const { $value < R.div_ceil(2) } {
                let $k: usize = $value;
                $body
            }
        )*};
    }
    // Only the first half of the roots is used, to spare registers.
    let factors = *roots;
    let mut cosines = [[roots[0].re; R]; 2];
    let mut unspilt = cosines;
    let differences = if R < 9 { &mut unspilt } else { spill };
    for_each!(part in [0 1] {
        cosines[part] = [load(0, part); R];
        for_each!(j in [1 2 3 4 5 6] {
            let (low, high) = (load(j, part), load(R - j, part));
            differences[part][j] = low - high;
            cosines[part][0] += low + high;
            for k in 1..R / 2 + 1 {
                let cosine = factors[(j * k % R).min(R - j * k % R)].re;
                cosines[part][k] = (low + high).mul_add(cosine, cosines[part][k]);
            }
        });
    });
    emit(0, split(&cosines, 0));

    compiler_fence(Ordering::SeqCst);
    let factors = *roots;
    for_each!(run in [1 4] {
        let (outputs, mut sines) = (run..(run + 3).min(R / 2 + 1), factors);
        for k in outputs.clone() {
            sines[k] = split(differences, 1).scale(factors[k].im);
        }
        for_each!(j in [2 3 4 5 6] {
            for k in outputs.clone() {
                let (power, difference) = (j * k % R, split(differences, j));
                let sine = if power <= R / 2 { factors[power].im } else { -factors[R - power].im };
                sines[k] = difference.mul_add(sine, sines[k]);
            }
        });
        for k in outputs {
            let (low, high) = split(&cosines, k).minus_plus_i(sines[k]);
            emit(k, low);
            emit(R - k, high);
        }
    });
}

#[inline(always)]
fn split<V: Copy, const R: usize>([re, im]: &[[V; R]; 2], k: usize) -> Split<V> {
    Split {
        re: re[k],
        im: im[k],
    }
}

#[inline(always)]
fn loaded<V>(load: &impl Fn(usize, usize) -> V, k: usize) -> Split<V> {
    Split {
        re: load(k, 0),
        im: load(k, 1),
    }
}
