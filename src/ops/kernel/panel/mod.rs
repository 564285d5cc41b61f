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
use super::fft::{self, LaneFft, MirrorPair};
use super::regrid::{self, Spreading};
use super::vector::{Split, Vector};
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

    /// Turns the spectrum of pairs of real samples into that of the samples, or back.
    fn untangle(&self, pairs: &[MirrorPair<T>], group: &mut [T]);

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

    fn untangle(&self, pairs: &[MirrorPair<T>], group: &mut [T]) {
        let group = slots_mut::<S, V>(self.0, group);
        vectorize!(self.0, fft::untangle(pairs, group));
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

/// Aligned reals as vectors.
fn vectors<S: Simd, V: Vector<S>>(_: S, reals: &[V::Element]) -> &[V] {
    // SAFETY: a vector is plain floats and an empty token for its instruction set, of which the
    // caller has shown one.
    let (before, vectors, _) = unsafe { reals.align_to() };
    assert!(before.is_empty(), "a panel is aligned");
    vectors
}

fn vectors_mut<S: Simd, V: Vector<S>>(_: S, reals: &mut [V::Element]) -> &mut [V] {
    // SAFETY: as in `vectors`.
    let (before, vectors, _) = unsafe { reals.align_to_mut() };
    assert!(before.is_empty(), "a panel is aligned");
    vectors
}

fn slots<S: Simd, V: Vector<S>>(simd: S, reals: &[V::Element]) -> &[Split<V>] {
    // SAFETY: a `Split` is two vectors, laid out as in C.
    unsafe { vectors::<S, V>(simd, reals).align_to().1 }
}

fn slots_mut<S: Simd, V: Vector<S>>(simd: S, reals: &mut [V::Element]) -> &mut [Split<V>] {
    // SAFETY: as in `slots`.
    unsafe { vectors_mut::<S, V>(simd, reals).align_to_mut().1 }
}
