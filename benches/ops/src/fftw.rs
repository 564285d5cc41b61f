//! Just enough of FFTW: a measured, single-threaded plan that owns its arrays.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use sigprof::ndarray::{Array2, ArrayRef2};
use sigprof::num_complex::Complex32;
use sigprof::ops::Each;

use crate::timing::{aligned, complex};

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
    fn fftwf_execute(plan: *mut c_void);
    fn fftwf_destroy_plan(plan: *mut c_void);
}

pub struct Plan {
    plan: *mut c_void,
    input: Array2<Complex32>,
    output: Array2<Complex32>,
}

pub fn matrix((rows, columns): (usize, usize)) -> Array2<Complex32> {
    aligned(rows * columns, complex)
        .into_shape_with_order((rows, columns))
        .expect("it is contiguous")
}

impl Plan {
    /// Forward transforms of the lines of a row-major matrix of random values, out of place.
    pub fn new(shape: (usize, usize), each: Each) -> Self {
        let (mut input, mut output) = (matrix(shape), matrix(shape));
        let [rows, columns] = [shape.0, shape.1].map(|len| c_int::try_from(len).expect("it fits"));
        let (len, count, stride, distance) = if each == Each::Row {
            (columns, rows, 1, columns)
        } else {
            (rows, columns, columns, 1)
        };
        let (from, to, none) = (input.as_mut_ptr(), output.as_mut_ptr(), ptr::null());
        // SAFETY: the strides describe both matrices, and only one thread makes plans.
        let plan = unsafe {
            fftwf_plan_many_dft(
                1, &len, count, from, none, stride, distance, to, none, stride, distance, FORWARD,
                MEASURE,
            )
        };
        assert!(!plan.is_null());
        // Measuring overwrote the input.
        input.map_inplace(|value| *value = complex());
        Self {
            plan,
            input,
            output,
        }
    }

    pub fn input(&mut self) -> &mut ArrayRef2<Complex32> {
        &mut self.input
    }

    /// Lets another transform use the input and the output.
    pub fn lend(&mut self, work: impl FnOnce(&ArrayRef2<Complex32>, &mut ArrayRef2<Complex32>)) {
        work(&self.input, &mut self.output);
    }

    pub fn run(&mut self) -> &ArrayRef2<Complex32> {
        // SAFETY: the plan's arrays are ours, and have not moved.
        unsafe { fftwf_execute(self.plan) };
        &self.output
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        // SAFETY: the plan is live, and is not used again.
        unsafe { fftwf_destroy_plan(self.plan) };
    }
}
