//! Working memory kept by each thread, so that plans are shared freely and run without allocating.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use ndarray::{ArrayView2, ArrayViewMut2};

use crate::{Scalar, kernel};

/// A cache line, which is also the widest SIMD vector.
const ALIGNMENT: usize = 64;

/// Elements that start on a cache line.
pub struct Aligned<T> {
    memory: Vec<T>,
    start: usize,
}

impl<T: Pod> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        let mut memory = vec![T::zeroed(); len + ALIGNMENT / size_of::<T>()];
        let start = memory.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<T>();
        memory.truncate(start + len);
        Self { memory, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.memory[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.memory[self.start..]
    }
}

/// The buffers that are not in use are a stack, because operations nest.
struct Buffer {
    bytes: Aligned<u8>,
    below: Option<Box<Buffer>>,
}

thread_local! {
    static IDLE: Cell<Option<Box<Buffer>>> = const { Cell::new(None) };
}

/// Lends `work` an aligned slice of `len` elements, which hold whatever their last user left.
#[inline(always)]
pub(super) fn with<T: Pod, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    let bytes = len * size_of::<T>();
    let mut buffer = match pop() {
        Some(buffer) if buffer.bytes.len() >= bytes => buffer,
        too_small => replace(too_small, bytes),
    };
    let result = work(bytemuck::cast_slice_mut(&mut buffer.bytes[..bytes]));
    push(buffer);
    result
}

/// Like [`with`], for a row-major matrix.
pub(super) fn with_matrix<T: Pod, R>(
    shape: [usize; 2],
    work: impl FnOnce(ArrayViewMut2<'_, T>) -> R,
) -> R {
    with(shape[0] * shape[1], |elements| {
        work(ArrayViewMut2::from_shape(shape, elements).expect("the length is the shape's"))
    })
}

pub(super) fn has_contiguous_rows<T>(matrix: ArrayView2<'_, T>) -> bool {
    matrix.ncols() < 2 || matrix.strides()[1] == 1
}

/// Lets `work` read `matrix` as one with contiguous rows.
pub(super) fn with_contiguous_rows<T: Scalar>(
    matrix: ArrayView2<'_, T>,
    work: impl FnOnce(ArrayView2<'_, T>),
) {
    if has_contiguous_rows(matrix) {
        return work(matrix);
    }
    with_matrix(matrix.dim().into(), |mut copy| {
        kernel::copy(matrix, copy.view_mut());
        work(copy.view());
    });
}

/// Lets `work` change `matrix` as one with contiguous rows. It has its values only if `is_read`.
pub(super) fn with_contiguous_rows_mut<T: Scalar>(
    matrix: ArrayViewMut2<'_, T>,
    is_read: bool,
    work: impl FnOnce(ArrayViewMut2<'_, T>),
) {
    if has_contiguous_rows(matrix.view()) {
        return work(matrix);
    }
    with_matrix(matrix.dim().into(), |mut copy| {
        if is_read {
            kernel::copy(matrix.view(), copy.view_mut());
        }
        work(copy.view_mut());
        kernel::copy(copy.view(), matrix);
    });
}

#[inline]
fn pop() -> Option<Box<Buffer>> {
    let pop = |idle: &Cell<Option<Box<Buffer>>>| {
        let mut top = idle.take()?;
        idle.set(top.below.take());
        Some(top)
    };
    IDLE.try_with(pop).ok()?
}

#[inline]
fn push(mut buffer: Box<Buffer>) {
    // While a thread is exiting there is nowhere to keep it.
    let _ = IDLE.try_with(|idle| {
        buffer.below = idle.take();
        idle.set(Some(buffer));
    });
}

#[cold]
fn replace(too_small: Option<Box<Buffer>>, bytes: usize) -> Box<Buffer> {
    drop(too_small);
    let (bytes, below) = (Aligned::zeros(bytes), None);
    Box::new(Buffer { bytes, below })
}
