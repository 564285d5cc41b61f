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
use num_complex::Complex;

pub use self::plan::{LaneFft, cost};
use super::cache::{Lookahead, SECOND_LEVEL_BYTES};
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
    let is_cached = out.len() * size_of::<Complex<V::Element>>() <= SECOND_LEVEL_BYTES;
    let count = out.nrows();
    let rows = |first: usize| Slice::from(first.min(count)..(first + height).min(count));
    panel::with::<S, V>(simd, groups * len + plan.spare_slots, |panel| {
        let (panel, spare) = panel.split_at_mut(groups * len);
        for first in (0..count).step_by(height) {
            let source = input.as_ref().map_or(out.view(), |input| input.view());
            let from = source.slice_axis(Axis(0), rows(first));
            let panel = &mut panel[..from.nrows().div_ceil(V::LEN) * len];
            let mut ahead = if is_cached {
                Lookahead::IDLE
            } else {
                let next = source.slice_axis(Axis(0), rows(first + height));
                Lookahead::new(next, panel.len() * plan.cost)
            };
            panel::gather(simd, from, &plan.input_slots, len, panel);
            pass::run_all(simd, &plan.passes, panel, spare, &mut ahead);
            let to = out.slice_axis_mut(Axis(0), rows(first));
            panel::scatter(simd, panel, len, &plan.output_slots, scale, to);
        }
    });
}
