//! Runs the planned steps on each block of lines.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ndarray::{ArrayBase, ArrayView2, ArrayViewMut2, Axis, Ix2, RawData, Slice};
use sigprof_core::scope;

use super::block::{self, Block, Loader};
use super::event::StepEvent;
use super::table::FactorTable;
use crate::kernel::{Lookahead, Moves, Region, SECOND_LEVEL_BYTES};
use crate::parallel::{self, Divide};
use crate::{Each, Real, Scalar, scratch};

/// The greatest size of a block. Two of them fit in the second-level cache, and a step on one takes some
/// microseconds, which is long enough to hide the cost of its event.
pub const BLOCK_BYTES: usize = SECOND_LEVEL_BYTES / 2;

pub struct ChainProgram<T> {
    pub each: Each,
    pub lines: usize,
    /// The length of a line at each end, and at its longest.
    pub input_len: usize,
    pub output_len: usize,
    pub longest_len: usize,
    pub steps: Vec<ChainStep<T>>,
    pub tables: Vec<Arc<FactorTable<T>>>,
    pub uses_lanes: bool,
    pub spare_slots: usize,
    /// Roughly the cycles for a group, of those steps that prefetch as they work.
    pub cycles: usize,
}

pub struct ChainStep<T> {
    /// The scope that the user put it in.
    pub scope: Option<&'static str>,
    pub event: StepEvent,
    /// The slots that it reads and writes, on whichever side the block is in lanes.
    pub moves: Moves,
    pub work: StepWork<T>,
}

pub enum StepWork<T> {
    Load,
    OnBlock(Box<BlockFn<T>>),
    /// It has a scale.
    Store(T),
}

pub type BlockFn<T> = dyn Fn(&mut Block<'_, T>, &Moves) + Send + Sync;

/// The matrices at the two ends of a chain, whose rows are its lines.
pub trait Ends<I, O>: Divide {
    fn input(&self) -> ArrayView2<'_, I>;
    fn output(&mut self) -> ArrayViewMut2<'_, O>;
}

impl<I: Sync, O: Send> Ends<I, O> for (ArrayView2<'_, I>, ArrayViewMut2<'_, O>) {
    fn input(&self) -> ArrayView2<'_, I> {
        self.0.view()
    }

    fn output(&mut self) -> ArrayViewMut2<'_, O> {
        self.1.view_mut()
    }
}

impl<X: Send> Ends<X, X> for ArrayViewMut2<'_, X> {
    fn input(&self) -> ArrayView2<'_, X> {
        self.view()
    }

    fn output(&mut self) -> ArrayViewMut2<'_, X> {
        self.view_mut()
    }
}

impl<T: Real> ChainProgram<T> {
    /// The shape of a matrix whose lines have this length.
    pub fn shape(&self, len: usize) -> [usize; 2] {
        self.each.orient([self.lines, len])
    }

    pub fn run<I, O: Scalar<Real = T>>(&self, loader: &Loader<I, T>, mut ends: impl Ends<I, O>) {
        if self.lines == 0 {
            return;
        }
        let are_rows = ends.input().strides()[1] == 1 && ends.output().strides()[1] == 1;
        let height = self.block_height(are_rows);
        let buffer_len = (2 * height * self.longest_len).next_multiple_of(block::pitch::<T>(1));
        let memory_len = 2 * buffer_len + block::pitch::<T>(self.spare_slots);
        let counts = (self.steps.iter()).flat_map(|step| [step.event.ops, step.event.bytes]);
        let cost = (counts.fold(0, usize::saturating_add)).saturating_mul(self.lines);

        parallel::for_each_part((0..self.lines, ends), height, cost, |(lines, mut ends)| {
            scratch::with(memory_len, |memory: &mut [T]| {
                let (front, rest) = memory.split_at_mut(buffer_len);
                let (back, spare) = rest.split_at_mut(buffer_len);
                for start in (0..lines.len()).step_by(height) {
                    let rows = start..lines.len().min(start + height);
                    let first = lines.start + start;
                    let mut block = Block {
                        first,
                        lines: rows.len(),
                        front: &mut *front,
                        back: &mut *back,
                        spare: &mut *spare,
                        ahead: self.lookahead(&mut ends, first, rows.clone()),
                    };
                    self.run_block(loader, &mut ends, rows, &mut block);
                }
            });
        });
    }

    /// Lines that are not contiguous go a group at a time even in rows, to use whole cache lines.
    fn block_height(&self, are_rows_contiguous: bool) -> usize {
        let (lanes, line_bytes) = (T::kernels().lanes(), 2 * self.longest_len * size_of::<T>());
        let granule = match (self.uses_lanes, are_rows_contiguous) {
            (true, _) => lanes,
            (false, false) => lanes.min(self.lines),
            (false, true) => 1,
        };
        let fitting = BLOCK_BYTES / line_bytes.max(1) / granule;
        fitting.clamp(1, self.lines.div_ceil(granule)) * granule
    }

    /// What is needed after the load of `rows`, in order: its factors, its output, the next input.
    fn lookahead<I, O>(
        &self,
        ends: &mut impl Ends<I, O>,
        first: usize,
        rows: Range<usize>,
    ) -> Lookahead {
        let tables = self.tables.iter();
        let tables = tables.map(|table| Region::of_slice(table.of(first..first + rows.len())));
        let next = rows.end..ends.count().min(rows.end + rows.len());
        let next = Region::of_view(corner(ends.input(), next, self.input_len));
        let is_in_place = std::ptr::addr_eq(ends.input().as_ptr(), ends.output().as_ptr());
        let mut output = corner(ends.output(), rows.clone(), self.output_len);
        if is_in_place {
            output.slice_axis_inplace(Axis(1), (self.input_len.min(self.output_len)..).into());
        }
        let cycles = rows.len().div_ceil(T::kernels().lanes()) * self.cycles;
        Lookahead::new(tables.chain([Region::of_view(output.view()), next]), cycles)
    }

    fn run_block<I, O: Scalar<Real = T>>(
        &self,
        loader: &Loader<I, T>,
        ends: &mut impl Ends<I, O>,
        rows: Range<usize>,
        block: &mut Block<'_, T>,
    ) {
        self.for_each_step(
            rows.len(),
            &mut |ChainStep { moves, work, .. }| match work {
                StepWork::Load => {
                    let lines = corner(ends.input(), rows.clone(), self.input_len);
                    loader(lines, &moves.to, block);
                }
                StepWork::OnBlock(work) => work(block, moves),
                StepWork::Store(scale) => {
                    let lines = corner(ends.output(), rows.clone(), self.output_len);
                    block::store(block.front, &moves.from, *scale, lines);
                }
            },
        );
    }

    /// Calls `run` on each step, within its scope and its event.
    fn for_each_step(&self, lines: usize, run: &mut dyn FnMut(&ChainStep<T>)) {
        for steps in self.steps.chunk_by(|a, b| a.scope == b.scope) {
            let mut run_all = || {
                for step in steps {
                    step.event.record(lines, &mut || run(step));
                }
            };
            if let Some(name) = steps[0].scope {
                scope!(name);
                run_all();
            } else {
                run_all();
            }
        }
    }

    pub fn describe(&self, mut f: fmt::DebugStruct<'_, '_>) -> fmt::Result {
        f.field("each", &self.each)
            .field("shape", &self.shape(self.input_len))
            .field("output_shape", &self.shape(self.output_len))
            .finish_non_exhaustive()
    }
}

/// The first `len` elements of some rows.
fn corner<S: RawData>(
    mut matrix: ArrayBase<S, Ix2>,
    rows: Range<usize>,
    len: usize,
) -> ArrayBase<S, Ix2> {
    matrix.slice_axis_inplace(Axis(0), Slice::from(rows));
    matrix.slice_axis_inplace(Axis(1), Slice::from(..len));
    matrix
}
