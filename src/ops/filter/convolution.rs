//! Convolution of a vector or a matrix with a fixed kernel.

use ndarray::{ArrayRef, IntoDimension, Ix1};

use super::Support;
use super::engine::Engine;
use crate::error::ShapeCheck;
use crate::lines::{as_matrix, matrix_shape};
use crate::{Error, Factor, Scalar, VectorOrMatrix};

/// Convolution with a fixed kernel: `out[n] = Σ kernel[k] * input[n * decimation + offset - k]`,
/// along each axis. The offset is 0, `M / 2` or `M - 1` for full, same or min [`Support`].
///
/// Long kernels are applied by FFT, which shows in the profile. The error is then relative to the
/// largest input nearby, and a NaN spreads further than the kernel's length.
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::ops::{Convolution, Support};
///
/// let difference = Convolution::new(&array![1.0, -1.0], 4, Support::Min, 1)?;
/// let mut out = Array1::zeros(difference.output_shape());
/// difference.apply(&array![1.0, 4.0, 9.0, 16.0], &mut out)?;
/// assert_eq!(out, array![3.0, 5.0, 7.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Convolution<T: Scalar, D = Ix1> {
    plan: FilterPlan<T, D>,
}

impl<T: Scalar, D: VectorOrMatrix> Convolution<T, D> {
    /// Plans for inputs of one shape, keeping every `decimation`th output along each axis.
    ///
    /// The kernel may be real where the input is complex. [`Symmetry`](super::Symmetry) makes a
    /// symmetric one from its first half.
    ///
    /// # Errors
    /// If the kernel is empty, `decimation` is 0 or above 2³² - 1, or no array can have the shape.
    pub fn new<K: Factor<T>>(
        kernel: &ArrayRef<K, D>,
        input_shape: impl IntoDimension<Dim = D>,
        support: Support,
        decimation: usize,
    ) -> Result<Self, Error> {
        let (input, middle) = (input_shape.into_dimension(), |taps| taps / 2);
        Ok(Self {
            plan: FilterPlan::new("Convolution", kernel, input, support, middle, decimation)?,
        })
    }

    /// The length, or the rows and columns, of the output.
    pub fn output_shape(&self) -> D::Pattern {
        self.plan.output.into_pattern()
    }

    /// Convolves `input` into `out`.
    ///
    /// # Errors
    /// If a shape is not the planned one.
    pub fn apply(&self, input: &ArrayRef<T, D>, out: &mut ArrayRef<T, D>) -> Result<(), Error> {
        self.plan.check(input, out)?;
        record_filter!("Convolution", self.plan);
        self.plan.run(input, out);
        Ok(())
    }
}

/// An engine fixed to one shape of input and one support.
#[derive(Clone, Debug)]
pub(super) struct FilterPlan<T: Scalar, D> {
    operation: &'static str,
    pub engine: Engine<T>,
    pub input: D,
    pub output: D,
    pub offset: [usize; 2],
}

impl<T: Scalar, D: VectorOrMatrix> FilterPlan<T, D> {
    /// `middle` gives the tap that is centred on each input with [`Support::Same`].
    pub fn new<K: Factor<T>>(
        operation: &'static str,
        kernel: &ArrayRef<K, D>,
        input: D,
        support: Support,
        middle: fn(usize) -> usize,
        decimation: usize,
    ) -> Result<Self, Error> {
        let bytes = input
            .size_checked()
            .and_then(|len| len.checked_mul(size_of::<T>()));
        if bytes.is_none_or(|bytes| bytes > isize::MAX as usize) {
            return Err(Error::parameter(
                operation,
                format!("no array has shape {input:?}"),
            ));
        }
        let mut output = input;
        for (axis, &taps) in kernel.shape().iter().enumerate() {
            output[axis] = support
                .outputs(input[axis], taps)
                .div_ceil(decimation.max(1));
        }
        let engine = Engine::new(
            operation,
            as_matrix(kernel.view()),
            decimation,
            matrix_shape(output.slice()),
        )?;
        let offset = engine
            .kernel_shape
            .map(|taps| support.offset(taps, middle(taps)));
        Ok(Self {
            operation,
            engine,
            input,
            output,
            offset,
        })
    }

    pub fn check(&self, input: &ArrayRef<T, D>, out: &ArrayRef<T, D>) -> Result<(), Error> {
        ShapeCheck::plan(self.operation, self.input.slice())
            .matches("input", input.shape())?
            .needs("out", out.shape(), self.output.slice())
            .map(drop)
    }

    pub fn run(&self, input: &ArrayRef<T, D>, out: &mut ArrayRef<T, D>) {
        self.engine.run(
            as_matrix(input.view()),
            self.offset,
            as_matrix(out.view_mut()),
        );
    }
}

/// Opens a scope for the rest of the block, whose shape is the type, the kernel's size and the
/// output's.
macro_rules! record_filter {
    ($name:literal, $plan:expr) => {
        let (input, output) = ($plan.input.size(), $plan.output.size());
        let ops = output as u64 * $plan.engine.ops_per_output as u64;
        let bytes = (input + output) * size_of::<T>();
        let [height, width] = $plan.engine.kernel_shape;
        let _scope = match *$plan.output.slice() {
            [rows, columns] => $crate::event::open!(
                $name,
                Signal,
                ("{} {}x{} {}x{}", T::LETTER, height, width, rows, columns),
                ops,
                bytes
            ),
            _ => $crate::event::open!(
                $name,
                Signal,
                ("{} {} {}", T::LETTER, width, output),
                ops,
                bytes
            ),
        };
    };
}
pub(super) use record_filter;
