//! Working memory kept by each thread, so that plans are shared freely and run without allocating.

use std::cell::RefCell;

use bytemuck::Pod;
use ndarray::ArrayViewMut2;

/// A cache line, which is also the widest SIMD vector.
const ALIGNMENT: usize = 64;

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

fn take(bytes: usize) -> Vec<u8> {
    let idle = IDLE.try_with(|idle| idle.borrow_mut().pop()).ok().flatten();
    idle.filter(|buffer| buffer.len() >= bytes)
        .unwrap_or_else(|| vec![0; bytes])
}

fn give_back(buffer: Vec<u8>) {
    // While a thread is exiting there is nowhere to keep it.
    let _ = IDLE.try_with(|idle| idle.borrow_mut().push(buffer));
}
