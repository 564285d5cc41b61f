//! Just enough of FFTW: a measured, single-threaded plan that owns its arrays.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use sigprof::ndarray::{Array2, ArrayRef2};
use sigprof::num_complex::Complex32;
use sigprof::ops::{Each, Scalar};

use crate::timing::{aligned, complex, real};

const FORWARD: c_int = -1;
const MEASURE: c_uint = 0;

#[link(name = "fftw3f")]
unsafe extern "C" {
    fn fftwf_plan_many_dft(
        rank: c_int,
        len: *const c_int,
        count: c_int,
        input: *mut Complex32,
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
        input: *mut f32,
        input_embed: *const c_int,
        input_stride: c_int,
        input_distance: c_int,
        output: *mut Complex32,
        output_embed: *const c_int,
        output_stride: c_int,
        output_distance: c_int,
        flags: c_uint,
    ) -> *mut c_void;
    fn fftwf_execute(plan: *mut c_void);
    fn fftwf_destroy_plan(plan: *mut c_void);
}

/// Forward transforms of the lines of a row-major matrix of random `T`, out of place.
pub struct FftwPlan<T = Complex32> {
    plan: *mut c_void,
    input: Array2<T>,
    output: Array2<Complex32>,
}

pub fn matrix<T: Scalar>((rows, columns): (usize, usize), value: fn() -> T) -> Array2<T> {
    aligned(rows * columns, value)
        .into_shape_with_order((rows, columns))
        .expect("it is contiguous")
}

/// The length of a line, their number, the stride within one, and the distance between them.
fn lines<T>(matrix: &Array2<T>, each: Each) -> [c_int; 4] {
    let (rows, columns) = matrix.dim();
    let lines = match each {
        Each::Row => [columns, rows, 1, columns],
        _ => [rows, columns, columns, 1],
    };
    lines.map(|number| c_int::try_from(number).expect("it fits"))
}

impl FftwPlan {
    pub fn new(shape: (usize, usize), each: Each) -> Self {
        let (mut input, mut output) = (matrix(shape, complex), matrix(shape, complex));
        let [len, count, stride, distance] = lines(&input, each);
        let (from, to, none) = (input.as_mut_ptr(), output.as_mut_ptr(), ptr::null());
        // SAFETY: the strides describe both matrices, and only one thread makes plans.
        let plan = unsafe {
            fftwf_plan_many_dft(
                1, &len, count, from, none, stride, distance, to, none, stride, distance, FORWARD,
                MEASURE,
            )
        };
        Self::refilled(plan, input, output, complex)
    }
}

impl FftwPlan<f32> {
    pub fn real((rows, columns): (usize, usize), each: Each) -> Self {
        let bins = match each {
            Each::Row => (rows, columns / 2 + 1),
            _ => (rows / 2 + 1, columns),
        };
        let (mut input, mut output) = (matrix((rows, columns), real), matrix(bins, complex));
        let [len, count, stride, distance] = lines(&input, each);
        let [.., to_stride, to_distance] = lines(&output, each);
        let (from, to, none) = (input.as_mut_ptr(), output.as_mut_ptr(), ptr::null());
        // SAFETY: as in `new`.
        let plan = unsafe {
            fftwf_plan_many_dft_r2c(
                1,
                &len,
                count,
                from,
                none,
                stride,
                distance,
                to,
                none,
                to_stride,
                to_distance,
                MEASURE,
            )
        };
        Self::refilled(plan, input, output, real)
    }
}

impl<T> FftwPlan<T> {
    /// Measuring overwrote the input.
    fn refilled(
        plan: *mut c_void,
        mut input: Array2<T>,
        output: Array2<Complex32>,
        value: fn() -> T,
    ) -> Self {
        assert!(!plan.is_null());
        input.map_inplace(|sample| *sample = value());
        Self {
            plan,
            input,
            output,
        }
    }

    pub fn input(&mut self) -> &mut ArrayRef2<T> {
        &mut self.input
    }

    /// Lets another transform use the input and the output.
    pub fn lend(&mut self, work: impl FnOnce(&ArrayRef2<T>, &mut ArrayRef2<Complex32>)) {
        work(&self.input, &mut self.output);
    }

    pub fn run(&mut self) -> &ArrayRef2<Complex32> {
        // SAFETY: the plan's arrays are ours, and have not moved.
        unsafe { fftwf_execute(self.plan) };
        &self.output
    }
}

impl<T> Drop for FftwPlan<T> {
    fn drop(&mut self) {
        // SAFETY: the plan is live, and is not used again.
        unsafe { fftwf_destroy_plan(self.plan) };
    }
}
