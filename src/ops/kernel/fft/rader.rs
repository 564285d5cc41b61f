//! Rader's algorithm for a large prime `p`.
//!
//! Numbering the points other than 0 by the powers of a generator modulo `p` turns their transform
//! into a cyclic convolution of length `p - 1`, which takes two transforms of that length.

use std::iter;

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::pass::{self, LargeButterfly};
use super::plan::{LaneFft, root};
use crate::kernel::cache::Lookahead;
use crate::kernel::vector::{Split, Vector};
use crate::scalar::rounded;
use crate::scalar::sealed::Precision;
use crate::{Direction, Real};

pub struct Rader<T> {
    inner: LaneFft<T>,
    /// For each slot of the inner transform, the point that it takes and the point that it gives.
    inputs: Vec<u32>,
    outputs: Vec<u32>,
    /// For each input slot of the second transform, an output slot of the first and its factor.
    products: Vec<(u32, Complex<T>)>,
}

/// What Rader's algorithm needs for one prime.
pub struct RaderTables<T> {
    /// For each point of the convolution, the point that it takes and gives.
    pub powers: Vec<u32>,
    /// The factors between its two forward transforms.
    pub spectrum: Vec<Complex<T>>,
}

impl<T: Real> RaderTables<T> {
    pub fn new(prime: usize, direction: Direction) -> Self {
        let (len, powers) = (prime - 1, generator_powers(prime));
        let mut spectrum: Vec<Complex<f64>> = (0..len)
            .map(|q| direction.signed(root(powers[(len - q) % len] as usize, prime)) / len as f64)
            .collect();
        f64::plan_rustfft(len, Direction::Forward).process(&mut spectrum);
        let spectrum = spectrum.into_iter().map(rounded).collect();
        Self { powers, spectrum }
    }
}

impl<T: Real> Rader<T> {
    pub fn new(prime: usize) -> Self {
        let inner = LaneFft::new(prime - 1, Direction::Forward);
        let RaderTables { powers, spectrum } = RaderTables::new(prime, Direction::Forward);
        let (mut inputs, mut outputs) = (vec![0; inner.len()], vec![0; inner.len()]);
        let mut products = vec![(0, Complex::new(T::zero(), T::zero())); inner.len()];
        for (q, factor) in spectrum.into_iter().enumerate() {
            let (input, output) = (inner.input_slots[q], inner.output_slots[q]);
            inputs[input as usize] = powers[q];
            outputs[output as usize] = powers[q];
            products[input as usize] = (output, factor);
        }
        Self {
            inner,
            inputs,
            outputs,
            products,
        }
    }
}

impl<T: Real> LargeButterfly<T> for Rader<T> {
    fn spare_slots(&self) -> usize {
        2 * self.inner.len() + self.inner.spare_slots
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
        let (first, spare) = spare.split_at_mut(self.inner.len());
        let (second, spare) = spare.split_at_mut(self.inner.len());
        for (slot, &point) in first.iter_mut().zip(&self.inputs) {
            *slot = points[point as usize * stride];
        }
        pass::run_all(simd, &self.inner.passes, first, spare, ahead);
        for (slot, &(from, factor)) in second.iter_mut().zip(&self.products) {
            *slot = first[from as usize].rotate(factor);
        }
        // Point 0 adds to every output. Slot 0 is index 0 on both sides of a transform.
        second[0] = second[0] + points[0];
        points[0] = points[0] + first[0];
        pass::run_all(simd, &self.inner.passes, second, spare, ahead);
        for (slot, &point) in second.iter().zip(&self.outputs) {
            points[point as usize * stride] = *slot;
        }
    }
}

/// The powers of the least number whose powers are all of `1..prime`.
fn generator_powers(prime: usize) -> Vec<u32> {
    let next = |power: u32, base: usize| (u64::from(power) * base as u64 % prime as u64) as u32;
    let powers = |base| {
        iter::successors(Some(1), |&power| {
            Some(next(power, base)).filter(|&power| power != 1)
        })
        .collect()
    };
    (2..prime)
        .map(powers)
        .find(|powers: &Vec<_>| powers.len() == prime - 1)
        .expect("a prime has a generator")
}
