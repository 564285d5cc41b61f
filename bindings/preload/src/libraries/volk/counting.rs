//! The wrapper of a kernel, which counts a call if the thread has a permit for it.

use super::permits::Permits;

macro_rules! wrapper {
    ($variant:ident, $number:ident, $points_at:tt) => {
        counting::wrapper!(@with $variant, $number, $points_at; a b c d e f g)
    };
    (@with $variant:ident, $number:ident, $points_at:tt; $($word:ident)+) => {{
        unsafe extern "C" fn wrapper($($word: usize,)+ x: f64, y: f64, _: f64) {
            let is_counted = counting::permits().count($number, [$($word),+][$points_at] as u32);
            let variant = f64::from_bits((&raw const $variant).expose_provenance() as u64);
            // SAFETY: a permit follows a recorded call, which has noted the kernel.
            unsafe {
                let kernel = $variant.kernel.load(std::sync::atomic::Ordering::Relaxed);
                let next = match is_counted {
                    true => std::mem::transmute::<usize, super::Kernel>(kernel),
                    false => super::record,
                };
                next($($word,)+ x, y, variant);
            }
        }
        wrapper
    }};
}
pub(super) use wrapper;

/// They last as long as the thread, and cannot be sent to another.
#[inline(always)]
pub fn permits() -> &'static Permits {
    // SAFETY: they start as all zeros.
    thread_local!(static PERMITS: Permits = const { unsafe { std::mem::zeroed() } });
    // SAFETY: they have no destructor.
    unsafe { &*PERMITS.with(std::ptr::from_ref) }
}
