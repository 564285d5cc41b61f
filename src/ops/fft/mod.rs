//! Planned Fourier transforms: of a vector, of each line of a matrix, and of a whole matrix.

mod batch;
mod complex;
mod convolved;
mod line;
mod real;
mod real_batch;
mod real_line;
mod rows;
mod two_dimensional;

use num_complex::Complex;

pub(crate) use self::batch::{Batch, suits_lanes};
pub use self::complex::{Fft, Fftm};
pub(crate) use self::line::LinePlan;
pub use self::real::{RealFft, RealFftm};
pub use self::two_dimensional::{Fft2d, RealFft2d};
use crate::Real;

/// The sign of a transform's exponent. Neither direction divides by the length.
///
/// ```
/// use sigprof::ops::{Direction, Fft};
/// use sigprof::{ndarray::array, num_complex::c32};
///
/// let mut data = array![0.0, 1.0, 0.0, 0.0].mapv(|re| c32(re, 0.0));
/// Fft::new(4, Direction::Inverse).apply_in_place(&mut data)?;
/// assert_eq!(data[1], c32(0.0, 1.0));
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// `y[k] = Σ x[n] exp(-2πi nk / N)`
    Forward,
    /// `y[k] = Σ x[n] exp(+2πi nk / N)`
    Inverse,
}

impl Direction {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Forward => "Fwd",
            Self::Inverse => "Inv",
        }
    }

    /// `exp(±iθ)` with the sign of this direction, given `exp(iθ)`.
    pub(crate) fn signed<T: Real>(self, root: Complex<T>) -> Complex<T> {
        match self {
            Self::Forward => root.conj(),
            Self::Inverse => root,
        }
    }
}

/// The customary count for a complex transform, 5 N log₂ N, whatever the algorithm really does.
pub(crate) fn nominal_ops(len: usize) -> usize {
    (5.0 * len as f64 * (len.max(1) as f64).log2()) as usize
}
