//! A line that is folded into as many rows as there are lanes.
//!
//! A short line takes only some tens of nanoseconds, so each way through here is one function that
//! checks no index.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::steps::{Ends, store_group, turn};
use super::{Line, LineFft};
use crate::kernel::cache::{FIRST_LEVEL_BYTES, Lookahead};
use crate::kernel::fft::butterfly::{across_lanes, power_of_two};
use crate::kernel::fft::pass;
use crate::kernel::fft::plan::{Pass, butterfly_cost};
use crate::kernel::vector::{Split, Vector, align_stack, slots, slots_mut};

/// So many squares are made, and then turned. One loop for both would be too long for the processor
/// to overlap its turns, and longer runs would leave the first-level cache.
const BATCH: usize = 8;

/// # Safety
/// The plan must be for these vectors, with a row for each lane, and the line must have its length.
#[inline(always)]
pub unsafe fn run<S: Simd, V: Vector<S>>(
    simd: S,
    plan: &LineFft<V::Element>,
    line: &mut Line<'_, V::Element>,
) {
    align_stack::<V>();
    let (columns, ends) = (plan.folding.columns, Ends::<S, V>::new(simd, plan, line));
    let (panel, spare) = slots_mut::<S, V>(simd, line.spare).split_at_mut(columns);
    let (mut twiddles, mut first) = (slots::<S, V>(simd, &plan.twiddles).as_ptr(), 0);
    while first < columns {
        // A last square that overlaps the others is a batch of its own.
        first = first.min(columns - V::LEN);
        let squares = ((columns - first) / V::LEN).min(BATCH);
        let end = first + squares * V::LEN;
        // SAFETY: the caller's promise, and the plan has twiddles for each square in this order.
        unsafe {
            make_squares(ends, columns, first..end, panel.as_mut_ptr());
            turn_squares(simd, twiddles, first..end, panel.as_mut_ptr());
            (twiddles, first) = (twiddles.add(squares * (V::LEN - 1)), end);
        }
    }

    let passes = &plan.across.passes;
    let passes = &passes[..passes.len() - usize::from(plan.storing_radix.is_some())];
    if plan.has_only_fours && size_of_val(panel) <= FIRST_LEVEL_BYTES {
        for pass in passes {
            // SAFETY: the passes are a row's, and only the last has no twiddles.
            unsafe {
                fours(
                    simd,
                    pass,
                    pass.stride,
                    columns,
                    panel.as_mut_ptr(),
                    Some(line.ahead),
                )
            };
        }
    } else {
        pass::run_all(simd, passes, panel, spare, line.ahead);
    }

    let slot_of = |output: usize| plan.across.output_slots.as_ptr().wrapping_add(output);
    // SAFETY: the caller's promise, and the panel is one group with a slot for each output.
    unsafe {
        let (panel, slot_of) = (panel.as_ptr(), |output| *slot_of(output) as usize);
        match plan.storing_radix {
            Some(4) => store_butterflies::<S, V, 4>(ends, columns, panel, slot_of),
            Some(_) => store_butterflies::<S, V, 8>(ends, columns, panel, slot_of),
            None => store_group(plan, ends, panel, 0),
        }
    }
}

/// [`run`] for 8, 16 or 32 `COLUMNS`, and any number of lines. With the columns known, no time goes
/// to working out addresses. Each step takes a few lines, so that none waits for its own results.
///
/// # Safety
/// As for [`run`], but `line` may be several. The plan must have those columns.
#[inline(always)]
pub unsafe fn run_short<S: Simd, V: Vector<S>, const COLUMNS: usize>(
    simd: S,
    plan: &LineFft<V::Element>,
    line: &mut Line<'_, V::Element>,
) {
    const SLOTS: usize = 64;
    // Hiding the panel keeps each step's results in it. The compiler would spill more of them.
    let mut panel = MaybeUninit::<[Split<V>; SLOTS]>::uninit();
    let panel: *mut Split<V> = black_box(panel.as_mut_ptr()).cast();
    let (len, twiddles) = (
        V::LEN * COLUMNS,
        slots::<S, V>(simd, &plan.twiddles).as_ptr(),
    );
    let (mut left, mut ends) = (
        line.out.len() / (2 * len),
        Ends::<S, V>::new(simd, plan, line),
    );
    while left > 0 {
        let lines = left.min(SLOTS / COLUMNS);
        // SAFETY: the caller's promise. Each line has `COLUMNS` slots, which are filled before any
        // is read. Its radices are 8, or 4 and 4, or 4 and 8.
        unsafe {
            for index in 0..lines {
                make_squares(
                    ends.skip(index * len),
                    COLUMNS,
                    0..COLUMNS,
                    panel.add(index * COLUMNS),
                );
            }
            for index in 0..lines {
                turn_squares(simd, twiddles, 0..COLUMNS, panel.add(index * COLUMNS));
            }
            if const { COLUMNS > 8 } {
                fours(
                    simd,
                    &plan.across.passes[0],
                    COLUMNS / 4,
                    lines * COLUMNS,
                    panel,
                    None,
                );
            }
            for index in 0..lines {
                let (ends, panel) = (ends.skip(index * len), panel.add(index * COLUMNS));
                if const { COLUMNS == 16 } {
                    store_butterflies::<S, V, 4>(ends, COLUMNS, panel, |output| 4 * output);
                } else {
                    store_butterflies::<S, V, 8>(ends, COLUMNS, panel, |output| 8 * output);
                }
            }
        }
        (left, ends) = (left - lines, ends.skip(lines * len));
    }
}

/// Transforms the `chosen` of so many `columns`, into their slots.
///
/// # Safety
/// The line must have a row of those columns for each lane, and the panel a slot for each column.
/// The chosen ones must be whole squares of them.
#[inline(always)]
unsafe fn make_squares<S: Simd, V: Vector<S>>(
    ends: Ends<S, V>,
    columns: usize,
    chosen: Range<usize>,
    panel: *mut Split<V>,
) {
    for square in 0..(chosen.end - chosen.start) / V::LEN {
        let start = chosen.start + square * V::LEN;
        // SAFETY: the caller's promise.
        unsafe {
            across_lanes(
                ends.simd,
                #[inline(always)]
                |row| ends.load(row * columns + start),
                #[inline(always)]
                |row, point| *panel.add(start + row) = point,
            );
        }
    }
}

/// Multiplies and turns the squares in the `chosen` slots, which leaves column `j` in slot `j`.
///
/// # Safety
/// They must have been made, and `twiddles` must be theirs.
#[inline(always)]
unsafe fn turn_squares<S: Simd, V: Vector<S>>(
    simd: S,
    twiddles: *const Split<V>,
    chosen: Range<usize>,
    panel: *mut Split<V>,
) {
    for index in 0..(chosen.end - chosen.start) / V::LEN {
        // SAFETY: the caller's promise. The first row has no twiddles.
        unsafe {
            let square = panel.add(chosen.start + index * V::LEN);
            let twiddles = twiddles.add(index * (V::LEN - 1));
            turn(
                simd,
                #[inline(always)]
                |row| match row {
                    0 => *square,
                    _ => (*square.add(row)).times(*twiddles.add(row - 1)),
                },
                #[inline(always)]
                |column| square.add(column),
            );
        }
    }
}

/// Does what [`pass::run_all`] would, without the time that it takes to begin.
///
/// # Safety
/// The pass must have radix 4, twiddles and this `stride`, and the `columns` slots of the panel must
/// be whole blocks of it.
#[inline(always)]
unsafe fn fours<S: Simd, V: Vector<S>>(
    simd: S,
    pass: &Pass<V::Element>,
    stride: usize,
    columns: usize,
    panel: *mut Split<V>,
    ahead: Option<&mut Lookahead>,
) {
    let twiddles = &pass.twiddles.as_chunks::<3>().0[..stride];
    let (mut first, end) = (panel, panel.wrapping_add(columns));
    let mut ahead = ahead.map(Lookahead::pace);
    while first != end {
        for twiddles in twiddles {
            if let Some(ahead) = &mut ahead {
                ahead.advance(4 * const { butterfly_cost(4) });
            }
            // SAFETY: `first` is one of the first `stride` slots of a block.
            unsafe {
                power_of_two::<S, V, 4>(
                    simd,
                    #[inline(always)]
                    |k| *first.add(k * stride),
                    #[inline(always)]
                    |k, point| {
                        *first.add(k * stride) = if k == 0 {
                            point
                        } else {
                            point.rotate(twiddles[k - 1])
                        }
                    },
                );
                first = first.add(1);
            }
        }
        first = first.wrapping_add(3 * stride);
    }
}

/// Makes the last pass, in the order of the output, and stores it.
///
/// # Safety
/// The panel must be all but transformed, with these `columns` and a last pass of radix `R`.
/// `slot_of` must give the slot where that pass would leave each of the first `columns / R` outputs.
#[inline(always)]
unsafe fn store_butterflies<S: Simd, V: Vector<S>, const R: usize>(
    ends: Ends<S, V>,
    columns: usize,
    panel: *const Split<V>,
    slot_of: impl Fn(usize) -> usize,
) {
    let count = columns / R;
    for output in 0..count {
        // SAFETY: each of those outputs is the first of a butterfly, whose slots are adjacent. Its
        // other outputs are `count` apart.
        unsafe {
            let points = panel.add(slot_of(output));
            power_of_two::<S, V, R>(
                ends.simd,
                #[inline(always)]
                |k| *points.add(k),
                #[inline(always)]
                |k, point| ends.store(point, (output + k * count) * V::LEN),
            );
        }
    }
}
