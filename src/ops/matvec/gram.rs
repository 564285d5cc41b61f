//! A product of a few long rows by a few long columns, such as a covariance.

use std::ops::{Add, Range};

use bytemuck::cast_slice;
use ndarray::{ArrayView2, ArrayViewMut2, s};

use super::dot::dot_ops;
use super::general::{Operand, scaled};
use super::thin::{THIN, conjugate_if, with_contiguous_rows};
use crate::kernel::{Dots, Lookahead, Region};
use crate::scalar::from_complex;
use crate::scalar::sealed::Precision;
use crate::{Scalar, event, parallel};

/// The piece of each line that is read at a time. Those of all the lines, and the next ones, fit the
/// second-level cache.
const PIECE_BYTES: usize = 8 << 10;

/// `c = alpha * a · b + beta * c`, for a `c` of at most [`THIN`] rows and columns.
pub fn multiply<T: Scalar>(
    [alpha, beta]: [T; 2],
    [a, b]: [Operand<'_, T>; 2],
    mut c: ArrayViewMut2<'_, T>,
    cost: usize,
) {
    let (rows, columns) = (a.view, b.view.reversed_axes());
    let is_symmetric = std::ptr::eq(rows.as_ptr(), columns.as_ptr())
        && (rows.dim(), rows.strides()) == (columns.dim(), columns.strides());
    let product = Product {
        rows,
        columns,
        is_symmetric,
        conjugate: a.conjugate != b.conjugate,
    };
    // The whole product is counted, so half of it has a row that says what was really done.
    let _scope = is_symmetric.then(|| {
        let shape @ [dots, len] = [rows.nrows() * (rows.nrows() + 1) / 2, rows.ncols()];
        event::dot(
            T::LETTER,
            &shape,
            dots * dot_ops::<T>(len),
            rows.len() * size_of::<T>(),
        )
    });

    let Sums(sums) = parallel::sum_parts(0..rows.ncols(), cost / 4, |terms| product.sum(terms));
    for ((row, column), out) in c.indexed_iter_mut() {
        let sum = match is_symmetric && column < row {
            true => conjugate_if(product.conjugate, sums[column][row]),
            false => sums[row][column],
        };
        *out = alpha * conjugate_if(a.conjugate, sum) + scaled(beta, *out);
    }
}

struct Product<'a, T> {
    rows: ArrayView2<'a, T>,
    /// The columns of the second matrix, as rows.
    columns: ArrayView2<'a, T>,
    /// Whether they are the same, so that the sums below the diagonal follow from those above it.
    is_symmetric: bool,
    /// Whether the columns are conjugated.
    conjugate: bool,
}

impl<T: Scalar> Product<'_, T> {
    fn sum(&self, terms: Range<usize>) -> Sums<T> {
        let (mut sums, piece) = (
            Sums([[T::zero(); THIN]; THIN]),
            PIECE_BYTES / size_of::<T>(),
        );
        for start in terms.clone().step_by(piece) {
            let end = terms.end.min(start + piece);
            let next = s![.., end..self.rows.ncols().min(end + piece)];
            let next = [self.rows, self.columns].map(|lines| Region::of_view(lines.slice(next)));
            let next = next.into_iter().take(2 - usize::from(self.is_symmetric));
            let vectors = (end - start) * T::ADD_OPS / T::Real::kernels().lanes();
            let ahead = &mut Lookahead::new(next, self.pairs().count() * vectors * 2 * T::ADD_OPS);

            with_contiguous_rows(self.rows.slice(s![.., start..end]), |rows| {
                if self.is_symmetric {
                    return self.add_piece(&rows, &rows, &mut sums, ahead);
                }
                with_contiguous_rows(self.columns.slice(s![.., start..end]), |columns| {
                    self.add_piece(&rows, &columns, &mut sums, ahead);
                });
            });
        }
        sums
    }

    /// The first row and column of each two by two of the sums that are needed.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows.nrows()).step_by(2).flat_map(|row| {
            let first = if self.is_symmetric { row } else { 0 };
            (first..self.columns.nrows())
                .step_by(2)
                .map(move |column| (row, column))
        })
    }

    fn add_piece(
        &self,
        rows: &[&[T]],
        columns: &[&[T]],
        sums: &mut Sums<T>,
        ahead: &mut Lookahead,
    ) {
        // An odd line out is paired with itself.
        let two = |first: usize, count: usize| [first, (first + 1).min(count - 1)];
        for (row, column) in self.pairs() {
            let dots = Dots {
                a: two(row, self.rows.nrows()).map(|row| cast_slice(rows[row])),
                b: two(column, self.columns.nrows()).map(|column| cast_slice(columns[column])),
                is_complex: T::IS_COMPLEX,
                conjugate: self.conjugate,
            };
            for (sums, dots) in sums.0[row..]
                .iter_mut()
                .zip(T::Real::kernels().four_dots(&dots, ahead))
            {
                for (sum, dot) in sums[column..].iter_mut().zip(dots) {
                    *sum += from_complex::<T>(dot);
                }
            }
        }
    }
}

struct Sums<T>([[T; THIN]; THIN]);

impl<T: Scalar> Add for Sums<T> {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        for (sum, &part) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
        {
            *sum += part;
        }
        self
    }
}
