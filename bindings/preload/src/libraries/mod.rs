//! What is wrapped, by name. Each library has a module that knows its names and counts its work.

mod blas;
mod fftw;
pub mod gnuradio;
mod process;
pub mod volk;

use crate::hook::{self, Wrapper};

/// A name that is wrapped.
pub enum Wrapped<'a> {
    Function(&'a str, Box<dyn Wrapper>),
    Kernel(&'static volk::Variant),
}

/// The precision of a library's function, and whether its data are complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Scalar {
    is_double: bool,
    is_complex: bool,
}

/// It is asked about every import of every object, so most names must fail quickly.
pub fn find(name: &str) -> Option<Wrapped<'_>> {
    let finders = [fftw::find, blas::find, gnuradio::find, process::find];
    let function = finders.into_iter().find_map(|find| find(name));
    (function.map(|wrapper| Wrapped::Function(name, wrapper)))
        .or_else(|| volk::find(name).map(Wrapped::Kernel))
}

/// Whether a row of this name is one of FFTW, BLAS or VOLK.
#[must_use]
pub fn is_library_call(name: &str) -> bool {
    fftw::find(name).or_else(|| blas::find(name)).is_some() || volk::find(name).is_some()
}

impl Wrapped<'_> {
    /// What to give a caller in place of the function or the variable at `real`.
    pub fn stand_in_for(self, real: usize) -> Option<usize> {
        match self {
            Self::Function(_, wrapper) if !wrapper.suits(real) => None,
            Self::Function(name, wrapper) => hook::stand_in_for(name, real, wrapper),
            Self::Kernel(variant) => variant.variable_for(real),
        }
    }
}

impl Scalar {
    /// As in the shapes of sigprof's own operations.
    fn letter(self) -> char {
        match (self.is_complex, self.is_double) {
            (false, false) => 'S',
            (false, true) => 'D',
            (true, false) => 'C',
            (true, true) => 'Z',
        }
    }

    fn bytes(self) -> u64 {
        4 << (u32::from(self.is_double) + u32::from(self.is_complex))
    }
}
