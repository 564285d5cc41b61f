//! Correlation of a vector or a matrix with a fixed reference.

use ndarray::{ArrayRef, IntoDimension, Ix1, Slice};

use super::Support;
use super::convolution::{FilterPlan, record_filter};
use crate::lines::{as_matrix, matrix_shape};
use crate::scalar::{conjugate, divide_by_count};
use crate::{Error, Factor, Scalar, VectorOrMatrix};

/// Whether a [`Correlation`] gives sums or means.
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::ops::{Bias, Correlation, Support};
///
/// let correlation = Correlation::new(&array![1.0, 1.0], 2, Support::Full)?;
/// let mut out = Array1::zeros(3);
/// correlation.apply(Bias::Unbiased, &array![2.0, 4.0], &mut out)?;
/// assert_eq!(out, array![2.0, 3.0, 4.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bias {
    /// Each output is the bare sum.
    Biased,
    /// Each sum is divided by the number of its terms that are on the input.
    Unbiased,
}

/// Correlation with a fixed reference: `out[n] = Σ reference[k] * conj(input[n + k - offset])`,
/// along each axis. The offset is `M - 1`, `M / 2` or 0 for full, same or min [`Support`].
///
/// As in VSIPL++, it is the input that is conjugated. Long references are applied by FFT, as for
/// [`Convolution`](super::Convolution).
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::ops::{Bias, Correlation, Support};
///
/// let matched = Correlation::new(&array![1.0, 1.0, -1.0], 5, Support::Min)?;
/// let mut out = Array1::zeros(matched.output_shape());
/// matched.apply(Bias::Biased, &array![0.0, 1.0, 1.0, -1.0, 0.0], &mut out)?;
/// assert_eq!(out, array![0.0, 3.0, 0.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Correlation<T: Scalar, D = Ix1> {
    plan: FilterPlan<T, D>,
}

impl<T: Scalar, D: VectorOrMatrix> Correlation<T, D> {
    /// Plans for inputs of one shape. The reference may be real where the input is complex.
    ///
    /// # Errors
    /// If the reference is empty, or no array can have the shape.
    pub fn new<K: Factor<T>>(
        reference: &ArrayRef<K, D>,
        input_shape: impl IntoDimension<Dim = D>,
        support: Support,
    ) -> Result<Self, Error> {
        // The conjugate of the result is a convolution with the reversed, conjugated reference.
        let kernel = reference
            .slice_each_axis(|_| Slice::new(0, None, -1))
            .mapv(conjugate);
        let (input, middle) = (input_shape.into_dimension(), |taps| (taps - 1) / 2);
        Ok(Self {
            plan: FilterPlan::new("Correlation", &kernel, input, support, middle, 1)?,
        })
    }

    /// The length, or the rows and columns, of the output.
    pub fn output_shape(&self) -> D::Pattern {
        self.plan.output.into_pattern()
    }

    /// Correlates `input` into `out`.
    ///
    /// # Errors
    /// If a shape is not the planned one.
    pub fn apply(
        &self,
        bias: Bias,
        input: &ArrayRef<T, D>,
        out: &mut ArrayRef<T, D>,
    ) -> Result<(), Error> {
        self.plan.check(input, out)?;
        record_filter!("Correlation", self.plan);
        self.plan.run(input, out);
        if T::IS_COMPLEX {
            out.mapv_inplace(conjugate);
        }
        if bias == Bias::Unbiased {
            for ((row, column), sum) in as_matrix(out.view_mut()).indexed_iter_mut() {
                *sum = divide_by_count(*sum, self.overlap(0, row) * self.overlap(1, column));
            }
        }
        Ok(())
    }

    /// How many elements of the reference are on the input, along one axis of an output.
    fn overlap(&self, axis: usize, output: usize) -> usize {
        let FilterPlan {
            engine,
            input,
            offset,
            ..
        } = &self.plan;
        let end = output + offset[axis] + 1;
        end.min(matrix_shape(input.slice())[axis]) - end.saturating_sub(engine.kernel_shape[axis])
    }
}
