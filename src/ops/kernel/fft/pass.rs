//! Runs passes of butterflies over a panel.

use std::hint::black_box;

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::butterfly::butterfly;
use super::plan::{Method, Pass, butterfly_cost};
use crate::kernel::cache::{FIRST_LEVEL_BYTES, Lookahead};
use crate::kernel::vector::{Split, Vector};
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
    data: &mut [Split<V>],
    spare: &mut [Split<V>],
    ahead: &mut Lookahead,
) {
    macro_rules! by_radix {
        ($roots:ident: $($radix:literal)*) => {
            match pass.radix {
                $($radix => butterflies::<S, V, $radix>(simd, pass, $roots, data, ahead),)*
                radix => unreachable!("no butterfly of {radix} points"),
            }
        };
    }
    match &pass.method {
        Method::Butterfly(roots) => by_radix!(roots: 2 3 4 5 6 7 8 9 11 13 16),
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
        let mut twiddles = pass.twiddles.chunks_exact(radix - 1);
        for first in 0..stride {
            let points = &mut block[first..];
            butterfly.run(simd, points, stride, spare, ahead);
            for (k, &twiddle) in (1..).zip(twiddles.next().unwrap_or_default()) {
                points[k * stride] = points[k * stride].rotate(twiddle);
            }
        }
    }
}

fn butterflies<S: Simd, V: Vector<S>, const R: usize>(
    simd: S,
    pass: &Pass<V::Element>,
    roots: &[Complex<V::Element>],
    data: &mut [Split<V>],
    ahead: &mut Lookahead,
) {
    if pass.twiddles.is_empty() {
        vectorize!(
            simd,
            sweep::<S, V, R, false>(simd, pass, roots, data, ahead)
        );
    } else {
        vectorize!(simd, sweep::<S, V, R, true>(simd, pass, roots, data, ahead));
    }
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
        *splat = Split {
            re: V::splat(simd, root.re),
            im: V::splat(simd, root.im),
        };
    }
    // Hiding these also has the stack aligned, so that no spilt vector straddles two cache lines.
    let mut spill = [[splat_roots[0].re; R]; 2];
    black_box((&mut splat_roots, &mut spill));
    let (stride, twiddles) = (pass.stride, &pass.twiddles[..]);
    // One loop with a running pointer, because many passes have one butterfly to a block.
    let (mut first, mut index) = (data.as_mut_ptr(), 0);
    let end = first.wrapping_add(data.len() - data.len() % (R * stride));
    while first != end {
        ahead.advance(R * butterfly_cost(R));
        let twiddles = if TWIDDLED {
            &twiddles[index * (R - 1)..][..R - 1]
        } else {
            &[]
        };
        butterfly(
            &splat_roots,
            &mut spill,
            #[inline(always)]
            |k, part| {
                assert!(k < R && part < 2);
                // SAFETY: `first` is slot `index < stride` of a whole block of `R * stride` slots.
                unsafe { *first.add(k * stride).cast::<V>().add(part) }
            },
            #[inline(always)]
            |k, mut point| {
                assert!(k < R);
                if TWIDDLED && k > 0 {
                    point = point.rotate(twiddles[k - 1]);
                }
                // SAFETY: as above.
                unsafe { *first.add(k * stride) = point };
            },
        );
        (first, index) = (first.wrapping_add(1), index + 1);
        if index == stride {
            (first, index) = (first.wrapping_add((R - 1) * stride), 0);
        }
    }
}
