//! Just enough of VOLK. Its kernels are function pointers, which choose an implementation for this
//! processor and for the arrays' alignment.

use std::ffi::c_uint;

use sigprof::num_complex::Complex32;

type Binary<A, B> = unsafe extern "C" fn(*mut A, *const A, *const B, c_uint);

#[link(name = "volk")]
unsafe extern "C" {
    static mut volk_32f_x2_multiply_32f: Binary<f32, f32>;
    static mut volk_32fc_x2_multiply_32fc: Binary<Complex32, Complex32>;
    static mut volk_32f_x2_dot_prod_32f: Binary<f32, f32>;
    static mut volk_32fc_x2_dot_prod_32fc: Binary<Complex32, Complex32>;
    static mut volk_32fc_magnitude_32f: unsafe extern "C" fn(*mut f32, *const Complex32, c_uint);
}

pub trait Volk: Copy + Default {
    fn kernels() -> [Binary<Self, Self>; 2];

    fn multiply(a: &[Self], b: &[Self], out: &mut [Self]) {
        assert!(a.len() == out.len() && b.len() == out.len());
        // SAFETY: each slice has the length given.
        unsafe {
            Self::kernels()[0](
                out.as_mut_ptr(),
                a.as_ptr(),
                b.as_ptr(),
                out.len() as c_uint,
            )
        };
    }

    fn dot(a: &[Self], b: &[Self]) -> Self {
        // VOLK takes its aligned path only if the result is aligned too.
        #[repr(align(64))]
        struct Aligned<T>(T);

        assert_eq!(a.len(), b.len());
        let mut sum = Aligned(Self::default());
        // SAFETY: each slice has the length given.
        unsafe { Self::kernels()[1](&mut sum.0, a.as_ptr(), b.as_ptr(), a.len() as c_uint) };
        sum.0
    }
}

impl Volk for f32 {
    fn kernels() -> [Binary<Self, Self>; 2] {
        // SAFETY: only one thread uses VOLK.
        unsafe { [volk_32f_x2_multiply_32f, volk_32f_x2_dot_prod_32f] }
    }
}

impl Volk for Complex32 {
    fn kernels() -> [Binary<Self, Self>; 2] {
        // SAFETY: only one thread uses VOLK.
        unsafe { [volk_32fc_x2_multiply_32fc, volk_32fc_x2_dot_prod_32fc] }
    }
}

pub fn magnitude(input: &[Complex32], out: &mut [f32]) {
    assert_eq!(input.len(), out.len());
    // SAFETY: each slice has the length given, and only one thread uses VOLK.
    unsafe { volk_32fc_magnitude_32f(out.as_mut_ptr(), input.as_ptr(), out.len() as c_uint) };
}
