//! Spreads samples onto a grid with a windowed sinc, one row in each SIMD lane.

mod plan;
mod spread;
mod weights;

pub use self::plan::Spreading;
pub(super) use self::spread::spread;
use super::panel::RoundTrip;
use super::{ComplexView, ComplexViewMut, Kernels};
use crate::Real;

/// A sample reaches this many cells on each side of its nearest.
pub const REACH: usize = 8;

/// The lanes of a splash may have nearest cells this far apart.
const MAX_SPREAD: usize = 2;

/// Roughly the cycles that one splash takes.
const SPLASH_CYCLES: usize = 64;

impl<T: Real> Spreading<T> {
    /// Spreads each row onto a grid. The first row is row `first` of the plan.
    pub fn run(
        &self,
        kernels: &dyn Kernels<T>,
        first: usize,
        input: ComplexView<'_, T>,
        out: ComplexViewMut<'_, T>,
    ) {
        assert_eq!(first % self.lanes, 0);
        let (samples, cells, slot) = (input.ncols(), out.ncols(), 2 * self.lanes);
        let trip = RoundTrip {
            input_slots: &self.in_order[..samples],
            output_slots: &self.in_order[..cells],
            slots: samples.max(cells),
            spare_slots: self.grid_slots(),
            starts_clear: false,
            cycles: self.cycles(),
            scale: T::one(),
        };
        let (input, out) = (Some(input.into()), out.into());
        trip.run(kernels, input, out, |start, panel, grid, ahead| {
            let groups = panel.chunks_exact_mut(trip.slots * slot);
            for (index, group) in (first / self.lanes + start..).zip(groups) {
                kernels.spread(self, index, group, trip.input_slots, grid, ahead);
                group[..cells * slot].copy_from_slice(&grid[REACH * slot..][..cells * slot]);
            }
        });
    }
}
