//! The QR factorisation, and the two problems that VSIPL++ solves with it.

use std::marker::PhantomData;

use ndarray::{ArrayRef, ArrayRef2};
use sigprof_core::scope;

use super::{check_sides, dense, load, multiply_adds, parts, rounding_level, scale, solve_widened};
use crate::error::ShapeCheck;
use crate::{Error, Scalar, VectorOrMatrix, scratch};

/// The factorisation `a = Q R` of a matrix with at least as many rows as columns, kept to solve
/// more than once. [`covsol`] and [`llsqsol`] factorise and solve in one call.
///
/// It needs the feature `solvers`.
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::ops::Qr;
///
/// let factors = Qr::new(&array![[3.0_f32], [4.0]])?;
/// let mut x = Array1::zeros(1);
/// factors.llsqsol(&array![6.0, 8.0], &mut x)?;
/// assert_eq!(x, array![2.0]);
/// factors.covsol(&array![75.0], &mut x)?;
/// assert_eq!(x, array![3.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "qrd")]
pub struct Qr<T> {
    shape: [usize; 2],
    factors: Vec<f64>,
    element: PhantomData<T>,
}

impl<T: Scalar> Qr<T> {
    /// Factorises `a`.
    ///
    /// # Errors
    /// [`Error::Singular`], if the columns of `a` are not independent by more than its own rounding
    /// errors. They never are if it has fewer rows than columns.
    pub fn new(a: &ArrayRef2<T>) -> Result<Self, Error> {
        let shape = a.dim().into();
        let mut factors = vec![0.0; factors_len::<T>(shape)];
        factorise("Qr", a, &mut factors)?;
        Ok(Self {
            shape,
            factors,
            element: PhantomData,
        })
    }

    /// Solves `aᴴ a x = b`, for a vector `b` or for each column of a matrix.
    ///
    /// # Errors
    /// If `b` and `x` do not have the same shape, with a row for each column of `a`.
    pub fn covsol<D: VectorOrMatrix>(
        &self,
        b: &ArrayRef<T, D>,
        x: &mut ArrayRef<T, D>,
    ) -> Result<(), Error> {
        let sides = Problem::Covariance.check("qrsol", self.shape, b, x)?;
        Problem::Covariance.solve(self.shape, sides, &self.factors, b, x);
        Ok(())
    }

    /// Finds the `x` that brings `a x` nearest to `b`, for a vector or for each column of a matrix.
    ///
    /// # Errors
    /// If `a x` cannot have the shape of `b`.
    #[doc(alias = "lsqsol")]
    pub fn llsqsol<D: VectorOrMatrix>(
        &self,
        b: &ArrayRef<T, D>,
        x: &mut ArrayRef<T, D>,
    ) -> Result<(), Error> {
        let sides = Problem::LeastSquares.check("qrsol", self.shape, b, x)?;
        Problem::LeastSquares.solve(self.shape, sides, &self.factors, b, x);
        Ok(())
    }
}

/// Defines a function that factorises and solves, with an event for the two together.
macro_rules! in_one_call {
    ($(#[$doc:meta])* $name:ident($event:literal) = $problem:expr) => {
        $(#[$doc])*
        pub fn $name<T: Scalar, D: VectorOrMatrix>(
            a: &ArrayRef2<T>,
            b: &ArrayRef<T, D>,
            x: &mut ArrayRef<T, D>,
        ) -> Result<(), Error> {
            let shape = a.dim().into();
            let sides = $problem.check($event, shape, b, x)?;
            scope!(
                $event,
                category = Matvec,
                shape = ("{} {}x{} {}", T::LETTER, a.nrows(), a.ncols(), sides),
                ops = factorise_ops::<T>(shape) + $problem.ops::<T>(shape, sides),
                bytes = (a.len() + b.len() + x.len()) * size_of::<T>()
            );
            scratch::with(factors_len::<T>(shape), |factors| {
                factorise($event, a, factors)?;
                $problem.solve(shape, sides, factors, b, x);
                Ok(())
            })
        }
    };
}

in_one_call! {
    /// Solves `aᴴ a x = b`, for a vector `b` or for each column of a matrix. If each row of `a` is a
    /// snapshot, `aᴴ a` is their covariance. It is never formed, which would square the errors.
    ///
    /// It needs the feature `solvers`.
    ///
    /// # Errors
    /// Those of [`Qr::new`] and [`Qr::covsol`].
    ///
    /// ```
    /// use sigprof::{ndarray::{Array1, array}, ops};
    ///
    /// let mut x = Array1::zeros(2);
    /// ops::covsol(&array![[1.0_f32, 0.0], [1.0, 1.0], [0.0, 1.0]], &array![4.0, 5.0], &mut x)?;
    /// assert_eq!(x, array![1.0, 2.0]);
    /// # Ok::<(), ops::Error>(())
    /// ```
    covsol("covsol") = Problem::Covariance
}

in_one_call! {
    /// Linear least squares: finds the `x` that brings `a x` nearest to `b`, for a vector `b` or for
    /// each column of a matrix. For a square `a` it solves `a x = b`.
    ///
    /// It needs the feature `solvers`.
    ///
    /// # Errors
    /// Those of [`Qr::new`] and [`Qr::llsqsol`].
    ///
    /// ```
    /// use sigprof::{ndarray::{Array1, array}, ops};
    ///
    /// let mut line = Array1::zeros(2);
    /// ops::llsqsol(&array![[1.0_f32, 0.0], [1.0, 1.0], [1.0, 2.0]], &array![1.0, 3.0, 5.0], &mut line)?;
    /// assert_eq!(line, array![1.0, 2.0]);
    /// # Ok::<(), ops::Error>(())
    /// ```
    #[doc(alias = "lstsq")]
    llsqsol("llsqsol") = Problem::LeastSquares
}

/// The scale of each column, and then Q and R of the scaled matrix.
fn factors_len<T: Scalar>(shape: [usize; 2]) -> usize {
    shape[1] + (shape[0] * shape[1] + dense::qr_room(shape)) * parts::<T>()
}

fn factorise_ops<T: Scalar>([rows, columns]: [usize; 2]) -> usize {
    multiply_adds::<T>(columns * columns * (3 * rows).saturating_sub(columns)) / 3
}

fn factorise<T: Scalar>(
    operation: &'static str,
    a: &ArrayRef2<T>,
    factors: &mut [f64],
) -> Result<(), Error> {
    let shape @ [rows, columns] = a.dim().into();
    if rows < columns {
        let reason = format!("`a` has shape {shape:?}, but needs as many rows as columns, or more");
        return Err(Error::singular(operation, reason));
    }
    scope!(
        "Qr",
        category = Matvec,
        shape = ("{} {}x{}", T::LETTER, rows, columns),
        ops = factorise_ops::<T>(shape),
        bytes = a.len() * size_of::<T>()
    );
    if columns == 0 {
        return Ok(());
    }
    let (scales, factors) = factors.split_at_mut(columns);
    load(a.view(), factors);
    scale::columns(&mut factors[..a.len() * parts::<T>()], scales);
    if dense::for_elements::<T>().qr(shape, factors) > rounding_level::<T>(columns) {
        return Ok(());
    }
    let reason = "`a` is singular (its columns are not independent) or not finite";
    Err(Error::singular(operation, reason))
}

#[derive(Clone, Copy)]
enum Problem {
    Covariance,
    LeastSquares,
}

impl Problem {
    /// Checks the shapes, and gives the number of right-hand sides.
    fn check<T, D: VectorOrMatrix>(
        self,
        operation: &'static str,
        shape @ [rows, columns]: [usize; 2],
        b: &ArrayRef<T, D>,
        x: &ArrayRef<T, D>,
    ) -> Result<usize, Error> {
        let b_rows = match self {
            Self::Covariance => columns,
            Self::LeastSquares => rows,
        };
        check_sides(
            &ShapeCheck::new(operation, "`a`", &shape),
            (b, b_rows),
            (x, columns),
        )
    }

    fn ops<T: Scalar>(self, [rows, columns]: [usize; 2], sides: usize) -> usize {
        let twice = match self {
            Self::Covariance => 2 * columns,
            Self::LeastSquares => (4 * rows).saturating_sub(columns),
        };
        multiply_adds::<T>(sides * columns * twice) / 2
    }

    fn solve<T: Scalar, D: VectorOrMatrix>(
        self,
        shape: [usize; 2],
        sides: usize,
        factors: &[f64],
        b: &ArrayRef<T, D>,
        x: &mut ArrayRef<T, D>,
    ) {
        let label = match self {
            Self::Covariance => "cov",
            Self::LeastSquares => "lsq",
        };
        scope!(
            "qrsol",
            category = Matvec,
            shape = (
                "{} {} {}x{} {}",
                label,
                T::LETTER,
                shape[0],
                shape[1],
                sides
            ),
            ops = self.ops::<T>(shape, sides),
            bytes = (b.len() + x.len()) * size_of::<T>()
        );
        let (dense, (scales, factors)) = (dense::for_elements::<T>(), factors.split_at(shape[1]));
        match self {
            Self::Covariance => solve_widened([scales; 2], b, x, |b| {
                dense.solve_covariance(shape, factors, b);
            }),
            Self::LeastSquares => solve_widened([&[], scales], b, x, |b| {
                dense.solve_least_squares(shape, factors, b);
            }),
        }
    }
}
