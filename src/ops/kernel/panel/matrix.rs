//! Views of real or complex matrices, with only the precision left in their type.

use std::marker::PhantomData;
use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2};

use crate::Scalar;
use crate::kernel::cache::Region;

/// Where the elements of a matrix are. Strides are in reals.
#[derive(Clone, Copy)]
pub(super) struct MatrixLayout {
    pub rows: usize,
    pub columns: usize,
    pub row_stride: isize,
    pub column_stride: isize,
    pub is_complex: bool,
}

impl MatrixLayout {
    fn new<X: Scalar>((rows, columns): (usize, usize), strides: &[isize]) -> Self {
        let parts = 1 + isize::from(X::IS_COMPLEX);
        Self {
            rows,
            columns,
            row_stride: parts * strides[0],
            column_stride: parts * strides[1],
            is_complex: X::IS_COMPLEX,
        }
    }

    fn parts(&self) -> usize {
        1 + usize::from(self.is_complex)
    }

    pub fn has_contiguous_rows(&self) -> bool {
        self.column_stride == self.parts() as isize
    }

    pub fn has_contiguous_columns(&self) -> bool {
        self.row_stride == self.parts() as isize
    }

    /// Those of `rows` that exist, and the offset of the first.
    fn slice(self, rows: Range<usize>) -> (Self, isize) {
        let offset = rows.start as isize * self.row_stride;
        let rows = rows.end.min(self.rows).saturating_sub(rows.start);
        (Self { rows, ..self }, offset)
    }
}

/// A matrix to gather from.
#[derive(Clone, Copy)]
pub struct GatherSource<'a, T> {
    pub(super) origin: *const T,
    pub(super) layout: MatrixLayout,
    borrow: PhantomData<&'a T>,
}

impl<'a, X: Scalar> From<ArrayView2<'a, X>> for GatherSource<'a, X::Real> {
    fn from(view: ArrayView2<'a, X>) -> Self {
        Self {
            origin: view.as_ptr().cast(),
            layout: MatrixLayout::new::<X>(view.dim(), view.strides()),
            borrow: PhantomData,
        }
    }
}

impl<T> GatherSource<'_, T> {
    /// Those of `rows` that exist.
    pub(super) fn slice(self, rows: Range<usize>) -> Self {
        let (layout, offset) = self.layout.slice(rows);
        Self {
            origin: self.origin.wrapping_offset(offset),
            layout,
            ..self
        }
    }

    pub(super) fn region(&self) -> Region {
        let layout = &self.layout;
        let bytes = |stride: isize| stride * size_of::<T>() as isize;
        Region::of_matrix(
            self.origin.cast(),
            layout.parts() * size_of::<T>(),
            [layout.rows, layout.columns],
            [layout.row_stride, layout.column_stride].map(bytes),
        )
    }
}

/// A matrix to scatter to.
pub struct ScatterTarget<'a, T> {
    pub(super) origin: *mut T,
    pub(super) layout: MatrixLayout,
    borrow: PhantomData<&'a mut T>,
}

impl<'a, X: Scalar> From<ArrayViewMut2<'a, X>> for ScatterTarget<'a, X::Real> {
    fn from(mut view: ArrayViewMut2<'a, X>) -> Self {
        Self {
            origin: view.as_mut_ptr().cast(),
            layout: MatrixLayout::new::<X>(view.dim(), view.strides()),
            borrow: PhantomData,
        }
    }
}

impl<T> ScatterTarget<'_, T> {
    /// Those of `rows` that exist.
    pub(super) fn slice(&mut self, rows: Range<usize>) -> ScatterTarget<'_, T> {
        let (layout, offset) = self.layout.slice(rows);
        ScatterTarget {
            origin: self.origin.wrapping_offset(offset),
            layout,
            borrow: PhantomData,
        }
    }

    pub(super) fn as_source(&self) -> GatherSource<'_, T> {
        GatherSource {
            origin: self.origin,
            layout: self.layout,
            borrow: PhantomData,
        }
    }
}
