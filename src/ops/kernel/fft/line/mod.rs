//! One transform, spread over the SIMD lanes.
//!
//! A line of `R × M` points is *folded* into `R` rows of `M` columns. Point `k + R q` of its
//! transform is then made in three steps:
//!
//! 1. Each column is transformed, with neighbouring columns in the lanes of a vector.
//! 2. Row `k` of column `j` is multiplied by `exp(-2πi jk / RM)`. Squares of the matrix are then
//!    *turned* in registers, so that the lanes hold neighbouring rows.
//! 3. Each row is transformed, which leaves neighbouring outputs in the lanes of slot `q`.
//!
//! Where `R` or `M` is no multiple of the lanes, the last vector overlaps the one before it.
//! [`squares`] is the quick case, with a row for each lane, and [`strips`] takes any other.

mod plan;
mod squares;
mod steps;
mod strips;
mod untangle;

use fearless_simd::Simd;

pub use self::plan::{Folding, LineFft};
pub use self::untangle::{Untangling, untangle};
use crate::kernel::cache::Lookahead;
use crate::kernel::vector::Vector;
use crate::kernel::vectorize;

/// The arrays of one transform, as slices of their parts. If the plan [is short](LineFft::is_short),
/// they may hold several lines end to end.
pub struct Line<'a, T> {
    /// `None` stands for the output.
    pub input: Option<&'a [T]>,
    pub out: &'a mut [T],
    pub scale: T,
    /// At least [`LineFft::spare_len`] reals, which start on a cache line.
    pub spare: &'a mut [T],
    pub ahead: &'a mut Lookahead,
}

#[inline(always)]
pub fn run<S: Simd, V: Vector<S>>(
    simd: S,
    plan: &LineFft<V::Element>,
    line: &mut Line<'_, V::Element>,
) {
    assert!(
        plan.folding.lanes == V::LEN
            && line.input.is_none_or(|input| input.len() == line.out.len())
    );
    macro_rules! short {
        ($($columns:literal)*) => {$(
            if const { plan::has_short_function::<V::Element>(V::LEN, $columns) } {
                if plan.down.is_none() && plan.folding.columns == $columns {
                    assert!(line.out.len().is_multiple_of(2 * V::LEN * $columns));
                    // SAFETY: the plan and the lines were just checked.
                    return vectorize!(simd, unsafe {
                        squares::run_short::<S, V, $columns>(simd, plan, line)
                    });
                }
            }
        )*};
    }
    short!(8 16 32);
    assert_eq!(line.out.len(), 2 * plan.folding.len());
    match &plan.down {
        // SAFETY: the plan and the line were just checked.
        None => vectorize!(simd, unsafe { squares::run::<S, V>(simd, plan, line) }),
        // SAFETY: as above.
        Some(down) => vectorize!(simd, unsafe { strips::run::<S, V>(simd, plan, down, line) }),
    }
}
