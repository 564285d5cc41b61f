//! One thread's permits to count calls of a kernel without timing them.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering;

use sigprof_core::internal::wrappers::Permit;

use super::table::VARIANTS;

/// A thread that calls more kernels than this in turn has all their calls timed.
const MOST_HELD: usize = 16;

/// It starts as all zeros.
#[repr(C)]
pub struct Permits {
    /// One with no items left, for each kernel that has no other.
    none: Permit,
    /// How far each kernel's permit is from that one, so that finding it takes no test.
    pub distances: [Cell<usize>; VARIANTS],
    /// The kernels that have one.
    held: [Cell<u16>; MOST_HELD],
    len: Cell<usize>,
}

impl Permits {
    #[inline(always)]
    fn of(&self, kernel: usize) -> &Permit {
        let address = self.address().wrapping_add(self.distances[kernel].get());
        // SAFETY: it is the one in here, or one that has not been revoked.
        unsafe { &*ptr::with_exposed_provenance(address) }
    }

    fn address(&self) -> usize {
        ptr::from_ref(self).expose_provenance()
    }

    /// Takes a call's points from the kernel's permit. Returns whether it fitted, and is counted.
    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    pub fn count(&self, kernel: usize, points: u32) -> bool {
        let Permit { items_left, calls } = self.of(kernel);
        let left = items_left.load(Ordering::Relaxed);
        items_left.store(left.wrapping_sub(points), Ordering::Relaxed);
        if points < left {
            calls.store(calls.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        }
        points < left
    }

    /// Follows a call that did not fit, and puts back the points that it took.
    pub fn give_up(&self, kernel: usize, points: u32) {
        let left = &self.of(kernel).items_left;
        left.store(
            left.load(Ordering::Relaxed).wrapping_add(points),
            Ordering::Relaxed,
        );
        self.distances[kernel].set(0);
    }

    pub fn keep(&self, kernel: usize, permit: NonNull<Permit>) {
        let len = self.len.get();
        if !self.held[..len]
            .iter()
            .any(|held| held.get() == kernel as u16)
        {
            let Some(free) = self.held.get(len) else {
                return;
            };
            free.set(kernel as u16);
            self.len.set(len + 1);
        }
        let distance = permit
            .as_ptr()
            .expose_provenance()
            .wrapping_sub(self.address());
        self.distances[kernel].set(distance);
    }

    pub fn clear(&self) {
        let held = &self.held[..self.len.take()];
        held.iter()
            .for_each(|kernel| self.distances[usize::from(kernel.get())].set(0));
    }
}
