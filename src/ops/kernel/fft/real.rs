//! Transforms of real rows, in lanes.
//!
//! An even number of samples is transformed as half as many complex numbers, and the spectra of the
//! even and the odd samples are then untangled. An odd number takes a whole complex transform.
//! Packing two rows into one transform would halve that, but would let each spoil the other.

use fearless_simd::Simd;
use ndarray::{ArrayView2, ArrayViewMut2};
use num_complex::Complex;

use super::plan::{LaneFft, root};
use crate::kernel::panel::RoundTrip;
use crate::kernel::vector::{Split, Vector};
use crate::kernel::{ComplexView, ComplexViewMut, Kernels};
use crate::{Direction, Real};

/// The slots of bins `k` and `N / 2 - k`, which are untangled together, and their twiddle factor.
pub struct MirrorPair<T> {
    slots: [u32; 2],
    twiddle: Complex<T>,
}

/// The length of the complex transform that `len` samples take.
pub fn real_inner_len(len: usize) -> usize {
    if len.is_multiple_of(2) { len / 2 } else { len }
}

/// The factor that untangles bins `k` and `len / 2 - k`.
pub fn mirror_twiddle<T: Real>(k: usize, len: usize, direction: Direction) -> Complex<T> {
    direction.signed(root::<T>(k, len) * Complex::i())
}

/// A plan for one direction.
pub struct RealLaneFft<T> {
    inner: LaneFft<T>,
    /// In halves of a slot.
    sample_slots: Vec<u32>,
    bin_slots: Vec<u32>,
    /// Empty for an odd length.
    pairs: Vec<MirrorPair<T>>,
}

impl<T: Real> RealLaneFft<T> {
    pub fn new(len: usize, direction: Direction) -> Self {
        let inner = T::plan_lanes(real_inner_len(len), direction);
        let (samples, bins) = match direction {
            Direction::Forward => (&inner.input_slots, &inner.output_slots),
            Direction::Inverse => (&inner.output_slots, &inner.input_slots),
        };
        let (half, per_slot) = (len / 2, (len / inner.len()) as u32);
        let sample_slots = samples
            .iter()
            .flat_map(|slot| 2 * slot..2 * slot + per_slot);
        // The last bin of an even length has a slot of its own, after the inner transform's.
        let bin_slots: Vec<_> = (bins.iter().copied().chain([half as u32]))
            .take(half + 1)
            .collect();
        let pair = |k: usize| MirrorPair {
            slots: [bin_slots[k], bin_slots[half - k]],
            twiddle: mirror_twiddle(k, len, direction),
        };
        Self {
            pairs: (0..=half / 2).filter(|_| per_slot == 2).map(pair).collect(),
            sample_slots: sample_slots.collect(),
            bin_slots,
            inner,
        }
    }

    fn is_even(&self) -> bool {
        !self.pairs.is_empty()
    }

    fn trip<'a>(&self, input: &'a [u32], output: &'a [u32], scale: T) -> RoundTrip<'a, T> {
        RoundTrip {
            input_slots: input,
            output_slots: output,
            slots: self.inner.len() + usize::from(self.is_even()),
            spare_slots: self.inner.spare_slots,
            starts_clear: !self.is_even(),
            cycles: self.inner.cycles(),
            scale,
        }
    }

    pub fn forward(
        &self,
        kernels: &dyn Kernels<T>,
        scale: T,
        samples: ArrayView2<'_, T>,
        bins: ComplexViewMut<'_, T>,
    ) {
        let gain = T::rounded(if self.is_even() { 0.5 } else { 1.0 });
        let trip = self.trip(&self.sample_slots, &self.bin_slots, scale * gain);
        let (lanes, slot) = (kernels.lanes(), 2 * kernels.lanes());
        let (samples, last) = (Some(samples.into()), self.inner.len() * slot);
        trip.run(kernels, samples, bins.into(), |_, panel, spare, ahead| {
            for group in panel.chunks_exact_mut(trip.slots * slot) {
                kernels.transform(&self.inner, &mut group[..last], spare, ahead);
                if self.is_even() {
                    group.copy_within(..slot, last);
                    kernels.untangle(&self.pairs, group);
                } else {
                    group[lanes..slot].fill(T::zero());
                }
            }
        });
    }

    pub fn inverse(
        &self,
        kernels: &dyn Kernels<T>,
        scale: T,
        bins: ComplexView<'_, T>,
        samples: ArrayViewMut2<'_, T>,
    ) {
        // For an odd length, the missing half of the spectrum would double the real part of what
        // every bin but the first gives.
        let gain = T::rounded(if self.is_even() { 1.0 } else { 2.0 });
        let trip = self.trip(&self.bin_slots, &self.sample_slots, scale * gain);
        let (lanes, slot) = (kernels.lanes(), 2 * kernels.lanes());
        let (bins, last) = (Some(bins.into()), self.inner.len() * slot);
        trip.run(kernels, bins, samples.into(), |_, panel, spare, ahead| {
            for group in panel.chunks_exact_mut(trip.slots * slot) {
                // Bin 0, and the last bin of an even length, are taken to be real.
                group[lanes..slot].fill(T::zero());
                if self.is_even() {
                    group[last + lanes..].fill(T::zero());
                    kernels.untangle(&self.pairs, group);
                } else {
                    group[..lanes].iter_mut().for_each(|re| *re /= gain);
                }
                kernels.transform(&self.inner, &mut group[..last], spare, ahead);
            }
        });
    }
}

#[inline(always)]
pub fn untangle<S: Simd, V: Vector<S>>(
    simd: S,
    pairs: &[MirrorPair<V::Element>],
    group: &mut [Split<V>],
) {
    for pair in pairs {
        let (low, high) = (pair.slots[0] as usize, pair.slots[1] as usize);
        let twiddle = Split::splat(simd, pair.twiddle);
        (group[low], group[high]) = untangled(group[low], group[high], twiddle);
    }
}

/// Two bins that mirror each other, untangled.
#[inline(always)]
pub fn untangled<S: Simd, V: Vector<S>>(
    low: Split<V>,
    high: Split<V>,
    twiddle: Split<V>,
) -> (Split<V>, Split<V>) {
    let sum = Split {
        re: low.re + high.re,
        im: low.im - high.im,
    };
    let difference = Split {
        re: low.re - high.re,
        im: low.im + high.im,
    };
    let turned = difference.times(twiddle);
    (
        sum + turned,
        Split {
            re: sum.re - turned.re,
            im: turned.im - sum.im,
        },
    )
}
