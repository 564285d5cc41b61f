//! Wraps the functions that a program looks up by name, as Python's `ctypes` does.

use std::arch::naked_asm;
use std::ffi::{CStr, c_char, c_void};

use crate::{keeping_errno, libraries, loaded, serving};

/// Takes the place of `dlsym`.
///
/// `RTLD_DEFAULT` and `RTLD_NEXT`, which are 0 and -1, search from the object that holds the return
/// address. Those calls must jump straight on, which Rust cannot promise.
#[unsafe(naked)]
pub unsafe extern "C" fn stand_in(handle: *mut c_void, name: *const c_char) -> *mut c_void {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "lea rax, [rdi + 1]",
        "cmp rax, 1",
        "ja {in_library}",
        "jmp {dlsym}@PLT",
        in_library = sym in_library,
        dlsym = sym libc::dlsym,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "add x9, x0, 1",
        "cmp x9, 1",
        "b.ls 2f",
        "b {in_library}",
        "2: b {dlsym}",
        in_library = sym in_library,
        dlsym = sym libc::dlsym,
    );
}

unsafe extern "C" fn in_library(handle: *mut c_void, name: *const c_char) -> *mut c_void {
    serving::take_waiting_offer();
    // SAFETY: these are the program's own arguments.
    let real = unsafe { libc::dlsym(handle, name) };
    if real.is_null() || loaded::is_in_this_library(real.addr()) {
        return real;
    }
    // SAFETY: `dlsym` has just read it.
    let name = unsafe { CStr::from_ptr(name) }.to_str().ok();
    let wrapped = keeping_errno(|| libraries::find(name?)?.stand_in_for(real.addr()));
    wrapped.map_or(real, |address| address as *mut c_void)
}
