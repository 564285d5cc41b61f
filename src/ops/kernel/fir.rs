//! The sliding sum of products behind the direct filters. Neighbouring outputs share a vector, so
//! each tap is loaded once for many outputs and nothing is summed across lanes.

use fearless_simd::prelude::*;

use super::vector::{Vector, blend_parts, swap_parts};

/// What the taps and the samples are.
#[derive(Clone, Copy, Debug)]
pub enum Samples {
    Real,
    ComplexWithRealTaps,
    Complex,
}

#[inline(always)]
pub fn run<S: Simd, V: Vector<S>>(
    simd: S,
    samples: Samples,
    taps: &[V::Element],
    input: &[V::Element],
    out: &mut [V::Element],
    accumulate: bool,
) {
    // Eight running sums keep the multiply-add units busy and fit in sixteen registers.
    match samples {
        Samples::Real => slide::<S, V, 1, 8>(simd, 1, taps, input, out, accumulate),
        Samples::ComplexWithRealTaps => slide::<S, V, 1, 8>(simd, 2, taps, input, out, accumulate),
        Samples::Complex => slide::<S, V, 2, 4>(simd, 2, taps, input, out, accumulate),
    }
}

/// Makes `WIDTH` vectors of output at a time. A tap has `PARTS` parts and a sample `step`.
#[inline(always)]
fn slide<S: Simd, V: Vector<S>, const PARTS: usize, const WIDTH: usize>(
    simd: S,
    step: usize,
    taps: &[V::Element],
    input: &[V::Element],
    out: &mut [V::Element],
    accumulate: bool,
) {
    let (taps, _) = taps.as_chunks::<PARTS>();
    assert_eq!(input.len() + step, out.len() + taps.len() * step);
    let zero = V::constant(simd, 0.0);

    let mut start = 0;
    for out in out.chunks_exact_mut(WIDTH * V::LEN) {
        let mut sums = [[zero; PARTS]; WIDTH];
        for (k, tap) in taps.iter().enumerate() {
            for (column, sum) in sums.iter_mut().enumerate() {
                let at = start + k * step + column * V::LEN;
                // SAFETY: by the assertion, the input is longer than the output by the last tap's
                // offset, and this vector of the output is in bounds.
                add_tap(sum, tap, unsafe { V::read(simd, input.as_ptr().add(at)) });
            }
        }
        for (column, sum) in sums.iter().enumerate() {
            let out = &mut out[column * V::LEN..][..V::LEN];
            let earlier = if accumulate {
                V::from_slice(simd, out)
            } else {
                zero
            };
            (earlier + total(sum)).store_slice(out);
        }
        start += WIDTH * V::LEN;
    }

    for start in (start..out.len()).step_by(V::LEN) {
        let mut sum = [zero; PARTS];
        for (k, tap) in taps.iter().enumerate() {
            add_tap(
                &mut sum,
                tap,
                V::load_partial(simd, input, start + k * step),
            );
        }
        let earlier = if accumulate {
            V::load_partial(simd, out, start)
        } else {
            zero
        };
        (earlier + total(&sum)).store_partial(out, start);
    }
}

#[inline(always)]
pub fn add_tap<S: Simd, V: Vector<S>, const PARTS: usize>(
    sum: &mut [V; PARTS],
    tap: &[V::Element; PARTS],
    samples: V,
) {
    for part in 0..PARTS {
        sum[part] = samples.mul_add(tap[part], sum[part]);
    }
}

/// Joins the sums over the real and the imaginary parts of the taps.
#[inline(always)]
pub fn total<S: Simd, V: Vector<S>, const PARTS: usize>(sum: &[V; PARTS]) -> V {
    match sum[..] {
        [re, im] => blend_parts(re - swap_parts(im), re + swap_parts(im)),
        _ => sum[0],
    }
}
