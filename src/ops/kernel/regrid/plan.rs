//! Sorts the positions of the samples into what the lanes of a vector can do together.

use ndarray::{ArrayView2, Axis};

use super::weights::{self, WeightPair};
use super::{MAX_SPREAD, REACH, SPLASH_CYCLES};
use crate::Real;
use crate::kernel::vector::{MAX_LANES, member};

/// The offset of a lane that takes no part in a splash. It is whole, which makes the polynomials 0.
const ABSENT: f64 = -1.0;

/// Where the samples of a matrix fall, arranged for vectors of one width.
#[derive(Clone)]
pub struct Spreading<T> {
    pub(super) lanes: usize,
    pub(super) groups: Vec<Splashes<T>>,
    /// The numbers from 0, as a table of slots for the samples or the cells.
    pub(super) in_order: Vec<u32>,
    pub(super) weights: [WeightPair<T>; REACH + 1],
    samples: usize,
    cells: usize,
}

/// Splashes are sorted by their spread within so many columns, whose cells stay in the cache.
const COLUMNS_PER_SORT: usize = 128;

/// The splashes of one group of rows.
#[derive(Clone)]
pub(super) struct Splashes<T> {
    /// Runs of them, each with a count and a spread: how far apart the lanes' nearest cells are.
    pub runs: Vec<(usize, usize)>,
    pub list: Vec<Splash>,
    /// For each, a vector of positions measured from its cell.
    pub offsets: Vec<T>,
}

/// One column of samples, or those of its lanes that fall near one another.
#[derive(Clone)]
pub(super) struct Splash {
    pub column: u32,
    /// The least of the lanes' nearest cells.
    pub cell: u32,
}

impl<T: Real> Spreading<T> {
    /// Every position must round to one of the `cells`, of which there are at most 2³¹.
    pub fn new(positions: ArrayView2<'_, f64>, cells: usize, lanes: usize) -> Self {
        let (groups, samples) = (
            positions.axis_chunks_iter(Axis(0), lanes),
            positions.ncols(),
        );
        Self {
            lanes,
            groups: groups.map(|rows| Splashes::new(rows, lanes)).collect(),
            in_order: (0..samples.max(cells) as u32).collect(),
            weights: weights::fit(),
            samples,
            cells,
        }
    }

    /// The slots of the grid. Cell 0 is slot [`REACH`]; the margins take what falls off the ends.
    pub fn grid_slots(&self) -> usize {
        self.cells + 2 * REACH + 1
    }

    /// Roughly the cycles that one group takes.
    pub fn cycles(&self) -> usize {
        self.samples * SPLASH_CYCLES
    }
}

impl<T: Real> Splashes<T> {
    fn new(positions: ArrayView2<'_, f64>, lanes: usize) -> Self {
        // Lanes with no row repeat the last, as they do in a panel.
        let rows: Vec<_> = (0..lanes)
            .map(|lane| member::<T>(lane, lanes))
            .map(|row| positions.row(row.min(positions.nrows() - 1)))
            .collect();
        let columns = positions.ncols();
        let mut all = Self::with_capacity(columns, lanes);
        let mut by_spread = [(); MAX_SPREAD + 1].map(|()| Self::with_capacity(0, lanes));
        let mut exact = [0.0; MAX_LANES];
        for start in (0..columns).step_by(COLUMNS_PER_SORT) {
            for column in start..columns.min(start + COLUMNS_PER_SORT) {
                for (position, row) in exact.iter_mut().zip(&rows) {
                    *position = row[column];
                }
                Self::add_column(&mut by_spread, column as u32, &exact[..lanes]);
            }
            for (spread, run) in by_spread.iter_mut().enumerate() {
                all.runs.push((run.list.len(), spread));
                all.list.append(&mut run.list);
                all.offsets.append(&mut run.offsets);
            }
        }
        all
    }

    fn with_capacity(splashes: usize, lanes: usize) -> Self {
        Self {
            runs: Vec::new(),
            list: Vec::with_capacity(splashes),
            offsets: Vec::with_capacity(splashes * lanes),
        }
    }

    /// Adds as many splashes as it takes to cover the position of every lane.
    fn add_column(by_spread: &mut [Self; MAX_SPREAD + 1], column: u32, positions: &[f64]) {
        const DONE: f64 = f64::INFINITY;
        // Unlike `min` and `max`, these are one instruction each.
        let least = |a: f64, b: f64| if a < b { a } else { b };
        let most = |a: f64, b: f64| if a > b { a } else { b };
        // An offset must still round to its nearest cell in the precision of `T`.
        let epsilon = T::epsilon().to_f64().expect("it is a real number");
        let limit = 0.5 - epsilon * (MAX_SPREAD + 1) as f64;

        let (mut nearest, mut offsets) = ([DONE; MAX_LANES], [T::zero(); MAX_LANES]);
        let (mut cell, nearest) = (DONE, &mut nearest[..positions.len()]);
        for (nearest, position) in nearest.iter_mut().zip(positions) {
            *nearest = round_half_up(*position);
            cell = least(cell, *nearest);
        }
        while cell != DONE {
            let (mut spread, mut next_cell) = (0.0, DONE);
            for ((nearest, position), to) in nearest.iter_mut().zip(positions).zip(&mut offsets) {
                let apart = *nearest - cell;
                if apart > MAX_SPREAD as f64 {
                    (*to, next_cell) = (T::rounded(ABSENT), least(next_cell, *nearest));
                } else {
                    *to = T::rounded(apart + most(least(position - *nearest, limit), -limit));
                    (*nearest, spread) = (DONE, most(spread, apart));
                }
            }
            let run = &mut by_spread[spread as u32 as usize];
            run.offsets.extend_from_slice(&offsets[..positions.len()]);
            run.list.push(Splash {
                column,
                cell: cell as u32,
            });
            cell = next_cell;
        }
    }
}

/// `(x + 0.5).floor()`, without the call that `floor` is on the oldest processors of the target.
#[inline]
fn round_half_up(x: f64) -> f64 {
    // Adding this leaves no bits for a fraction.
    const ROUNDER: f64 = 1.5 / f64::EPSILON;
    let whole = x + 0.5 + ROUNDER - ROUNDER;
    whole - if whole > x + 0.5 { 1.0 } else { 0.0 }
}
