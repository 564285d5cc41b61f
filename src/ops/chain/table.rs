//! A chain's own copy of a matrix of factors, laid out as the blocks that it meets are.

use std::ops::Range;

use ndarray::{ArrayView2, Axis};

use super::block::matrix;
use crate::kernel::{self, Unary};
use crate::scratch::Aligned;
use crate::{Real, Scalar};

pub struct FactorTable<T> {
    memory: Aligned<T>,
    /// The lines in a group, which is 1 in rows, and the reals in a group.
    height: usize,
    pitch: usize,
}

impl<T: Real> FactorTable<T> {
    pub fn in_rows<K: Scalar<Real = T>>(lines: ArrayView2<'_, K>) -> Self {
        let mut table = Self::zeros(lines, 1);
        let shape = lines.dim().into();
        kernel::copy(lines, matrix(&mut table.memory, shape));
        table
    }

    /// The slots are in order, and hold `scale` times the factors.
    pub fn in_lanes<K: Scalar<Real = T>>(lines: ArrayView2<'_, K>, scale: T) -> Self {
        let kernels = K::Real::kernels();
        let mut table = Self::zeros(lines, kernels.lanes());
        let slots: Vec<_> = (0..lines.ncols() as u32).collect();
        let groups = table.memory.chunks_exact_mut(table.pitch);
        let parts = lines.axis_chunks_iter(Axis(0), table.height);
        for (lines, group) in parts.zip(groups) {
            kernels.gather(lines.into(), &slots, group.len(), group);
            kernels.unary(Unary::Scale(scale), None, group);
        }
        table
    }

    fn zeros<K>(lines: ArrayView2<'_, K>, height: usize) -> Self {
        let pitch = height * lines.ncols() * (size_of::<K>() / size_of::<T>());
        Self {
            memory: Aligned::zeros(lines.nrows().div_ceil(height) * pitch),
            height,
            pitch,
        }
    }

    /// The factors for some lines, of which the first starts a group.
    pub fn of(&self, lines: Range<usize>) -> &[T] {
        let groups = lines.start / self.height..lines.end.div_ceil(self.height);
        &self.memory[groups.start * self.pitch..groups.end * self.pitch]
    }
}
