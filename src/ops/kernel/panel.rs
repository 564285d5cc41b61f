//! Moves rows of a complex matrix in and out of a *panel*, which holds one row in each SIMD lane.
//!
//! Work on a panel reads like scalar code and needs no shuffles. Either side may have any layout,
//! so a corner turn on the way costs nothing extra.
//!
//! A panel is a few *groups*, end to end. A group has a slot for each column, and as many rows as
//! a vector has lanes, in the order of [`member`].

use std::ops::Range;

use fearless_simd::prelude::*;

use super::cache::{FIRST_LEVEL_BYTES, SECOND_LEVEL_BYTES, prefetch};
use super::vector::{MAX_LANES, Split, Vector, member, transpose, unzip, zip};
use super::{Rows, RowsMut, vectorize};
use crate::scratch;

/// How many columns ahead to prefetch when each column is in another part of memory.
const COLUMNS_AHEAD: isize = 12;

/// More groups than this gain nothing from the pages that they share.
const MAX_STRIDED_GROUPS: usize = 8;

/// Lends `work` a panel of `slots` slots, with unspecified contents.
pub fn with<S: Simd, V: Vector<S>>(_: S, slots: usize, work: impl FnOnce(&mut [Split<V>])) {
    scratch::with(slots * size_of::<Split<V>>(), |bytes: &mut [u8]| {
        // SAFETY: a vector is plain floats, for which any bytes will do, and an empty token for its
        // instruction set, of which the caller has shown one.
        let (_, panel, _) = unsafe { bytes.align_to_mut() };
        work(&mut panel[..slots]);
    });
}

/// How many groups to move at once. Where the rows are not contiguous, a wider panel uses more of
/// each cache line and page that it touches, for as long as it fits in the second-level cache.
pub fn groups<V>(slots: usize, strides: [&[isize]; 2]) -> usize {
    let group_bytes = (slots * size_of::<Split<V>>()).max(1);
    let in_first_level = FIRST_LEVEL_BYTES / 2 / group_bytes;
    if strides.iter().all(|strides| strides[1] == 1) {
        return in_first_level.max(1);
    }
    in_first_level.max((SECOND_LEVEL_BYTES / group_bytes).clamp(1, MAX_STRIDED_GROUPS))
}

/// Puts column `c` of `rows` in slot `slots[c]` of each group. Lanes with no row repeat the last.
pub fn gather<S: Simd, V: Vector<S>>(
    simd: S,
    rows: Rows<'_, V::Element>,
    slots: &[u32],
    pitch: usize,
    panel: &mut [Split<V>],
) {
    assert_eq!(rows.ncols(), slots.len());
    assert!(rows.nrows() > 0);
    let (height, origin) = (rows.nrows(), rows.as_ptr().cast::<V::Element>());
    let route = Route::of::<S, V>(rows.dim(), rows.strides());
    let panel = &mut panel[..height.div_ceil(V::LEN) * pitch];

    let lent = &mut *panel;
    vectorize!(simd, {
        let panel = lent;
        if route.by_squares {
            for (index, group) in panel.chunks_exact_mut(pitch).enumerate() {
                let starts = route.lane_starts::<S, V>(index, height);
                for (run, slots) in slots.chunks_exact(V::LEN / 2).enumerate() {
                    let mut square = [V::constant(simd, 0.0); MAX_LANES];
                    for lane in 0..V::LEN {
                        // SAFETY: the row exists, and has a contiguous column for each slot.
                        square[lane] =
                            unsafe { V::read(simd, origin.offset(starts[lane]).add(run * V::LEN)) };
                    }
                    transpose(&mut square);
                    for k in 0..V::LEN / 2 {
                        let (re, im) = (square[2 * k], square[2 * k + 1]);
                        group[slots[k] as usize] = Split { re, im };
                    }
                }
            }
        } else {
            for (column, &slot) in slots.iter().enumerate() {
                for index in 0..route.groups {
                    let at = route.column_part::<S, V>(origin, column, index);
                    // SAFETY: the rows of this group exist, are adjacent, and fill two vectors.
                    let (re, im) =
                        unsafe { unzip(V::read(simd, at), V::read(simd, at.add(V::LEN))) };
                    panel[index * pitch + slot as usize] = Split { re, im };
                }
            }
        }
    });

    for (index, group) in panel.chunks_exact_mut(pitch).enumerate() {
        let starts = route.lane_starts::<S, V>(index, height);
        for column in route.columns_left(index) {
            let slot = &mut group[slots[column] as usize];
            for (lane, start) in starts[..V::LEN].iter().enumerate() {
                let at = start + column as isize * route.column_stride;
                // SAFETY: the row and the column exist.
                [slot.re[lane], slot.im[lane]] = unsafe { *origin.offset(at).cast() };
            }
        }
    }
}

/// Sets column `c` of `rows` to `scale` times slot `slots[c]` of each group. Lanes with no row must
/// repeat the last.
pub fn scatter<S: Simd, V: Vector<S>>(
    simd: S,
    panel: &[Split<V>],
    pitch: usize,
    slots: &[u32],
    scale: V::Element,
    mut rows: RowsMut<'_, V::Element>,
) {
    assert_eq!(rows.ncols(), slots.len());
    assert!(rows.nrows() > 0);
    let (height, origin) = (rows.nrows(), rows.as_mut_ptr().cast::<V::Element>());
    let route = Route::of::<S, V>(rows.dim(), rows.strides());
    let panel = &panel[..height.div_ceil(V::LEN) * pitch];

    vectorize!(simd, {
        let scale = V::splat(simd, scale);
        if route.by_squares {
            for (index, group) in panel.chunks_exact(pitch).enumerate() {
                let starts = route.lane_starts::<S, V>(index, height);
                for (run, slots) in slots.chunks_exact(V::LEN / 2).enumerate() {
                    let mut square = [scale; MAX_LANES];
                    for k in 0..V::LEN / 2 {
                        let Split { re, im } = group[slots[k] as usize].scale(scale);
                        (square[2 * k], square[2 * k + 1]) = (re, im);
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
            for (column, &slot) in slots.iter().enumerate() {
                for index in 0..route.groups {
                    let at = route.column_part::<S, V>(origin, column, index).cast_mut();
                    let Split { re, im } = panel[index * pitch + slot as usize].scale(scale);
                    let (first, second) = zip(re, im);
                    // SAFETY: the rows of this group exist, are adjacent, and fill two vectors.
                    unsafe {
                        first.write(at);
                        second.write(at.add(V::LEN));
                    }
                }
            }
        }
    });

    for (index, group) in panel.chunks_exact(pitch).enumerate() {
        let starts = route.lane_starts::<S, V>(index, height);
        for column in route.columns_left(index) {
            let Split { re, im } = &group[slots[column] as usize];
            for (lane, start) in starts[..V::LEN].iter().enumerate() {
                let at = start + column as isize * route.column_stride;
                // SAFETY: the row and the column exist.
                unsafe { *origin.offset(at).cast() = [re[lane] * scale, im[lane] * scale] };
            }
        }
    }
}

/// How a matrix of one layout moves. Strides and offsets are in reals.
#[derive(Clone, Copy)]
struct Route {
    row_stride: isize,
    column_stride: isize,
    /// Contiguous rows go through squares that are transposed in registers.
    by_squares: bool,
    /// So many groups have so many columns that move as vectors. The rest move one by one.
    groups: usize,
    vector_columns: usize,
    columns: usize,
}

impl Route {
    fn of<S: Simd, V: Vector<S>>((rows, columns): (usize, usize), strides: &[isize]) -> Self {
        let (groups, vector_columns) = match strides {
            [_, 1] => (rows.div_ceil(V::LEN), columns - columns % (V::LEN / 2)),
            [1, _] => (rows / V::LEN, columns),
            _ => (0, 0),
        };
        Self {
            row_stride: 2 * strides[0],
            column_stride: 2 * strides[1],
            by_squares: strides[1] == 1,
            groups,
            vector_columns,
            columns,
        }
    }

    /// The offset of each lane's row in a group.
    #[inline(always)]
    fn lane_starts<S: Simd, V: Vector<S>>(&self, group: usize, rows: usize) -> [isize; MAX_LANES] {
        let mut starts = [0; MAX_LANES];
        for (lane, start) in starts[..V::LEN].iter_mut().enumerate() {
            let row = group * V::LEN + member(lane, V::LEN, V::BLOCK);
            *start = row.min(rows - 1) as isize * self.row_stride;
        }
        starts
    }

    /// The address of a group's part of a contiguous column. It prefetches that of a later column.
    #[inline(always)]
    fn column_part<S: Simd, V: Vector<S>>(
        &self,
        origin: *const V::Element,
        column: usize,
        group: usize,
    ) -> *const V::Element {
        let start = origin.wrapping_offset(column as isize * self.column_stride);
        let part = start.wrapping_add(2 * group * V::LEN);
        let last = part.wrapping_add(2 * V::LEN - 1);
        prefetch(last.wrapping_offset(COLUMNS_AHEAD * self.column_stride));
        part
    }

    fn columns_left(&self, group: usize) -> Range<usize> {
        let done = if group < self.groups {
            self.vector_columns
        } else {
            0
        };
        done..self.columns
    }
}
