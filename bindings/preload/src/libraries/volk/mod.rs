//! VOLK's kernels. A filter calls one for each sample, so the usual call is only counted.

#[cfg_attr(target_arch = "x86_64", path = "counting_x86_64.rs")]
mod counting;
mod permits;
mod table;

use std::ffi::c_void;
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};

use sigprof_core::Category;
use sigprof_core::internal::wrappers::{Call as Recorded, Work};

use crate::{notes, serving};

/// One of a kernel's three names: for any data, for aligned data, and for unaligned data.
pub struct Variant {
    name: &'static str,
    /// What its permits are kept under.
    number: usize,
    /// Which of the integer and pointer arguments is the number of points.
    points_at: usize,
    ops_per_point: u64,
    bytes_per_point: u64,
    /// The variable that callers are given. Its function counts a call, or has it [recorded](record).
    wrapper: Kernel,
    /// The address of VOLK's own, and what was in that at the last recorded call.
    variable: AtomicUsize,
    kernel: AtomicUsize,
}

/// As many words as any kernel takes, and one more float. [`crate::hook`] says why that works.
type Kernel = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, usize, f64, f64, f64);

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
    unsafe fn look_up(&self) -> usize {
        let variable = self.variable.load(Ordering::Relaxed) as *mut usize;
        // SAFETY: it is VOLK's variable.
        unsafe { AtomicUsize::from_ptr(variable) }.load(Ordering::Relaxed)
    }
}

/// The last float, which no kernel has, carries the address of the [`Variant`].
#[inline(never)]
#[allow(clippy::too_many_arguments)]
unsafe extern "C" fn record(
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
    g: usize,
    x: f64,
    y: f64,
    variant: f64,
) {
    // SAFETY: a wrapper passes its own variant.
    let variant = unsafe { &*(variant.to_bits() as *const Variant) };
    let points = [a, b, c, d, e, f, g][variant.points_at] as u32;
    // SAFETY: the program was about to make this call, and a kernel has no more arguments.
    unsafe {
        let kernel = variant.look_up();
        if kernel != variant.kernel.load(Ordering::Relaxed) {
            variant.kernel.store(kernel, Ordering::Relaxed);
        }
        let kernel = mem::transmute::<usize, Kernel>(kernel);
        record_call(variant, points, || kernel(a, b, c, d, e, f, g, x, y, x));
    }
}

fn record_call<F: FnMut()>(variant: &Variant, points: u32, mut kernel: F) {
    extern "C" fn run<F: FnMut()>(kernel: *mut c_void) {
        // SAFETY: it is the pointer from below.
        unsafe { (*kernel.cast::<F>())() }
    }

    let permits = counting::permits();
    permits.give_up(variant.number, points);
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
    if let Some(permit) = (recorder.repeat)(&call, work, revoke_permits) {
        permits.keep(variant.number, permit);
    }
}

pub extern "C" fn revoke_permits() {
    counting::permits().clear();
}
