//! Transforms of a whole matrix, as one along its rows and one along its columns.

use ndarray::ArrayRef2;
use num_complex::Complex;

use super::real::letters;
use super::{Direction, Fftm, RealFftm, nominal_ops};
use crate::error::ShapeCheck;
use crate::{Each, Error, Real, event, scratch};

/// The two-dimensional Fourier transform of a complex matrix: an [`Fftm`] along each axis.
///
/// ```
/// use sigprof::ndarray::Array2;
/// use sigprof::num_complex::c32;
/// use sigprof::ops::{Direction, Fft2d};
///
/// let mut image = Array2::from_elem((4, 8), c32(1.0, 0.0));
/// Fft2d::new(image.dim(), Direction::Forward).apply_in_place(&mut image)?;
/// assert_eq!(image[[0, 0]], c32(32.0, 0.0));
///
/// let mut again = Array2::zeros((4, 8));
/// Fft2d::new((4, 8), Direction::Inverse).with_scale(1.0 / 32.0).apply(&image, &mut again)?;
/// assert_eq!(again[[3, 7]], c32(1.0, 0.0));
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fft2d<T> {
    rows: Fftm<T>,
    columns: Fftm<T>,
}

impl<T: Real> Fft2d<T> {
    /// Plans for matrices of this many rows and columns.
    pub fn new(shape: (usize, usize), direction: Direction) -> Self {
        Self {
            rows: Fftm::new(shape, Each::Row, direction),
            columns: Fftm::new(shape, Each::Column, direction),
        }
    }

    /// Multiplies the result by `scale`, in place of 1.
    #[must_use]
    pub fn with_scale(self, scale: T) -> Self {
        Self {
            columns: self.columns.with_scale(scale),
            ..self
        }
    }

    /// Transforms `input` into `out`.
    ///
    /// # Errors
    /// If a shape is not the planned one.
    pub fn apply(
        &self,
        input: &ArrayRef2<Complex<T>>,
        out: &mut ArrayRef2<Complex<T>>,
    ) -> Result<(), Error> {
        ShapeCheck::plan("Fft2d", &self.rows.shape)
            .matches("input", input.shape())?
            .matches("out", out.shape())?;
        self.run(Some(input), out);
        Ok(())
    }

    /// Replaces `data` with its transform.
    ///
    /// # Errors
    /// If its shape is not the planned one.
    pub fn apply_in_place(&self, data: &mut ArrayRef2<Complex<T>>) -> Result<(), Error> {
        ShapeCheck::plan("Fft2d", &self.rows.shape).matches("data", data.shape())?;
        self.run(None, data);
        Ok(())
    }

    fn run(&self, input: Option<&ArrayRef2<Complex<T>>>, out: &mut ArrayRef2<Complex<T>>) {
        let (direction, letters) = (self.rows.batch.direction, [T::COMPLEX_LETTER; 2]);
        let (ops, bytes) = (
            nominal_ops(out.len()),
            2 * out.len() * size_of::<Complex<T>>(),
        );
        let _scope = event::fft2d(direction, letters, self.rows.shape, ops, bytes);
        self.rows.run(input, out);
        self.columns.run(None, out);
    }
}

/// The two-dimensional Fourier transform of a real matrix: a [`RealFftm`] along one axis, which it
/// halves, and an [`Fftm`] along the other.
///
/// ```
/// use sigprof::ndarray::Array2;
/// use sigprof::ops::{Each, RealFft2d};
///
/// let fft = RealFft2d::<f32>::new((4, 8), Each::Row);
/// let mut spectrum = Array2::zeros(fft.spectrum_shape());
/// fft.forward(&Array2::ones((4, 8)), &mut spectrum)?;
/// assert_eq!((spectrum.dim(), spectrum[[0, 0]].re), ((4, 5), 32.0));
///
/// let mut again = Array2::zeros((4, 8));
/// fft.with_scale(1.0 / 32.0).inverse(&spectrum, &mut again)?;
/// assert_eq!(again[[3, 7]], 1.0);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RealFft2d<T> {
    halving: RealFftm<T>,
    forward: Fftm<T>,
    inverse: Fftm<T>,
}

impl<T: Real> RealFft2d<T> {
    /// Plans for real matrices of this many rows and columns. The `halved` lines have `N / 2 + 1`
    /// bins in the spectrum.
    pub fn new(shape: (usize, usize), halved: Each) -> Self {
        let halving = RealFftm::new(shape, halved);
        let across = |direction| Fftm::new(halving.spectrum_shape(), halved.other(), direction);
        Self {
            forward: across(Direction::Forward),
            inverse: across(Direction::Inverse),
            halving,
        }
    }

    /// Multiplies the result of either direction by `scale`, in place of 1.
    #[must_use]
    pub fn with_scale(self, scale: T) -> Self {
        Self {
            halving: self.halving.with_scale(scale),
            ..self
        }
    }

    /// The rows and columns of the spectrum.
    pub fn spectrum_shape(&self) -> (usize, usize) {
        self.halving.spectrum_shape()
    }

    /// Transforms `samples` into `spectrum`.
    ///
    /// # Errors
    /// If a shape is not the planned one.
    pub fn forward(
        &self,
        samples: &ArrayRef2<T>,
        spectrum: &mut ArrayRef2<Complex<T>>,
    ) -> Result<(), Error> {
        self.halving
            .check("Fft2d", samples.shape(), spectrum.shape())?;
        self.record(Direction::Forward, || {
            self.halving.forward(samples, spectrum)?;
            self.forward.apply_in_place(spectrum)
        })
    }

    /// Transforms `spectrum` into `samples`.
    ///
    /// # Errors
    /// If a shape is not the planned one.
    pub fn inverse(
        &self,
        spectrum: &ArrayRef2<Complex<T>>,
        samples: &mut ArrayRef2<T>,
    ) -> Result<(), Error> {
        self.halving
            .check("Fft2d", samples.shape(), spectrum.shape())?;
        self.record(Direction::Inverse, || {
            scratch::with_matrix(spectrum.dim().into(), |mut halfway| {
                self.inverse.apply(spectrum, &mut halfway)?;
                self.halving.inverse(&halfway, samples)
            })
        })
    }

    fn record<R>(&self, direction: Direction, work: impl FnOnce() -> R) -> R {
        let (shape, letters) = (self.halving.shape, letters::<T>(direction));
        let ops = nominal_ops(shape[0] * shape[1]) / 2;
        let _scope = event::fft2d(direction, letters, shape, ops, self.halving.bytes());
        work()
    }
}
