//! Many transforms at once, one in each SIMD lane. A single [line](mod@line) is folded into such.
//!
//! Rows are gathered into a [panel](super::panel), transformed in place by a few passes of
//! butterflies, and scattered back. Gathering and scattering go through tables, so the passes are
//! free to want their input, and leave their output, in any order.

mod butterfly;
mod direct;
pub(super) mod line;
mod pass;
mod plan;
mod rader;
mod real;

pub use self::line::{Folding, Line, LineFft, Untangling};
pub(super) use self::pass::run_all;
pub use self::plan::{LaneFft, cost, is_prime, root};
pub use self::rader::RaderTables;
pub(super) use self::real::untangle;
pub use self::real::{MirrorPair, RealLaneFft, real_inner_len};
use super::panel::RoundTrip;
use super::{ComplexView, ComplexViewMut, Kernels};
use crate::Real;

impl<T: Real> LaneFft<T> {
    /// Transforms each row of `input`, or of `out` itself if there is none.
    pub fn run(
        &self,
        kernels: &dyn Kernels<T>,
        scale: T,
        input: Option<ComplexView<'_, T>>,
        out: ComplexViewMut<'_, T>,
    ) {
        let trip = RoundTrip {
            input_slots: &self.input_slots,
            output_slots: &self.output_slots,
            slots: self.len(),
            spare_slots: self.spare_slots,
            starts_clear: false,
            cycles: self.cycles(),
            scale,
        };
        let (input, out) = (input.map(Into::into), out.into());
        trip.run(kernels, input, out, |_, panel, spare, ahead| {
            kernels.transform(self, panel, spare, ahead);
        });
    }
}
