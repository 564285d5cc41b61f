//! Spreads samples onto a grid with a windowed sinc, one row in each SIMD lane.
//!
//! The weights are computed in registers, because a table of them would be 17 times the size of
//! the positions and slower to read than they are to make. For a sample at `x` and a cell `h`,
//!
//! ```text
//! sinc(h - x) = -(-1)^h sin(πx) / (π (h - x))
//! cos(π (h - x) / 8) = cos(πh / 8) cos(πx / 8) + sin(πh / 8) sin(πx / 8)
//! ```
//!
//! so a sample needs three sines, and each of its cells only a division.

use std::f64::consts::PI;

use fearless_simd::prelude::*;
use ndarray::{ArrayView2, Axis};

use super::vector::{Split, Vector, member};
use super::{Rows, RowsMut, panel, vectorize};
use crate::Real;

/// A sample reaches this many cells on each side of its nearest.
pub const REACH: usize = 8;

/// The lanes of a step may have nearest cells this far apart.
const MAX_SPREAD: usize = 3;

/// How many steps are prepared at once.
const BATCH: usize = 16;

/// The offset of a lane that takes no part in a step.
const ABSENT: f64 = -1.25;

/// Where the samples of a matrix fall, arranged for vectors of one width.
#[derive(Clone)]
pub struct Spreading<T> {
    lanes: usize,
    groups: Vec<Group<T>>,
    sample_slots: Vec<u32>,
    cell_slots: Vec<u32>,
}

#[derive(Clone)]
struct Group<T> {
    steps: Vec<Step>,
    /// For each step, a vector of positions measured from its cell.
    offsets: Vec<T>,
}

/// One column of samples, or those of its lanes that fall near one another.
#[derive(Clone)]
struct Step {
    column: u32,
    /// The least of the lanes' nearest cells.
    cell: u32,
    /// How much greater the greatest is. It is 1 for 0, which costs less than a missed branch.
    spread: u8,
}

impl<T: Real> Spreading<T> {
    /// Every position must round to one of the `cells`.
    pub fn new(positions: ArrayView2<'_, f64>, cells: usize, lanes: usize) -> Self {
        let groups = positions.axis_chunks_iter(Axis(0), lanes);
        Self {
            lanes,
            groups: groups.map(|rows| Group::new(rows, lanes)).collect(),
            sample_slots: (0..positions.ncols() as u32).collect(),
            cell_slots: (REACH as u32..(REACH + cells) as u32).collect(),
        }
    }
}

impl<T: Real> Group<T> {
    fn new(positions: ArrayView2<'_, f64>, lanes: usize) -> Self {
        let mut steps = Vec::with_capacity(positions.ncols());
        let mut offsets = Vec::with_capacity(positions.ncols() * lanes);
        let mut waiting = Vec::with_capacity(lanes);
        for (column, positions) in positions.columns().into_iter().enumerate() {
            waiting.extend((0..lanes).map(|lane| {
                // Lanes with no row repeat the last, as they do in a panel.
                let row = member(lane, lanes, 16 / size_of::<T>());
                let position = positions[row.min(positions.len() - 1)];
                (lane, (position + 0.5) as usize, position)
            }));
            while let Some(cell) = waiting.iter().map(|&(_, nearest, _)| nearest).min() {
                let start = offsets.len();
                offsets.resize(start + lanes, T::rounded(ABSENT));
                let mut spread = 0;
                for (lane, nearest, position) in
                    waiting.extract_if(.., |lane| lane.1 <= cell + MAX_SPREAD)
                {
                    spread = spread.max(nearest - cell);
                    offsets[start + lane] = offset(position - cell as f64, nearest - cell);
                }
                steps.push(Step {
                    column: column as u32,
                    cell: cell as u32,
                    spread: spread.max(1) as u8,
                });
            }
        }
        Self { steps, offsets }
    }
}

/// `exact` as a `T` that still rounds to `nearest` and is not whole, which would divide 0 by 0.
fn offset<T: Real>(exact: f64, nearest: usize) -> T {
    let (offset, nearest) = (T::rounded(exact), T::rounded(nearest as f64));
    let nudge = T::epsilon() * (nearest + T::rounded(0.5));
    let limit = T::rounded(0.5) - nudge;
    let offset = offset.max(nearest - limit).min(nearest + limit);
    if (offset - nearest).abs() < T::epsilon().powi(2) {
        nearest + nudge
    } else {
        offset
    }
}

pub fn run<S: Simd, V: Vector<S>>(
    simd: S,
    plan: &Spreading<V::Element>,
    first: usize,
    input: Rows<'_, V::Element>,
    mut out: RowsMut<'_, V::Element>,
) {
    assert_eq!((plan.lanes, first % V::LEN), (V::LEN, 0));
    // The margins take what falls off the ends of the grid.
    let (samples, cells) = (input.ncols(), out.ncols() + 2 * REACH + 1);
    let groups = panel::groups::<V>(samples + cells, [input.strides(), out.strides()]);
    let height = groups * V::LEN;
    let one = V::constant(simd, 1.0)[0];
    let mut plans = plan.groups[first / V::LEN..].iter();
    panel::with::<S, V>(simd, groups * (samples + cells), |panel| {
        let (from, to) = panel.split_at_mut(groups * samples);
        let outs = out.axis_chunks_iter_mut(Axis(0), height);
        for (input, out) in input.axis_chunks_iter(Axis(0), height).zip(outs) {
            panel::gather(simd, input, &plan.sample_slots, samples, from);
            let groups = from.chunks_exact(samples).zip(to.chunks_exact_mut(cells));
            for ((from, to), group) in groups.zip(&mut plans) {
                vectorize!(simd, spread(simd, group, from, to));
            }
            panel::scatter(simd, to, cells, &plan.cell_slots, one, out);
        }
    });
}

#[inline(always)]
fn spread<S: Simd, V: Vector<S>>(
    simd: S,
    group: &Group<V::Element>,
    samples: &[Split<V>],
    grid: &mut [Split<V>],
) {
    let zero = V::constant(simd, 0.0);
    let mut turns = [Split::zero(simd); REACH];
    for (h, turn) in turns.iter_mut().enumerate() {
        let (sin, cos) = (PI * h as f64 / REACH as f64).sin_cos();
        *turn = Split {
            re: V::constant(simd, 0.46 * cos),
            im: V::constant(simd, 0.46 * sin),
        };
    }
    grid.fill(Split::zero(simd));

    // A step is too long for the processor to start on the next, so the sines, which are a long
    // chain, are done for a batch of steps beforehand.
    let batches = group
        .steps
        .chunks(BATCH)
        .zip(group.offsets.chunks(BATCH * V::LEN));
    let mut prepared = [(zero, Split::zero(simd), Split::zero(simd)); BATCH];
    for (steps, offsets) in batches {
        for ((step, offsets), prepared) in steps
            .iter()
            .zip(offsets.chunks_exact(V::LEN))
            .zip(&mut prepared)
        {
            let x = V::from_slice(simd, offsets);
            let nearest = x.round_ties_even();
            let half = nearest * V::constant(simd, 0.5);
            let sine = sin_pi(x - nearest) * V::constant(simd, 1.0 / PI);
            let sine = half.simd_eq(half.floor()).select(sine, -sine);
            let sample =
                samples[step.column as usize].scale(nearest.simd_lt(zero).select(zero, sine));
            let angle = x * V::constant(simd, 1.0 / REACH as f64);
            *prepared = (
                x,
                sample,
                Split {
                    re: sin_pi(V::constant(simd, 0.5) - angle.abs()),
                    im: sin_pi(angle),
                },
            );
        }
        for (step, &(x, sample, angle)) in steps.iter().zip(&prepared) {
            let cells = &mut grid[step.cell as usize..][..2 * REACH + 1 + usize::from(step.spread)];
            add_taps(simd, &turns, x, sample, angle, cells);
        }
    }
}

/// Adds `sample`, which is already times `sin(πx) / π`, to `cells`. `angle` is `exp(iπx / 8)`.
#[inline(always)]
fn add_taps<S: Simd, V: Vector<S>>(
    simd: S,
    turns: &[Split<V>; REACH],
    x: V,
    sample: Split<V>,
    angle: Split<V>,
    cells: &mut [Split<V>],
) {
    let level = V::constant(simd, 0.54);
    // Spelt out, so that each tap's constants and tests are settled at compile time.
    macro_rules! taps {
        ($($tap:literal)*) => {$({
            let tap: usize = $tap;
            let Some(cell) = cells.get_mut(tap) else { return };
            // Half a turn on, the cosine only changes sign.
            let turn = turns[tap % REACH];
            let cosine = turn.re.mul_add(angle.re, turn.im * angle.im);
            let window = if tap / REACH == 1 { level + cosine } else { level - cosine };
            let h = V::constant(simd, tap as f64 - REACH as f64);
            let mut weight = window / if tap % 2 == 0 { x - h } else { h - x };
            if tap < MAX_SPREAD {
                let limit = V::constant(simd, tap as f64 + 0.5);
                weight = x.simd_lt(limit).select(weight, V::constant(simd, 0.0));
            } else if tap > 2 * REACH {
                let limit = V::constant(simd, tap as f64 - 2.0 * REACH as f64 - 0.5);
                weight = x.simd_gt(limit).select(weight, V::constant(simd, 0.0));
            }
            *cell = sample.mul_add(weight, *cell);
        })*};
    }
    // Taps that share a cosine are together. Those that may not be needed come last.
    taps!(0 8 16 1 9 17 2 10 3 11 4 12 5 13 6 14 7 15 18 19);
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
