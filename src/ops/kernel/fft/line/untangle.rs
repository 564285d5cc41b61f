//! Turns the spectrum of the pairs of a line's real samples into that of the samples, or back.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::steps::{load, store};
use crate::kernel::fft::real::{mirror_twiddle, untangled};
use crate::kernel::vector::{Split, Vector, member, slots};
use crate::scratch::Aligned;
use crate::{Direction, Real};

/// The twiddles of bins 1 to `N / 4`, for an even number `N` of samples.
pub struct Untangling<T> {
    len: usize,
    /// Those that fill vectors, as slots, and the others.
    slots: Aligned<T>,
    rest: Vec<Complex<T>>,
}

impl<T: Real> Untangling<T> {
    pub fn new(len: usize, direction: Direction, lanes: usize) -> Self {
        let (pairs, twiddle) = (len / 4, |pair| {
            mirror_twiddle::<T>(pair + 1, len, direction)
        });
        let mut slots = Aligned::zeros(pairs / lanes * 2 * lanes);
        for (index, slot) in slots.chunks_exact_mut(2 * lanes).enumerate() {
            for lane in 0..lanes {
                let twiddle = twiddle(index * lanes + member::<T>(lane, lanes));
                (slot[lane], slot[lanes + lane]) = (twiddle.re, twiddle.im);
            }
        }
        let rest = (pairs - pairs % lanes..pairs).map(twiddle).collect();
        Self { len, slots, rest }
    }
}

/// Makes all but the first of `N / 2` complex numbers. An `input` of `None` stands for `out`.
#[inline(always)]
pub fn untangle<S: Simd, V: Vector<S>>(
    simd: S,
    plan: &Untangling<V::Element>,
    input: Option<&[V::Element]>,
    out: &mut [V::Element],
) {
    assert!(out.len() == plan.len && input.is_none_or(|input| input.len() == plan.len));
    let to = out.as_mut_ptr();
    let from = input.map_or(to.cast_const(), <[_]>::as_ptr);
    // In reals. The two ends meet in the middle, where both may hold the same bin.
    let (mut low, mut high) = (2, plan.len);
    for &twiddle in slots::<S, V>(simd, &plan.slots) {
        high -= 2 * V::LEN;
        // SAFETY: there is a twiddle for at most half of the bins after the first, rounded up.
        unsafe {
            let (a, b) = (
                load::<S, V>(simd, from.add(low)),
                load(simd, from.add(high)),
            );
            let (a, b) = untangled(a, reversed(b), twiddle);
            store(a, to.add(low));
            store(reversed(b), to.add(high));
        }
        low += 2 * V::LEN;
    }
    for twiddle in &plan.rest {
        high -= 2;
        // SAFETY: as above.
        unsafe {
            let [a, b]: [Complex<V::Element>; 2] = [*from.add(low).cast(), *from.add(high).cast()];
            let (sum, turned) = (a + b.conj(), (a - b.conj()) * twiddle);
            (*to.add(low).cast(), *to.add(high).cast()) = (sum + turned, (sum - turned).conj());
        }
        low += 2;
    }
}

#[inline(always)]
fn reversed<S: Simd, V: Vector<S>>(point: Split<V>) -> Split<V> {
    Split {
        re: point.re.reverse(),
        im: point.im.reverse(),
    }
}
