//! Operations that treat every element alike.

mod arithmetic;
mod convert;
mod functions;
mod multiply;
mod range;
mod reduce;
pub(super) mod walk;

pub use self::arithmetic::{add, add_in_place, div, jmul, ma, sub};
pub use self::convert::{Sample, convert, convert_interleaved};
pub(super) use self::functions::{MAG_OPS, MAGSQ_OPS, SLOW};
pub use self::functions::{
    arg, conj, cos, euler, exp, imag, log, log10, mag, magsq, neg, real, sin, sq, sqrt,
};
pub(super) use self::multiply::product;
pub use self::multiply::{svmul, svmul_in_place, vmmul, vmmul_in_place, vmul, vmul_in_place};
pub(super) use self::reduce::unravel;
pub use self::reduce::{maxmgsqval, maxval, meanmagsqval, meanval, minval, sumsqval, sumval};
