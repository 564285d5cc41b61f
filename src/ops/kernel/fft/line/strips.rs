//! A line that is folded into any number of rows. A *strip* is a vector of its columns.

use fearless_simd::prelude::*;

use super::plan::{starts, strips_per_batch};
use super::steps::{Ends, store_group, turn};
use super::{Folding, Line, LineFft};
use crate::kernel::fft::{LaneFft, pass};
use crate::kernel::vector::{Vector, align_stack, slots, slots_mut};

/// # Safety
/// The plan must be for these vectors, `down` must be its transform of a column, and the line must
/// have its length.
#[inline(always)]
pub unsafe fn run<S: Simd, V: Vector<S>>(
    simd: S,
    plan: &LineFft<V::Element>,
    down: &LaneFft<V::Element>,
    line: &mut Line<'_, V::Element>,
) {
    align_stack::<V>();
    let Folding { rows, columns, .. } = plan.folding;
    let (count, batch) = (columns.div_ceil(V::LEN), strips_per_batch(rows));
    let ends = Ends::<S, V>::new(simd, plan, line);
    let (panel, spare) =
        slots_mut::<S, V>(simd, line.spare).split_at_mut(rows.div_ceil(V::LEN) * columns);
    let twiddles = slots::<S, V>(simd, &plan.twiddles).as_ptr();
    let start_of = |strip: usize| (strip * V::LEN).min(columns - V::LEN);

    let mut first = 0;
    while first < count {
        let batch = first..count.min(first + batch);
        let (strips, spare) = spare.split_at_mut(batch.len() * rows);
        for index in batch.clone() {
            for (row, &slot) in down.input_slots.iter().enumerate() {
                // SAFETY: the row has a vector of columns from the start on, and the strip the slot.
                unsafe {
                    let point = ends.load(row * columns + start_of(index));
                    *strips.get_unchecked_mut((index - first) * rows + slot as usize) = point;
                }
            }
        }
        pass::run_all(simd, &down.passes, strips, spare, line.ahead);

        for index in batch.clone() {
            let column_slots = &plan.across.input_slots[start_of(index)..][..V::LEN];
            for (group, top) in starts(rows, V::LEN).enumerate() {
                let row_slots = &down.output_slots[top..][..V::LEN];
                // SAFETY: each table's slots are within a strip or a group, and each strip has
                // twiddles for its rows after the first.
                unsafe {
                    let (strip, group) = (
                        strips.as_ptr().add((index - first) * rows),
                        panel.as_mut_ptr().add(group * columns),
                    );
                    let twiddles = twiddles.add(index * (rows - 1) + top);
                    turn(
                        simd,
                        #[inline(always)]
                        |row| match *strip.add(row_slots[row] as usize) {
                            point if row == 0 && top == 0 => point,
                            point => point.times(*twiddles.add(row).sub(1)),
                        },
                        #[inline(always)]
                        |column| group.add(column_slots[column] as usize),
                    );
                }
            }
        }
        first = batch.end;
    }

    pass::run_all(simd, &plan.across.passes, panel, spare, line.ahead);
    for (group, top) in starts(rows, V::LEN).enumerate() {
        // SAFETY: the panel has this group, and the line its rows.
        unsafe { store_group(plan, ends, panel.as_ptr().add(group * columns), top) };
    }
}
