//! A box that is made when it is first needed, in half the room of a `OnceLock`. Every row has two.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// For one writer and any number of readers. If two did write at once, one box would be leaked.
#[derive(Debug)]
pub struct OnceBox<T: Send + Sync>(AtomicPtr<T>, PhantomData<Box<T>>);

impl<T: Send + Sync> OnceBox<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: it is null, or a box that was published whole and is freed only with `self`.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> Box<T>) -> &T {
        self.get().unwrap_or_else(|| {
            let made = Box::into_raw(make());
            self.0.store(made, Ordering::Release);
            // SAFETY: as in `get`.
            unsafe { &*made }
        })
    }
}

impl<T: Send + Sync> Drop for OnceBox<T> {
    fn drop(&mut self) {
        let made = *self.0.get_mut();
        if !made.is_null() {
            // SAFETY: it came from `Box::into_raw`, and nothing borrows it any longer.
            drop(unsafe { Box::from_raw(made) });
        }
    }
}
