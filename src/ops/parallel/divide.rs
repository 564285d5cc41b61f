//! The sequences that an operation can be cut into parts along.

use std::ops::Range;

use ndarray::{ArrayView, ArrayViewMut, Axis, Dimension};

/// A sequence of independent items of work. Arrays divide along their first axis.
pub trait Divide: Send + Sized {
    fn count(&self) -> usize;
    fn divide(self, at: usize) -> (Self, Self);
}

impl Divide for Range<usize> {
    fn count(&self) -> usize {
        self.len()
    }

    fn divide(self, at: usize) -> (Self, Self) {
        (self.start..self.start + at, self.start + at..self.end)
    }
}

impl<T: Sync> Divide for &[T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn divide(self, at: usize) -> (Self, Self) {
        self.split_at(at)
    }
}

impl<T: Send> Divide for &mut [T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn divide(self, at: usize) -> (Self, Self) {
        self.split_at_mut(at)
    }
}

impl<T: Sync, D: Dimension> Divide for ArrayView<'_, T, D> {
    fn count(&self) -> usize {
        self.len_of(Axis(0))
    }

    fn divide(self, at: usize) -> (Self, Self) {
        self.split_at(Axis(0), at)
    }
}

impl<T: Send, D: Dimension> Divide for ArrayViewMut<'_, T, D> {
    fn count(&self) -> usize {
        self.len_of(Axis(0))
    }

    fn divide(self, at: usize) -> (Self, Self) {
        self.split_at(Axis(0), at)
    }
}

impl<P: Divide> Divide for Option<P> {
    fn count(&self) -> usize {
        self.as_ref().map_or(0, P::count)
    }

    fn divide(self, at: usize) -> (Self, Self) {
        self.map(|present| present.divide(at)).unzip()
    }
}

/// Two sequences in step.
impl<P: Divide, Q: Divide> Divide for (P, Q) {
    fn count(&self) -> usize {
        self.0.count().max(self.1.count())
    }

    fn divide(self, at: usize) -> (Self, Self) {
        let (first, second) = (self.0.divide(at), self.1.divide(at));
        ((first.0, second.0), (first.1, second.1))
    }
}
