//! Convolution, correlation and filters. [`Convolution`], [`Correlation`] and [`Fir`] share one
//! [`engine`], which works directly or by FFT as the sizes decide. [`Resampler`] and [`Channelizer`]
//! share [`polyphase`].

mod by_fft;
mod channelizer;
mod convolution;
mod correlation;
mod design;
mod direct;
mod engine;
mod fir;
mod history;
mod iir;
mod polyphase;
mod resampler;

use ndarray::{Array, ArrayRef, Axis};

pub use self::channelizer::Channelizer;
pub use self::convolution::Convolution;
pub use self::correlation::{Bias, Correlation};
pub use self::design::{bandpass, highpass, lowpass};
pub use self::fir::Fir;
pub use self::iir::Iir;
pub use self::resampler::Resampler;
use super::{Scalar, VectorOrMatrix};

/// Which outputs of a convolution or correlation are wanted, for `N` inputs and a kernel of `M`.
/// Samples outside the input count as zero.
///
/// ```
/// use sigprof::ndarray::array;
/// use sigprof::ops::{Convolution, Support};
///
/// let outputs = |support| Convolution::<f32>::new(&array![1.0, 1.0, 1.0], 10, support, 1);
/// assert_eq!(outputs(Support::Full)?.output_shape(), 12);
/// assert_eq!(outputs(Support::Min)?.output_shape(), 8);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Support {
    /// The `N + M - 1` for which the kernel meets the input at all.
    Full,
    /// The `N` for which element `M / 2` of the kernel is on the input.
    Same,
    /// The `N - M + 1` for which the whole kernel is on the input. There are none if `M > N`.
    #[doc(alias = "valid")]
    Min,
}

impl Support {
    /// The number of outputs along one axis, before decimation.
    fn outputs(self, inputs: usize, taps: usize) -> usize {
        match self {
            Self::Full if inputs == 0 => 0,
            Self::Full => inputs + taps - 1,
            Self::Same => inputs,
            Self::Min => (inputs + 1).saturating_sub(taps),
        }
    }

    /// Which of the full outputs is the first, if the kernel's middle is at `middle`.
    fn offset(self, taps: usize, middle: usize) -> usize {
        match self {
            Self::Full => 0,
            Self::Same => middle,
            Self::Min => taps - 1,
        }
    }
}

/// How a symmetric kernel is made from its first half.
///
/// ```
/// use sigprof::{ndarray::array, ops::Symmetry};
///
/// assert_eq!(Symmetry::OddLength.expand(&array![1.0, 2.0]), array![1.0, 2.0, 1.0]);
/// assert_eq!(Symmetry::EvenLength.expand(&array![1.0, 2.0]), array![1.0, 2.0, 2.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symmetry {
    /// `abc` becomes `abcba`.
    #[doc(alias = "sym_even_len_odd")]
    OddLength,
    /// `abc` becomes `abccba`.
    #[doc(alias = "sym_even_len_even")]
    EvenLength,
}

impl Symmetry {
    /// The whole kernel, for [`Convolution`] or [`Fir`]. A matrix is mirrored along both axes.
    pub fn expand<T: Scalar, D: VectorOrMatrix>(self, half: &ArrayRef<T, D>) -> Array<T, D> {
        let shared = usize::from(self == Self::OddLength);
        let mut kernel = half.to_owned();
        for axis in (0..half.ndim()).map(Axis) {
            let mut mirror = kernel.clone();
            mirror.invert_axis(axis);
            let start = shared.min(mirror.len_of(axis));
            kernel
                .append(axis, mirror.slice_axis(axis, (start..).into()))
                .expect("the other axes match");
        }
        kernel
    }
}
