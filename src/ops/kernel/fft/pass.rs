//! Runs passes of butterflies over one group of a panel.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::butterfly::butterfly;
use super::plan::{Method, Pass};
use crate::ops::kernel::vector::{Split, Vector};
use crate::ops::kernel::vectorize;

/// Data of this size stays in the first-level cache from one pass to the next.
const CACHE_BYTES: usize = 24 << 10;

/// Runs the passes in order, finishing each block that fits the cache before the next.
pub fn run_all<S: Simd, V: Vector<S>>(
    simd: S,
    passes: &[Pass<V::Element>],
    data: &mut [Split<V>],
    spare: &mut [Split<V>],
) {
    let Some((first, rest)) = passes.split_first() else {
        return;
    };
    run(simd, first, data, spare);
    let blocks = (CACHE_BYTES / (first.stride * size_of::<Split<V>>())).max(1);
    for blocks in data.chunks_mut(blocks * first.stride) {
        run_all(simd, rest, blocks, spare);
    }
}

fn run<S: Simd, V: Vector<S>>(
    simd: S,
    pass: &Pass<V::Element>,
    data: &mut [Split<V>],
    spare: &mut [Split<V>],
) {
    let roots = match &pass.method {
        Method::Butterfly(roots) => roots,
        Method::Rader(rader) => return rader.run(simd, pass, data, spare),
    };
    macro_rules! by_radix {
        ($($radix:literal)*) => {
            match pass.radix {
                $($radix => vectorize!(simd, butterflies::<S, V, $radix>(simd, pass, roots, data)),)*
                radix => unreachable!("no butterfly of {radix} points"),
            }
        };
    }
    by_radix!(2 3 4 5 7 8 11 13);
}

#[inline(always)]
fn butterflies<S: Simd, V: Vector<S>, const R: usize>(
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
    let stride = pass.stride;
    for block in data.chunks_exact_mut(R * stride) {
        for first in 0..stride {
            let mut points = splat_roots;
            for (k, point) in points.iter_mut().enumerate() {
                // SAFETY: `first < stride` and `k < R`, and the block has `R * stride` slots.
                *point = unsafe { *block.get_unchecked(first + k * stride) };
            }
            let mut points = butterfly(points, &splat_roots);
            if !pass.twiddles.is_empty() {
                let twiddles = &pass.twiddles[first * (R - 1)..][..R - 1];
                for k in 1..R {
                    points[k] = points[k].rotate(twiddles[k - 1]);
                }
            }
            for (k, point) in points.iter().enumerate() {
                // SAFETY: as above.
                unsafe { *block.get_unchecked_mut(first + k * stride) = *point };
            }
        }
    }
}
