//! Makes the weights of each sample, and adds it to its cells.
//!
//! The weights are computed in registers, because a table of them would be 17 times the size of
//! the positions and slower to read than they are to make. The cells are taken in pairs, `-k` and
//! `k + 1`, which lie `t = k + ½` either side of ½. For a sample at `x = ½ + y`,
//!
//! ```text
//! sinc = (-1)^k sin(πx) / (π (t ± y)) = (-1)^k sin(πx) (t ∓ y) / (π (t² - y²))
//! cos(π (t ± y) / 8) = cos(πt / 8) cos(πy / 8) ∓ sin(πt / 8) sin(πy / 8)
//! ```
//!
//! so a sample needs three sines, and each pair of its cells one division.

use std::f64::consts::PI;

use fearless_simd::prelude::*;

use super::{REACH, SPLASH_CYCLES, Spreading};
use crate::kernel::cache::Lookahead;
use crate::kernel::vector::{Split, Vector};

/// How many splashes are prepared at once.
const BATCH: usize = 16;

/// `cos(πt / 8)` for the first four pairs. Backwards, they are the sines.
const COSINES: [f64; 4] = [
    0.980_785_280_403_230_4,
    0.831_469_612_302_545_2,
    0.555_570_233_019_602_2,
    0.195_090_322_016_128_25,
];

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
    let cache_lines = ahead.share(SPLASH_CYCLES);
    grid[..plan.grid_slots()].fill(Split::zero(simd));

    // A splash is too long for the processor to start on the next, so the sines, which are a long
    // chain, are done for a batch of splashes beforehand.
    let offsets = splashes.offsets.chunks(BATCH * V::LEN);
    let mut prepared = [(zero, Split::zero(simd), Split::zero(simd)); BATCH];
    for (batch, offsets) in splashes.list.chunks(BATCH).zip(offsets) {
        let inputs = batch.iter().zip(offsets.chunks_exact(V::LEN));
        for ((splash, offsets), prepared) in inputs.zip(&mut prepared) {
            let x = V::from_slice(simd, offsets);
            let nearest = x.round_ties_even();
            let is_odd = (nearest - V::constant(simd, 2.0)).abs();
            let is_odd = is_odd.simd_eq(V::constant(simd, 1.0));
            let sine = sin_pi(x - nearest) * V::constant(simd, 1.0 / PI);
            let sine = nearest
                .simd_lt(zero)
                .select(zero, is_odd.select(-sine, sine));
            let sample = samples[slots[splash.column as usize] as usize].scale(sine);
            let angle = x.mul_sub(V::constant(simd, 1.0 / 8.0), V::constant(simd, 0.5 / 8.0));
            let turn = Split {
                re: sin_pi(V::constant(simd, 0.5) - angle.abs()),
                im: sin_pi(angle),
            };
            *prepared = (x, sample, turn);
        }
        for (splash, &(x, sample, turn)) in batch.iter().zip(&prepared) {
            ahead.fetch(cache_lines);
            let reach = 2 * REACH + 1 + usize::from(splash.spread);
            let cells = &mut grid[splash.cell as usize..][..reach];
            add_taps(simd, x, sample, turn, cells);
        }
    }
}

/// Adds `sample`, which is already times `sin(πx) / π`, to `cells`. `turn` is `exp(iπy / 8)`.
#[inline(always)]
fn add_taps<S: Simd, V: Vector<S>>(
    simd: S,
    x: V,
    sample: Split<V>,
    turn: Split<V>,
    cells: &mut [Split<V>],
) {
    assert!(cells.len() >= 2 * REACH + 2);
    let (zero, level) = (V::constant(simd, 0.0), V::constant(simd, 0.54));
    let bend = x * (V::constant(simd, 1.0) - x);
    // Spelt out, so that each pair's constants and tests are settled at compile time.
    macro_rules! pairs {
        ($($k:literal)*) => {$({
            const K: usize = $k;
            const SHARED: usize = if K % 8 < 4 { K % 8 } else { 7 - K % 8 };
            if K > REACH && cells.len() <= REACH + 1 + K {
                return;
            }
            let even = turn.re * V::constant(simd, 0.46 * COSINES[SHARED]);
            let odd = turn.im * V::constant(simd, 0.46 * COSINES[3 - SHARED]);
            let even = if K < 4 { level + even } else { level - even };
            let (mut low, mut high) = (even - odd, even + odd);
            if K >= REACH {
                (low, high) = (high, low);
            }
            let below = x + V::constant(simd, K as f64);
            let above = V::constant(simd, (K + 1) as f64) - x;
            // The sum is cheaper, but loses precision where the sample may be near either cell.
            let product = match K {
                ..4 => below * above,
                _ => bend + V::constant(simd, (K * (K + 1)) as f64),
            };
            let reciprocal = V::constant(simd, if K % 2 == 0 { 1.0 } else { -1.0 }) / product;
            (low, high) = (low * above * reciprocal, high * below * reciprocal);

            // The outermost cells are out of reach of some lanes.
            let edge = REACH as f64 + 0.5 - K as f64;
            if K >= REACH {
                high = x.simd_gt(V::constant(simd, 1.0 - edge)).select(high, zero);
            }
            if let Some(cell) = REACH.checked_sub(K) {
                if cell < super::MAX_SPREAD {
                    low = x.simd_lt(V::constant(simd, edge)).select(low, zero);
                }
                cells[cell] = sample.mul_add(low, cells[cell]);
            }
            cells[REACH + 1 + K] = sample.mul_add(high, cells[REACH + 1 + K]);
        })*};
    }
    // Pairs that share a cosine are together. Those that may not be needed come last.
    pairs!(0 7 8 3 4 2 5 1 6 9 10);
}

/// `sin(πx)` for `|x| ≤ 1/2`, by as much of its Taylor series as the precision can use.
#[inline(always)]
fn sin_pi<S: Simd, V: Vector<S>>(x: V) -> V {
    const SERIES: [f64; 11] = {
        let mut series = [PI; 11];
        let mut k = 1;
        while k < series.len() {
            series[k] = -series[k - 1] * PI * PI / (2 * k * (2 * k + 1)) as f64;
            k += 1;
        }
        series
    };
    let terms = if size_of::<V::Element>() == 4 {
        6
    } else {
        SERIES.len()
    };
    let square = x * x;
    let mut sum = V::constant(x.token(), SERIES[terms - 1]);
    for k in (0..terms - 1).rev() {
        sum = sum.mul_add(square, V::constant(x.token(), SERIES[k]));
    }
    sum * x
}
