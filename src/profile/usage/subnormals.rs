//! The flag that the processor sets when arithmetic meets a subnormal number.
#![allow(unsafe_code)]

/// Whether the calling thread has met one since this was last asked.
///
/// The flag is none of those that C's `fenv.h` shows, so clearing it changes nothing for a program.
#[cfg(target_arch = "x86_64")]
pub fn take_flag() -> Option<bool> {
    use std::arch::asm;

    const DENORMAL_OPERAND: u32 = 1 << 1;
    let mut status = 0_u32;
    // SAFETY: it stores MXCSR in `status`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut status, options(nostack)) };
    let is_set = status & DENORMAL_OPERAND != 0;
    if is_set {
        status &= !DENORMAL_OPERAND;
        // SAFETY: only a flag of status changes, and no mode that compiled code relies on.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const status, options(nostack)) };
    }
    Some(is_set)
}

/// AArch64 has such a flag only for numbers that it flushes to zero.
#[cfg(not(target_arch = "x86_64"))]
pub fn take_flag() -> Option<bool> {
    None
}
