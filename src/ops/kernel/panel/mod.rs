//! Work on a *panel*, which holds one row of a matrix in each SIMD lane.
//!
//! Such work reads like scalar code and needs no shuffles. The matrices on either side may have
//! any layout, so a corner turn on the way costs nothing extra.
//!
//! A panel is a few *groups*, end to end. A group has as many rows as a vector has lanes, in the
//! order of [`member`](super::vector::member), and a *slot* for each column: a vector of real parts
//! and one of imaginary parts. Columns go to slots through tables, so they can be in any order.
//! Outside the kernels a panel is a slice of reals that starts on a cache line.

mod matrix;
mod pointwise;
mod transfer;
mod trip;

use fearless_simd::Simd;

pub use self::matrix::{GatherSource, ScatterTarget};
pub use self::pointwise::{Factors, Moves, NOWHERE};
pub use self::trip::RoundTrip;
use super::cache::Lookahead;
use super::fft::{self, LaneFft, Line, LineFft, MirrorPair, Untangling};
use super::regrid::{self, Spreading};
use super::vector::{Vector, slots, slots_mut};
use super::{InstructionSet, SimdReal, vectorize};

/// The loops over panels, for one instruction set.
pub trait PanelKernels<T> {
    /// Puts column `c` of `rows` in slot `slots[c]` of each group, which is `pitch` reals long.
    /// Real rows count each half of a slot as a slot. Lanes with no row repeat the last.
    fn gather(&self, rows: GatherSource<'_, T>, slots: &[u32], pitch: usize, panel: &mut [T]);

    /// The inverse of `gather`, times `scale`. Lanes with no row must repeat the last.
    fn scatter(
        &self,
        panel: &[T],
        pitch: usize,
        slots: &[u32],
        scale: T,
        rows: ScatterTarget<'_, T>,
    );

    /// Transforms groups that have just the slots of the plan.
    fn transform(&self, plan: &LaneFft<T>, panel: &mut [T], spare: &mut [T], ahead: &mut Lookahead);

    /// Transforms one line.
    fn transform_line(&self, plan: &LineFft<T>, line: &mut Line<'_, T>);

    /// Turns the spectrum of pairs of real samples into that of the samples, or back.
    fn untangle(&self, pairs: &[MirrorPair<T>], group: &mut [T]);

    /// The same for all but the first bin of one line. `None` stands for the output itself.
    fn untangle_line(&self, plan: &Untangling<T>, input: Option<&[T]>, out: &mut [T]);

    /// Spreads group `index` of the plan, whose sample `c` is in `slots[c]`, onto `grid`.
    fn spread(
        &self,
        plan: &Spreading<T>,
        index: usize,
        group: &[T],
        slots: &[u32],
        grid: &mut [T],
        ahead: &mut Lookahead,
    );

    /// Copies slots from one group to another.
    fn rearrange(&self, moves: &Moves, from: &[T], to: &mut [T]);

    /// Like `rearrange`, with a factor for each move. `None` stands for the output itself.
    fn multiply(&self, factors: Factors<'_, T>, moves: &Moves, from: Option<&[T]>, to: &mut [T]);

    /// Replaces each slot with the magnitude of `scale` times it, or with the square of that.
    fn magnitude(&self, is_squared: bool, scale: T, panel: &mut [T]);
}

impl<S: Simd, T: SimdReal, V: Vector<S, Element = T>> PanelKernels<T> for InstructionSet<S, V> {
    fn gather(&self, rows: GatherSource<'_, T>, slots: &[u32], pitch: usize, panel: &mut [T]) {
        if rows.layout.is_complex {
            transfer::gather::<S, V, 2>(self.0, rows, slots, pitch, panel);
        } else {
            transfer::gather::<S, V, 1>(self.0, rows, slots, pitch, panel);
        }
    }

    fn scatter(
        &self,
        panel: &[T],
        pitch: usize,
        slots: &[u32],
        scale: T,
        rows: ScatterTarget<'_, T>,
    ) {
        if rows.layout.is_complex {
            transfer::scatter::<S, V, 2>(self.0, panel, pitch, slots, scale, rows);
        } else {
            transfer::scatter::<S, V, 1>(self.0, panel, pitch, slots, scale, rows);
        }
    }

    fn transform(
        &self,
        plan: &LaneFft<T>,
        panel: &mut [T],
        spare: &mut [T],
        ahead: &mut Lookahead,
    ) {
        let (panel, spare) = (slots_mut::<S, V>(self.0, panel), slots_mut(self.0, spare));
        fft::run_all(self.0, &plan.passes, panel, spare, ahead);
    }

    fn transform_line(&self, plan: &LineFft<T>, line: &mut Line<'_, T>) {
        fft::line::run::<S, V>(self.0, plan, line);
    }

    fn untangle(&self, pairs: &[MirrorPair<T>], group: &mut [T]) {
        let group = slots_mut::<S, V>(self.0, group);
        vectorize!(self.0, fft::untangle(self.0, pairs, group));
    }

    fn untangle_line(&self, plan: &Untangling<T>, input: Option<&[T]>, out: &mut [T]) {
        vectorize!(
            self.0,
            fft::line::untangle::<S, V>(self.0, plan, input, out)
        );
    }

    fn spread(
        &self,
        plan: &Spreading<T>,
        index: usize,
        group: &[T],
        order: &[u32],
        grid: &mut [T],
        ahead: &mut Lookahead,
    ) {
        let (group, grid) = (slots::<S, V>(self.0, group), slots_mut(self.0, grid));
        vectorize!(
            self.0,
            regrid::spread(self.0, plan, index, group, order, grid, ahead)
        );
    }

    fn rearrange(&self, moves: &Moves, from: &[T], to: &mut [T]) {
        let (from, to) = (slots::<S, V>(self.0, from), slots_mut(self.0, to));
        vectorize!(self.0, pointwise::rearrange(self.0, moves, from, to));
    }

    fn multiply(&self, factors: Factors<'_, T>, moves: &Moves, from: Option<&[T]>, to: &mut [T]) {
        let from = from.map(|from| slots::<S, V>(self.0, from));
        let to = slots_mut(self.0, to);
        vectorize!(
            self.0,
            pointwise::multiply(self.0, factors, moves, from, to)
        );
    }

    fn magnitude(&self, is_squared: bool, scale: T, panel: &mut [T]) {
        let panel = slots_mut::<S, V>(self.0, panel);
        vectorize!(
            self.0,
            pointwise::magnitude(self.0, is_squared, scale, panel)
        );
    }
}

/// Checks a whole table at once, which costs far less than checking each slot as it is used.
#[inline(always)]
fn assert_within(slots: &[u32], len: usize) {
    let greatest = slots.iter().fold(0, |greatest, &slot| slot.max(greatest));
    assert!((greatest as usize) < len);
}
