//! Dot products of slices.

use fearless_simd::prelude::*;
use num_complex::Complex;
use num_traits::Zero;

use super::cache::Lookahead;
use super::vector::{Vector, align_stack, swap_parts};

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
    complex_total(simd, sums::<S, V, true>(simd, a, b), conjugate)
}

/// The dot product whose [`sums`] these are.
#[inline(always)]
fn complex_total<S: Simd, V: Vector<S>>(
    simd: S,
    (straight, crossed): (V, V),
    conjugate: bool,
) -> Complex<V::Element> {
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

/// The dot products of each of two slices with each of two others, all of one length.
pub struct Dots<'a, T> {
    pub a: [&'a [T]; 2],
    pub b: [&'a [T]; 2],
    pub is_complex: bool,
    /// Whether complex elements of `b` are conjugated.
    pub conjugate: bool,
}

/// Each vector that is loaded serves two products, so the arithmetic does not wait for the loads.
#[inline(always)]
pub fn four<S: Simd, V: Vector<S>>(
    simd: S,
    dots: &Dots<'_, V::Element>,
    ahead: &mut Lookahead,
) -> [[Complex<V::Element>; 2]; 2] {
    let sums = if dots.is_complex {
        four_sums::<S, V, true>(simd, dots, ahead)
    } else {
        four_sums::<S, V, false>(simd, dots, ahead)
    };
    let mut totals = [[Complex::from(V::Element::zero()); 2]; 2];
    for (total, &sums) in totals
        .as_flattened_mut()
        .iter_mut()
        .zip(sums.as_flattened())
    {
        *total = match dots.is_complex {
            true => complex_total(simd, sums, dots.conjugate),
            false => (sums.0 + sums.1).reduce_sum().into(),
        };
    }
    totals
}

/// The [`sums`] of each product. If they are not `CROSSED`, the two take turns.
#[inline(always)]
fn four_sums<S: Simd, V: Vector<S>, const CROSSED: bool>(
    simd: S,
    dots: &Dots<'_, V::Element>,
    ahead: &mut Lookahead,
) -> [[(V, V); 2]; 2] {
    #[inline(always)]
    fn add<S: Simd, V: Vector<S>, const CROSSED: bool>(
        sums: &mut [[(V, V); 2]; 2],
        load: impl Fn(usize) -> V,
    ) {
        let (a, b) = ([load(0), load(1)], [load(2), load(3)]);
        for (sums, a) in sums.iter_mut().zip(a) {
            for (sum, b) in sums.iter_mut().zip(b) {
                let straight = a.mul_add(b, sum.0);
                *sum = if CROSSED {
                    (straight, a.mul_add(swap_parts(b), sum.1))
                } else {
                    (sum.1, straight)
                };
            }
        }
    }

    let lines = [dots.a[0], dots.a[1], dots.b[0], dots.b[1]];
    let (len, zero) = (lines[0].len(), V::constant(simd, 0.0));
    assert!(lines.iter().all(|line| line.len() == len));
    align_stack::<V>();
    let (mut sums, mut ahead, mut start) = ([[(zero, zero); 2]; 2], ahead.pace(), 0);
    while start + 2 * V::LEN <= len {
        ahead.advance(if CROSSED { 8 } else { 4 });
        for start in [start, start + V::LEN] {
            // SAFETY: every line has a vector from `start` on.
            add::<S, V, CROSSED>(
                &mut sums,
                #[inline(always)]
                |line| unsafe { V::read(simd, lines[line].as_ptr().add(start)) },
            );
        }
        start += 2 * V::LEN;
    }
    for start in (start..len).step_by(V::LEN) {
        add::<S, V, CROSSED>(
            &mut sums,
            #[inline(always)]
            |line| V::load_partial(simd, lines[line], start),
        );
    }
    sums
}
