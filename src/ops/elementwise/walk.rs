//! Feeds arrays of any layout to a loop that takes slices.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use ndarray::{
    ArrayRef, ArrayView, ArrayView1, ArrayViewD, ArrayViewMut1, ArrayViewMutD, Axis, Dimension,
    aview1, s,
};

use crate::kernel::{Binary, Operands, Unary};
use crate::scalar::sealed::Precision;
use crate::{Scalar, parallel};

/// The elements of a strided line are copied to the stack this many at a time.
pub const STAGE: usize = 128;

/// Below this cost, a few microseconds, the time taken to look at layouts and threads would show.
const BRIEF_COST: usize = 1 << 18;

/// An element that can be staged and shared among threads.
pub trait Plain: Pod + Send + Sync {}

impl<T: Pod + Send + Sync> Plain for T {}

/// A loop over slices of one length. An input that was not given is `None`.
type Kernel<'k, A, B, O> = dyn Fn(Option<&[A]>, Option<&[B]>, &mut [O]) + Sync + 'k;

/// Runs `kernel` over matching pieces of arrays of one shape. `ops` is its cost for each element.
#[inline]
pub fn zip<A: Plain, B: Plain, O: Plain, D: Dimension>(
    a: Option<&ArrayRef<A, D>>,
    b: Option<&ArrayRef<B, D>>,
    out: &mut ArrayRef<O, D>,
    ops: usize,
    kernel: impl Fn(Option<&[A]>, Option<&[B]>, &mut [O]) + Sync,
) {
    let cost = out.len() * (ops + size_of::<B>() + size_of::<O>());
    if cost < BRIEF_COST
        && let (Some(a), Some(b)) = (standard_slice(a), standard_slice(b))
        && let Some(out) = out.as_slice_mut()
    {
        return kernel(a, b, out);
    }
    zip_in_parts(a, b, out, cost, &kernel);
}

/// It is out of line, so that a brief operation does not pay for its registers and its stack.
#[inline(never)]
fn zip_in_parts<A: Plain, B: Plain, O: Plain, D: Dimension>(
    a: Option<&ArrayRef<A, D>>,
    b: Option<&ArrayRef<B, D>>,
    out: &mut ArrayRef<O, D>,
    cost: usize,
    kernel: &Kernel<'_, A, B, O>,
) {
    if let (Some(a), Some(b)) = (slice_like(a, out.strides()), slice_like(b, out.strides()))
        && let Some(out) = out.as_slice_memory_order_mut()
    {
        return parallel::for_each_part(((a, b), out), STAGE, cost, |((a, b), out)| {
            kernel(a, b, out)
        });
    }
    let (a, b) = (
        a.map(|a| a.view().into_dyn()),
        b.map(|b| b.view().into_dyn()),
    );
    zip_strided(a, b, out.view_mut().into_dyn(), cost, kernel);
}

/// Sets each element of `out` to a function of the same element of `input`.
pub fn map<T: Plain, O: Plain, D: Dimension>(
    input: &ArrayRef<T, D>,
    out: &mut ArrayRef<O, D>,
    ops: usize,
    function: impl Fn(T) -> O + Sync,
) {
    zip::<T, T, O, D>(None, Some(input), out, ops, |_, input, out| {
        for (out, &value) in out.iter_mut().zip(input.unwrap_or_default()) {
            *out = function(value);
        }
    });
}

/// The elements of an optional array, if it is contiguous and row-major.
#[inline]
pub fn standard_slice<T, D: Dimension>(array: Option<&ArrayRef<T, D>>) -> Option<Option<&[T]>> {
    array.map_or(Some(None), |array| array.as_slice().map(Some))
}

/// The elements of an optional array in memory order, if it is contiguous with these strides.
#[inline]
fn slice_like<'a, T, D: Dimension>(
    array: Option<&'a ArrayRef<T, D>>,
    strides: &[isize],
) -> Option<Option<&'a [T]>> {
    let Some(array) = array else {
        return Some(None);
    };
    array
        .as_slice_memory_order()
        .filter(|_| array.strides() == strides)
        .map(Some)
}

fn zip_strided<A: Plain, B: Plain, O: Plain>(
    a: Option<ArrayViewD<'_, A>>,
    b: Option<ArrayViewD<'_, B>>,
    out: ArrayViewMutD<'_, O>,
    cost: usize,
    kernel: &Kernel<'_, A, B, O>,
) {
    if out.is_empty() {
        return;
    }
    // The output's densest axis goes last, so that parts are cut across it.
    let last = out.ndim() - 1;
    let densest = (0..=last)
        .min_by_key(|&axis| (out.shape()[axis] == 1, out.strides()[axis].unsigned_abs()))
        .unwrap_or(last);
    let (mut a, mut b, mut out) = (a, b, out);
    a.iter_mut().for_each(|a| a.swap_axes(densest, last));
    b.iter_mut().for_each(|b| b.swap_axes(densest, last));
    out.swap_axes(densest, last);

    parallel::for_each_part(((a, b), out), 1, cost, |((a, b), mut out)| {
        let (mut a, mut b) = (lines(a.as_ref()), lines(b.as_ref()));
        for out in out.lanes_mut(Axis(last)) {
            zip_line(a.next(), b.next(), out, kernel);
        }
    });
}

fn lines<'a, T, D: Dimension>(
    array: Option<&'a ArrayView<'_, T, D>>,
) -> impl Iterator<Item = ArrayView1<'a, T>> {
    array.into_iter().flat_map(|array| array.rows())
}

fn zip_line<A: Plain, B: Plain, O: Plain>(
    a: Option<ArrayView1<'_, A>>,
    b: Option<ArrayView1<'_, B>>,
    mut out: ArrayViewMut1<'_, O>,
    kernel: &Kernel<'_, A, B, O>,
) {
    if let (Some(a), Some(b)) = (
        slice_like(a.as_deref(), &[1]),
        slice_like(b.as_deref(), &[1]),
    ) && let Some(out) = out.as_slice_mut()
    {
        return kernel(a, b, out);
    }
    let mut stages = (
        [A::zeroed(); STAGE],
        [B::zeroed(); STAGE],
        [O::zeroed(); STAGE],
    );
    for (index, mut out) in out.axis_chunks_iter_mut(Axis(0), STAGE).enumerate() {
        let piece = s![index * STAGE..index * STAGE + out.len()];
        let a = a.map(|a| contiguous(a.slice_move(piece), &mut stages.0));
        let b = b.map(|b| contiguous(b.slice_move(piece), &mut stages.1));
        if let Some(out) = out.as_slice_mut() {
            kernel(a, b, out);
        } else {
            let staged = stage(out.view(), &mut stages.2);
            kernel(a, b, staged);
            out.assign(&aview1(staged));
        }
    }
}

/// The elements of `piece` as a slice: its own if it is one, or else a copy in `buffer`.
pub fn contiguous<'a, 'b: 'a, T: Copy>(piece: ArrayView1<'b, T>, buffer: &'a mut [T]) -> &'a [T] {
    piece.to_slice().unwrap_or_else(|| stage(piece, buffer))
}

fn stage<'a, T: Copy>(piece: ArrayView1<'_, T>, buffer: &'a mut [T]) -> &'a mut [T] {
    let staged = &mut buffer[..piece.len()];
    ArrayViewMut1::from(&mut *staged).assign(&piece);
    staged
}

/// Runs a SIMD loop on one array. An `input` of `None` stands for `out`.
#[inline]
pub fn unary<T: Scalar, O: Scalar, D: Dimension>(
    op: Unary<T::Real>,
    input: Option<&ArrayRef<T, D>>,
    out: &mut ArrayRef<O, D>,
) {
    let (kernels, whole_bytes) = (T::Real::kernels(), out.len() * size_of::<O>());
    zip::<T, T, O, D>(None, input, out, T::MUL_OPS, move |_, input, out| {
        let (a, b, out) = (&[], input.map(cast_slice), cast_slice_mut(out));
        kernels.apply_unary(
            op,
            &mut Operands {
                a,
                b,
                out,
                whole_bytes,
            },
        );
    });
}

/// Runs a SIMD loop on two arrays. A `b` of `None` stands for `out`.
#[inline]
pub fn binary<A: Scalar, T: Scalar, D: Dimension>(
    op: Binary,
    a: &ArrayRef<A, D>,
    b: Option<&ArrayRef<T, D>>,
    out: &mut ArrayRef<T, D>,
) {
    let (kernels, whole_bytes) = (T::Real::kernels(), out.len() * size_of::<T>());
    zip(Some(a), b, out, T::MUL_OPS, move |a, b, out| {
        let a = cast_slice(a.unwrap_or_default());
        let (b, out) = (b.map(cast_slice), cast_slice_mut(out));
        kernels.apply_binary(
            op,
            &mut Operands {
                a,
                b,
                out,
                whole_bytes,
            },
        );
    });
}
