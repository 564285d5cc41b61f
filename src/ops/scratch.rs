//! Working memory kept by each thread, so that plans are shared freely and run without allocating.

use std::cell::RefCell;

use bytemuck::Pod;
use ndarray::{ArrayView2, ArrayViewMut2};

use crate::{Scalar, kernel};

/// A cache line, which is also the widest SIMD vector.
pub(super) const ALIGNMENT: usize = 64;

thread_local! {
    /// A stack, because operations nest.
    static IDLE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Lends `work` an aligned slice of `len` elements, which hold whatever their last user left.
#[inline(always)]
pub(super) fn with<T: Pod, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    let bytes = len * size_of::<T>();
    let mut buffer = take(bytes + ALIGNMENT);
    let start = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    let result = work(bytemuck::cast_slice_mut(&mut buffer[start..][..bytes]));
    give_back(buffer);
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

fn take(bytes: usize) -> Vec<u8> {
    let idle = IDLE.try_with(|idle| idle.borrow_mut().pop()).ok().flatten();
    idle.filter(|buffer| buffer.len() >= bytes)
        .unwrap_or_else(|| vec![0; bytes])
}

fn give_back(buffer: Vec<u8>) {
    // While a thread is exiting there is nowhere to keep it.
    let _ = IDLE.try_with(|idle| idle.borrow_mut().push(buffer));
}
