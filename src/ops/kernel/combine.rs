//! A weighted sum of a few rows, as in a beamformer or a polyphase filter. Each row is read once and
//! the output is written once.

use fearless_simd::prelude::*;

use super::fir::{add_tap, total};
use super::vector::{Vector, blend_parts};

/// The vectors of output that are made at a time with real weights, and twice those with complex ones.
/// Their running sums keep the multiply-add units busy, and fit in sixteen registers.
pub const COMBINED_VECTORS: usize = 8;

/// The sum of `weights[k] * rows[k]`.
#[derive(Clone, Copy, Debug)]
pub struct Combination<'a, T> {
    /// One for each row, or two parts for each if the numbers are complex.
    pub weights: &'a [T],
    pub rows: &'a [&'a [T]],
    /// Whether the complex sum is conjugated.
    pub conjugate: bool,
    /// Whether it is added to the output, or replaces it.
    pub accumulate: bool,
}

#[inline(always)]
pub fn run<S: Simd, V: Vector<S>>(
    simd: S,
    sum: Combination<'_, V::Element>,
    out: &mut [V::Element],
) {
    if sum.weights.len() == sum.rows.len() {
        combine::<S, V, 1, COMBINED_VECTORS>(simd, sum, out);
    } else {
        combine::<S, V, 2, { COMBINED_VECTORS / 2 }>(simd, sum, out);
    }
}

#[inline(always)]
fn combine<S: Simd, V: Vector<S>, const PARTS: usize, const WIDTH: usize>(
    simd: S,
    sum: Combination<'_, V::Element>,
    out: &mut [V::Element],
) {
    let (weights, _) = sum.weights.as_chunks::<PARTS>();
    assert_eq!(weights.len(), sum.rows.len());
    let (zero, one) = (V::constant(simd, 0.0), V::constant(simd, 1.0));
    let signs = blend_parts(one, if sum.conjugate { -one } else { one });

    let mut start = 0;
    for out in out.chunks_exact_mut(WIDTH * V::LEN) {
        let mut sums = [[zero; PARTS]; WIDTH];
        for (weight, row) in weights.iter().zip(sum.rows) {
            let row = &row[start..start + WIDTH * V::LEN];
            for (column, sum) in sums.iter_mut().enumerate() {
                let values = V::from_slice(simd, &row[column * V::LEN..][..V::LEN]);
                add_tap(sum, weight, values);
            }
        }
        for (column, parts) in sums.iter().enumerate() {
            let out = &mut out[column * V::LEN..][..V::LEN];
            let earlier = if sum.accumulate {
                V::from_slice(simd, out)
            } else {
                zero
            };
            total(parts).mul_add(signs, earlier).store_slice(out);
        }
        start += WIDTH * V::LEN;
    }

    for start in (start..out.len()).step_by(V::LEN) {
        let mut parts = [zero; PARTS];
        for (weight, row) in weights.iter().zip(sum.rows) {
            add_tap(&mut parts, weight, V::load_partial(simd, row, start));
        }
        let earlier = if sum.accumulate {
            V::load_partial(simd, out, start)
        } else {
            zero
        };
        let result = total(&parts).mul_add(signs, earlier);
        result.store_partial(out, start);
    }
}
