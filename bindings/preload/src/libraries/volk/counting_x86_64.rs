//! What `counting.rs` does, in six instructions. Each further one adds about 0.5% to a short filter.
//!
//! Compiled code saves registers here. And in a shared library, `thread_local!` calls the loader,
//! where one that is loaded at the start needs only an offset.

use std::arch::{asm, global_asm};

use super::permits::Permits;

global_asm!(
    ".pushsection .tbss, \"awT\", @nobits",
    ".balign 8",
    ".globl sigprof_permits",
    ".hidden sigprof_permits",
    "sigprof_permits: .zero {bytes}",
    ".popsection",
    bytes = const size_of::<Permits>(),
);

macro_rules! wrapper {
    ($variant:ident, $number:ident, $points_at:tt) => {{
        use std::mem::offset_of;

        use sigprof_core::internal::wrappers::Permit;

        #[unsafe(naked)]
        unsafe extern "C" fn wrapper(
            _: usize, _: usize, _: usize, _: usize, _: usize, _: usize, _: usize,
            _: f64, _: f64, _: f64,
        ) {
            std::arch::naked_asm!(
                "mov rax, [rip + sigprof_permits@GOTTPOFF]",
                "add rax, fs:[rax + {distance}]",
                concat!("sub fs:[rax + {items_left}], ", counting::wrapper!(@register $points_at)),
                "jbe 2f",
                "inc qword ptr fs:[rax + {calls}]",
                "jmp qword ptr [rip + {variant} + {kernel}]",
                "2: lea rax, [rip + {variant}]",
                "movq xmm2, rax",
                "jmp {record}",
                distance = const offset_of!(super::permits::Permits, distances) + 8 * $number,
                items_left = const offset_of!(Permit, items_left),
                calls = const offset_of!(Permit, calls),
                variant = sym $variant,
                kernel = const offset_of!(Variant, kernel),
                record = sym super::record,
            )
        }
        wrapper
    }};
    (@register 1) => { "esi" };
    (@register 2) => { "edx" };
    (@register 3) => { "ecx" };
    (@register 4) => { "r8d" };
    (@register 5) => { "r9d" };
}
pub(super) use wrapper;

/// They last as long as the thread, and cannot be sent to another.
pub fn permits() -> &'static Permits {
    let address: *const Permits;
    // SAFETY: it adds the offset of the bytes above to the start of this thread's variables.
    unsafe {
        asm!(
            "mov {0}, fs:0",
            "add {0}, [rip + sigprof_permits@GOTTPOFF]",
            out(reg) address,
            options(pure, nomem, nostack),
        );
        &*address
    }
}
