//! Sorts the positions of the samples into what the lanes of a vector can do together.

use ndarray::{ArrayView2, Axis};

use super::{MAX_SPREAD, REACH, SPLASH_CYCLES};
use crate::Real;
use crate::kernel::vector::{MAX_LANES, member};

/// The offset of a lane that takes no part in a splash.
const ABSENT: f64 = -1.25;

/// Where the samples of a matrix fall, arranged for vectors of one width.
#[derive(Clone)]
pub struct Spreading<T> {
    pub(super) lanes: usize,
    pub(super) groups: Vec<Splashes<T>>,
    /// The numbers from 0, as a table of slots for the samples or the cells.
    pub(super) in_order: Vec<u32>,
    samples: usize,
    cells: usize,
}

/// The splashes of one group of rows.
#[derive(Clone)]
pub(super) struct Splashes<T> {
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
    /// How much greater the greatest is. It is 1 for 0, which costs less than a missed branch.
    pub spread: u8,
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
        const DONE: u32 = u32::MAX;
        let mut list = Vec::with_capacity(positions.ncols());
        let mut offsets = Vec::with_capacity(positions.ncols() * lanes);
        // Lanes with no row repeat the last, as they do in a panel.
        let rows: Vec<_> = (0..lanes)
            .map(|lane| member(lane, lanes, 16 / size_of::<T>()))
            .map(|row| positions.row(row.min(positions.nrows() - 1)))
            .collect();
        for column in 0..positions.ncols() {
            let (mut exact, mut nearest) = ([0.0; MAX_LANES], [DONE; MAX_LANES]);
            for (lane, row) in rows.iter().enumerate() {
                exact[lane] = row[column];
                nearest[lane] = (exact[lane] + 0.5) as u32;
            }
            while let Some(&cell) = nearest[..lanes].iter().min().filter(|&&cell| cell != DONE) {
                let mut spread = 1;
                offsets.extend((0..lanes).map(|lane| {
                    let apart = nearest[lane] - cell;
                    if apart > MAX_SPREAD as u32 {
                        return T::rounded(ABSENT);
                    }
                    (nearest[lane], spread) = (DONE, spread.max(apart as u8));
                    offset(exact[lane] - f64::from(cell), apart)
                }));
                list.push(Splash {
                    column: column as u32,
                    cell,
                    spread,
                });
            }
        }
        Self { list, offsets }
    }
}

/// `exact` as a `T` that still rounds to `nearest` and is not whole, which would divide 0 by 0.
fn offset<T: Real>(exact: f64, nearest: u32) -> T {
    let (offset, nearest) = (T::rounded(exact), T::rounded(nearest.into()));
    let nudge = T::epsilon() * (nearest + T::rounded(0.5));
    let (limit, apart) = (T::rounded(0.5) - nudge, offset - nearest);
    if apart.abs() < T::epsilon() * T::epsilon() {
        nearest + nudge
    } else if apart.abs() > limit {
        nearest + limit.copysign(apart)
    } else {
        offset
    }
}
