//! Intel's MKL.

use std::ffi::{c_int, c_long, c_void};
use std::path::Path;
use std::ptr;

use anyhow::Result;
use sigprof::ops::Each;

use super::{FftPeer, Sample, Shape, Transform, lines, load, on_addresses};

const SEQUENTIAL: c_int = 1;

// The settings of a descriptor, and then their values.
const NUMBER_OF_TRANSFORMS: c_int = 7;
const CONJUGATE_EVEN_STORAGE: c_int = 10;
const PLACEMENT: c_int = 11;
const INPUT_STRIDES: c_int = 12;
const OUTPUT_STRIDES: c_int = 13;
const INPUT_DISTANCE: c_int = 14;
const OUTPUT_DISTANCE: c_int = 15;
const COMPLEX: c_int = 32;
const REAL: c_int = 33;
const COMPLEX_COMPLEX: c_int = 39;
const NOT_INPLACE: c_int = 44;

type Descriptor = *mut c_void;

pub struct Mkl {
    create: unsafe extern "C" fn(&mut Descriptor, c_int, c_long) -> c_long,
    set: unsafe extern "C" fn(Descriptor, c_int, ...) -> c_long,
    commit: unsafe extern "C" fn(Descriptor) -> c_long,
    forward: unsafe extern "C" fn(Descriptor, *const c_void, ...) -> c_long,
}

impl Mkl {
    pub fn load(folder: &Path) -> Result<Self> {
        let library = load(&folder.join("libmkl_rt.so.3"))?;
        // SAFETY: the types are those in MKL's headers.
        unsafe {
            library.get::<extern "C" fn(c_int) -> c_int>("MKL_Set_Threading_Layer")?(SEQUENTIAL);
            Ok(Self {
                create: *library.get("DftiCreateDescriptor_s_1d")?,
                set: *library.get("DftiSetValue")?,
                commit: *library.get("DftiCommitDescriptor")?,
                forward: *library.get("DftiComputeForward")?,
            })
        }
    }
}

impl<T: Sample> FftPeer<T> for Mkl {
    fn name(&self) -> &'static str {
        "MKL"
    }

    fn plan(&self, shape: Shape, each: Each) -> Option<Transform<T>> {
        let lines = |shape| lines(shape, each).map(|number| number as c_long);
        let [len, count, stride, distance] = lines(shape);
        let [.., to_stride, to_distance] = lines(T::bins(shape, each));
        let (mut plan, set, forward) = (ptr::null_mut(), self.set, self.forward);
        // SAFETY: each setting is given a value of the type that MKL's manual names for it.
        let failures = unsafe {
            assert_eq!(
                (self.create)(&mut plan, if T::IS_REAL { REAL } else { COMPLEX }, len),
                0
            );
            set(plan, PLACEMENT, NOT_INPLACE)
                | set(plan, CONJUGATE_EVEN_STORAGE, COMPLEX_COMPLEX)
                | set(plan, NUMBER_OF_TRANSFORMS, count)
                | set(plan, INPUT_STRIDES, [0, stride].as_ptr())
                | set(plan, OUTPUT_STRIDES, [0, to_stride].as_ptr())
                | set(plan, INPUT_DISTANCE, distance)
                | set(plan, OUTPUT_DISTANCE, to_distance)
                | (self.commit)(plan)
        };
        assert_eq!(failures, 0);
        Some(on_addresses(shape, each, move |from: *const T, to| {
            // SAFETY: the matrices have the planned shapes.
            assert_eq!(unsafe { forward(plan, from.cast(), to) }, 0);
        }))
    }
}
