//! Dot products of slices.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::vector::{Vector, swap_parts};

/// Independent running sums, which hide the latency of a multiply-add.
const SUMS: usize = 4;

#[inline(always)]
pub fn real<S: Simd, V: Vector<S>>(simd: S, a: &[V::Element], b: &[V::Element]) -> V::Element {
    sums::<S, V, false>(simd, a, b).0.reduce_sum()
}

#[inline(always)]
pub fn complex<S: Simd, V: Vector<S>>(
    simd: S,
    a: &[V::Element],
    b: &[V::Element],
    conjugate: bool,
) -> Complex<V::Element> {
    let (straight, crossed) = sums::<S, V, true>(simd, a, b);
    let zero = V::constant(simd, 0.0);
    let (re_re, im_im) = straight.deinterleave(zero);
    let (re_im, im_re) = crossed.deinterleave(zero);
    let (re, im) = if conjugate {
        (re_re + im_im, im_re - re_im)
    } else {
        (re_re - im_im, im_re + re_im)
    };
    Complex::new(re.reduce_sum(), im.reduce_sum())
}

/// Lane by lane, the sums of `a * b` and, if `CROSSED`, of `a * swap_parts(b)`.
#[inline(always)]
fn sums<S: Simd, V: Vector<S>, const CROSSED: bool>(
    simd: S,
    a: &[V::Element],
    b: &[V::Element],
) -> (V, V) {
    assert_eq!(a.len(), b.len());
    #[inline(always)]
    fn add<S: Simd, V: Vector<S>, const CROSSED: bool>(sum: &mut (V, V), a: V, b: V) {
        sum.0 = a.mul_add(b, sum.0);
        if CROSSED {
            sum.1 = a.mul_add(swap_parts(b), sum.1);
        }
    }

    let zero = V::constant(simd, 0.0);
    let mut sums = [(zero, zero); SUMS];
    let step = SUMS * V::LEN;
    for (a, b) in a.chunks_exact(step).zip(b.chunks_exact(step)) {
        for (k, sum) in sums.iter_mut().enumerate() {
            let lanes = k * V::LEN..(k + 1) * V::LEN;
            let (a, b) = (
                V::from_slice(simd, &a[lanes.clone()]),
                V::from_slice(simd, &b[lanes]),
            );
            add::<S, V, CROSSED>(sum, a, b);
        }
    }
    let [p, q, r, s] = sums;
    let mut sum = ((p.0 + q.0) + (r.0 + s.0), (p.1 + q.1) + (r.1 + s.1));
    for start in (a.len() / step * step..a.len()).step_by(V::LEN) {
        let (a, b) = (
            V::load_partial(simd, a, start),
            V::load_partial(simd, b, start),
        );
        add::<S, V, CROSSED>(&mut sum, a, b);
    }
    sum
}
