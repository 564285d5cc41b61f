//! Makes the [weights](super::weights) of each sample, and adds it to its cells.

use std::hint::black_box;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::prelude::*;

use super::weights::{MAX_TERMS, WeightPair, terms};
use super::{MAX_SPREAD, REACH, SPLASH_CYCLES, Spreading};
use crate::kernel::cache::Lookahead;
use crate::kernel::vector::{Split, Vector};

#[inline(always)]
pub fn spread<S: Simd, V: Vector<S>>(
    simd: S,
    plan: &Spreading<V::Element>,
    index: usize,
    samples: &[Split<V>],
    slots: &[u32],
    grid: &mut [Split<V>],
    ahead: &mut Lookahead,
) {
    assert_eq!(plan.lanes, V::LEN);
    let (splashes, zero) = (&plan.groups[index], V::constant(simd, 0.0));
    grid[..plan.grid_slots()].fill(Split::zero(simd));

    let mut weights = [WeightPair {
        even: [zero; MAX_TERMS],
        odd: [zero; MAX_TERMS],
    }; REACH + 1];
    for (vectors, pair) in weights.iter_mut().zip(&plan.weights) {
        for k in 0..MAX_TERMS {
            vectors.even[k] = V::splat(simd, pair.even[k]);
            vectors.odd[k] = V::splat(simd, pair.odd[k]);
        }
    }
    // They stay in memory, as operands, and leave the registers to the arithmetic.
    black_box(&mut weights);

    let mut ahead = ahead.pace();
    let (mut list, mut offsets) = (&splashes.list[..], &splashes.offsets[..]);
    for &(count, spread) in &splashes.runs {
        let run = list[..count].iter().zip(offsets.chunks_exact(V::LEN));
        (list, offsets) = (&list[count..], &offsets[count * V::LEN..]);
        macro_rules! splash_each {
            ($spread:expr) => {
                for (splash, offsets) in run {
                    ahead.advance(SPLASH_CYCLES);
                    let sample = samples[slots[splash.column as usize] as usize];
                    let (offsets, first) = (V::from_slice(simd, offsets), splash.cell as usize);
                    let cells = &mut grid[first..first + 2 * REACH + 1 + $spread];
                    add_taps::<S, V, $spread>(simd, &weights, offsets, sample, cells);
                }
            };
        }
        match spread {
            0 => splash_each!(0),
            1 => splash_each!(1),
            _ => splash_each!(MAX_SPREAD),
        }
    }
}

/// Adds `sample` to `cells`. The nearest cell of each lane is from `REACH` to `REACH + SPREAD`.
#[inline(always)]
fn add_taps<S: Simd, V: Vector<S>, const SPREAD: usize>(
    simd: S,
    polynomials: &[WeightPair<V>; REACH + 1],
    offsets: V,
    sample: Split<V>,
    cells: &mut [Split<V>],
) {
    let (zero, nearest) = (V::constant(simd, 0.0), offsets.round_ties_even());
    let x = offsets - nearest;
    let is_nearest = [1.0, 2.0].map(|cell| V::constant(simd, cell));
    let is_nearest = [
        nearest.simd_eq(is_nearest[0]),
        nearest.simd_eq(is_nearest[1]),
    ];
    let square = x * x;
    let mut powers = WeightPair {
        even: [square; MAX_TERMS],
        odd: [x; MAX_TERMS],
    };
    for k in 1..terms::<V::Element>() {
        powers.even[k] = powers.even[k - 1] * square;
        powers.odd[k] = powers.even[k - 1] * x;
    }

    // The weights have zeros on both sides.
    const MIDDLE: usize = MAX_SPREAD + REACH;
    let mut weights = [zero; 2 * MIDDLE + 1];
    // Spelt out, so that every index and test is settled at compile time.
    macro_rules! tap {
        ($cell:expr) => {{
            let cell: usize = $cell;
            let mut weight = weights[MAX_SPREAD + cell];
            for shift in 1..SPREAD + 1 {
                weight = is_nearest[shift - 1].select(weights[MAX_SPREAD + cell - shift], weight);
            }
            cells[cell] = sample.mul_add(weight, cells[cell]);
        }};
    }
    // Each `h` completes a cell on each side. The fence keeps the compiler from starting on the
    // next, for which there are no registers.
    macro_rules! taps {
        ($($h:literal)*) => {$(
            let even = sum(&polynomials[$h].even, &powers.even);
            let odd = sum(&polynomials[$h].odd, &powers.odd);
            (weights[MIDDLE - $h], weights[MIDDLE + $h]) = (even - odd, even + odd);
            tap!(REACH + $h);
            if 2 * $h > SPREAD {
                tap!(REACH + SPREAD - $h);
            }
            compiler_fence(Ordering::SeqCst);
        )*};
    }
    let is_present = nearest.simd_ge(zero).select(V::constant(simd, 1.0), zero);
    weights[MIDDLE] = is_present + sum(&polynomials[0].even, &powers.even);
    if SPREAD == 0 {
        tap!(REACH);
    }
    taps!(1 2 3 4 5 6 7 8);
    for edge in 0..SPREAD {
        tap!(edge);
        tap!(2 * REACH + 1 + edge);
    }
}

/// The sum of each coefficient times its power, the smallest first.
#[inline(always)]
fn sum<S: Simd, V: Vector<S>>(coefficients: &[V; MAX_TERMS], powers: &[V; MAX_TERMS]) -> V {
    let last = terms::<V::Element>() - 1;
    let mut sum = powers[last] * coefficients[last];
    for k in (0..last).rev() {
        sum = powers[k].mul_add(coefficients[k], sum);
    }
    sum
}
