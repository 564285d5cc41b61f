//! The general matrix product and sum.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayRef2, ArrayView2};
use sigprof_core::scope;

use super::dot::dot_ops;
use super::thin::{self, THIN};
use crate::elementwise::walk;
use crate::error::ShapeCheck;
use crate::scalar::conjugate;
use crate::{Error, Scalar, event, parallel, scratch};

/// What is done to a matrix before [`gemp`] or [`gems`] uses it.
///
/// ```
/// use sigprof::ndarray::{Array2, array};
/// use sigprof::ops::{self, MatOp};
///
/// let mut out = Array2::zeros((2, 1));
/// ops::gems(1.0, &array![[1.0, 2.0]], MatOp::Transpose, 0.0, &mut out)?;
/// assert_eq!(out, array![[1.0], [2.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatOp {
    /// Nothing.
    Plain,
    /// It is transposed.
    Transpose,
    /// Its elements are conjugated.
    Conjugate,
    /// It is transposed and its elements are conjugated.
    Hermitian,
}

/// A matrix that has been transposed if need be, but not yet conjugated.
pub(super) struct Operand<'a, T> {
    pub view: ArrayView2<'a, T>,
    pub conjugate: bool,
}

impl<'a, T: Scalar> Operand<'a, T> {
    fn new(matrix: &'a ArrayRef2<T>, op: MatOp) -> Self {
        let transpose = matches!(op, MatOp::Transpose | MatOp::Hermitian);
        Self {
            view: if transpose { matrix.t() } else { matrix.view() },
            conjugate: T::IS_COMPLEX && matches!(op, MatOp::Conjugate | MatOp::Hermitian),
        }
    }

    pub fn turned(self) -> Self {
        let view = self.view.reversed_axes();
        Self { view, ..self }
    }

    pub fn reborrow(&self) -> Operand<'_, T> {
        let (view, conjugate) = (self.view.view(), self.conjugate);
        Operand { view, conjugate }
    }

    fn ops(&self) -> usize {
        if self.conjugate { self.view.len() } else { 0 }
    }

    fn with_values(&self, work: impl FnOnce(ArrayView2<'_, T>)) {
        if !self.conjugate {
            return work(self.view);
        }
        scratch::with_matrix(self.view.dim().into(), |mut values| {
            walk::map(&self.view, &mut values, 1, conjugate);
            work(values.view());
        });
    }
}

/// `c = alpha * op_a(a) · op_b(b) + beta * c`, a matrix product. If `beta` is 0, `c` is not read.
///
/// If any of the three dimensions is 8 or less, it reads the matrices once and does not allocate.
/// Otherwise its working memory is allocated on each call.
///
/// # Errors
/// If the shapes, after `op_a` and `op_b`, do not make a product of the shape of `c`.
///
/// ```
/// use sigprof::ndarray::array;
/// use sigprof::ops::{self, MatOp};
///
/// let (row, mut c) = (array![[1.0, 2.0]], array![[100.0]]);
/// ops::gemp(2.0, &row, MatOp::Plain, &row, MatOp::Transpose, 1.0, &mut c)?;
/// assert_eq!(c, array![[110.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
#[doc(alias = "gemm", alias = "prod")]
pub fn gemp<T: Scalar>(
    alpha: T,
    a: &ArrayRef2<T>,
    op_a: MatOp,
    b: &ArrayRef2<T>,
    op_b: MatOp,
    beta: T,
    c: &mut ArrayRef2<T>,
) -> Result<(), Error> {
    let (a, b) = (Operand::new(a, op_a), Operand::new(b, op_b));
    let ((rows, inner), columns) = (a.view.dim(), b.view.ncols());
    ShapeCheck::new("gemp", "`op_a(a)`", a.view.shape())
        .needs("op_b(b)", b.view.shape(), &[inner, columns])?
        .needs("c", c.shape(), &[rows, columns])?;
    let ops = c.len() * (dot_ops::<T>(inner) + 2 * T::MUL_OPS + T::ADD_OPS) + a.ops() + b.ops();
    scope!(
        "gemp",
        category = Matvec,
        shape = ("{} {}x{} {}x{}", T::LETTER, rows, inner, inner, columns),
        ops = ops,
        bytes = (a.view.len() + b.view.len() + 2 * c.len()) * size_of::<T>()
    );
    if c.is_empty() {
        return Ok(());
    }
    if rows.min(inner).min(columns) <= THIN {
        thin::multiply(
            [alpha, beta],
            [a.reborrow(), b.reborrow()],
            c.view_mut(),
            ops,
        );
        return Ok(());
    }
    // Each part packs all of `b`, which takes many rows to repay.
    const MIN_ROWS: usize = 64;
    a.with_values(|a| {
        b.with_values(|b| {
            parallel::for_each_part((a, c.view_mut()), MIN_ROWS, ops, |(a, mut c)| {
                general_mat_mul(alpha, &a, &b, beta, &mut c);
            });
        });
    });
    Ok(())
}

/// `c = alpha * op(a) + beta * c`. If `beta` is 0, `c` is not read.
///
/// # Errors
/// If `op(a)` and `c` differ in shape.
///
/// ```
/// use sigprof::ndarray::array;
/// use sigprof::ops::{self, MatOp};
///
/// let mut average = array![[8.0, 0.0]];
/// ops::gems(0.25, &array![[4.0, 4.0]], MatOp::Plain, 0.75, &mut average)?;
/// assert_eq!(average, array![[7.0, 1.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn gems<T: Scalar>(
    alpha: T,
    a: &ArrayRef2<T>,
    op: MatOp,
    beta: T,
    c: &mut ArrayRef2<T>,
) -> Result<(), Error> {
    let a = Operand::new(a, op);
    ShapeCheck::new("gems", "`op(a)`", a.view.shape()).matches("c", c.shape())?;
    let element_ops = 2 * T::MUL_OPS + T::ADD_OPS;
    let ops = c.len() * element_ops + a.ops();
    let _scope = event::gems(T::LETTER, c.shape(), ops, 3 * c.len() * size_of::<T>());
    walk::zip::<T, T, T, _>(None, Some(&a.view), c, element_ops, |_, values, c| {
        for (c, &value) in c.iter_mut().zip(values.unwrap_or_default()) {
            let term = alpha * if a.conjugate { conjugate(value) } else { value };
            *c = term + scaled(beta, *c);
        }
    });
    Ok(())
}

/// `beta * value`, but 0 for a `beta` of 0 even if `value` is NaN.
#[inline]
pub(super) fn scaled<T: Scalar>(beta: T, value: T) -> T {
    if beta.is_zero() { beta } else { beta * value }
}
