//! The SIMD loops. Each is written once, for any vector width, and compiled for every instruction
//! set of the target. One of them is chosen at run time.
//!
//! Everything between [`Simd::vectorize`] and the vector instructions must be inlined, or it is
//! compiled without the instruction set. Hence the many `#[inline(always)]`.

#![allow(unsafe_code)]

mod bypass;
mod cache;
mod choice;
mod combine;
mod dot;
mod fft;
mod fir;
mod panel;
mod regrid;
mod stream;
#[cfg(test)]
mod tests;
mod transpose;
mod vector;

use std::marker::PhantomData;

use fearless_simd::{Simd, SimdFloatElement};
use ndarray::{ArrayView2, ArrayViewMut2};
use num_complex::Complex;

pub use self::cache::{Lookahead, Region, SECOND_LEVEL_BYTES};
pub use self::choice::{instruction_set, usable};
pub use self::combine::{COMBINED_VECTORS, Combination};
pub use self::dot::Dots;
pub use self::fft::{
    Folding, LaneFft, Line, LineFft, RaderTables, RealLaneFft, Untangling, cost as lane_fft_cost,
    is_prime, real_inner_len, root,
};
pub use self::fir::Samples;
pub use self::panel::{Factors, Moves, NOWHERE, PanelKernels};
pub use self::regrid::{REACH, Spreading};
pub use self::stream::{Binary, Operands, Unary};
pub use self::transpose::copy;
use self::vector::Vector;
use super::Real;

/// The loops for one instruction set. Slices of complex numbers are passed as slices of their
/// parts. An input of `None` stands for the output's own elements.
pub trait Kernels<T>: PanelKernels<T> + Send + Sync {
    /// The number of `T` in a vector.
    fn lanes(&self) -> usize;

    fn apply_unary(&self, op: Unary<T>, operands: &mut Operands<'_, T>);

    fn apply_binary(&self, op: Binary, operands: &mut Operands<'_, T>);

    fn dot(&self, a: &[T], b: &[T]) -> T;

    /// The sum of `a[i] * b[i]`, or of `a[i] * conj(b[i])`.
    fn complex_dot(&self, a: &[T], b: &[T], conjugate: bool) -> Complex<T>;

    /// Element `[i][j]` is the product of `a[i]` and `b[j]`. A real one has no imaginary part.
    fn four_dots(&self, dots: &Dots<'_, T>, ahead: &mut Lookahead) -> [[Complex<T>; 2]; 2];

    /// Sets `out` to a weighted sum of rows, or adds that sum to it.
    fn combine(&self, sum: Combination<'_, T>, out: &mut [T]);

    /// Sets `out[n]` to the sum of `taps[k] * input[n + k]`, or adds that sum to it.
    fn fir(&self, samples: Samples, taps: &[T], input: &[T], out: &mut [T], accumulate: bool);

    /// Copies a matrix with contiguous columns to one with contiguous rows.
    fn transpose(&self, input: ArrayView2<'_, T>, out: ArrayViewMut2<'_, T>);
}

impl<T> dyn Kernels<T> + '_ {
    #[inline]
    pub fn unary(&self, op: Unary<T>, input: Option<&[T]>, out: &mut [T]) {
        self.apply_unary(op, &mut Operands::whole(&[], input, out));
    }

    #[inline]
    pub fn binary(&self, op: Binary, a: &[T], b: Option<&[T]>, out: &mut [T]) {
        self.apply_binary(op, &mut Operands::whole(a, b, out));
    }
}

pub type ComplexView<'a, T> = ArrayView2<'a, Complex<T>>;
pub type ComplexViewMut<'a, T> = ArrayViewMut2<'a, Complex<T>>;

/// A real type as the element of a SIMD vector.
pub trait SimdReal: Real + SimdFloatElement {}

impl SimdReal for f32 {}
impl SimdReal for f64 {}

/// The loops on vectors `V`, compiled for the instruction set `S`.
struct InstructionSet<S, V>(S, PhantomData<fn() -> V>);

/// Runs `$body` compiled for the instruction set of `$simd`.
macro_rules! vectorize {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            move || $body,
        )
    };
}
use vectorize;

impl<S: Simd, T: SimdReal, V: Vector<S, Element = T>> Kernels<T> for InstructionSet<S, V> {
    fn lanes(&self) -> usize {
        V::LEN
    }

    fn apply_unary(&self, op: Unary<T>, operands: &mut Operands<'_, T>) {
        let simd = self.0;
        vectorize!(simd, stream::unary::<S, V>(simd, op, operands));
    }

    fn apply_binary(&self, op: Binary, operands: &mut Operands<'_, T>) {
        let simd = self.0;
        vectorize!(simd, stream::binary::<S, V>(simd, op, operands));
    }

    fn dot(&self, a: &[T], b: &[T]) -> T {
        vectorize!(self.0, dot::real::<S, V>(self.0, a, b))
    }

    fn complex_dot(&self, a: &[T], b: &[T], conjugate: bool) -> Complex<T> {
        vectorize!(self.0, dot::complex::<S, V>(self.0, a, b, conjugate))
    }

    fn four_dots(&self, dots: &Dots<'_, T>, ahead: &mut Lookahead) -> [[Complex<T>; 2]; 2] {
        vectorize!(self.0, dot::four::<S, V>(self.0, dots, ahead))
    }

    fn combine(&self, sum: Combination<'_, T>, out: &mut [T]) {
        vectorize!(self.0, combine::run::<S, V>(self.0, sum, out));
    }

    fn fir(&self, samples: Samples, taps: &[T], input: &[T], out: &mut [T], accumulate: bool) {
        vectorize!(
            self.0,
            fir::run::<S, V>(self.0, samples, taps, input, out, accumulate)
        );
    }

    fn transpose(&self, input: ArrayView2<'_, T>, out: ArrayViewMut2<'_, T>) {
        vectorize!(self.0, transpose::run::<S, V>(self.0, input, out));
    }
}
