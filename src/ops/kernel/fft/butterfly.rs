//! Forward transforms of a few points, in registers.
//!
//! Each output is handed to `emit` as soon as it is known, which frees its registers.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::prelude::*;

use crate::kernel::vector::{Split, Vector};

/// Transforms `R` points: 2, 4, 6, 8, 16, or an odd number up to 13. `roots` holds the powers of
/// `exp(2πi / R)`. `load` gives part 0 or 1 of a point, and is not called after `emit`.
///
/// The larger sizes do not fit in sixteen registers. They put chosen results in `spill`, which is
/// memory that the compiler cannot see through. Left to itself, it would put off each subtraction
/// and spill both of its terms.
#[inline(always)]
pub fn butterfly<S: Simd, V: Vector<S>, const R: usize>(
    roots: &[Split<V>; R],
    spill: &mut [[V; R]; 2],
    load: impl Fn(usize, usize) -> V,
    mut emit: impl FnMut(usize, Split<V>),
) {
    if const { R % 2 == 1 } {
        return odd(roots, spill, load, emit);
    }
    if const { R == 8 } {
        return eight(spill, load, emit);
    }
    if const { R == 16 } {
        return sixteen(roots, spill, load, emit);
    }
    let mut x = *roots;
    for (k, point) in x.iter_mut().enumerate() {
        *point = loaded(&load, k);
    }
    if const { R == 2 } {
        emit(0, x[0] + x[1]);
        emit(1, x[0] - x[1]);
    } else if const { R == 4 } {
        for (k, y) in four([x[0], x[1], x[2], x[3]]).into_iter().enumerate() {
            emit(k, y);
        }
    } else {
        six(&x, roots[1], emit);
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

/// The sums of opposite points give the even outputs, while their differences wait in `spill`.
#[inline(always)]
fn eight<S: Simd, V: Vector<S>, const R: usize>(
    spill: &mut [[V; R]; 2],
    load: impl Fn(usize, usize) -> V,
    mut emit: impl FnMut(usize, Split<V>),
) {
    let mut sums = [loaded(&load, 0); 4];
    for (k, sum) in sums.iter_mut().enumerate() {
        let (low, high) = (loaded(&load, k), loaded(&load, k + 4));
        *sum = low + high;
        set_aside(spill, k, low - high);
    }
    for (k, y) in four(sums).into_iter().enumerate() {
        emit(2 * k, y);
    }

    compiler_fence(Ordering::SeqCst);
    let even = split(spill, 0).minus_plus_i(split(spill, 2));
    let odd = split(spill, 1).minus_plus_i(split(spill, 3));
    // The odd roots of unity are ±(1 ∓ i) / √2. The division joins the last addition.
    let half_root = V::constant(sums[0].re.token(), FRAC_1_SQRT_2);
    let first = odd.0.minus_plus_i(odd.0).0;
    emit(1, first.mul_add(half_root, even.0));
    emit(5, first.mul_add(-half_root, even.0));
    let third = odd.1.minus_plus_i(odd.1).1;
    emit(3, third.mul_add(-half_root, even.1));
    emit(7, third.mul_add(half_root, even.1));
}

/// Four by four, with `spill` between the two rounds.
#[inline(always)]
fn sixteen<S: Simd, V: Vector<S>, const R: usize>(
    roots: &[Split<V>; R],
    spill: &mut [[V; R]; 2],
    load: impl Fn(usize, usize) -> V,
    mut emit: impl FnMut(usize, Split<V>),
) {
    #[inline(always)]
    fn turn<S: Simd, V: Vector<S>>(x: Split<V>, root: Split<V>) -> Split<V> {
        Split {
            re: x.re.mul_add(root.re, x.im * root.im),
            im: x.im.mul_sub(root.re, x.re * root.im),
        }
    }
    // Spelt out, so that every index is settled at compile time.
    macro_rules! four_times {
        ($k:ident $body:block) => {
            four_times!($k in [0 1 2 3] $body)
        };
        ($k:ident in [$($value:literal)*] $body:block) => {$(
            let $k: usize = $value;
            $body
            compiler_fence(Ordering::SeqCst);
        )*};
    }
    let mut points = [roots[0]; 4];
    four_times!(j {
        for (k, point) in points.iter_mut().enumerate() {
            *point = loaded(&load, j + 4 * k);
        }
        for (k, y) in four(points).into_iter().enumerate() {
            let turned = if j * k == 0 { y } else { turn(y, roots[j * k]) };
            set_aside(spill, 4 * k + j, turned);
        }
    });
    four_times!(k {
        for (j, point) in points.iter_mut().enumerate() {
            *point = split(spill, 4 * k + j);
        }
        for (j, y) in four(points).into_iter().enumerate() {
            emit(k + 4 * j, y);
        }
    });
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
fn set_aside<V, const R: usize>([re, im]: &mut [[V; R]; 2], k: usize, point: Split<V>) {
    (re[k], im[k]) = (point.re, point.im);
}

#[inline(always)]
fn loaded<V>(load: &impl Fn(usize, usize) -> V, k: usize) -> Split<V> {
    Split {
        re: load(k, 0),
        im: load(k, 1),
    }
}
