//! Text from C.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use crate::failure::{Failure, Result};

/// A `const char *` that is null, or ends with a NUL and stays unchanged for `'a`.
///
/// Only C makes one, so its caller has promised that.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    #[inline]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    #[inline]
    pub fn get(self) -> Option<&'a CStr> {
        // SAFETY: that is what the type stands for.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }

    /// Compares in one pass, where [`get`](Self::get) would first take another for the length.
    #[inline(always)]
    pub fn equals(self, other: Option<&CStr>) -> bool {
        match other {
            // SAFETY: neither is null, and both end with a NUL.
            Some(other) => !self.is_null() && unsafe { libc::strcmp(self.0, other.as_ptr()) } == 0,
            None => self.is_null(),
        }
    }

    pub fn name(self) -> Result<&'a str> {
        let name = (self.get()).ok_or_else(|| Failure::misuse("a name is null"))?;
        (name.to_str()).map_err(|_| Failure::misuse("a name is not UTF-8"))
    }

    pub fn shape(self) -> Result<&'a str> {
        let shape = self.get().unwrap_or_default();
        (shape.to_str()).map_err(|_| Failure::misuse("a shape is not UTF-8"))
    }

    /// A detail often quotes the program's input, and a bad byte there should not cost the call.
    pub fn detail(self) -> Cow<'a, str> {
        self.get().unwrap_or_default().to_string_lossy()
    }
}
