//! Signal-processing operations in the style of VSIPL++, each of which records an event.
//!
//! They take [`ndarray`] arrays and views of any layout, of `f32`, `f64` or their complex numbers.
//! Inputs come first and the output last. A name that ends in `_in_place` overwrites its last
//! argument. The widest SIMD instructions that the processor has are chosen at run time. The calling
//! thread does the work, and the current rayon pool helps with a large operation unless the caller
//! has asked to [`keep_on_this_thread`].
//!
//! ```
//! use sigprof::ndarray::{Array1, Array2};
//! use sigprof::num_complex::c32;
//! use sigprof::ops::{self, Direction, Each, Fftm};
//!
//! let mut pulses = Array2::from_elem((16, 64), c32(1.0, 0.0));
//! let window: Array1<f32> = ops::hanning(64);
//! let fft = Fftm::new(pulses.dim(), Each::Row, Direction::Forward);
//!
//! let (result, profile) = sigprof::Config::new().capture(|| {
//!     ops::vmmul_in_place(Each::Row, &window, &mut pulses)?;
//!     fft.apply_in_place(&mut pulses)
//! })?;
//! result?;
//! assert_eq!(profile.row("Fftm").unwrap().shape(), "row Fwd C-C 16x64");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A plan, such as [`Fftm`] or [`Convolution`], is made once and applied many times. Unless it
//! carries state, as [`Fir`] and [`Resampler`] do, any number of threads can use it at once. Each thread
//! keeps the working memory that it has needed, so later calls do not allocate, except to ask the
//! pool for help and in a [`gemp`] with no small dimension.
//!
//! The feature `solvers` adds `Cholesky`, `Qr`, `covsol` and `llsqsol`.

mod cfar;
mod chain;
mod chirp;
mod elementwise;
mod error;
mod event;
mod fft;
mod filter;
mod kernel;
mod lines;
mod matvec;
mod parallel;
mod rearrange;
mod regrid;
mod scalar;
mod scratch;
#[cfg(feature = "solvers")]
mod solve;
mod window;

pub use self::cfar::{Cfar, Detection};
pub use self::chain::{Chain, ChainBuilder};
pub use self::chirp::chirp;
pub use self::elementwise::*;
pub use self::error::Error;
pub use self::fft::{Direction, Fft, Fft2d, Fftm, RealFft, RealFft2d, RealFftm};
pub use self::filter::{
    Bias, Channelizer, Convolution, Correlation, Fir, Iir, Resampler, Support, Symmetry, bandpass,
    highpass, lowpass,
};
pub use self::kernel::instruction_set;
pub use self::lines::Each;
pub use self::matvec::*;
pub use self::parallel::keep_on_this_thread;
pub use self::rearrange::{copy, fill, freqswap, herm, trans};
pub use self::regrid::Regrid;
pub use self::scalar::{Factor, Real, Scalar, VectorOrMatrix};
#[cfg(feature = "solvers")]
pub use self::solve::{Cholesky, Qr, covsol, llsqsol};
pub use self::window::{blackman, cheby, hamming, hanning, kaiser, taylor};
pub use {ndarray, num_complex};
