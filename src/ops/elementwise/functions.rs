//! Functions of one array.

use ndarray::{ArrayRef, Dimension};
use num_complex::{Complex, ComplexFloat};
use num_traits::{Float, FloatConst};

use super::{range, walk};
use crate::error::ShapeCheck;
use crate::kernel::Unary;
use crate::scalar::sealed::Element;
use crate::scalar::{conjugate, from_complex, to_complex};
use crate::{Error, Real, Scalar, event};

/// What an elementary function costs in time, whatever is counted for it.
pub const SLOW: usize = 200;

/// The operations counted for the magnitude of a complex number, and for its square.
pub const MAG_OPS: usize = 13;
pub const MAGSQ_OPS: usize = 3;

/// Defines a public function from its types, its counts for a real and for a complex element, an
/// example, and its work.
macro_rules! function {
    (
        $(#[$doc:meta])*
        $name:ident<T: $bound:ident $(+ $extra:ident)?>: $from:ty => $to:ty,
        ops = [$real_ops:expr, $complex_ops:expr],
        example = $value:literal => $result:literal,
        |$input:ident, $out:ident| $work:expr
    ) => {
        $(#[$doc])*
        ///
        /// # Errors
        /// If the shapes differ.
        ///
        /// ```
        /// use sigprof::{ndarray::{Array1, array}, num_complex::c64, ops};
        ///
        /// let mut out = Array1::zeros(1);
        #[doc = concat!("ops::", stringify!($name), "(&array![", $value, "], &mut out)?;")]
        #[doc = concat!("assert_eq!(out, array![", $result, "]);")]
        /// # Ok::<(), ops::Error>(())
        /// ```
        pub fn $name<T: $bound $(+ $extra)?, D: Dimension>(
            $input: &ArrayRef<$from, D>,
            $out: &mut ArrayRef<$to, D>,
        ) -> Result<(), Error> {
            ShapeCheck::new(stringify!($name), "`input`", $input.shape())
                .matches("out", $out.shape())?;
            let ops = $input.len() * [$real_ops, $complex_ops][usize::from(<$from>::IS_COMPLEX)];
            let bytes = $input.len() * (size_of::<$from>() + size_of::<$to>());
            let _scope = event::$name(<$from>::LETTER, $input.shape(), ops, bytes);
            $work;
            Ok(())
        }
    };
}

function! {
    /// The magnitude of each element.
    #[doc(alias = "abs")]
    mag<T: Scalar>: T => T::Real, ops = [0, MAG_OPS],
    example = "c64(3.0, 4.0)" => "5.0",
    |input, out| if T::IS_COMPLEX {
        walk::unary(Unary::Magnitude, Some(input), out);
    } else {
        walk::map(input, out, 1, |x| Float::abs(to_complex::<T, T::Real>(x).re));
    }
}

function! {
    /// The squared magnitude of each element.
    magsq<T: Scalar>: T => T::Real, ops = [1, MAGSQ_OPS],
    example = "c64(3.0, 4.0)" => "25.0",
    |input, out| if T::IS_COMPLEX {
        walk::unary(Unary::MagnitudeSquared, Some(input), out);
    } else {
        walk::map(input, out, 1, |x| to_complex(x * x).re);
    }
}

function! {
    /// The phase of each element, from -π to π.
    arg<T: Real>: Complex<T> => T, ops = [0, 0],
    example = "c64(-1.0, 0.0)" => "std::f64::consts::PI",
    |input, out| walk::map(input, out, SLOW, Complex::arg)
}

function! {
    /// The real part of each element.
    real<T: Real>: Complex<T> => T, ops = [0, 0], example = "c64(3.0, 4.0)" => "3.0",
    |input, out| walk::map(input, out, 0, |x| x.re)
}

function! {
    /// The imaginary part of each element.
    imag<T: Real>: Complex<T> => T, ops = [0, 0], example = "c64(3.0, 4.0)" => "4.0",
    |input, out| walk::map(input, out, 0, |x| x.im)
}

function! {
    /// `cos(x) + i sin(x)` for each element `x`.
    euler<T: Real>: T => Complex<T>, ops = [0, 0], example = "0.0" => "c64(1.0, 0.0)",
    |input, out| walk::map(input, out, SLOW, Complex::cis)
}

function! {
    /// The complex conjugate of each element.
    conj<T: Scalar>: T => T, ops = [0, 1], example = "c64(3.0, 4.0)" => "c64(3.0, -4.0)",
    |input, out| walk::map(input, out, 1, conjugate)
}

function! {
    /// The negative of each element.
    neg<T: Scalar>: T => T, ops = [0, 0], example = "c64(3.0, 4.0)" => "c64(-3.0, -4.0)",
    |input, out| walk::map(input, out, 1, |x| -x)
}

function! {
    /// The square of each element.
    sq<T: Scalar>: T => T, ops = [1, 5], example = "c64(0.0, 2.0)" => "c64(-4.0, 0.0)",
    |input, out| walk::map(input, out, T::MUL_OPS, |x| x * x)
}

function! {
    /// The principal square root of each element.
    sqrt<T: Scalar + ComplexFloat>: T => T, ops = [1, 10],
    example = "c64(-4.0, 0.0)" => "c64(0.0, 2.0)",
    |input, out| if T::IS_COMPLEX {
        walk::map(input, out, SLOW, |x| from_complex(range::root(to_complex(x))));
    } else {
        walk::map(input, out, 4, ComplexFloat::sqrt);
    }
}

function! {
    /// The exponential of each element.
    exp<T: Scalar + ComplexFloat>: T => T, ops = [0, 0],
    example = "c64(0.0, 0.0)" => "c64(1.0, 0.0)",
    |input, out| walk::map(input, out, SLOW, ComplexFloat::exp)
}

function! {
    /// The natural logarithm of each element.
    #[doc(alias = "ln")]
    log<T: Scalar + ComplexFloat>: T => T, ops = [0, 0],
    example = "c64(-1.0, 0.0)" => "c64(0.0, std::f64::consts::PI)",
    |input, out| if T::IS_COMPLEX {
        walk::map(input, out, SLOW, |x| from_complex(range::logarithm(to_complex(x))));
    } else {
        walk::map(input, out, SLOW, ComplexFloat::ln);
    }
}

function! {
    /// The base-10 logarithm of each element.
    log10<T: Scalar + ComplexFloat>: T => T, ops = [0, 0],
    example = "c64(10.0, 0.0)" => "c64(1.0, 0.0)",
    |input, out| if T::IS_COMPLEX {
        let logarithm = |x| range::logarithm(to_complex(x)).unscale(FloatConst::LN_10());
        walk::map(input, out, SLOW, |x| from_complex(logarithm(x)));
    } else {
        walk::map(input, out, SLOW, ComplexFloat::log10);
    }
}

function! {
    /// The sine of each element.
    sin<T: Scalar + ComplexFloat>: T => T, ops = [1, 12],
    example = "c64(std::f64::consts::FRAC_PI_2, 0.0)" => "c64(1.0, 0.0)",
    |input, out| walk::map(input, out, SLOW, ComplexFloat::sin)
}

function! {
    /// The cosine of each element.
    cos<T: Scalar + ComplexFloat>: T => T, ops = [1, 12],
    example = "c64(0.0, 0.0)" => "c64(1.0, 0.0)",
    |input, out| walk::map(input, out, SLOW, ComplexFloat::cos)
}
