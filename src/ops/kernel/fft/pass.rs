//! Runs passes of butterflies over a panel.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::butterfly::butterfly;
use super::plan::{Method, Pass};
use crate::ops::kernel::vector::{Split, Vector};
use crate::ops::kernel::vectorize;

/// Data of this size stays in the first-level cache from one pass to the next.
const CACHE_BYTES: usize = 24 << 10;

/// Runs the passes in order, finishing each piece that fits the cache before the next.
pub fn run_all<S: Simd, V: Vector<S>>(
    simd: S,
    passes: &[Pass<V::Element>],
    data: &mut [Split<V>],
    spare: &mut [Split<V>],
) {
    let Some((first, rest)) = passes.split_first() else {
        return;
    };
    let fitting = CACHE_BYTES / size_of::<Split<V>>();
    if data.len() <= fitting {
        return passes.iter().for_each(|pass| run(simd, pass, data, spare));
    }
    let block = first.radix * first.stride;
    for piece in data.chunks_mut(block * (fitting / block).max(1)) {
        run(simd, first, piece, spare);
        run_all(simd, rest, piece, spare);
    }
}

/// Runs `$transform` on `$points`, which starts at each butterfly's first slot, and then twiddles.
macro_rules! large_butterflies {
    ($simd:ident, $pass:ident, $data:ident, |$points:ident| $transform:expr) => {
        vectorize!($simd, {
            let (radix, stride) = ($pass.radix, $pass.stride);
            for block in $data.chunks_exact_mut(radix * stride) {
                for first in 0..stride {
                    let $points = &mut block[first..];
                    $transform;
                    let twiddles = $pass
                        .twiddles
                        .get(first * (radix - 1)..)
                        .unwrap_or_default();
                    for (k, &twiddle) in (1..radix).zip(twiddles) {
                        $points[k * stride] = $points[k * stride].rotate(twiddle);
                    }
                }
            }
        })
    };
}

fn run<S: Simd, V: Vector<S>>(
    simd: S,
    pass: &Pass<V::Element>,
    data: &mut [Split<V>],
    spare: &mut [Split<V>],
) {
    macro_rules! by_radix {
        ($roots:ident: $($radix:literal)*) => {
            match pass.radix {
                $($radix => butterflies::<S, V, $radix>(simd, pass, $roots, data),)*
                radix => unreachable!("no butterfly of {radix} points"),
            }
        };
    }
    match &pass.method {
        Method::Butterfly(roots) => by_radix!(roots: 2 3 4 5 6 7 8 9 11 13 16),
        Method::Direct(direct) => large_butterflies!(simd, pass, data, |points| {
            direct.run(simd, points, pass.stride, spare);
        }),
        Method::Rader(rader) => {
            large_butterflies!(simd, pass, data, |points| rader.run(
                simd,
                points,
                pass.stride,
                spare
            ));
        }
    }
}

fn butterflies<S: Simd, V: Vector<S>, const R: usize>(
    simd: S,
    pass: &Pass<V::Element>,
    roots: &[Complex<V::Element>],
    data: &mut [Split<V>],
) {
    if pass.twiddles.is_empty() {
        vectorize!(simd, sweep::<S, V, R, false>(simd, pass, roots, data));
    } else {
        vectorize!(simd, sweep::<S, V, R, true>(simd, pass, roots, data));
    }
}

#[inline(always)]
fn sweep<S: Simd, V: Vector<S>, const R: usize, const TWIDDLED: bool>(
    simd: S,
    pass: &Pass<V::Element>,
    roots: &[Complex<V::Element>],
    data: &mut [Split<V>],
) {
    let mut splat_roots = [Split::zero(simd); R];
    for (splat, root) in splat_roots.iter_mut().zip(&roots[..R]) {
        *splat = Split {
            re: V::splat(simd, root.re),
            im: V::splat(simd, root.im),
        };
    }
    let (stride, twiddles) = (pass.stride, &pass.twiddles[..]);
    let mut rest = data;
    while let Some(block) = rest.split_off_mut(..R * stride) {
        for first in 0..stride {
            let twiddles = if TWIDDLED {
                &twiddles[first * (R - 1)..][..R - 1]
            } else {
                &[]
            };
            let mut points = splat_roots;
            for (k, point) in points.iter_mut().enumerate() {
                // SAFETY: `first < stride` and `k < R`, and the block has `R * stride` slots.
                *point = unsafe { *block.get_unchecked(first + k * stride) };
            }
            butterfly(
                points,
                &splat_roots,
                #[inline(always)]
                |k, point| {
                    let point = if TWIDDLED && k > 0 {
                        point.rotate(twiddles[k - 1])
                    } else {
                        point
                    };
                    assert!(k < R);
                    // SAFETY: as above.
                    unsafe { *block.get_unchecked_mut(first + k * stride) = point };
                },
            );
        }
    }
}
