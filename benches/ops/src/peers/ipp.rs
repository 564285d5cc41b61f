//! Intel's IPP, on the instruction set that the operations use.

use std::ffi::{c_int, c_void};
use std::path::Path;

use anyhow::Result;
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Each};

use super::{FftPeer, Sample, Shape, Transform, load, on_addresses};
use crate::timing::aligned;

const NO_DIVISION: c_int = 8;
const NO_HINT: c_int = 0;

type GetSize =
    unsafe extern "C" fn(c_int, c_int, c_int, &mut c_int, &mut c_int, &mut c_int) -> c_int;
type Init = unsafe extern "C" fn(c_int, c_int, c_int, *mut f32, *mut f32) -> c_int;
type Forward = unsafe extern "C" fn(*const c_void, *mut Complex32, *const f32, *mut f32) -> c_int;

/// The functions for complex input, and those for real.
pub struct Ipp([(GetSize, Init, Forward); 2]);

impl Ipp {
    /// IPP has a library for each instruction set. Its dispatcher looks for them under names that
    /// the package on PyPI lacks, so this loads one of them itself.
    pub fn load(folder: &Path) -> Result<Self> {
        let code = match ops::instruction_set() {
            "avx512" => "k0",
            "avx2" => "l9",
            _ => "y8",
        };
        let core = load(&folder.join("libippcore.so.12"))?;
        let library = load(&folder.join(format!("libipps{code}.so.12")))?;
        // SAFETY: the types are those in IPP's headers.
        unsafe {
            core.get::<extern "C" fn() -> c_int>("ippInit")?();
            let functions = |kind: &str, forward: &str| -> Result<_> {
                Ok((
                    *library.get(format!("ippsDFTGetSize_{kind}"))?,
                    *library.get(format!("ippsDFTInit_{kind}"))?,
                    *library.get(format!("ippsDFTFwd_{forward}"))?,
                ))
            };
            Ok(Self([
                functions("C_32fc", "CToC_32fc")?,
                functions("R_32f", "RToCCS_32f")?,
            ]))
        }
    }
}

impl<T: Sample> FftPeer<T> for Ipp {
    fn name(&self) -> &'static str {
        "IPP"
    }

    /// Its DFT of a power of two is its FFT.
    fn plan(&self, shape @ (rows, len): Shape, each: Each) -> Option<Transform<T>> {
        let (get_size, init, forward) =
            (each == Each::Row).then(|| self.0[usize::from(T::IS_REAL)])?;
        let (mut sizes, points) = ([0; 3], c_int::try_from(len).expect("it fits"));
        let [a, b, c] = &mut sizes;
        // SAFETY: it only writes the three sizes.
        assert_eq!(
            unsafe { get_size(points, NO_DIVISION, NO_HINT, a, b, c) },
            0
        );
        let [mut plan, mut set_up, mut spare] =
            sizes.map(|bytes| aligned::<f32>((bytes as usize).div_ceil(size_of::<f32>())));
        let (tables, set_up) = (plan.as_mut_ptr(), set_up.as_mut_ptr());
        // SAFETY: both buffers have the sizes that it asked for.
        assert_eq!(
            unsafe { init(points, NO_DIVISION, NO_HINT, tables, set_up) },
            0
        );
        let (_, bins) = T::bins(shape, each);
        Some(on_addresses(shape, each, move |from: *const T, to| {
            let (plan, spare) = (plan.as_ptr(), spare.as_mut_ptr());
            for row in 0..rows {
                // SAFETY: both matrices have this row.
                unsafe { forward(from.add(row * len).cast(), to.add(row * bins), plan, spare) };
            }
        }))
    }
}
