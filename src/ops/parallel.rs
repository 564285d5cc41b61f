//! Shares large operations among rayon's threads, with their events booked under the caller.
//!
//! A thread that waits for the other parts takes any job of the pool meanwhile. Such a job is no
//! part of the operation, so the wait is marked, and its scopes are booked as on any other thread.

use std::ops::{Add, Range};

use ndarray::{ArrayView, ArrayViewMut, Axis, Dimension};
use sigprof_core::Context;

/// The least cost that repays waking a thread: some tens of microseconds of work. A cost is
/// operations plus bytes, which take about as long as each other.
const MIN_PART_COST: usize = 1 << 19;

/// More parts than threads, so that a thread that starts late does not hold up the rest.
const PARTS_PER_THREAD: usize = 4;

/// A sequence of independent items of work. Arrays divide along their first axis.
pub(super) trait Divide: Send + Sized {
    fn count(&self) -> usize;
    fn divide(self, at: usize) -> (Self, Self);
}

/// Runs `work` on parts that together make `whole`, each starting at a multiple of `granule`.
#[inline]
pub(super) fn for_each_part<P: Divide>(
    whole: P,
    granule: usize,
    cost: usize,
    work: impl Fn(P) + Sync,
) {
    if !is_worth_sharing(cost) {
        return work(whole);
    }
    let parts = (cost / MIN_PART_COST).min(PARTS_PER_THREAD * rayon::current_num_threads());
    let context = Context::current();
    Context::while_waiting(|| share(whole, granule, parts, &|part| context.run(|| work(part))));
}

/// Gives `work` each run of `len` along the first axis of `array`, and the index where it starts.
#[inline]
pub(super) fn for_each_chunk<T: Send, D: Dimension>(
    array: ArrayViewMut<'_, T, D>,
    len: usize,
    cost: usize,
    work: impl Fn(usize, ArrayViewMut<'_, T, D>) + Sync,
) {
    let whole = (0..array.count(), array);
    for_each_part(whole, len, cost, |(indices, mut part)| {
        let chunks = part.axis_chunks_iter_mut(Axis(0), len);
        for (first, chunk) in indices.step_by(len).zip(chunks) {
            work(first, chunk);
        }
    });
}

fn share<P: Divide>(whole: P, granule: usize, parts: usize, work: &(dyn Fn(P) + Sync)) {
    let granules = whole.count().div_ceil(granule);
    let parts = parts.min(granules);
    if parts < 2 {
        return work(whole);
    }
    let half = parts / 2;
    let (left, right) = whole.divide(granules * half / parts * granule);
    rayon::join(
        || share(left, granule, half, work),
        || share(right, granule, parts - half, work),
    );
}

/// Adds up `work` over parts of `whole`, pairwise. The parts depend only on the size, so the
/// rounding is the same with any number of threads.
#[inline]
pub(super) fn sum_parts<P: Divide, T: Add<Output = T> + Send>(
    whole: P,
    cost: usize,
    work: impl Fn(P) -> T + Sync,
) -> T {
    if cost < 2 * MIN_PART_COST {
        return work(whole);
    }
    let context = Context::current();
    Context::while_waiting(|| sum_halves(whole, cost, &|part| context.run(|| work(part))))
}

fn sum_halves<P: Divide, T: Add<Output = T> + Send>(
    whole: P,
    cost: usize,
    work: &(dyn Fn(P) -> T + Sync),
) -> T {
    let count = whole.count();
    if cost < 2 * MIN_PART_COST || count < 2 {
        return work(whole);
    }
    let (left, right) = whole.divide(count / 2);
    let sum = |half| sum_halves(half, cost / 2, work);
    let (left, right) = if is_worth_sharing(cost) {
        rayon::join(|| sum(left), || sum(right))
    } else {
        (sum(left), sum(right))
    };
    left + right
}

#[inline]
fn is_worth_sharing(cost: usize) -> bool {
    cost >= 2 * MIN_PART_COST && rayon::current_num_threads() > 1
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
