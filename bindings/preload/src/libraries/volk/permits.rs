//! Each thread's permits to count calls of a kernel without timing them.

use std::cell::Cell;

use sigprof_core::internal::wrappers::Permit;

/// Few, since they take room from the stack of every thread.
const PLACES: usize = 16;

type Places = [Place; PLACES];

/// All zeros while it is empty.
#[repr(C)]
struct Place {
    /// The number of the kernel that the permit is for.
    kernel: Cell<u32>,
    permit: Cell<Permit>,
}

/// A hash of a kernel's name. It is never 0.
pub const fn number_of(name: &str) -> u32 {
    let (mut hash, mut rest) = (0_u32, name.as_bytes());
    while let [byte, others @ ..] = rest {
        (hash, rest) = (hash.wrapping_mul(31).wrapping_add(*byte as u32), others);
    }
    hash | 1 << 30
}

/// Counts a call, if there is a permit for it.
#[inline(always)]
pub fn count(kernel: u32, points: u32) -> bool {
    let place = &places()[kernel as usize % PLACES];
    place.kernel.get() == kernel
        // SAFETY: a place names a kernel only while it holds a permit of this thread.
        && unsafe { (*place.permit.as_ptr()).count(points.into()) }
}

/// Keeps the permit, if `ask` returns that it gave one.
pub fn ask(kernel: u32, ask: impl FnOnce(&Cell<Permit>) -> bool) {
    let place = &places()[kernel as usize % PLACES];
    if place.kernel.get() == kernel {
        place.kernel.set(0);
    }
    if ask(&place.permit) {
        place.kernel.set(kernel);
    }
}

pub extern "C" fn revoke_permits() {
    places().iter().for_each(|place| place.kernel.set(0));
}

// In a shared library, `thread_local!` calls the loader for each use, which takes longer than all
// else that a counted call does. A library that is loaded at the start needs only an offset.
#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(
    ".pushsection .tbss, \"awT\", @nobits",
    ".balign 8",
    ".globl sigprof_permits",
    ".hidden sigprof_permits",
    "sigprof_permits: .zero {bytes}",
    ".popsection",
    bytes = const size_of::<Places>(),
);

/// They last as long as the thread, and cannot be sent to another.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn places() -> &'static Places {
    let address: *const Places;
    // SAFETY: it adds the offset of the bytes above to the start of this thread's variables.
    unsafe {
        std::arch::asm!(
            "mov {0}, fs:0",
            "add {0}, [rip + sigprof_permits@GOTTPOFF]",
            out(reg) address,
            options(pure, nomem, nostack),
        );
        &*address
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn places() -> &'static Places {
    // SAFETY: all zeros are an empty place.
    thread_local!(static PLACES: Places = const { unsafe { std::mem::zeroed() } });
    // SAFETY: they have no destructor.
    unsafe { &*PLACES.with(std::ptr::from_ref) }
}
