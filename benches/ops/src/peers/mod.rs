//! Just enough of each library that the operations are timed against.

pub mod fftw;
mod ipp;
pub mod liquid;
mod mkl;
mod rust;
pub mod volk;

use std::path::Path;

use anyhow::Result;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use sigprof::ndarray::ArrayRef2;
use sigprof::num_complex::Complex32;
use sigprof::ops::{Each, Scalar};

pub type Shape = (usize, usize);

/// Forward transforms of the lines of a row-major matrix, into another. It panics on other shapes
/// than the planned ones.
pub type Transform<T> = Box<dyn FnMut(&ArrayRef2<T>, &mut ArrayRef2<Complex32>)>;

/// The input of a transform: `f32` or `Complex32`.
pub trait Sample: Scalar {
    const IS_REAL: bool = size_of::<Self>() == size_of::<f32>();

    fn random() -> Self;

    /// The shape of the output.
    fn bins((rows, columns): Shape, each: Each) -> Shape {
        match each {
            _ if !Self::IS_REAL => (rows, columns),
            Each::Row => (rows, columns / 2 + 1),
            _ => (rows / 2 + 1, columns),
        }
    }
}

impl Sample for f32 {
    fn random() -> Self {
        fastrand::f32() - 0.5
    }
}

impl Sample for Complex32 {
    fn random() -> Self {
        Self::new(f32::random(), f32::random())
    }
}

/// A library of transforms, on one thread.
pub trait FftPeer<T> {
    fn name(&self) -> &'static str;

    /// `None` if it cannot take those lines. All can take rows.
    fn plan(&self, shape: Shape, each: Each) -> Option<Transform<T>>;
}

/// FFTW and rustfft, and with the folder of Intel's libraries also IPP and MKL.
pub fn of_transforms<T: Sample>(intel: Option<&Path>) -> Result<Vec<Box<dyn FftPeer<T>>>>
where
    rust::Rust: FftPeer<T>,
{
    let mut peers: Vec<Box<dyn FftPeer<T>>> = vec![Box::new(fftw::Fftw), Box::new(rust::Rust)];
    if let Some(folder) = intel {
        peers.push(Box::new(ipp::Ipp::load(folder)?));
        peers.push(Box::new(mkl::Mkl::load(folder)?));
    }
    Ok(peers)
}

/// Loads a library for the rest of the process.
fn load(path: &Path) -> Result<&'static Library> {
    // SAFETY: the user named the folder, and Intel's libraries ask nothing of who loads them.
    let library = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }?;
    Ok(Box::leak(Box::new(library)))
}

/// The length of a line, their number, the stride within one, and the distance between them.
fn lines((rows, columns): Shape, each: Each) -> [usize; 4] {
    match each {
        Each::Row => [columns, rows, 1, columns],
        _ => [rows, columns, columns, 1],
    }
}

/// A transform that gives `run` the addresses of row-major matrices of the planned shapes.
fn on_addresses<T: Sample>(
    shape: Shape,
    each: Each,
    mut run: impl FnMut(*const T, *mut Complex32) + 'static,
) -> Transform<T> {
    Box::new(move |from, to| {
        assert_eq!((from.dim(), to.dim()), (shape, T::bins(shape, each)));
        assert!(from.is_standard_layout() && to.is_standard_layout());
        run(from.as_ptr(), to.as_mut_ptr());
    })
}
