//! Interpolation of unevenly spaced samples onto an even grid.

use std::fmt;

use ndarray::ArrayRef2;
use num_complex::Complex;

use super::error::ShapeCheck;
use super::kernel::{REACH, Spreading};
use super::lines::matrix_shape;
use super::{Each, Error, Real, event, parallel};

/// A complex multiplication and addition by a real weight, for each cell that a sample reaches.
const OPS_PER_SAMPLE: usize = (2 * REACH + 1) * 4;

/// The operations and the bytes for so many samples and cells. Each sample has a real position.
pub(crate) fn counts<T>(samples: usize, cells: usize) -> (usize, usize) {
    (
        samples * OPS_PER_SAMPLE,
        (3 * samples + 2 * cells) * size_of::<T>(),
    )
}

/// Spreads each line of unevenly spaced samples onto an even grid, as in the Stolt interpolation
/// of synthetic aperture radar.
///
/// A sample at position `x` adds `sinc(d) (0.54 + 0.46 cos(πd / 8))` times its value to its
/// nearest cell and the 8 on each side, where `d` is the cell's index less `x`. What falls off the
/// ends of the grid is dropped.
///
/// ```
/// use sigprof::ndarray::{Array2, array};
/// use sigprof::num_complex::c32;
/// use sigprof::ops::{Each, Regrid};
///
/// let regrid = Regrid::new(&array![[3.0, 20.5]], Each::Row, 32)?;
/// let mut grid = Array2::zeros((1, 32));
/// regrid.apply(&array![[c32(1.0, 0.0), c32(0.0, 1.0)]], &mut grid)?;
/// assert!((grid[[0, 3]].re - 1.0).abs() < 1e-6);
/// assert!((grid[[0, 20]].im - grid[[0, 21]].im).abs() < 1e-6);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[doc(alias = "Stolt")]
#[derive(Clone)]
pub struct Regrid<T> {
    each: Each,
    shape: [usize; 2],
    cells: usize,
    pub(crate) spreading: Spreading<T>,
}

impl<T: Real> Regrid<T> {
    /// Plans for a grid of `cells` cells on each line. `positions` has the shape of the samples,
    /// and is measured in cells.
    ///
    /// # Errors
    /// If a position is not nearest to one of the cells, or a line has over 2³¹ samples or cells.
    pub fn new(positions: &ArrayRef2<f64>, each: Each, cells: usize) -> Result<Self, Error> {
        let lines = each.as_rows(positions.view());
        if cells.max(lines.ncols()) > 1 << 31 {
            return Err(Error::parameter(
                "Regrid",
                "a line has more than 2^31 samples or cells",
            ));
        }
        let is_on_grid = |position: f64| (0.0..cells as f64).contains(&(position + 0.5));
        let stray = |found: Option<f64>, &at: &f64| found.or((!is_on_grid(at)).then_some(at));
        // A fold goes in the order of memory, which a search does not.
        if let Some(position) = positions.fold(None, stray) {
            let reason = format!("position {position} is outside the grid of {cells} cells");
            return Err(Error::parameter("Regrid", reason));
        }
        let spreading = Spreading::new(lines, cells, T::kernels().lanes());
        Ok(Self {
            each,
            shape: matrix_shape(positions.shape()),
            cells,
            spreading,
        })
    }

    /// Overwrites `grid`, which has a line of cells for each line of `samples`.
    ///
    /// # Errors
    /// If a shape is not the planned one.
    pub fn apply(
        &self,
        samples: &ArrayRef2<Complex<T>>,
        grid: &mut ArrayRef2<Complex<T>>,
    ) -> Result<(), Error> {
        let Self {
            each, shape, cells, ..
        } = *self;
        let [lines, _] = each.orient(shape);
        ShapeCheck::plan("Regrid", &shape)
            .matches("samples", samples.shape())?
            .needs("grid", grid.shape(), &each.orient([lines, cells]))?;
        let (ops, bytes) = counts::<T>(samples.len(), grid.len());
        let _scope = event::regrid(each, T::COMPLEX_LETTER, shape, cells, ops, bytes);
        if samples.is_empty() {
            grid.fill(Complex::new(T::zero(), T::zero()));
            return Ok(());
        }
        let kernels = T::kernels();
        let whole = (
            0..lines,
            (each.as_rows(samples.view()), each.as_rows(grid.view_mut())),
        );
        parallel::for_each_part(whole, kernels.lanes(), ops, |(lines, (samples, grid))| {
            self.spreading.run(kernels, lines.start, samples, grid);
        });
        Ok(())
    }
}

impl<T> fmt::Debug for Regrid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            each, shape, cells, ..
        } = self;
        let mut f = f.debug_struct("Regrid");
        f.field("each", each)
            .field("shape", shape)
            .field("cells", cells)
            .finish_non_exhaustive()
    }
}
