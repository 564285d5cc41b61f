//! Runs passes of butterflies over a panel.

use std::hint::black_box;

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::butterfly::butterfly;
use super::plan::{Method, Pass, butterfly_cost};
use crate::kernel::cache::{FIRST_LEVEL_BYTES, Lookahead};
use crate::kernel::vector::{Split, Vector, align_stack};
use crate::kernel::vectorize;

/// Runs the passes in order, finishing each piece that fits the cache before the next.
pub fn run_all<S: Simd, V: Vector<S>>(
    simd: S,
    passes: &[Pass<V::Element>],
    data: &mut [Split<V>],
    spare: &mut [Split<V>],
    ahead: &mut Lookahead,
) {
    let Some((first, rest)) = passes.split_first() else {
        return;
    };
    let fitting = FIRST_LEVEL_BYTES / size_of::<Split<V>>();
    if data.len() <= fitting {
        return passes
            .iter()
            .for_each(|pass| run(simd, pass, data, spare, ahead));
    }
    let block = first.radix * first.stride;
    for piece in data.chunks_mut(block * (fitting / block).max(1)) {
        run(simd, first, piece, spare, ahead);
        run_all(simd, rest, piece, spare, ahead);
    }
}

fn run<S: Simd, V: Vector<S>>(
    simd: S,
    pass: &Pass<V::Element>,
    whole: &mut [Split<V>],
    spare: &mut [Split<V>],
    ahead: &mut Lookahead,
) {
    let data = &mut *whole;
    macro_rules! sweep_of {
        ($radix:literal, $twiddled:literal, $roots:ident) => {
            vectorize!(
                simd,
                sweep::<S, V, $radix, $twiddled>(simd, pass, $roots, data, ahead)
            )
        };
    }
    // Each of these is compiled for every instruction set and precision. A radix that is seldom
    // repeated has no loop with twiddles, and gets them in a pass of their own.
    macro_rules! sweeps {
        ($roots:ident: twiddled $($twiddled:literal)*, plain $($plain:literal)*) => {
            match (pass.radix, pass.twiddles.is_empty()) {
                $(($twiddled, false) => {
                    return sweep_of!($twiddled, true, $roots);
                })*
                $(($plain, _) => sweep_of!($plain, false, $roots),)*
                (radix, _) => unreachable!("no butterfly of {radix} points"),
            }
        };
    }
    match &pass.method {
        Method::Butterfly(roots) => sweeps!(roots: twiddled 3 4 5 8, plain 2 3 4 5 6 7 8 11 13),
        Method::Direct(direct) => {
            vectorize!(
                simd,
                large_butterflies(simd, pass, direct, data, spare, ahead)
            );
        }
        Method::Rader(rader) => {
            vectorize!(
                simd,
                large_butterflies(simd, pass, &**rader, data, spare, ahead)
            );
        }
    }
    if !pass.twiddles.is_empty() {
        vectorize!(simd, twiddle(pass, whole));
    }
}

#[inline(always)]
fn twiddle<S: Simd, V: Vector<S>>(pass: &Pass<V::Element>, data: &mut [Split<V>]) {
    let Pass { radix, stride, .. } = *pass;
    for block in data.chunks_exact_mut(radix * stride) {
        for (k, points) in block.chunks_exact_mut(stride).skip(1).enumerate() {
            for (point, twiddles) in points.iter_mut().zip(pass.twiddles.chunks_exact(radix - 1)) {
                *point = point.rotate(twiddles[k]);
            }
        }
    }
}

/// The transform of a prime number of points, too many for the registers.
pub trait LargeButterfly<T> {
    /// The working space that it needs.
    fn spare_slots(&self) -> usize;

    /// Transforms the slots of `points` that are `stride` apart.
    fn run<S: Simd, V: Vector<S, Element = T>>(
        &self,
        simd: S,
        points: &mut [Split<V>],
        stride: usize,
        spare: &mut [Split<V>],
        ahead: &mut Lookahead,
    );
}

#[inline(always)]
fn large_butterflies<S: Simd, V: Vector<S>>(
    simd: S,
    pass: &Pass<V::Element>,
    butterfly: &impl LargeButterfly<V::Element>,
    data: &mut [Split<V>],
    spare: &mut [Split<V>],
    ahead: &mut Lookahead,
) {
    let Pass { radix, stride, .. } = *pass;
    for block in data.chunks_exact_mut(radix * stride) {
        for first in 0..stride {
            butterfly.run(simd, &mut block[first..], stride, spare, ahead);
        }
    }
}

/// A loop over butterflies, within a block or across the blocks, and its steps from each to the next.
struct Walk {
    count: usize,
    slots: usize,
    twiddles: usize,
}

#[inline(always)]
fn sweep<S: Simd, V: Vector<S>, const R: usize, const TWIDDLED: bool>(
    simd: S,
    pass: &Pass<V::Element>,
    roots: &[Complex<V::Element>],
    data: &mut [Split<V>],
    ahead: &mut Lookahead,
) {
    let mut splat_roots = [Split::zero(simd); R];
    for (splat, root) in splat_roots.iter_mut().zip(&roots[..R]) {
        *splat = Split::splat(simd, *root);
    }
    let mut spill = [[splat_roots[0].re; R]; 2];
    if const { R >= 5 && R != 8 } {
        // Hidden, these stay in memory and leave the registers to the arithmetic.
        black_box((&mut splat_roots, &mut spill));
    } else if const { R == 8 } {
        align_stack::<V>();
    }
    let (stride, mut ahead) = (pass.stride, ahead.pace());
    assert!(!TWIDDLED || pass.twiddles.len() == stride * (R - 1));
    let within = Walk {
        count: stride,
        slots: 1,
        twiddles: R - 1,
    };
    let across = Walk {
        count: data.len() / (R * stride),
        slots: R * stride,
        twiddles: 0,
    };
    // The longer of the two loops goes inside.
    let (inner, outer) = if within.count >= across.count {
        (within, across)
    } else {
        (across, within)
    };
    for index in 0..outer.count {
        let mut first = data.as_mut_ptr().wrapping_add(index * outer.slots);
        let mut twiddles = pass.twiddles.as_ptr().wrapping_add(index * outer.twiddles);
        for _ in 0..inner.count {
            ahead.advance(R * const { butterfly_cost(R) });
            butterfly(
                simd,
                &splat_roots,
                &mut spill,
                #[inline(always)]
                |k, part| {
                    assert!(k < R && part < 2);
                    // SAFETY: `first` is one of the first `stride` slots of a whole block.
                    unsafe { *first.add(k * stride).cast::<V>().add(part) }
                },
                #[inline(always)]
                |k, mut point| {
                    assert!(k < R);
                    // SAFETY: as above, and there are twiddles for each butterfly of a block.
                    unsafe {
                        if TWIDDLED && k > 0 {
                            point = point.rotate(*twiddles.add(k - 1));
                        }
                        *first.add(k * stride) = point;
                    }
                },
            );
            first = first.wrapping_add(inner.slots);
            twiddles = twiddles.wrapping_add(inner.twiddles);
        }
    }
}
