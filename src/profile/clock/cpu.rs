//! What each kind of processor offers: a counter that takes one instruction to read, and its name.
#![allow(unsafe_code)]

use std::sync::LazyLock;

/// The processor's model name as a profile's header has it, or nothing where it does not say.
#[must_use]
pub fn cpu_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(name);
    &NAME
}

cfg_if::cfg_if! {
    if #[cfg(target_arch = "x86_64")] {
        use std::arch::x86_64::{__cpuid, _rdtsc};

        /// In a profile's header, and among Linux's clock sources.
        pub const COUNTER_NAMES: Option<(&str, &str)> = Some(("tsc", "tsc"));

        #[inline(always)]
        pub fn counter() -> u64 {
            // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
            unsafe { _rdtsc() }
        }

        /// Whether the counter keeps its rate through frequency changes and sleep states.
        pub fn counter_is_invariant() -> bool {
            extended_leaf(7).is_some_and(|[.., edx]| edx & (1 << 8) != 0)
        }

        fn name() -> String {
            let words = (2..=4).filter_map(extended_leaf).flatten();
            let bytes = words.flat_map(u32::to_le_bytes).take_while(|&byte| byte != 0);
            bytes.map(char::from).collect::<String>().trim().to_owned()
        }

        #[allow(unused_unsafe, reason = "older compilers have `__cpuid` as unsafe")]
        fn extended_leaf(number: u32) -> Option<[u32; 4]> {
            const FIRST: u32 = 0x8000_0000;
            // SAFETY: every x86-64 processor has the instruction, and it accepts any leaf.
            let (highest, leaf) = unsafe { (__cpuid(FIRST).eax, __cpuid(FIRST + number)) };
            (FIRST + number <= highest).then_some([leaf.eax, leaf.ebx, leaf.ecx, leaf.edx])
        }
    } else if #[cfg(all(target_arch = "aarch64", any(unix, windows)))] {
        pub const COUNTER_NAMES: Option<(&str, &str)> = Some(("cntvct", "arch_sys_counter"));

        #[inline(always)]
        pub fn counter() -> u64 {
            let ticks;
            // SAFETY: these systems let a program read the register, and that has no other effect.
            unsafe {
                std::arch::asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack, preserves_flags));
            }
            ticks
        }

        /// The architecture requires it.
        pub fn counter_is_invariant() -> bool {
            true
        }

        fn name() -> String {
            String::new()
        }
    } else {
        /// No counter is known here, so none is ever read.
        pub const COUNTER_NAMES: Option<(&str, &str)> = None;

        pub fn counter() -> u64 {
            0
        }

        pub fn counter_is_invariant() -> bool {
            false
        }

        fn name() -> String {
            String::new()
        }
    }
}
