//! The lines that a thread is working on, and how they get in and out of its memory.
//!
//! A block is either *in lanes*, as a panel, or *in rows*, as a row-major matrix. A table of slots
//! says which: it is empty for a block in rows.

use bytemuck::cast_slice_mut;
use ndarray::{ArrayView2, ArrayViewMut2, Zip};

use crate::kernel::{self, Lookahead};
use crate::scalar::sealed::Precision;
use crate::{Each, Real, Scalar};

pub struct Block<'a, T> {
    /// The number of the first line, and how many there are.
    pub first: usize,
    pub lines: usize,
    /// The lines are in `front`. A step that cannot work in place writes to `back`, and flips.
    pub front: &'a mut [T],
    pub back: &'a mut [T],
    pub spare: &'a mut [T],
    pub ahead: Lookahead,
}

impl<T: Real> Block<'_, T> {
    pub fn flip(&mut self) {
        std::mem::swap(&mut self.front, &mut self.back);
    }

    /// The block in rows of `len` elements.
    pub fn rows<X: Scalar>(&mut self, len: usize) -> ArrayViewMut2<'_, X> {
        matrix(self.front, [self.lines, len])
    }

    /// Has `write` make rows of `new_len` elements from those of `len`.
    pub fn rewrite_rows<X: Scalar, Y: Scalar>(
        &mut self,
        [len, new_len]: [usize; 2],
        write: impl FnOnce(ArrayView2<'_, X>, ArrayViewMut2<'_, Y>),
    ) {
        let from = matrix(self.front, [self.lines, len]);
        write(from.view(), matrix(self.back, [self.lines, new_len]));
        self.flip();
    }

    /// The block in lanes, with `len` slots to a group.
    pub fn panel(&mut self, len: usize) -> &mut [T] {
        &mut self.front[..panel_len::<T>(self.lines, len)]
    }

    /// Has `write` make each group of `new_len` slots from one of `len`. It is given the group's
    /// number in the whole matrix, both groups, the spare memory and the lookahead.
    pub fn rewrite_groups(
        &mut self,
        [len, new_len]: [usize; 2],
        mut write: impl FnMut(usize, &[T], &mut [T], &mut [T], &mut Lookahead),
    ) {
        let from = self.front[..panel_len::<T>(self.lines, len)].chunks_exact(pitch::<T>(len));
        let groups = from.zip(self.back.chunks_exact_mut(pitch::<T>(new_len)));
        for (index, (from, to)) in (self.first / T::kernels().lanes()..).zip(groups) {
            write(index, from, to, self.spare, &mut self.ahead);
        }
        self.flip();
    }
}

/// The reals in a group of `len` slots.
pub fn pitch<T: Real>(len: usize) -> usize {
    2 * T::kernels().lanes() * len
}

/// The reals in the groups that hold so many lines.
pub fn panel_len<T: Real>(lines: usize, len: usize) -> usize {
    lines.div_ceil(T::kernels().lanes()) * pitch::<T>(len)
}

/// The start of `memory` as a row-major matrix.
pub fn matrix<X: Scalar, T: Real>(memory: &mut [T], shape: [usize; 2]) -> ArrayViewMut2<'_, X> {
    let reals = shape[0] * shape[1] * (size_of::<X>() / size_of::<T>());
    ArrayViewMut2::from_shape(shape, cast_slice_mut(&mut memory[..reals]))
        .expect("the length is the shape's")
}

/// Puts `lines` in `memory`. Only complex lines go into lanes.
pub fn load<X: Scalar>(lines: ArrayView2<'_, X>, slots: &[u32], memory: &mut [X::Real]) {
    if slots.is_empty() {
        return kernel::copy(lines, matrix(memory, lines.dim().into()));
    }
    let pitch = pitch::<X::Real>(slots.len());
    X::Real::kernels().gather(lines.into(), slots, pitch, memory);
}

/// Takes `lines` out of `memory`. The `scale` applies only to a block in lanes.
pub fn store<X: Scalar>(
    memory: &mut [X::Real],
    slots: &[u32],
    scale: X::Real,
    lines: ArrayViewMut2<'_, X>,
) {
    if slots.is_empty() {
        return kernel::copy(matrix(memory, lines.dim().into()).view(), lines);
    }
    let pitch = pitch::<X::Real>(slots.len());
    X::Real::kernels().scatter(memory, pitch, slots, scale, lines.into());
}

/// Fills a block from lines of the input, given its table of slots.
pub type Loader<I, T> = Box<dyn Fn(ArrayView2<'_, I>, &[u32], &mut Block<'_, T>) + Send + Sync>;

pub fn copying<X: Scalar>() -> Loader<X, X::Real> {
    Box::new(|lines, slots, block| load(lines, slots, block.front))
}

pub fn converting<I: Copy, X: Scalar>(
    convert: impl Fn(I) -> X + Send + Sync + 'static,
) -> Loader<I, X::Real> {
    Box::new(move |lines, slots, block| {
        // The converted samples keep the input's layout, so that the loop can be vectorised.
        let dense = Each::densest(lines.shape(), lines.strides());
        let mut converted = matrix::<X, _>(block.back, dense.orient(lines.dim().into()));
        Zip::from(&mut converted)
            .and(dense.as_rows(lines))
            .for_each(|to, &from| *to = convert(from));
        if slots.is_empty() && dense == Each::Row {
            block.flip();
        } else {
            load(dense.as_rows(converted.view()), slots, block.front);
        }
    })
}
