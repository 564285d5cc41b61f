//! Moves rows of a complex matrix in and out of a *panel*, which holds one row in each SIMD lane.
//!
//! Work on a panel reads like scalar code and needs no shuffles. Either side may have any layout,
//! so a corner turn on the way costs nothing extra.
//!
//! A panel is a few *groups*, end to end. A group has a slot for each column, and as many rows as
//! a vector has lanes, in the order of [`member`].

use fearless_simd::prelude::*;
use ndarray::Axis;
use num_complex::Complex;

use super::vector::{MAX_LANES, Split, Vector, member, prefetch, transpose, unzip, zip};
use super::{Rows, RowsMut, vectorize};
use crate::ops::scratch;

/// How many columns ahead to prefetch when each column is in another part of memory.
const LOOKAHEAD: isize = 12;

/// The shares of each level of cache that a panel may take.
const FIRST_LEVEL_BYTES: usize = 12 << 10;
const SECOND_LEVEL_BYTES: usize = 320 << 10;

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
    let in_first_level = FIRST_LEVEL_BYTES / group_bytes;
    if strides.iter().all(|strides| strides[1] == 1) {
        return in_first_level.max(1);
    }
    in_first_level.max((SECOND_LEVEL_BYTES / group_bytes).clamp(1, MAX_STRIDED_GROUPS))
}

/// Puts column `c` of `rows` in slot `slots[c]` of each group. Lanes with no row become zero.
pub fn gather<S: Simd, V: Vector<S>>(
    simd: S,
    rows: Rows<'_, V::Element>,
    slots: &[u32],
    pitch: usize,
    panel: &mut [Split<V>],
) {
    assert_eq!(rows.ncols(), slots.len());
    let (row_stride, column_stride) = (2 * rows.strides()[0], 2 * rows.strides()[1]);
    let from = rows.as_ptr().cast::<V::Element>();
    let whole = rows.nrows() / V::LEN;

    let lent = &mut *panel;
    let done = vectorize!(simd, {
        let panel = lent;
        if column_stride == 2 {
            for (index, group) in panel.chunks_exact_mut(pitch).take(whole).enumerate() {
                for (run, slots) in slots.chunks_exact(V::LEN / 2).enumerate() {
                    let mut square = [V::constant(simd, 0.0); MAX_LANES];
                    for (lane, vector) in square[..V::LEN].iter_mut().enumerate() {
                        let at = row_of::<S, V>(index, lane) * row_stride + (run * V::LEN) as isize;
                        // SAFETY: the row is in a whole group, and has a contiguous column for
                        // each of these slots.
                        *vector = unsafe { V::read(simd, from.offset(at)) };
                    }
                    transpose(&mut square);
                    for k in 0..V::LEN / 2 {
                        group[slots[k] as usize] = Split {
                            re: square[2 * k],
                            im: square[2 * k + 1],
                        };
                    }
                }
            }
            slots.len() / (V::LEN / 2) * (V::LEN / 2)
        } else if row_stride == 2 {
            for (column, &slot) in slots.iter().enumerate() {
                for index in 0..whole {
                    let at = column as isize * column_stride + (2 * index * V::LEN) as isize;
                    prefetch(
                        from.wrapping_offset(
                            at + LOOKAHEAD * column_stride + 2 * V::LEN as isize - 1,
                        ),
                    );
                    // SAFETY: the rows of a whole group are adjacent, and fill two vectors.
                    let (re, im) = unsafe {
                        unzip(
                            V::read(simd, from.offset(at)),
                            V::read(simd, from.offset(at).add(V::LEN)),
                        )
                    };
                    panel[index * pitch + slot as usize] = Split { re, im };
                }
            }
            slots.len()
        } else {
            0
        }
    });

    for (index, (rows, group)) in rows
        .axis_chunks_iter(Axis(0), V::LEN)
        .zip(panel.chunks_exact_mut(pitch))
        .enumerate()
    {
        let first = if index < whole { done } else { 0 };
        for (column, &slot) in slots.iter().enumerate().skip(first) {
            let slot = &mut group[slot as usize];
            for lane in 0..V::LEN {
                let value = rows.get((member(lane, V::LEN, V::BLOCK), column));
                Complex {
                    re: slot.re[lane],
                    im: slot.im[lane],
                } = value.copied().unwrap_or_default();
            }
        }
    }
}

/// Sets column `c` of `rows` to `scale` times slot `slots[c]` of each group.
pub fn scatter<S: Simd, V: Vector<S>>(
    simd: S,
    panel: &[Split<V>],
    pitch: usize,
    slots: &[u32],
    scale: V::Element,
    mut rows: RowsMut<'_, V::Element>,
) {
    assert_eq!(rows.ncols(), slots.len());
    let (row_stride, column_stride) = (2 * rows.strides()[0], 2 * rows.strides()[1]);
    let to = rows.as_mut_ptr().cast::<V::Element>();
    let whole = rows.nrows() / V::LEN;

    let done = vectorize!(simd, {
        let scale = V::splat(simd, scale);
        if column_stride == 2 {
            for (index, group) in panel.chunks_exact(pitch).take(whole).enumerate() {
                for (run, slots) in slots.chunks_exact(V::LEN / 2).enumerate() {
                    let mut square = [scale; MAX_LANES];
                    for k in 0..V::LEN / 2 {
                        Split {
                            re: square[2 * k],
                            im: square[2 * k + 1],
                        } = group[slots[k] as usize].scale(scale);
                    }
                    transpose(&mut square);
                    for (lane, vector) in square[..V::LEN].iter().enumerate() {
                        let at = row_of::<S, V>(index, lane) * row_stride + (run * V::LEN) as isize;
                        // SAFETY: the row is in a whole group, and has a contiguous column for
                        // each of these slots.
                        unsafe { vector.write(to.offset(at)) };
                    }
                }
            }
            slots.len() / (V::LEN / 2) * (V::LEN / 2)
        } else if row_stride == 2 {
            for (column, &slot) in slots.iter().enumerate() {
                for index in 0..whole {
                    let at = column as isize * column_stride + (2 * index * V::LEN) as isize;
                    prefetch(
                        to.wrapping_offset(
                            at + LOOKAHEAD * column_stride + 2 * V::LEN as isize - 1,
                        ),
                    );
                    let Split { re, im } = panel[index * pitch + slot as usize].scale(scale);
                    let (first, second) = zip(re, im);
                    // SAFETY: the rows of a whole group are adjacent, and fill two vectors.
                    unsafe {
                        first.write(to.offset(at));
                        second.write(to.offset(at).add(V::LEN));
                    }
                }
            }
            slots.len()
        } else {
            0
        }
    });

    for (index, (mut rows, group)) in rows
        .axis_chunks_iter_mut(Axis(0), V::LEN)
        .zip(panel.chunks_exact(pitch))
        .enumerate()
    {
        let first = if index < whole { done } else { 0 };
        for (column, &slot) in slots.iter().enumerate().skip(first) {
            let Split { re, im } = &group[slot as usize];
            for lane in 0..V::LEN {
                if let Some(value) = rows.get_mut((member(lane, V::LEN, V::BLOCK), column)) {
                    *value = Complex::new(re[lane] * scale, im[lane] * scale);
                }
            }
        }
    }
}

#[inline(always)]
fn row_of<S: Simd, V: Vector<S>>(group: usize, lane: usize) -> isize {
    (group * V::LEN + member(lane, V::LEN, V::BLOCK)) as isize
}
