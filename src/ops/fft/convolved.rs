//! A length with a large prime factor is transformed as a cyclic convolution of a smoother length.

use std::iter;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::Direction;
use super::line::{Folded, Layout};
use crate::kernel::{Binary, Lookahead, RaderTables, is_prime, root};
use crate::scalar::rounded;
use crate::scalar::sealed::Precision;
use crate::{Real, scratch};

/// Rader's algorithm, for a prime length.
pub struct Rader<T> {
    inner: Folded<T>,
    tables: RaderTables<T>,
}

impl<T: Real> Rader<T> {
    /// That of the inner transforms, if `len` suits.
    pub fn layout(len: usize) -> Option<Layout> {
        let mut layout = is_prime(len).then(|| Layout::best::<T>(len - 1))??;
        // The points are moved one by one, both in and out.
        layout.cycles = 2 * layout.cycles + 4 * len;
        Some(layout)
    }

    pub fn new(layout: Layout, direction: Direction) -> Self {
        Self {
            inner: Folded::new(layout, Direction::Forward),
            tables: RaderTables::new(layout.len() + 1, direction),
        }
    }

    pub fn run(&self, input: Option<&[Complex<T>]>, out: &mut [Complex<T>], scale: T) {
        let RaderTables { powers, spectrum } = &self.tables;
        scratch::with(powers.len(), |work: &mut [Complex<T>]| {
            let (input, ahead) = (input.unwrap_or(out), &mut Lookahead::idle());
            let first = input[0];
            for (point, &power) in work.iter_mut().zip(powers) {
                *point = input[power as usize];
            }
            self.inner.run(None, work, T::one(), ahead);
            out[0] = (first + work[0]) * scale;
            multiply(spectrum, None, work);
            // Point 0 adds to every output.
            work[0] += first;
            self.inner.run(None, work, scale, ahead);
            for (&point, &power) in work.iter().zip(powers) {
                out[power as usize] = point;
            }
        });
    }
}

/// Bluestein's algorithm, for any length. Since `2nk = n² + k² - (k - n)²`, a transform is a
/// convolution with a chirp, between two products with its conjugate.
pub struct Bluestein<T> {
    forward: Folded<T>,
    inverse: Folded<T>,
    chirp: Vec<Complex<T>>,
    /// That of the conjugate chirp, divided by its length.
    spectrum: Vec<Complex<T>>,
}

impl<T: Real> Bluestein<T> {
    /// That of the inner transforms, which are at least twice as long less 1.
    pub fn layout(len: usize) -> Layout {
        let padded = |odd: usize| odd * (2 * len - 1).div_ceil(odd).next_power_of_two();
        let layouts = [1, 3, 5, 7, 9, 15]
            .into_iter()
            .filter_map(|odd| Layout::best::<T>(padded(odd)));
        let mut layout = layouts
            .min_by_key(|layout| layout.cycles)
            .expect("a long power of two can be folded");
        layout.cycles = 2 * layout.cycles + layout.len() + 2 * len;
        layout
    }

    pub fn new(len: usize, layout: Layout, direction: Direction) -> Self {
        // The differences of the squares are the odd numbers, which keeps them from overflowing.
        let squares = iter::successors(Some((0, 1)), |(square, odd)| {
            Some(((square + odd) % (2 * len), odd + 2))
        });
        let chirp: Vec<Complex<f64>> = (squares.take(len))
            .map(|(square, _)| direction.signed(root(square, 2 * len)))
            .collect();
        let padded = layout.len();
        let wrapped = |n: usize| {
            chirp
                .get(n.min(padded - n))
                .map_or(Complex::ZERO, Complex::conj)
        };
        let mut spectrum: Vec<_> = (0..padded).map(|n| wrapped(n) / padded as f64).collect();
        f64::plan_rustfft(padded, Direction::Forward).process(&mut spectrum);
        Self {
            forward: Folded::new(layout, Direction::Forward),
            inverse: Folded::new(layout, Direction::Inverse),
            chirp: chirp.into_iter().map(rounded).collect(),
            spectrum: spectrum.into_iter().map(rounded).collect(),
        }
    }

    pub fn run(&self, input: Option<&[Complex<T>]>, out: &mut [Complex<T>], scale: T) {
        scratch::with(self.spectrum.len(), |work: &mut [Complex<T>]| {
            let ((head, tail), ahead) = (work.split_at_mut(out.len()), &mut Lookahead::idle());
            multiply(&self.chirp, Some(input.unwrap_or(out)), head);
            bytemuck::fill_zeroes(tail);
            self.forward.run(None, work, T::one(), ahead);
            multiply(&self.spectrum, None, work);
            self.inverse.run(None, work, scale, ahead);
            multiply(&self.chirp, Some(&work[..out.len()]), out);
        });
    }
}

fn multiply<T: Real>(factors: &[Complex<T>], input: Option<&[Complex<T>]>, out: &mut [Complex<T>]) {
    let (factors, input) = (cast_slice(factors), input.map(cast_slice));
    T::kernels().binary(
        Binary::ComplexTimesComplex,
        factors,
        input,
        cast_slice_mut(out),
    );
}
