//! Transforms one contiguous line between real samples and the lower half of their spectrum.
//!
//! An even number of samples is transformed as half as many complex numbers, and the spectra of the
//! even and the odd samples are then untangled. An odd number takes a whole complex transform.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::Direction;
use super::line::LinePlan;
use crate::kernel::{Lookahead, Untangling, real_inner_len};
use crate::{Real, scratch};

/// A plan for one direction, and at least one sample.
pub struct RealLinePlan<T> {
    pub inner: LinePlan<T>,
    /// `None` for an odd length.
    untangling: Option<Untangling<T>>,
}

impl<T: Real> RealLinePlan<T> {
    pub fn new(len: usize, direction: Direction) -> Self {
        let untangling = || Untangling::new(len, direction, T::kernels().lanes());
        Self {
            inner: T::plan_line(real_inner_len(len), direction),
            untangling: len.is_multiple_of(2).then(untangling),
        }
    }

    pub fn forward(&self, samples: &[T], bins: &mut [Complex<T>], scale: T, ahead: &mut Lookahead) {
        let Some(untangling) = &self.untangling else {
            return scratch::with(samples.len(), |whole: &mut [Complex<T>]| {
                for (point, &sample) in whole.iter_mut().zip(samples) {
                    *point = sample.into();
                }
                self.inner.run(None, whole, scale, ahead);
                bins.copy_from_slice(&whole[..bins.len()]);
                bins[0].im = T::zero();
            });
        };
        let (last, rest) = bins.split_last_mut().expect("there is a sample");
        let half = T::rounded(0.5);
        self.inner
            .run(Some(cast_slice(samples)), rest, scale * half, ahead);
        let Complex { re, im } = rest[0] / half;
        (rest[0], *last) = ((re + im).into(), (re - im).into());
        T::kernels().untangle_line(untangling, None, cast_slice_mut(rest));
    }

    /// Bin 0, and the last bin of an even length, are taken to be real.
    pub fn inverse(&self, bins: &[Complex<T>], samples: &mut [T], scale: T, ahead: &mut Lookahead) {
        let Some(untangling) = &self.untangling else {
            return scratch::with(samples.len(), |whole: &mut [Complex<T>]| {
                let (lower, upper) = whole.split_at_mut(bins.len());
                lower.copy_from_slice(bins);
                lower[0].im = T::zero();
                for (point, bin) in upper.iter_mut().zip(bins.iter().rev()) {
                    *point = bin.conj();
                }
                self.inner.run(None, whole, scale, ahead);
                for (sample, point) in samples.iter_mut().zip(whole) {
                    *sample = point.re;
                }
            });
        };
        let (last, rest) = bins.split_last().expect("there is a sample");
        T::kernels().untangle_line(untangling, Some(cast_slice(rest)), samples);
        (samples[0], samples[1]) = (rest[0].re + last.re, rest[0].re - last.re);
        self.inner.run(None, cast_slice_mut(samples), scale, ahead);
    }
}
