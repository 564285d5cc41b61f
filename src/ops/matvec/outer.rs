//! Products of every element of one array with every element of another.

use ndarray::{ArrayRef, ArrayRef1, ArrayRef2, ArrayViewMut1, s};
use sigprof_core::scope;

use crate::elementwise::walk;
use crate::error::ShapeCheck;
use crate::lines::as_matrix;
use crate::scalar::conjugate;
use crate::{Each, Error, Scalar, VectorOrMatrix, parallel, scratch, svmul, vmmul};

/// `out[i, j] = alpha * a[i] * conj(b[j])`.
///
/// # Errors
/// If `out` does not have a row for each element of `a` and a column for each element of `b`.
///
/// ```
/// use sigprof::{ndarray::{Array2, array}, ops};
///
/// let mut out = Array2::zeros((2, 3));
/// ops::outer(1.0, &array![1.0, 10.0], &array![1.0, 2.0, 3.0], &mut out)?;
/// assert_eq!(out, array![[1.0, 2.0, 3.0], [10.0, 20.0, 30.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn outer<T: Scalar>(
    alpha: T,
    a: &ArrayRef1<T>,
    b: &ArrayRef1<T>,
    out: &mut ArrayRef2<T>,
) -> Result<(), Error> {
    let shape = [a.len(), b.len()];
    ShapeCheck::new("outer", "a product", &shape).matches("out", out.shape())?;
    scope!(
        "outer",
        category = Matvec,
        shape = ("{} {} {}", T::LETTER, a.len(), b.len()),
        ops = 2 * out.len() * T::MUL_OPS + if T::IS_COMPLEX { b.len() } else { 0 },
        bytes = (a.len() + b.len() + out.len()) * size_of::<T>()
    );
    scratch::with(b.len(), |row| {
        let mut row = ArrayViewMut1::from(row);
        walk::map(b, &mut row, T::MUL_OPS, |b| alpha * conjugate(b));
        vmmul(
            Each::Column,
            a,
            &row.broadcast(shape).expect("a row repeats to any height"),
            out,
        )
    })
}

/// The Kronecker product: block `(i, j)` of `out` is `alpha * a[i, j] * b`.
///
/// For two vectors, as in VSIPL++, `a` is a row and `b` a column: `out[i, j] = alpha * b[i] * a[j]`.
///
/// # Errors
/// If `out` does not have the product's shape.
///
/// ```
/// use sigprof::{ndarray::{Array2, array}, ops};
///
/// let mut out = Array2::zeros((1, 4));
/// ops::kron(1.0, &array![[1.0, 10.0]], &array![[1.0, 2.0]], &mut out)?;
/// assert_eq!(out, array![[1.0, 2.0, 10.0, 20.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn kron<T: Scalar, D: VectorOrMatrix>(
    alpha: T,
    a: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
    out: &mut ArrayRef2<T>,
) -> Result<(), Error> {
    let lines = if b.ndim() == 1 {
        Each::Column
    } else {
        Each::Row
    };
    let (a, b) = (as_matrix(a.view()), lines.as_rows(as_matrix(b.view())));
    let (height, width) = b.dim();
    let shape = [
        a.nrows().saturating_mul(height),
        a.ncols().saturating_mul(width),
    ];
    ShapeCheck::new("kron", "a product", &shape).matches("out", out.shape())?;
    let ops = 2 * out.len() * T::MUL_OPS;
    let bytes = (a.len() + b.len() + out.len()) * size_of::<T>();
    scope!(
        "kron",
        category = Matvec,
        shape = (
            "{} {}x{} {}x{}",
            T::LETTER,
            a.nrows(),
            a.ncols(),
            height,
            width
        ),
        ops = ops,
        bytes = bytes
    );
    parallel::for_each_chunk(out.view_mut(), 1, ops + bytes, |row, mut out| {
        let (a, b) = (a.row(row / height), b.row(row % height));
        // Whichever is longer is the vector, so that there are few calls.
        let done = if width >= a.len() {
            a.indexed_iter().try_for_each(|(j, &a)| {
                let block = s![0, j * width..(j + 1) * width];
                svmul(alpha * a, &b, &mut out.slice_mut(block))
            })
        } else {
            b.indexed_iter()
                .try_for_each(|(j, &b)| svmul(alpha * b, &a, &mut out.slice_mut(s![0, j..;width])))
        };
        done.expect("the shapes were checked");
    });
    Ok(())
}
