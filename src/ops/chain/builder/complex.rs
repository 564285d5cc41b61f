//! The steps that need complex lines.

use ndarray::ArrayRef2;
use num_complex::Complex;

use super::{ChainBuilder, check_len};
use crate::error::ShapeCheck;
use crate::{Direction, Real, Regrid};

impl<I, T: Real> ChainBuilder<I, Complex<T>> {
    /// Transforms each line, as [`Fftm`](crate::Fftm) does.
    pub fn fft(self, direction: Direction) -> Self {
        self.scaled_fft(direction, T::one())
    }

    /// Transforms each line, and multiplies the result by `scale`.
    pub fn scaled_fft(self, direction: Direction, scale: T) -> Self {
        self.step(|planner| {
            planner.fft(direction, scale);
            Ok(())
        })
    }

    /// Spreads each line onto a grid of so many `cells`, as [`Regrid`] does. `positions` has the
    /// shape of the matrix.
    ///
    /// ```
    /// use sigprof::ndarray::{Array2, array};
    /// use sigprof::num_complex::c32;
    /// use sigprof::ops::{Chain, Each};
    ///
    /// let chain = Chain::along(Each::Row, (1, 1)).regrid(&array![[2.0]], 4).mag().plan()?;
    /// let mut grid = Array2::zeros(chain.output_shape());
    /// chain.apply(&array![[c32(3.0, 4.0)]], &mut grid)?;
    /// assert_eq!(grid, array![[0.0, 0.0, 5.0, 0.0]]);
    /// # Ok::<(), sigprof::ops::Error>(())
    /// ```
    pub fn regrid(self, positions: &ArrayRef2<f64>, cells: usize) -> Self {
        self.step(|planner| {
            let shape = planner.shape();
            ShapeCheck::new("Regrid", "a matrix", &shape)
                .matches("positions", positions.shape())?;
            check_len("Regrid", cells)?;
            let regrid = Regrid::new(positions, planner.program.each, cells)?;
            planner.regrid(regrid.spreading, cells);
            Ok(())
        })
    }

    /// Takes the magnitude of each element, as [`mag`](crate::mag) does. The lines become real.
    pub fn mag(self) -> ChainBuilder<I, T> {
        self.magnitude(false)
    }

    /// Takes the squared magnitude, as [`magsq`](crate::magsq) does. The lines become real.
    pub fn magsq(self) -> ChainBuilder<I, T> {
        self.magnitude(true)
    }

    fn magnitude(self, is_squared: bool) -> ChainBuilder<I, T> {
        ChainBuilder {
            loader: self.loader,
            planner: self.planner.map(|planner| planner.magnitude(is_squared)),
            steps: self.steps + 1,
        }
    }
}
