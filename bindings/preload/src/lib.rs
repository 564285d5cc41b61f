//! The wrappers that `sigprof run` loads into a program. It is no API.
//!
//! No function of FFTW, VOLK or BLAS is defined here. The loader binds each call as it always does,
//! and [`loaded`] then puts a wrapper's address in the caller's table of imports. So a call reaches
//! the very function that it would have, and a program finds no library that it does not have.
//!
//! ```text
//! program ─▶ hook ─▶ libraries ─▶ the real function
//!                        └──────▶ serving ─▶ the copy of the recorder that has the session
//! ```

#![cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
#![allow(unsafe_code)]

mod dlsym;
mod hook;
mod libraries;
mod loaded;
mod notes;
mod serving;
mod shapes;

pub use self::libraries::is_library_call;
pub use self::notes::NOTE_EXTENSION;
pub use self::serving::WRAPPERS;

/// The start-up code of every program and library calls this, if anything defines it. That comes
/// after the loader has bound its imports, and before its constructors.
///
/// Wrapping `dlopen` instead would change where a library is looked for, which depends on the caller.
#[cfg_attr(feature = "entry-points", unsafe(export_name = "__gmon_start__"))]
pub extern "C" fn object_starts() {
    loaded::wrap_new_objects();
}

/// Runs `work`, and leaves `errno` as the program had it.
fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: it is this thread's own `errno`.
    unsafe {
        let before = *libc::__errno_location();
        let value = work();
        *libc::__errno_location() = before;
        value
    }
}
