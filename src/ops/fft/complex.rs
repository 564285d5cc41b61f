//! Transforms of complex data.

use ndarray::{ArrayRef1, ArrayRef2};
use num_complex::Complex;

use super::Direction;
use super::batch::Batch;
use crate::elementwise::walk::standard_slice;
use crate::error::ShapeCheck;
use crate::lines::as_matrix;
use crate::{Each, Error, Real, event};

/// The Fourier transform of a complex vector of any length.
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::num_complex::c32;
/// use sigprof::ops::{Direction, Fft};
///
/// let signal = array![c32(3.0, 0.0), c32(1.0, 0.0)];
/// let mut bins = Array1::zeros(2);
/// Fft::new(2, Direction::Forward).apply(&signal, &mut bins)?;
/// assert_eq!(bins, array![c32(4.0, 0.0), c32(2.0, 0.0)]);
///
/// Fft::new(2, Direction::Inverse).with_scale(0.5).apply_in_place(&mut bins)?;
/// assert_eq!(bins, signal);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fft<T> {
    len: usize,
    batch: Batch<T>,
}

impl<T: Real> Fft<T> {
    /// Plans a transform of `len` points.
    pub fn new(len: usize, direction: Direction) -> Self {
        Self {
            len,
            batch: Batch::new([1, len], direction),
        }
    }

    /// Multiplies the result by `scale`, in place of 1.
    #[must_use]
    pub fn with_scale(mut self, scale: T) -> Self {
        self.batch.scale = scale;
        self
    }

    /// Transforms `input` into `out`.
    ///
    /// # Errors
    /// If a length is not the planned one.
    pub fn apply(
        &self,
        input: &ArrayRef1<Complex<T>>,
        out: &mut ArrayRef1<Complex<T>>,
    ) -> Result<(), Error> {
        ShapeCheck::plan("Fft", &[self.len])
            .matches("input", input.shape())?
            .matches("out", out.shape())?;
        self.run(Some(input), out);
        Ok(())
    }

    /// Replaces `data` with its transform.
    ///
    /// # Errors
    /// If its length is not the planned one.
    pub fn apply_in_place(&self, data: &mut ArrayRef1<Complex<T>>) -> Result<(), Error> {
        ShapeCheck::plan("Fft", &[self.len]).matches("data", data.shape())?;
        self.run(None, data);
        Ok(())
    }

    #[inline]
    fn run(&self, input: Option<&ArrayRef1<Complex<T>>>, out: &mut ArrayRef1<Complex<T>>) {
        let (letters, bytes) = (
            [T::COMPLEX_LETTER; 2],
            2 * self.len * size_of::<Complex<T>>(),
        );
        let _scope = event::fft(
            self.batch.direction,
            letters,
            self.len,
            self.batch.ops,
            bytes,
        );
        if let (Some(input), Some(out)) = (standard_slice(input), out.as_slice_mut()) {
            return self.batch.run_line(input, out);
        }
        self.batch.run(
            input.map(|input| as_matrix(input.view())),
            as_matrix(out.view_mut()),
        );
    }
}

/// The Fourier transform of each row, or each column, of a complex matrix.
///
/// It transforms several lines at once, one in each SIMD lane, so columns need no corner turn. The
/// input and the output may differ in layout, which turns the corner on the way.
///
/// ```
/// use sigprof::ndarray::Array2;
/// use sigprof::num_complex::c32;
/// use sigprof::ops::{Direction, Each, Fftm};
///
/// let mut pulses = Array2::from_elem((8, 100), c32(1.0, 0.0));
/// Fftm::new(pulses.dim(), Each::Column, Direction::Forward).apply_in_place(&mut pulses)?;
/// assert!(pulses.row(0).iter().all(|&bin| bin == c32(8.0, 0.0)));
///
/// let inverse = Fftm::new(pulses.dim(), Each::Column, Direction::Inverse).with_scale(0.125);
/// let mut turned = Array2::zeros((100, 8));
/// inverse.apply(&pulses, &mut turned.view_mut().reversed_axes())?;
/// assert!(turned.iter().all(|&sample| sample == c32(1.0, 0.0)));
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fftm<T> {
    pub(super) shape: [usize; 2],
    each: Each,
    pub(super) batch: Batch<T>,
}

impl<T: Real> Fftm<T> {
    /// Plans for matrices of this many rows and columns.
    pub fn new((rows, columns): (usize, usize), each: Each, direction: Direction) -> Self {
        let shape = [rows, columns];
        Self {
            shape,
            each,
            batch: Batch::new(each.orient(shape), direction),
        }
    }

    /// Multiplies the result by `scale`, in place of 1.
    #[must_use]
    pub fn with_scale(mut self, scale: T) -> Self {
        self.batch.scale = scale;
        self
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
        ShapeCheck::plan("Fftm", &self.shape)
            .matches("input", input.shape())?
            .matches("out", out.shape())?;
        self.run(Some(input), out);
        Ok(())
    }

    /// Replaces each line of `data` with its transform.
    ///
    /// # Errors
    /// If its shape is not the planned one.
    pub fn apply_in_place(&self, data: &mut ArrayRef2<Complex<T>>) -> Result<(), Error> {
        ShapeCheck::plan("Fftm", &self.shape).matches("data", data.shape())?;
        self.run(None, data);
        Ok(())
    }

    pub(super) fn run(
        &self,
        input: Option<&ArrayRef2<Complex<T>>>,
        out: &mut ArrayRef2<Complex<T>>,
    ) {
        let Self {
            shape,
            each,
            ref batch,
        } = *self;
        let ops = each.orient(shape)[0] * batch.ops;
        let (letters, bytes) = (
            [T::COMPLEX_LETTER; 2],
            2 * out.len() * size_of::<Complex<T>>(),
        );
        let _scope = event::fftm(each, batch.direction, letters, shape, ops, bytes);
        batch.run(
            input.map(|input| each.as_rows(input.view())),
            each.as_rows(out.view_mut()),
        );
    }
}
