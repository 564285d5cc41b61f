//! Turns failures and panics into a return value and a message.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int};
use std::panic::{self, AssertUnwindSafe};

use sigprof_core::Scope;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    /// Stands in for that where the allocator may be locked.
    static FIXED_ERROR: Cell<Option<&'static CStr>> = const { Cell::new(None) };
}

/// Stands for a message that has been left for [`sigprof_last_error`].
#[derive(Debug)]
pub struct Failure(());

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// One whose message has been left already.
    pub const KNOWN: Self = Self(());

    /// A signal's handler may call this.
    pub fn fixed(message: &'static CStr) -> Self {
        FIXED_ERROR.set(Some(message));
        Self(())
    }

    #[cold]
    #[inline(never)]
    pub fn new(message: impl ToString) -> Self {
        let message = CString::new(message.to_string()).unwrap_or_default();
        FIXED_ERROR.set(None);
        // A thread that is ending has nowhere to keep it.
        let _ = LAST_ERROR.try_with(|last| last.replace(message));
        Self(())
    }

    /// Few callers check what a scope returns, so a mistake is also counted in a row of its own.
    #[cold]
    #[inline(never)]
    pub fn misuse(mistake: &str) -> Self {
        Scope::named(&format!("(misuse, {mistake})")).instant(|| "");
        Self::new(mistake)
    }
}

/// Runs the body of an exported function. `None` if it failed or panicked.
#[inline(always)]
pub fn contain<T>(body: impl FnOnce() -> Result<T>) -> Option<T> {
    let panicked = |_| Err(Failure::new("sigprof panicked, which is a bug in it"));
    (panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(panicked)).ok()
}

/// The same, for a function that returns 0 or -1.
#[inline(always)]
pub fn status(body: impl FnOnce() -> Result<()>) -> c_int {
    contain(body).map_or(-1, |()| 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_last_error() -> *const c_char {
    let made = || LAST_ERROR.try_with(|last| last.borrow().as_ptr()).ok();
    (FIXED_ERROR.get().map(CStr::as_ptr).or_else(made)).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(status(|| panic!("on purpose")), -1);
        assert!(LAST_ERROR.with_borrow(|last| last.to_bytes().starts_with(b"sigprof panicked")));
    }
}
