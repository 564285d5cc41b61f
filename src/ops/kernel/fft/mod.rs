//! Many transforms at once, one in each SIMD lane.
//!
//! Rows are gathered into a [panel](super::panel), transformed in place by a few passes of
//! butterflies, and scattered back. Gathering and scattering go through tables, so the passes are
//! free to want their input, and leave their output, in any order.

mod butterfly;
mod direct;
mod pass;
mod plan;
mod rader;

use fearless_simd::Simd;
use ndarray::{Axis, Slice};

pub use self::plan::{LaneFft, cost};
use super::vector::Vector;
use super::{Rows, RowsMut, panel};

pub fn run<S: Simd, V: Vector<S>>(
    simd: S,
    plan: &LaneFft<V::Element>,
    scale: V::Element,
    input: Option<Rows<'_, V::Element>>,
    mut out: RowsMut<'_, V::Element>,
) {
    let len = plan.len();
    let input_strides = input
        .as_ref()
        .map_or(out.strides(), |input| input.strides());
    let groups = panel::groups::<V>(len, [input_strides, out.strides()]);
    let height = groups * V::LEN;
    panel::with::<S, V>(simd, groups * len + plan.spare_slots, |panel| {
        let (panel, spare) = panel.split_at_mut(groups * len);
        for (index, out) in out.axis_chunks_iter_mut(Axis(0), height).enumerate() {
            let rows = Slice::from(index * height..index * height + out.nrows());
            let input = input
                .as_ref()
                .map_or(out.view(), |input| input.slice_axis(Axis(0), rows));
            let panel = &mut panel[..out.nrows().div_ceil(V::LEN) * len];
            panel::gather(simd, input, &plan.input_slots, len, panel);
            pass::run_all(simd, &plan.passes, panel, spare);
            panel::scatter(simd, panel, len, &plan.output_slots, scale, out);
        }
    });
}
