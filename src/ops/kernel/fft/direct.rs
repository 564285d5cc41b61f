//! The transform of a middling prime number of points, as a product with its matrix.
//!
//! It uses the symmetry of the odd [butterflies](super::butterfly), but in loops.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::pass::LargeButterfly;
use super::plan::root;
use crate::Real;
use crate::kernel::cache::Lookahead;
use crate::kernel::vector::{Split, Vector};

/// Pairs of outputs made at once. Their twelve running sums nearly fill sixteen registers.
const PAIRS: usize = 3;

pub struct DirectButterfly<T> {
    prime: usize,
    /// For each run of pairs of outputs, their factors for each pair of inputs.
    factors: Vec<[Complex<T>; PAIRS]>,
}

impl<T: Real> DirectButterfly<T> {
    pub fn new(prime: usize) -> Self {
        let run = |k| {
            (1..=prime / 2).map(move |j| std::array::from_fn(|i| root(j * (k + i) % prime, prime)))
        };
        Self {
            prime,
            factors: (1..=prime / 2).step_by(PAIRS).flat_map(run).collect(),
        }
    }
}

impl<T: Real> LargeButterfly<T> for DirectButterfly<T> {
    fn spare_slots(&self) -> usize {
        self.prime - 1
    }

    #[inline(always)]
    fn run<S: Simd, V: Vector<S, Element = T>>(
        &self,
        simd: S,
        points: &mut [Split<V>],
        stride: usize,
        spare: &mut [Split<V>],
        ahead: &mut Lookahead,
    ) {
        let (prime, first) = (self.prime, points[0]);
        let (folded, _) = spare[..prime - 1].as_chunks_mut();
        let mut total = first;
        for (j, folded) in (1..).zip(folded.iter_mut()) {
            let (low, high) = (points[j * stride], points[(prime - j) * stride]);
            *folded = [low + high, low - high];
            total = total + folded[0];
        }
        points[0] = total;

        for (run, factors) in self.factors.chunks_exact(prime / 2).enumerate() {
            ahead.pace().advance(PAIRS * prime);
            let (mut cosines, mut sines) = ([first; PAIRS], [Split::zero(simd); PAIRS]);
            for ([sum, difference], factors) in folded.iter().zip(factors) {
                for i in 0..PAIRS {
                    cosines[i] = sum.mul_add(V::splat(simd, factors[i].re), cosines[i]);
                }
                for i in 0..PAIRS {
                    sines[i] = difference.mul_add(V::splat(simd, factors[i].im), sines[i]);
                }
            }
            // The last run may go past the middle, where it repeats earlier pairs.
            for i in 0..PAIRS {
                let k = run * PAIRS + i + 1;
                (points[k * stride], points[(prime - k) * stride]) =
                    cosines[i].minus_plus_i(sines[i]);
            }
        }
    }
}
