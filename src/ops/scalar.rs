//! The four element types, and what the operations need to know about each.

use std::fmt::Debug;
use std::ops::Neg;
use std::sync::{Arc, LazyLock};

use ndarray::{Ix1, Ix2, LinalgScalar, RemoveAxis};
use num_complex::Complex;
use num_traits::{Float, FloatConst, FromPrimitive, NumAssign, Signed};
use rustfft::{FftDirection, FftPlanner, FftPlannerScalar};

use super::Direction;
use super::fft::LinePlan;
use super::kernel::{self, Kernels, LaneFft};

/// An element type: `f32`, `f64`, or a [`Complex`] of either.
///
/// Profiles write them as `S`, `D`, `C` and `Z`. The trait is sealed.
///
/// ```
/// use sigprof::ndarray::{ArrayRef1, array};
/// use sigprof::ops::{Error, Scalar, cvjdot};
///
/// fn energy<T: Scalar>(signal: &ArrayRef1<T>) -> Result<T, Error> {
///     cvjdot(signal, signal)
/// }
/// assert_eq!(energy(&array![3.0, 4.0])?, 25.0);
/// # Ok::<(), Error>(())
/// ```
pub trait Scalar:
    sealed::Element + LinalgScalar + NumAssign + Neg<Output = Self> + Debug + Send + Sync
{
    /// The type of the real and imaginary parts.
    type Real: Real + Factor<Self>;
}

/// `f32` or `f64`. The trait is sealed.
///
/// ```
/// use sigprof::ops::{Direction, Fft, Real};
///
/// fn doppler_filter<T: Real>(pulses: usize) -> Fft<T> {
///     Fft::new(pulses, Direction::Forward)
/// }
/// let fft = doppler_filter::<f64>(64);
/// ```
pub trait Real:
    Scalar<Real = Self> + sealed::Precision + Float + FloatConst + FromPrimitive + Signed
{
}

/// What a `T` can be multiplied by: another `T`, or a real number of the same precision.
///
/// ```
/// use sigprof::{ndarray::array, num_complex::c32, ops};
///
/// let mut signal = array![c32(1.0, 2.0)];
/// ops::svmul_in_place(2.0, &mut signal);
/// ops::svmul_in_place(c32(0.0, 1.0), &mut signal);
/// assert_eq!(signal, array![c32(-4.0, 2.0)]);
/// ```
pub trait Factor<T>: Scalar + sealed::Factor<T> {}

impl<T: Scalar> Factor<T> for T {}
impl<T: Real> Factor<Complex<T>> for T {}
impl<T: Scalar> sealed::Factor<T> for T {}
impl<T: Real> sealed::Factor<Complex<T>> for T {}

/// The dimension of a vector or of a matrix. The trait is sealed.
///
/// ```
/// use sigprof::ndarray::{Array, ArrayRef, array};
/// use sigprof::ops::{Error, VectorOrMatrix, freqswap};
///
/// fn centred<D: VectorOrMatrix>(bins: &ArrayRef<f32, D>) -> Result<Array<f32, D>, Error> {
///     let mut out = Array::zeros(bins.raw_dim());
///     freqswap(bins, &mut out)?;
///     Ok(out)
/// }
/// assert_eq!(centred(&array![0.0, 1.0, -1.0])?, array![-1.0, 0.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub trait VectorOrMatrix: RemoveAxis + Copy + sealed::Rank {}

impl VectorOrMatrix for Ix1 {}
impl VectorOrMatrix for Ix2 {}
impl sealed::Rank for Ix1 {}
impl sealed::Rank for Ix2 {}

pub(super) mod sealed {
    use super::*;

    pub trait Rank {}

    pub trait Factor<T> {}

    pub trait Element: bytemuck::Pod {
        const LETTER: char;
        const IS_COMPLEX: bool;
        /// The operations counted for one multiplication, and for one addition.
        const MUL_OPS: usize = if Self::IS_COMPLEX { 6 } else { 1 };
        const ADD_OPS: usize = if Self::IS_COMPLEX { 2 } else { 1 };
    }

    /// Code that is slow to compile sits behind these functions. They are not generic, so it is
    /// compiled once, here, and not again in every crate that calls an operation.
    pub trait Precision: Sized + 'static {
        const COMPLEX_LETTER: char;

        fn rounded(value: f64) -> Self;

        /// The kernels in use, and then those of each narrower instruction set.
        fn usable_kernels() -> &'static [Box<dyn Kernels<Self>>];

        #[inline]
        fn kernels() -> &'static dyn Kernels<Self> {
            &*Self::usable_kernels()[0]
        }

        fn plan_line(len: usize, direction: Direction) -> LinePlan<Self>;
        fn plan_lanes(len: usize, direction: Direction) -> LaneFft<Self>;
        fn plan_rustfft(len: usize, direction: Direction) -> Arc<dyn rustfft::Fft<Self>>;
    }
}

macro_rules! precision {
    ($real:ty, $letter:literal, $complex_letter:literal, $planner:ident) => {
        impl Real for $real {}

        impl Scalar for $real {
            type Real = Self;
        }

        impl sealed::Element for $real {
            const LETTER: char = $letter;
            const IS_COMPLEX: bool = false;
        }

        impl sealed::Precision for $real {
            const COMPLEX_LETTER: char = $complex_letter;

            #[inline]
            fn rounded(value: f64) -> Self {
                value as Self
            }

            #[inline]
            fn usable_kernels() -> &'static [Box<dyn Kernels<Self>>] {
                #[inline(never)]
                fn choose() -> Vec<Box<dyn Kernels<$real>>> {
                    kernel::usable()
                }
                static USABLE: LazyLock<Vec<Box<dyn Kernels<$real>>>> = LazyLock::new(choose);
                &USABLE
            }

            #[inline(never)]
            fn plan_line(len: usize, direction: Direction) -> LinePlan<Self> {
                LinePlan::new(len, direction)
            }

            #[inline(never)]
            fn plan_lanes(len: usize, direction: Direction) -> LaneFft<Self> {
                LaneFft::new(len, direction)
            }

            #[inline(never)]
            fn plan_rustfft(len: usize, direction: Direction) -> Arc<dyn rustfft::Fft<Self>> {
                let direction = match direction {
                    Direction::Forward => FftDirection::Forward,
                    Direction::Inverse => FftDirection::Inverse,
                };
                $planner::new().plan_fft(len, direction)
            }
        }
    };
}

// A vector of `f64` has few enough lanes that short lines fit it, and so can do without rustfft's AVX.
precision!(f32, 'S', 'C', FftPlanner);
precision!(f64, 'D', 'Z', FftPlannerScalar);

impl<T: Real> Scalar for Complex<T> {
    type Real = T;
}

impl<T: Real> sealed::Element for Complex<T> {
    const LETTER: char = T::COMPLEX_LETTER;
    const IS_COMPLEX: bool = true;
}

/// The operations counted for multiplying a `T` by a `K`.
pub(super) const fn product_ops<K: Scalar, T: Scalar>() -> usize {
    if K::IS_COMPLEX {
        T::MUL_OPS
    } else {
        T::ADD_OPS
    }
}

/// `value` as a complex number of the same precision.
#[inline]
pub(super) fn to_complex<T: Scalar, R: Real>(value: T) -> Complex<R> {
    if T::IS_COMPLEX {
        bytemuck::cast(value)
    } else {
        Complex::new(bytemuck::cast(value), R::zero())
    }
}

/// `value` as a `T`. A real `T` drops the imaginary part.
#[inline]
pub(super) fn from_complex<T: Scalar>(value: Complex<T::Real>) -> T {
    if T::IS_COMPLEX {
        bytemuck::cast(value)
    } else {
        bytemuck::cast(value.re)
    }
}

/// The nearest complex number of precision `T`.
#[inline]
pub(super) fn rounded<T: Real>(value: Complex<f64>) -> Complex<T> {
    Complex::new(T::rounded(value.re), T::rounded(value.im))
}

#[inline]
pub(super) fn conjugate<T: Scalar>(value: T) -> T {
    from_complex(to_complex(value).conj())
}

/// `value / count`, for averages.
#[inline]
pub(super) fn divide_by_count<T: Scalar>(value: T, count: usize) -> T {
    use sealed::Precision;
    from_complex(to_complex(value).unscale(T::Real::rounded(count as f64)))
}
