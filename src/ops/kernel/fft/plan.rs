//! Breaks a transform into passes of butterflies.
//!
//! The length is split into coprime *dimensions*, which Good's prime-factor mapping joins without
//! twiddle factors. A dimension that is a power of a prime takes several passes, by decimation in
//! frequency.

use std::f64::consts::FRAC_PI_2;

use num_complex::Complex;

use super::direct::DirectButterfly;
use super::pass::LargeButterfly;
use super::rader::Rader;
use crate::scalar::rounded;
use crate::{Direction, Real};

/// Radices up to this have butterflies of their own. Those above are primes.
const LARGEST_BUTTERFLY: usize = 13;

/// These have a loop that applies the twiddles too. Others are seldom repeated in a length.
const TWIDDLED_RADICES: [usize; 4] = [3, 4, 5, 8];

pub struct LaneFft<T> {
    pub(in crate::kernel) passes: Vec<Pass<T>>,
    /// Where each input must be put, and where each output is left.
    pub input_slots: Vec<u32>,
    pub output_slots: Vec<u32>,
    /// The working space that the passes need.
    pub spare_slots: usize,
    /// The [`cost`] of the passes.
    cost: usize,
}

/// Butterflies on `radix` slots that are `stride` apart, in each block of `radix * stride` slots.
pub struct Pass<T> {
    pub radix: usize,
    pub stride: usize,
    /// For each butterfly of a block, the factors for its outputs after the first. Empty if they
    /// are all 1.
    pub twiddles: Vec<Complex<T>>,
    pub method: Method<T>,
}

pub enum Method<T> {
    /// A butterfly, with the powers of `exp(2πi / radix)`.
    Butterfly(Vec<Complex<T>>),
    Direct(DirectButterfly<T>),
    Rader(Box<Rader<T>>),
}

impl<T: Real> LaneFft<T> {
    /// Plans transforms of a length from 1 to `u32::MAX`.
    pub fn new(len: usize, direction: Direction) -> Self {
        Self::with_radices(dimensions(len), direction)
    }

    /// Plans a forward transform with a pass for each radix, so that input `n` is taken from slot `n`.
    pub(super) fn in_order(radices: Vec<usize>) -> Self {
        Self::with_radices(vec![radices], Direction::Forward)
    }

    /// Plans a pass for each radix. The dimensions must be coprime.
    fn with_radices(dimensions: Vec<Vec<usize>>, direction: Direction) -> Self {
        let len = dimensions.iter().flatten().product();
        let cost = dimensions
            .iter()
            .map(|radices| dimension_cost(radices))
            .sum();
        let mut passes = Vec::new();
        // For each slot, the input that it takes. For each output, its slot.
        let mut inputs = vec![0];
        let mut output_slots = vec![0; len];
        let mut inner = len;
        for radices in dimensions {
            let size: usize = radices.iter().product();
            inner /= size;
            let mut span = size;
            for &radix in &radices {
                passes.push(Pass::new(radix, span, inner));
                span /= radix;
            }
            let steps = |first| (0..size).map(move |step| (first + step * (len / size)) % len);
            inputs = inputs.into_iter().flat_map(steps).collect();
            for (output, slot) in output_slots.iter_mut().enumerate() {
                *slot += (reverse_digits(output % size, &radices) * inner) as u32;
            }
        }

        let mut input_slots = vec![0; len];
        for (slot, input) in inputs.into_iter().enumerate() {
            input_slots[input] = slot as u32;
        }
        // The inverse is the forward transform with its outputs numbered backwards.
        if direction == Direction::Inverse {
            output_slots[1..].reverse();
        }
        let spare_slots = passes.iter().map(Pass::spare_slots).max().unwrap_or(0);
        Self {
            passes,
            input_slots,
            output_slots,
            spare_slots,
            cost,
        }
    }

    pub fn len(&self) -> usize {
        self.input_slots.len()
    }

    /// Roughly the cycles that the passes take for one group.
    pub fn cycles(&self) -> usize {
        self.len() * self.cost
    }
}

impl<T: Real> Pass<T> {
    /// The first pass of transforms of length `span`, whose points are `inner` slots apart.
    fn new(radix: usize, span: usize, inner: usize) -> Self {
        let stride = span / radix * inner;
        let twiddles = (0..if span == radix { 0 } else { stride })
            .flat_map(|butterfly| (1..radix).map(move |output| butterfly / inner * output))
            .map(|power| root(power, span).conj())
            .collect();
        let method = if radix <= LARGEST_BUTTERFLY {
            Method::Butterfly((0..radix).map(|power| root(power, radix)).collect())
        } else if direct_cost(radix) <= rader_cost(radix) {
            Method::Direct(DirectButterfly::new(radix))
        } else {
            Method::Rader(Box::new(Rader::new(radix)))
        };
        Self {
            radix,
            stride,
            twiddles,
            method,
        }
    }

    fn spare_slots(&self) -> usize {
        match &self.method {
            Method::Butterfly(_) => 0,
            Method::Direct(direct) => direct.spare_slots(),
            Method::Rader(rader) => rader.spare_slots(),
        }
    }
}

/// Roughly the cycles that the passes for `len` points spend on each slot.
pub fn cost(len: usize) -> usize {
    dimensions(len)
        .iter()
        .map(|radices| dimension_cost(radices))
        .sum()
}

/// Every pass of a dimension but the last has twiddles.
pub(super) fn dimension_cost(radices: &[usize]) -> usize {
    let twiddles = radices.iter().rev().skip(1).map(|radix| {
        if TWIDDLED_RADICES.contains(radix) {
            1
        } else {
            3
        }
    });
    let butterflies = radices.iter().map(|&radix| match radix {
        ..=LARGEST_BUTTERFLY => butterfly_cost(radix),
        _ => direct_cost(radix).min(rader_cost(radix)),
    });
    twiddles.chain(butterflies).sum()
}

pub const fn butterfly_cost(radix: usize) -> usize {
    match radix {
        2 | 4 => 2,
        6 | 8 => 3,
        odd => 1 + odd / 2 + odd / 7,
    }
}

fn direct_cost(prime: usize) -> usize {
    6 + prime / 2
}

fn rader_cost(prime: usize) -> usize {
    10 + 2 * cost(prime - 1)
}

/// `exp(2πi power / order)`.
pub fn root<T: Real>(power: usize, order: usize) -> Complex<T> {
    // Whole quarter turns are exact. The angle that is left is small, and so is its rounding error.
    let quarters = (4 * power + order / 2) / order;
    let rest = (4 * power) as f64 - (quarters * order) as f64;
    rounded(Complex::cis(FRAC_PI_2 * rest / order as f64) * Complex::i().powu(quarters as u32))
}

/// The radices of each dimension. The power of two is outermost, where its strides are odd and
/// spread over the cache's sets.
pub(super) fn dimensions(len: usize) -> Vec<Vec<usize>> {
    let radices = |(prime, power): (usize, usize)| match (prime, power % 2) {
        (2, 0) => vec![4; power / 2],
        (2, _) if power > 1 => [vec![4; power / 2 - 1], vec![8]].concat(),
        _ => vec![prime; power],
    };
    let mut dimensions: Vec<_> = prime_powers(len).into_iter().map(radices).collect();
    if dimensions.starts_with(&[vec![2], vec![3]]) {
        dimensions.splice(..2, [vec![6]]);
    }
    dimensions
}

/// Whether `number` is a prime that a slot's number can hold.
pub fn is_prime(number: usize) -> bool {
    u32::try_from(number).is_ok() && prime_powers(number) == [(number, 1)]
}

/// Each prime factor of `number`, in order, with its power.
fn prime_powers(mut number: usize) -> Vec<(usize, usize)> {
    let mut factors = Vec::new();
    let mut candidate = 2;
    while number > 1 {
        if candidate * candidate > number {
            candidate = number;
        }
        let mut power = 0;
        while number.is_multiple_of(candidate) {
            number /= candidate;
            power += 1;
        }
        if power > 0 {
            factors.push((candidate, power));
        }
        candidate += 1;
    }
    factors
}

/// Where decimation in frequency by these radices leaves output `index`.
fn reverse_digits(mut index: usize, radices: &[usize]) -> usize {
    radices.iter().fold(0, |reversed, radix| {
        let digit = index % radix;
        index /= radix;
        reversed * radix + digit
    })
}
