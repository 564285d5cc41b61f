//! Moves rows in and out of a panel. `P` is the number of parts of an element: 1 or 2.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::assert_within;
use super::matrix::{GatherSource, MatrixLayout, ScatterTarget};
use crate::kernel::cache::prefetch;
use crate::kernel::vector::{
    MAX_LANES, Vector, member, transpose, unzip, vectors, vectors_mut, zip,
};
use crate::kernel::vectorize;

/// How many columns ahead to prefetch when each column is in another part of memory.
const COLUMNS_AHEAD: isize = 12;

pub fn gather<S: Simd, V: Vector<S>, const P: usize>(
    simd: S,
    rows: GatherSource<'_, V::Element>,
    slots: &[u32],
    pitch: usize,
    panel: &mut [V::Element],
) {
    let (origin, route) = (rows.origin, Route::of::<S, V, P>(rows.layout, slots));
    let pitch = pitch / (P * V::LEN);
    let (panel, _) = vectors_mut::<S, V>(simd, panel).as_chunks_mut::<P>();
    let panel = &mut panel[..rows.layout.rows.div_ceil(V::LEN) * pitch];

    let lent = &mut *panel;
    vectorize!(simd, {
        let panel = lent;
        assert_within(slots, pitch);
        if route.layout.has_contiguous_rows() {
            for (index, group) in panel.chunks_exact_mut(pitch).enumerate() {
                let starts = route.lane_starts::<S, V>(index);
                for (run, slots) in slots.chunks_exact(V::LEN / P).enumerate() {
                    let mut square = [V::constant(simd, 0.0); MAX_LANES];
                    for lane in 0..V::LEN {
                        // SAFETY: the row exists, and has a contiguous column for each slot.
                        square[lane] =
                            unsafe { V::read(simd, origin.offset(starts[lane]).add(run * V::LEN)) };
                    }
                    transpose(&mut square);
                    for k in 0..V::LEN / P {
                        // SAFETY: the slots are within a group.
                        let slot = unsafe { group.get_unchecked_mut(slots[k] as usize) };
                        slot.copy_from_slice(&square[P * k..][..P]);
                    }
                }
            }
        } else {
            let panel = panel.as_mut_ptr();
            route.along_columns::<S, V, P>(
                origin,
                slots,
                pitch,
                #[inline(always)]
                |at, slot| {
                    // SAFETY: the rows of this group exist, are adjacent, and fill `P` vectors. The
                    // panel holds the group, and the slot is within it.
                    let (first, last, slot) = unsafe {
                        let last = at.add((P - 1) * V::LEN);
                        (
                            V::read(simd, at),
                            V::read(simd, last),
                            &mut *panel.add(slot),
                        )
                    };
                    if P == 2 {
                        (slot[0], slot[P - 1]) = unzip(first, last);
                    } else {
                        let (low, high) = first.interleave(first);
                        slot[0] = unzip(low, high).0;
                    }
                },
            );
        }
    });

    for (index, group) in panel.chunks_exact_mut(pitch).enumerate() {
        let starts = route.lane_starts::<S, V>(index);
        for column in route.columns_left(index) {
            for (part, vector) in group[slots[column] as usize].iter_mut().enumerate() {
                let at = column as isize * route.layout.column_stride + part as isize;
                for (lane, start) in starts[..V::LEN].iter().enumerate() {
                    // SAFETY: the row and the column exist.
                    vector[lane] = unsafe { *origin.offset(start + at) };
                }
            }
        }
    }
}

pub fn scatter<S: Simd, V: Vector<S>, const P: usize>(
    simd: S,
    panel: &[V::Element],
    pitch: usize,
    slots: &[u32],
    scale: V::Element,
    rows: ScatterTarget<'_, V::Element>,
) {
    let (origin, route) = (rows.origin, Route::of::<S, V, P>(rows.layout, slots));
    let pitch = pitch / (P * V::LEN);
    let (panel, _) = vectors::<S, V>(simd, panel).as_chunks::<P>();
    let panel = &panel[..rows.layout.rows.div_ceil(V::LEN) * pitch];

    vectorize!(simd, {
        let scale = V::splat(simd, scale);
        assert_within(slots, pitch);
        if route.layout.has_contiguous_rows() {
            for (index, group) in panel.chunks_exact(pitch).enumerate() {
                let starts = route.lane_starts::<S, V>(index);
                for (run, slots) in slots.chunks_exact(V::LEN / P).enumerate() {
                    let mut square = [scale; MAX_LANES];
                    for k in 0..V::LEN / P {
                        // SAFETY: the slots are within a group.
                        let slot = unsafe { group.get_unchecked(slots[k] as usize) };
                        for part in 0..P {
                            square[P * k + part] = slot[part] * scale;
                        }
                    }
                    transpose(&mut square);
                    for lane in 0..V::LEN {
                        // SAFETY: the row exists, and has a contiguous column for each slot.
                        unsafe {
                            square[lane].write(origin.offset(starts[lane]).add(run * V::LEN))
                        };
                    }
                }
            }
        } else {
            route.along_columns::<S, V, P>(
                origin,
                slots,
                pitch,
                #[inline(always)]
                // SAFETY: as in `gather`.
                |at, slot| unsafe {
                    let (slot, at) = (panel.get_unchecked(slot), at.cast_mut());
                    let (first, last) = zip(slot[0] * scale, slot[P - 1] * scale);
                    if P == 2 {
                        first.write(at);
                        last.write(at.add(V::LEN));
                    } else {
                        first.deinterleave(last).0.write(at);
                    }
                },
            );
        }
    });

    for (index, group) in panel.chunks_exact(pitch).enumerate() {
        let starts = route.lane_starts::<S, V>(index);
        for column in route.columns_left(index) {
            for (part, vector) in group[slots[column] as usize].iter().enumerate() {
                let at = column as isize * route.layout.column_stride + part as isize;
                for (lane, start) in starts[..V::LEN].iter().enumerate() {
                    // SAFETY: the row and the column exist.
                    unsafe { *origin.offset(start + at) = vector[lane] * scale };
                }
            }
        }
    }
}

/// How a matrix moves. Contiguous rows go through squares that are transposed in registers, and
/// contiguous columns a vector at a time.
#[derive(Clone, Copy)]
struct Route {
    layout: MatrixLayout,
    /// So many groups have so many columns that move as vectors. The rest move one by one.
    groups: usize,
    vector_columns: usize,
}

impl Route {
    fn of<S: Simd, V: Vector<S>, const P: usize>(layout: MatrixLayout, slots: &[u32]) -> Self {
        let MatrixLayout { rows, columns, .. } = layout;
        assert_eq!((columns, layout.is_complex), (slots.len(), P == 2));
        let (groups, vector_columns) = if layout.has_contiguous_rows() {
            (rows.div_ceil(V::LEN), columns - columns % (V::LEN / P))
        } else if layout.has_contiguous_columns() {
            (rows / V::LEN, columns)
        } else {
            (0, 0)
        };
        Self {
            layout,
            groups,
            vector_columns,
        }
    }

    /// The offset of each lane's row in a group.
    #[inline(always)]
    fn lane_starts<S: Simd, V: Vector<S>>(&self, group: usize) -> [isize; MAX_LANES] {
        let mut starts = [0; MAX_LANES];
        for (lane, start) in starts[..V::LEN].iter_mut().enumerate() {
            let row = group * V::LEN + member::<V::Element>(lane, V::LEN);
            *start = row.min(self.layout.rows - 1) as isize * self.layout.row_stride;
        }
        starts
    }

    /// Gives `visit` the address of each whole group's part of each column, and its slot in the
    /// panel. It prefetches that part of a later column.
    #[inline(always)]
    fn along_columns<S: Simd, V: Vector<S>, const P: usize>(
        &self,
        mut column: *const V::Element,
        slots: &[u32],
        pitch: usize,
        mut visit: impl FnMut(*const V::Element, usize),
    ) {
        let (stride, len) = (self.layout.column_stride, P * V::LEN);
        let ahead = COLUMNS_AHEAD * stride + len as isize - 1;
        // A count that is known at compile time spares the inner loop its branches.
        macro_rules! walk {
            ($groups:expr) => {
                for &slot in slots {
                    for group in 0..$groups {
                        let part = column.wrapping_add(group * len);
                        prefetch(part.wrapping_offset(ahead));
                        visit(part, group * pitch + slot as usize);
                    }
                    column = column.wrapping_offset(stride);
                }
            };
        }
        match self.groups {
            1 => walk!(1),
            2 => walk!(2),
            4 => walk!(4),
            groups => walk!(groups),
        }
    }

    fn columns_left(&self, group: usize) -> Range<usize> {
        let done = if group < self.groups {
            self.vector_columns
        } else {
            0
        };
        done..self.layout.columns
    }
}
