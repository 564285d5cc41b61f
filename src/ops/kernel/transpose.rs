//! Copies between matrices. A corner turn goes by squares that are transposed in registers.

use fearless_simd::prelude::*;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};

use super::vector::{MAX_LANES, Vector, transpose};
use crate::{Each, Real, Scalar};

/// The side of a tile. A tile of the input and one of the output fit in the first-level cache.
const TILE: usize = 32;

/// Copies between matrices of one shape and any layouts.
pub fn copy<T: Scalar>(input: ArrayView2<'_, T>, out: ArrayViewMut2<'_, T>) {
    let lines = Each::densest(out.shape(), out.strides());
    let (input, mut out) = (lines.as_rows(input), lines.as_rows(out));
    let is_turn = input.strides()[0] == 1 && input.strides()[1] != 1 && out.strides()[1] == 1;
    let is_aligned =
        input.as_ptr().cast::<f64>().is_aligned() && out.as_ptr().cast::<f64>().is_aligned();
    match size_of::<T>() {
        4 if is_turn => turn_as::<T, f32>(input, out),
        8 if is_turn && is_aligned => turn_as::<T, f64>(input, out),
        _ if is_turn => {
            let strips = out.axis_chunks_iter_mut(Axis(1), TILE);
            input
                .axis_chunks_iter(Axis(1), TILE)
                .zip(strips)
                .for_each(|(from, to)| copy_lines(from, to));
        }
        _ => copy_lines(input, out),
    }
}

fn copy_lines<T: Copy>(input: ArrayView2<'_, T>, mut out: ArrayViewMut2<'_, T>) {
    for (from, mut to) in input.outer_iter().zip(out.outer_iter_mut()) {
        match (from.as_slice(), to.as_slice_mut()) {
            (Some(from), Some(to)) => to.copy_from_slice(from),
            _ => to.assign(&from),
        }
    }
}

/// Moves each `T` as a real of its size, whose alignment the elements must have.
fn turn_as<T: Scalar, R: Real>(input: ArrayView2<'_, T>, mut out: ArrayViewMut2<'_, T>) {
    let (input, out) = (input.raw_view().cast::<R>(), out.raw_view_mut().cast::<R>());
    assert!(input.as_ptr().is_aligned() && out.as_ptr().is_aligned());
    // SAFETY: `cast` checked that the sizes are equal, the pointers are aligned, both types are
    // plain data, and the views last no longer than the ones that they stand for.
    let (input, out) = unsafe { (input.deref_into_view(), out.deref_into_view_mut()) };
    R::kernels().transpose(input, out);
}

#[inline(always)]
pub fn run<S: Simd, V: Vector<S>>(
    simd: S,
    input: ArrayView2<'_, V::Element>,
    mut out: ArrayViewMut2<'_, V::Element>,
) {
    assert_eq!(input.dim(), out.dim());
    assert_eq!((input.strides()[0], out.strides()[1]), (1, 1));
    let (rows, columns) = (out.nrows() / V::LEN * V::LEN, out.ncols() / V::LEN * V::LEN);
    let (from, from_pitch) = (input.as_ptr(), input.strides()[1]);
    let (to, to_pitch) = (out.as_mut_ptr(), out.strides()[0]);

    for top in (0..rows).step_by(TILE) {
        for left in (0..columns).step_by(V::LEN) {
            for row in (top..rows.min(top + TILE)).step_by(V::LEN) {
                let mut square = [V::constant(simd, 0.0); MAX_LANES];
                for (k, vector) in square[..V::LEN].iter_mut().enumerate() {
                    let at = (left + k) as isize * from_pitch + row as isize;
                    // SAFETY: the square is inside the input, whose columns are contiguous.
                    *vector = unsafe { V::read(simd, from.offset(at)) };
                }
                transpose(&mut square);
                for (k, vector) in square[..V::LEN].iter().enumerate() {
                    let at = (row + k) as isize * to_pitch + left as isize;
                    // SAFETY: the square is inside the output, whose rows are contiguous.
                    unsafe { vector.write(to.offset(at)) };
                }
            }
        }
    }
    for edge in [s![rows.., ..], s![..rows, columns..]] {
        out.slice_mut(edge).assign(&input.slice(edge));
    }
}
