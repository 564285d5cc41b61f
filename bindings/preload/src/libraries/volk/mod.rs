//! VOLK's kernels. A filter calls one for each sample, so the usual call is only counted.

mod permits;
mod table;

use std::ffi::c_void;
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};

use sigprof_core::Category;
use sigprof_core::internal::wrappers::{Call as Recorded, Work};

pub use self::permits::revoke_permits;
use crate::{notes, serving};

/// One of a kernel's three names: for any data, for aligned data, and for unaligned data.
pub struct Variant {
    name: &'static str,
    /// What its permits are kept under.
    number: u32,
    /// Which of the integer and pointer arguments is the number of points.
    points_at: usize,
    ops_per_point: u64,
    bytes_per_point: u64,
    /// The variable that callers are given.
    wrapper: Kernel,
    /// The address of VOLK's own.
    variable: AtomicUsize,
}

/// More words and floats than any kernel takes, as in [`crate::hook`].
#[rustfmt::skip]
type Kernel = unsafe extern "C" fn(
    usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, f64, f64, f64,
);

/// A [`Variant`], with a wrapper that is compiled for it.
macro_rules! variant {
    ($name:expr, $points_at:literal, $ops:literal, $bytes:literal) => {
        $crate::libraries::volk::variant!(@with $name, $points_at, $ops, $bytes; a b c d e f g h i j)
    };
    (@with $name:expr, $points_at:literal, $ops:literal, $bytes:literal; $($word:ident)+) => {{
        unsafe extern "C" fn wrapper($($word: usize,)+ x: f64, y: f64, _: f64) {
            let points = [$($word),+][$points_at] as u32;
            // Either way it ends in a jump, which leaves the arguments where they are.
            if permits::count(const { permits::number_of($name) }, points) {
                // SAFETY: a permit follows a call through the same variable.
                unsafe { VARIANT.real()($($word,)+ x, y, x) }
            } else {
                let variant = f64::from_bits((&raw const VARIANT).expose_provenance() as u64);
                // SAFETY: it is given a variant, and that one's arguments.
                unsafe { record($($word,)+ x, y, variant) }
            }
        }

        static VARIANT: Variant = Variant {
            name: $name,
            number: permits::number_of($name),
            points_at: $points_at,
            ops_per_point: $ops,
            bytes_per_point: $bytes,
            wrapper,
            variable: AtomicUsize::new(0),
        };
        &VARIANT
    }};
}
use variant;

pub fn find(name: &str) -> Option<&'static Variant> {
    name.strip_prefix("volk_")?;
    let mut variants = table::KERNELS.as_flattened().iter().copied();
    variants.find(|variant| variant.name == name)
}

impl Variant {
    /// The address of a variable to use in place of VOLK's at `real`.
    pub fn variable_for(&'static self, real: usize) -> Option<usize> {
        match (self.variable).compare_exchange(0, real, Ordering::Relaxed, Ordering::Relaxed) {
            Err(other) if other != real => {
                notes::leave(
                    "The program has two copies of VOLK. Only the first's calls are counted.",
                );
                None
            }
            _ => Some((&raw const self.wrapper).expose_provenance()),
        }
    }

    /// # Safety
    ///
    /// Its wrapper must have been given out.
    #[inline(always)]
    unsafe fn real(&self) -> Kernel {
        let variable = self.variable.load(Ordering::Relaxed) as *mut usize;
        // SAFETY: it is VOLK's variable, which holds a kernel with no more arguments than these.
        unsafe { mem::transmute(AtomicUsize::from_ptr(variable).load(Ordering::Relaxed)) }
    }
}

/// The last float, which no kernel has, carries the address of the [`Variant`].
#[inline(never)]
#[allow(clippy::too_many_arguments)]
#[rustfmt::skip]
unsafe extern "C" fn record(
    a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize, i: usize,
    j: usize, x: f64, y: f64, variant: f64,
) {
    // SAFETY: a wrapper passes its own variant.
    let variant = unsafe { &*(variant.to_bits() as *const Variant) };
    let points = [a, b, c, d, e, f, g, h, i, j][variant.points_at] as u32;
    // SAFETY: the program was about to make this call.
    record_call(variant, points, || unsafe { variant.real()(a, b, c, d, e, f, g, h, i, j, x, y, x) });
}

fn record_call<F: FnMut()>(variant: &Variant, points: u32, mut kernel: F) {
    extern "C" fn run<F: FnMut()>(kernel: *mut c_void) {
        // SAFETY: it is the pointer from below.
        unsafe { (*kernel.cast::<F>())() }
    }

    let Some(recorder) = serving::recorder() else {
        return kernel();
    };
    let mut call = Recorded::new(variant.name, "", Category::Elementwise);
    call.items = points.into();
    (call.ops, call.bytes) = (
        call.items * variant.ops_per_point,
        call.items * variant.bytes_per_point,
    );
    let work = Work(run::<F>, (&raw mut kernel).cast());
    permits::ask(variant.number, |permit| {
        (recorder.repeat)(&call, work, permit, revoke_permits)
    });
}
