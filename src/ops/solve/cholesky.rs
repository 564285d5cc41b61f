//! The Cholesky factorisation.

use std::marker::PhantomData;

use ndarray::{ArrayRef, ArrayRef2};
use sigprof_core::scope;

use super::{check_sides, dense, load, multiply_adds, parts, rounding_level, scale, solve_widened};
use crate::error::ShapeCheck;
use crate::{Error, Scalar, VectorOrMatrix};

/// The factorisation `a = L Lᴴ` of a Hermitian, positive definite matrix, such as a covariance.
///
/// It needs the feature `solvers`.
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::ops::Cholesky;
///
/// let factor = Cholesky::new(&array![[4.0_f32, 2.0], [2.0, 5.0]])?;
/// let mut x = Array1::zeros(2);
/// factor.solve(&array![8.0, 12.0], &mut x)?;
/// assert_eq!(x, array![1.0, 2.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "chold")]
pub struct Cholesky<T> {
    len: usize,
    /// The factor of `a` with its rows and columns times `scales`.
    lower: Vec<f64>,
    scales: Vec<f64>,
    element: PhantomData<T>,
}

impl<T: Scalar> Cholesky<T> {
    /// Factorises `a`. What lies above its diagonal is ignored, as are the diagonal's imaginary parts.
    ///
    /// # Errors
    /// If `a` is not square; or, as [`Error::Singular`], if it is not positive definite by more
    /// than its own rounding errors.
    pub fn new(a: &ArrayRef2<T>) -> Result<Self, Error> {
        let len = a.nrows();
        ShapeCheck::new("Cholesky", "a first column", &[len]).needs("a", a.shape(), &[len, len])?;
        scope!(
            "Cholesky",
            category = Matvec,
            shape = ("{} {}x{}", T::LETTER, len, len),
            ops = multiply_adds::<T>(a.len() * len) / 6,
            bytes = a.len() * size_of::<T>()
        );
        let mut lower = vec![0.0; a.len() * parts::<T>()];
        let mut scales = vec![0.0; len];
        if len > 0 {
            load(a.view(), &mut lower);
            // A product aᴴa leaves rounding there, which would pass for the size of a pivot.
            for diagonal in lower.chunks_mut((len + 1) * parts::<T>()) {
                diagonal[1..parts::<T>()].fill(0.0);
            }
            scale::diagonal(&mut lower, &mut scales);
            let gain = dense::for_elements::<T>().cholesky(len, &mut lower);
            if gain.is_nan() || gain * gain <= rounding_level::<T>(len) {
                let reason = "`a` is singular, not positive definite, or not finite \
                              (a covariance needs more snapshots, or more on its diagonal)";
                return Err(Error::singular("Cholesky", reason));
            }
        }
        Ok(Self {
            len,
            lower,
            scales,
            element: PhantomData,
        })
    }

    /// Solves `a x = b`, for a vector `b` or for each column of a matrix.
    ///
    /// # Errors
    /// If `b` and `x` do not have the same shape, with as many rows as `a`.
    #[doc(alias = "cholsol")]
    pub fn solve<D: VectorOrMatrix>(
        &self,
        b: &ArrayRef<T, D>,
        x: &mut ArrayRef<T, D>,
    ) -> Result<(), Error> {
        let len = self.len;
        let columns = check_sides(
            &ShapeCheck::new("cholsol", "`a`", &[len, len]),
            (b, len),
            (x, len),
        )?;
        scope!(
            "cholsol",
            category = Matvec,
            shape = ("{} {}x{} {}", T::LETTER, len, len, columns),
            ops = multiply_adds::<T>(len * b.len()),
            bytes = 2 * b.len() * size_of::<T>()
        );
        solve_widened([&self.scales; 2], b, x, |b| {
            dense::for_elements::<T>().solve_cholesky(len, &self.lower, b);
        });
        Ok(())
    }
}
