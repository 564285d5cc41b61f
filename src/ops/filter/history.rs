//! The latest samples of a stream, which the first outputs of the next frame reach back to.

use ndarray::{ArrayView1, ArrayViewMut1, s};

use crate::{Scalar, scratch};

#[derive(Clone, Debug)]
pub struct History<T>(Vec<T>);

impl<T: Scalar> History<T> {
    /// That of a stream that has been silent.
    pub fn new(len: usize) -> Self {
        Self(vec![T::zero(); len])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.fill(T::zero());
    }

    pub fn push(&mut self, frame: ArrayView1<'_, T>) {
        let (kept, fresh) = (self.len(), frame.len().min(self.len()));
        self.0.copy_within(fresh.., 0);
        ArrayViewMut1::from(&mut self.0[kept - fresh..])
            .assign(&frame.slice(s![frame.len() - fresh..]));
    }

    /// Lends `work` the `len` samples from `start` on of the history, then `frame`, then zeros.
    pub fn with_joined(
        &self,
        frame: ArrayView1<'_, T>,
        start: usize,
        len: usize,
        work: impl FnOnce(&[T]),
    ) {
        let old = self.0.get(start..).unwrap_or_default();
        let old = &old[..old.len().min(len)];
        let fresh = frame.slice_move(s![start.saturating_sub(self.len()).min(frame.len())..]);
        let fresh = fresh.slice_move(s![..fresh.len().min(len - old.len())]);
        match fresh.to_slice() {
            Some(all) if all.len() == len => work(all),
            _ => scratch::with(len, |joined: &mut [T]| {
                let (head, rest) = joined.split_at_mut(old.len());
                let (middle, tail) = rest.split_at_mut(fresh.len());
                head.copy_from_slice(old);
                ArrayViewMut1::from(middle).assign(&fresh);
                tail.fill(T::zero());
                work(joined);
            }),
        }
    }
}
