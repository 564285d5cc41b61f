//! The ways to fold a line, and the tables for one of them.

use crate::kernel::fft::plan::{LaneFft, cost, dimension_cost, dimensions, root};
use crate::kernel::vector::member;
use crate::scratch::Aligned;
use crate::{Direction, Real};

/// Addresses that are a multiple of this apart compete for a few places in the first-level cache.
const CACHE_WAY_BYTES: usize = 4096;

/// The strips that are made at a time take about so many slots, which stay in that cache.
const BATCH_SLOTS: usize = 128;

/// Roughly the cycles that a slot takes to be copied, and to be multiplied and turned.
const COPY_COST: usize = 3;
const TURN_COST: usize = 5;

/// A line as a matrix, for vectors of so many lanes. Both sides are at least that long.
#[derive(Clone, Copy, Debug)]
pub struct Folding {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) lanes: usize,
}

impl Folding {
    /// Every way to fold a line of `len` points, with no more rows than columns.
    pub fn all(len: usize, lanes: usize) -> impl Iterator<Item = Self> {
        let rows = (lanes..=len.isqrt()).filter(move |&rows| len.is_multiple_of(rows));
        rows.map(move |rows| Self {
            rows,
            columns: len / rows,
            lanes,
        })
    }

    pub fn len(self) -> usize {
        self.rows * self.columns
    }

    /// Whether it is the quick case, in [squares](super::squares).
    pub fn has_a_row_for_each_lane(self) -> bool {
        self.rows == self.lanes
    }

    fn is_short<T>(self) -> bool {
        self.has_a_row_for_each_lane()
            && matches!(self.columns, 8 | 16 | 32)
            && has_short_function::<T>(self.lanes, self.columns)
    }

    /// Roughly the cycles for a line.
    pub fn cycles(self) -> usize {
        let Self {
            rows,
            columns,
            lanes,
        } = self;
        let (down, across) = if self.has_a_row_for_each_lane() {
            let radices = row_radices(columns);
            let store = if storing_radix(&radices).is_some() {
                1
            } else {
                COPY_COST
            };
            (1 + cost(rows), dimension_cost(&radices) + store)
        } else {
            (
                COPY_COST + cost(rows),
                COPY_COST + cost(columns) + COPY_COST,
            )
        };
        let (strips, groups) = (columns.div_ceil(lanes), rows.div_ceil(lanes));
        strips * (rows * down + groups * lanes * TURN_COST) + groups * columns * across
    }
}

/// The radices of a row that takes its inputs in order. Those of the power of two come last, so that
/// one of them can store the output.
fn row_radices(columns: usize) -> Vec<usize> {
    let odd = columns >> columns.trailing_zeros();
    [dimensions(odd).concat(), dimensions(columns / odd).concat()].concat()
}

fn storing_radix(radices: &[usize]) -> Option<usize> {
    radices
        .last()
        .copied()
        .filter(|radix| matches!(radix, 4 | 8))
}

/// Whether squares of 8, 16 or 32 `columns` have a function of their own. Each takes time to compile,
/// so they are kept to the lines that take least time to transform.
pub const fn has_short_function<T>(lanes: usize, columns: usize) -> bool {
    lanes * size_of::<T>() >= 32 && lanes <= columns && lanes * columns * size_of::<T>() <= 1024
}

/// Where each vector starts along a side of `len` elements.
#[inline(always)]
pub fn starts(len: usize, lanes: usize) -> impl Iterator<Item = usize> + Clone {
    (0..len.div_ceil(lanes)).map(move |index| (index * lanes).min(len - lanes))
}

/// Its fields are private to the kernel, whose unchecked indexing relies on them.
pub struct LineFft<T> {
    pub(super) folding: Folding,
    /// 1 for a forward transform, and -1 for an inverse.
    pub(super) sign: T,
    /// The transform of a column, unless it is one butterfly with a point for each lane.
    pub(super) down: Option<LaneFft<T>>,
    /// The transform of a row.
    pub(super) across: LaneFft<T>,
    /// For each vector of columns and each row but the first, a slot of factors.
    pub(super) twiddles: Aligned<T>,
    /// The radix of the last pass of `across`, if that pass stores the output itself.
    pub(super) storing_radix: Option<usize>,
    /// Whether there is such a pass, and all those before it have radix 4.
    pub(super) has_only_fours: bool,
    spare_len: usize,
}

impl<T: Real> LineFft<T> {
    pub fn new(folding: Folding, direction: Direction) -> Self {
        let Folding {
            rows,
            columns,
            lanes,
        } = folding;
        let mut radices = row_radices(columns);
        // Eight runs of output that compete for the cache would evict one another half written.
        let run_bytes = 2 * size_of::<T>() * folding.len() / 8;
        if let [.., before @ 4, last @ 8] = &mut radices[..]
            && run_bytes.is_multiple_of(CACHE_WAY_BYTES)
        {
            (*before, *last) = (8, 4);
        }
        let storing_radix = storing_radix(&radices).filter(|_| rows == lanes);
        let has_only_fours =
            storing_radix.is_some() && radices.iter().rev().skip(1).all(|&radix| radix == 4);
        let across = if rows == lanes {
            LaneFft::in_order(radices)
        } else {
            LaneFft::new(columns, Direction::Forward)
        };
        let down = (rows != lanes).then(|| LaneFft::new(rows, Direction::Forward));
        let strip_slots = down
            .as_ref()
            .map_or(0, |down| strips_per_batch(rows) * rows + down.spare_slots);
        let slots = rows.div_ceil(lanes) * columns + strip_slots.max(across.spare_slots);
        Self {
            folding,
            sign: if direction == Direction::Forward {
                T::one()
            } else {
                -T::one()
            },
            down,
            across,
            twiddles: twiddles(folding),
            storing_radix,
            has_only_fours,
            spare_len: if folding.is_short::<T>() {
                0
            } else {
                2 * lanes * slots
            },
        }
    }

    /// Whether it takes several lines at once, and no working space.
    pub fn is_short(&self) -> bool {
        self.folding.is_short::<T>()
    }

    /// The reals of working space that a transform needs.
    #[inline]
    pub fn spare_len(&self) -> usize {
        self.spare_len
    }

    /// Roughly the cycles of those parts of a transform that advance a lookahead.
    pub fn prefetching_cycles(&self) -> usize {
        self.across.cycles()
    }
}

pub fn strips_per_batch(rows: usize) -> usize {
    BATCH_SLOTS.div_ceil(rows)
}

fn twiddles<T: Real>(
    Folding {
        rows,
        columns,
        lanes,
    }: Folding,
) -> Aligned<T> {
    let mut twiddles = Aligned::zeros(columns.div_ceil(lanes) * (rows - 1) * 2 * lanes);
    let places = starts(columns, lanes).flat_map(|start| (1..rows).map(move |row| (start, row)));
    for ((start, row), slot) in places.zip(twiddles.chunks_exact_mut(2 * lanes)) {
        for lane in 0..lanes {
            let column = start + member::<T>(lane, lanes);
            let twiddle = root::<T>(row * column, rows * columns).conj();
            (slot[lane], slot[lanes + lane]) = (twiddle.re, twiddle.im);
        }
    }
    twiddles
}
