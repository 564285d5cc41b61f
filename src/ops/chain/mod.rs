//! Several operations along the lines of a matrix, in one pass over memory.
//!
//! [`builder`] is the public list of steps, and [`steps`] says how each one runs. The [`planner`]
//! tracks how a [`block`] of lines is laid out between steps, and the [`program`] runs the result.

mod block;
mod builder;
mod event;
mod planner;
mod program;
mod steps;
mod table;

use std::fmt;

use ndarray::ArrayRef2;

use self::block::Loader;
pub use self::builder::ChainBuilder;
use self::program::ChainProgram;
use crate::error::ShapeCheck;
use crate::{Each, Error, Scalar};

/// A planned sequence of steps along each row, or each column, of a matrix of `I`, which gives a
/// matrix of `O`.
///
/// It loads a block of lines once, runs every step while the block is in the cache, and stores it
/// once. The blocks are shared among threads. The result is that of the same operations run one by
/// one, to within rounding. [`ChainBuilder`] lists the steps.
///
/// Each step is still a row of the profile, under the caller's scope, with the name, shape and
/// counts that the operation has by itself. It has one call for each block. The rows `load` and
/// `store` hold the time spent on the matrices.
///
/// ```
/// use sigprof::ndarray::{Array1, Array2};
/// use sigprof::num_complex::c32;
/// use sigprof::ops::{self, Chain, Direction, Each};
///
/// let pulses = Array2::from_elem((64, 100), c32(1.0, 0.0));
/// let window: Array1<f32> = ops::hanning(64);
/// let doppler = Chain::along(Each::Column, pulses.dim())
///     .vmmul(&window)
///     .fft(Direction::Forward)
///     .freqswap()
///     .mag()
///     .plan()?;
///
/// let mut map = Array2::zeros(doppler.output_shape());
/// let (result, profile) = sigprof::Config::new().capture(|| doppler.apply(&pulses, &mut map))?;
/// result?;
/// assert!((map[[32, 0]] - window.sum()).abs() < 1e-4);
/// assert_eq!(profile.row("Fftm").unwrap().ops(), 100 * 5 * 64 * 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Chain<I, O: Scalar = I> {
    loader: Loader<I, O::Real>,
    program: ChainProgram<O::Real>,
}

impl<T: Scalar> Chain<T> {
    /// Begins a chain along each row, or each column, of matrices of this many rows and columns.
    pub fn along(each: Each, shape: (usize, usize)) -> ChainBuilder<T, T> {
        ChainBuilder::new(each, shape, block::copying(), crate::event::load)
    }

    /// Runs the chain on `data` itself, which spares the memory and the time of a second matrix.
    ///
    /// If the chain changes the length of a line, the lines of `data` have the greater length. Both
    /// the input and the output start where the line does, and what follows the output is kept.
    ///
    /// # Errors
    /// If `data` does not have that shape.
    ///
    /// ```
    /// use sigprof::ndarray::array;
    /// use sigprof::ops::{Chain, Each};
    ///
    /// let mut data = array![[1.0, 2.0, 9.0]];
    /// Chain::along(Each::Row, (1, 2)).pad(1, 1).plan()?.apply_in_place(&mut data)?;
    /// assert_eq!(data, array![[1.0, 0.0, 2.0]]);
    /// # Ok::<(), sigprof::ops::Error>(())
    /// ```
    pub fn apply_in_place(&self, data: &mut ArrayRef2<T>) -> Result<(), Error> {
        let program = &self.program;
        let needed = program.shape(program.input_len.max(program.output_len));
        ShapeCheck::plan("Chain", &program.shape(program.input_len)).needs(
            "data",
            data.shape(),
            &needed,
        )?;
        program.run(&self.loader, program.each.as_rows(data.view_mut()));
        Ok(())
    }
}

impl<I: Copy + Sync + 'static, O: Scalar> Chain<I, O> {
    /// Like [`along`](Self::along), for an input of any type. Each sample goes through `convert` as
    /// it is loaded, and the row `convert` takes the place of `load`.
    ///
    /// ```
    /// use sigprof::ndarray::{Array2, array};
    /// use sigprof::num_complex::{Complex, c32};
    /// use sigprof::ops::{Chain, Each};
    ///
    /// let widen = |sample: Complex<i16>| c32(sample.re, sample.im);
    /// let power = Chain::converting(Each::Row, (1, 1), widen).magsq().plan()?;
    /// let mut out = Array2::zeros((1, 1));
    /// power.apply(&array![[Complex::new(3, -4)]], &mut out)?;
    /// assert_eq!(out, array![[25.0]]);
    /// # Ok::<(), sigprof::ops::Error>(())
    /// ```
    pub fn converting(
        each: Each,
        shape: (usize, usize),
        convert: impl Fn(I) -> O + Send + Sync + 'static,
    ) -> ChainBuilder<I, O> {
        ChainBuilder::new(
            each,
            shape,
            block::converting(convert),
            crate::event::converting_load,
        )
    }

    /// The rows and columns of the output.
    pub fn output_shape(&self) -> (usize, usize) {
        self.program.shape(self.program.output_len).into()
    }

    /// Runs the chain from `input` to `out`. They may differ in layout, which turns the corner on
    /// the way.
    ///
    /// # Errors
    /// If a shape is not the planned one.
    pub fn apply(&self, input: &ArrayRef2<I>, out: &mut ArrayRef2<O>) -> Result<(), Error> {
        let program = &self.program;
        ShapeCheck::plan("Chain", &program.shape(program.input_len))
            .matches("input", input.shape())?
            .needs("out", out.shape(), &program.shape(program.output_len))?;
        let each = program.each;
        let ends = (each.as_rows(input.view()), each.as_rows(out.view_mut()));
        program.run(&self.loader, ends);
        Ok(())
    }
}

impl<I, O: Scalar> fmt::Debug for Chain<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.describe(f.debug_struct("Chain"))
    }
}
