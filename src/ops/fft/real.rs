//! Transforms between real data and the lower half of its spectrum.

use ndarray::{ArrayRef1, ArrayRef2};
use num_complex::Complex;

use super::Direction;
use super::real_batch::RealBatch;
use crate::error::ShapeCheck;
use crate::kernel::Lookahead;
use crate::lines::as_matrix;
use crate::{Each, Error, Real, event};

/// The letters of the input and the output.
pub(super) fn letters<T: Real>(direction: Direction) -> [char; 2] {
    match direction {
        Direction::Forward => [T::LETTER, T::COMPLEX_LETTER],
        Direction::Inverse => [T::COMPLEX_LETTER, T::LETTER],
    }
}

fn bytes<T>(samples: usize, bins: usize) -> usize {
    (samples + 2 * bins) * size_of::<T>()
}

/// The Fourier transform between `N` real samples and bins 0 to `N / 2`, in both directions.
///
/// Neither direction divides by `N`. The inverse ignores the imaginary part of bin 0 and, for an
/// even `N`, of the last bin.
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::ops::RealFft;
///
/// let fft = RealFft::new(4).with_scale(0.5);
/// let (mut bins, mut again) = (Array1::zeros(fft.spectrum_len()), Array1::zeros(4));
/// fft.forward(&array![1.0, 2.0, 3.0, 4.0], &mut bins)?;
/// fft.inverse(&bins, &mut again)?;
/// assert_eq!(again, array![1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RealFft<T> {
    batch: RealBatch<T>,
}

impl<T: Real> RealFft<T> {
    /// Plans transforms of `len` samples.
    pub fn new(len: usize) -> Self {
        Self {
            batch: RealBatch::new([1, len]),
        }
    }

    /// Multiplies the result of either direction by `scale`, in place of 1.
    #[must_use]
    pub fn with_scale(mut self, scale: T) -> Self {
        self.batch.scale = scale;
        self
    }

    /// The number of bins: `N / 2 + 1`, or none for no samples.
    pub fn spectrum_len(&self) -> usize {
        self.batch.bins()
    }

    /// Transforms `samples` into `spectrum`.
    ///
    /// # Errors
    /// If a length is not the planned one.
    pub fn forward(
        &self,
        samples: &ArrayRef1<T>,
        spectrum: &mut ArrayRef1<Complex<T>>,
    ) -> Result<(), Error> {
        self.record(
            Direction::Forward,
            samples.dim(),
            spectrum.dim(),
            || match (samples.as_slice(), spectrum.as_slice_mut()) {
                (Some(samples @ [_, ..]), Some(spectrum)) => {
                    self.batch
                        .forward_line(samples, spectrum, &mut Lookahead::idle())
                }
                _ => self
                    .batch
                    .forward(as_matrix(samples.view()), as_matrix(spectrum.view_mut())),
            },
        )
    }

    /// Transforms `spectrum` into `samples`.
    ///
    /// # Errors
    /// If a length is not the planned one.
    pub fn inverse(
        &self,
        spectrum: &ArrayRef1<Complex<T>>,
        samples: &mut ArrayRef1<T>,
    ) -> Result<(), Error> {
        self.record(
            Direction::Inverse,
            samples.dim(),
            spectrum.dim(),
            || match (spectrum.as_slice(), samples.as_slice_mut()) {
                (Some(spectrum @ [_, ..]), Some(samples)) => {
                    self.batch
                        .inverse_line(spectrum, samples, &mut Lookahead::idle())
                }
                _ => self
                    .batch
                    .inverse(as_matrix(spectrum.view()), as_matrix(samples.view_mut())),
            },
        )
    }

    fn record(
        &self,
        direction: Direction,
        samples: usize,
        bins: usize,
        work: impl FnOnce(),
    ) -> Result<(), Error> {
        ShapeCheck::plan("Fft", &[self.batch.len])
            .matches("samples", &[samples])?
            .needs("spectrum", &[bins], &[self.spectrum_len()])?;
        let (letters, bytes) = (letters::<T>(direction), bytes::<T>(samples, bins));
        let _scope = event::fft(direction, letters, samples, self.batch.ops, bytes);
        work();
        Ok(())
    }
}

/// A [`RealFft`] of each row, or each column, of a matrix.
///
/// ```
/// use sigprof::ndarray::Array2;
/// use sigprof::ops::{Each, RealFftm};
///
/// let fft = RealFftm::<f32>::new((3, 8), Each::Row);
/// let mut spectra = Array2::zeros(fft.spectrum_shape());
/// fft.forward(&Array2::ones((3, 8)), &mut spectra)?;
/// assert_eq!((spectra.dim(), spectra[[2, 0]].re), ((3, 5), 8.0));
///
/// let mut again = Array2::zeros((3, 8));
/// fft.with_scale(1.0 / 8.0).inverse(&spectra, &mut again)?;
/// assert_eq!(again[[2, 7]], 1.0);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RealFftm<T> {
    pub(super) shape: [usize; 2],
    each: Each,
    batch: RealBatch<T>,
}

impl<T: Real> RealFftm<T> {
    /// Plans for real matrices of this many rows and columns.
    pub fn new((rows, columns): (usize, usize), each: Each) -> Self {
        let shape = [rows, columns];
        Self {
            shape,
            each,
            batch: RealBatch::new(each.orient(shape)),
        }
    }

    /// Multiplies the result of either direction by `scale`, in place of 1.
    #[must_use]
    pub fn with_scale(mut self, scale: T) -> Self {
        self.batch.scale = scale;
        self
    }

    /// The rows and columns of the spectrum, whose lines have `N / 2 + 1` bins.
    pub fn spectrum_shape(&self) -> (usize, usize) {
        let [lines, _] = self.each.orient(self.shape);
        self.each.orient([lines, self.batch.bins()]).into()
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
        self.check("Fftm", samples.shape(), spectrum.shape())?;
        let (samples, spectrum) = (
            self.each.as_rows(samples.view()),
            self.each.as_rows(spectrum.view_mut()),
        );
        self.record(Direction::Forward, || self.batch.forward(samples, spectrum));
        Ok(())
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
        self.check("Fftm", samples.shape(), spectrum.shape())?;
        let (spectrum, samples) = (
            self.each.as_rows(spectrum.view()),
            self.each.as_rows(samples.view_mut()),
        );
        self.record(Direction::Inverse, || self.batch.inverse(spectrum, samples));
        Ok(())
    }

    pub(super) fn check(
        &self,
        operation: &'static str,
        samples: &[usize],
        spectrum: &[usize],
    ) -> Result<(), Error> {
        ShapeCheck::plan(operation, &self.shape)
            .matches("samples", samples)?
            .needs(
                "spectrum",
                spectrum,
                &<[usize; 2]>::from(self.spectrum_shape()),
            )
            .map(drop)
    }

    pub(super) fn bytes(&self) -> usize {
        self.each.orient(self.shape)[0] * bytes::<T>(self.batch.len, self.batch.bins())
    }

    fn record(&self, direction: Direction, work: impl FnOnce()) {
        let (letters, ops) = (
            letters::<T>(direction),
            self.each.orient(self.shape)[0] * self.batch.ops,
        );
        let _scope = event::fftm(self.each, direction, letters, self.shape, ops, self.bytes());
        work();
    }
}
