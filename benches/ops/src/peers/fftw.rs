//! FFTW, with measured plans.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use sigprof::ndarray::Array2;
use sigprof::num_complex::Complex32;
use sigprof::ops::Each;

use super::{FftPeer, Sample, Shape, Transform, lines, on_addresses};

const FORWARD: c_int = -1;
const MEASURE: c_uint = 0;

/// What FFTW asks of the arrays that take the place of those that it measured on.
const ALIGNMENT: usize = 16;

#[link(name = "fftw3f")]
unsafe extern "C" {
    fn fftwf_plan_many_dft(
        rank: c_int,
        len: *const c_int,
        count: c_int,
        input: *mut c_void,
        input_embed: *const c_int,
        input_stride: c_int,
        input_distance: c_int,
        output: *mut Complex32,
        output_embed: *const c_int,
        output_stride: c_int,
        output_distance: c_int,
        sign: c_int,
        flags: c_uint,
    ) -> *mut c_void;
    fn fftwf_plan_many_dft_r2c(
        rank: c_int,
        len: *const c_int,
        count: c_int,
        input: *mut c_void,
        input_embed: *const c_int,
        input_stride: c_int,
        input_distance: c_int,
        output: *mut Complex32,
        output_embed: *const c_int,
        output_stride: c_int,
        output_distance: c_int,
        flags: c_uint,
    ) -> *mut c_void;
    fn fftwf_execute_dft(plan: *mut c_void, input: *const c_void, output: *mut Complex32);
    fn fftwf_execute_dft_r2c(plan: *mut c_void, input: *const c_void, output: *mut Complex32);
}

pub struct Fftw;

impl<T: Sample> FftPeer<T> for Fftw {
    fn name(&self) -> &'static str {
        "FFTW"
    }

    fn plan(&self, shape: Shape, each: Each) -> Option<Transform<T>> {
        let mut input = Array2::<T>::zeros(shape);
        let mut output = Array2::zeros(T::bins(shape, each));
        let lines = |shape| lines(shape, each).map(|n| c_int::try_from(n).expect("it fits"));
        let [len, count, step, gap] = lines(input.dim());
        let [.., to_step, to_gap] = lines(output.dim());
        let (from, to, none) = (input.as_mut_ptr().cast(), output.as_mut_ptr(), ptr::null());
        // SAFETY: the strides describe both matrices, and only one thread makes plans.
        let plan = unsafe {
            if T::IS_REAL {
                fftwf_plan_many_dft_r2c(
                    1, &len, count, from, none, step, gap, to, none, to_step, to_gap, MEASURE,
                )
            } else {
                fftwf_plan_many_dft(
                    1, &len, count, from, none, step, gap, to, none, step, gap, FORWARD, MEASURE,
                )
            }
        };
        assert!(!plan.is_null() && (from.addr() | to.addr()) % ALIGNMENT == 0);
        let execute = [fftwf_execute_dft, fftwf_execute_dft_r2c][usize::from(T::IS_REAL)];
        Some(on_addresses(shape, each, move |from: *const T, to| {
            assert_eq!((from.addr() | to.addr()) % ALIGNMENT, 0);
            // SAFETY: the matrices have the planned shapes and alignment.
            unsafe { execute(plan, from.cast(), to) }
        }))
    }
}
