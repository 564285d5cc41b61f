//! Follows the layout of a block from step to step, and changes it where a step needs another.
//!
//! In lanes, the elements of a line may be in the slots in any order. A transform wants one order
//! and leaves another, so the step before it is told to write in the order that it wants. Swapping
//! halves only renumbers the slots, and a transform's scale waits for the next multiplication.

use std::marker::PhantomData;
use std::mem;

use num_traits::One;

use super::block::{self, Block};
use super::event::{ArrayEvent, StepEvent};
use super::program::{BLOCK_BYTES, ChainProgram, ChainStep, StepWork};
use crate::fft::suits_lanes;
use crate::kernel::Moves;
use crate::{Each, Scalar, event};

/// With fewer lines than this, too many lanes would be idle.
const MIN_LINES_FOR_LANES: usize = 8;

/// A program whose lines so far hold elements of type `X`. Their length is its `output_len`.
pub struct Planner<X: Scalar> {
    pub program: ChainProgram<X::Real>,
    /// The slot of each element of a line. Empty if the block is in rows.
    pub order: Vec<u32>,
    /// What the block in lanes has yet to be multiplied by.
    pub scale: X::Real,
    /// The step that last wrote every slot, if it can write them in any order.
    writer: Option<usize>,
    scope: Option<&'static str>,
    element: PhantomData<X>,
}

impl<X: Scalar> Planner<X> {
    /// A program that only loads lines, whose elements have `input_size` bytes in the input.
    pub fn new<G: 'static>(
        each: Each,
        shape: [usize; 2],
        load: ArrayEvent<G>,
        input_size: usize,
    ) -> Self {
        let [lines, len] = each.orient(shape);
        let mut planner = Self {
            program: ChainProgram {
                each,
                lines,
                input_len: len,
                output_len: len,
                longest_len: len,
                steps: Vec::new(),
                tables: Vec::new(),
                uses_lanes: false,
                spare_slots: 0,
                cycles: 0,
            },
            order: Vec::new(),
            scale: X::Real::one(),
            writer: None,
            scope: None,
            element: PhantomData,
        };
        let mut event = planner.event(load, 0);
        event.bytes = len * (input_size + size_of::<X>());
        planner.push(event, Moves::default(), StepWork::Load);
        let will_suit = planner.group_fits_cache() || (suits_lanes(len) && !len.is_power_of_two());
        if X::IS_COMPLEX && len > 0 && planner.can_fill_lanes() && will_suit {
            planner.put_in_lanes();
        }
        planner
    }

    pub fn len(&self) -> usize {
        self.program.output_len
    }

    pub fn set_len(&mut self, len: usize) {
        self.program.output_len = len;
        self.program.longest_len = self.program.longest_len.max(len);
    }

    pub fn is_in_lanes(&self) -> bool {
        !self.order.is_empty()
    }

    pub fn can_fill_lanes(&self) -> bool {
        self.program.lines >= MIN_LINES_FOR_LANES
    }

    pub fn group_fits_cache(&self) -> bool {
        self.len() <= BLOCK_BYTES / size_of::<X::Real>() / block::pitch::<X::Real>(1)
    }

    /// The shape of the matrix that the next step is given.
    pub fn shape(&self) -> [usize; 2] {
        self.program.shape(self.len())
    }

    /// The bytes of a step that reads and writes one of the present lines.
    pub fn line_bytes(&self) -> usize {
        2 * self.len() * size_of::<X>()
    }

    /// The event of a step that reads and writes the present lines, with `ops` for each.
    pub fn event<G: 'static>(&self, open: ArrayEvent<G>, ops: usize) -> StepEvent {
        let shape = self.shape();
        StepEvent::new(ops, self.line_bytes(), move |ops, bytes| {
            open(X::LETTER, &shape, ops, bytes)
        })
    }

    /// Puts later steps in a scope, and the load too if there has been no other step.
    pub fn begin_scope(&mut self, name: &'static str) {
        self.scope = Some(name);
        if let [load] = &mut self.program.steps[..] {
            load.scope = Some(name);
        }
    }

    /// Adds a step that chooses its own slots, if it has any.
    pub fn add(
        &mut self,
        event: StepEvent,
        work: impl Fn(&mut Block<'_, X::Real>) + Send + Sync + 'static,
    ) {
        let work = StepWork::OnBlock(Box::new(move |block, _| work(block)));
        self.push(event, Moves::default(), work);
    }

    /// Adds a step that reads the slots `from`, and writes element `i` to slot `moves.to[i]`. Those
    /// are `to`, unless a transform follows.
    pub fn add_writer(
        &mut self,
        event: StepEvent,
        moves: Moves,
        work: impl Fn(&mut Block<'_, X::Real>, &Moves) + Send + Sync + 'static,
    ) {
        self.order.clone_from(&moves.to);
        self.writer = Some(self.program.steps.len());
        self.push(event, moves, StepWork::OnBlock(Box::new(work)));
    }

    fn push(&mut self, event: StepEvent, moves: Moves, work: StepWork<X::Real>) {
        self.program.steps.push(ChainStep {
            scope: self.scope,
            event,
            moves,
            work,
        });
    }

    /// Moves that leave every element where it is.
    pub fn staying(&self) -> Moves {
        Moves {
            from: self.order.clone(),
            to: self.order.clone(),
        }
    }

    /// The lines must be complex, and not empty.
    pub fn put_in_lanes(&mut self) {
        if self.is_in_lanes() {
            return;
        }
        let (len, moves) = (self.len(), Moves::in_order(Vec::new(), self.len()));
        self.program.uses_lanes = true;
        if let [load] = &mut self.program.steps[..] {
            (self.order, self.writer) = (moves.to.clone(), Some(0));
            load.moves = moves;
            return;
        }
        self.add_writer(self.event(event::copy, 0), moves, move |block, moves| {
            let rows = block::matrix::<X, _>(block.front, [block.lines, len]);
            block::load(rows.view(), &moves.to, block.back);
            block.flip();
        });
    }

    pub fn put_in_rows(&mut self) {
        if !self.is_in_lanes() {
            return;
        }
        let (len, (slots, scale)) = (self.len(), self.leave_lanes());
        if let [load] = &mut self.program.steps[..] {
            (load.moves, self.program.uses_lanes) = (Moves::default(), false);
            return;
        }
        self.add(self.event(event::copy, 0), move |block| {
            let rows = block::matrix::<X, _>(block.back, [block.lines, len]);
            block::store(block.front, &slots, scale, rows);
            block.flip();
        });
    }

    /// Has element `i` be in slot `input[i]` for the next step, which leaves it in `output[i]`.
    pub fn reorder(&mut self, input: &[u32], output: &[u32]) {
        if self.writer.is_none() {
            self.rearrange(self.event(event::copy, 0), self.order.clone());
        }
        let mut renamed = vec![0; input.len()];
        for (&slot, &wanted) in self.order.iter().zip(input) {
            renamed[slot as usize] = wanted;
        }
        let writer = self.writer.take().expect("there was one, or it was added");
        for slot in &mut self.program.steps[writer].moves.to {
            *slot = renamed[*slot as usize];
        }
        self.order = output.to_vec();
    }

    pub fn take_scale(&mut self) -> X::Real {
        mem::replace(&mut self.scale, X::Real::one())
    }

    /// The slots and the scale for a scatter.
    fn leave_lanes(&mut self) -> (Vec<u32>, X::Real) {
        let halves = if X::IS_COMPLEX { 1 } else { 2 };
        let slots = self.order.drain(..).map(|slot| halves * slot).collect();
        (slots, self.take_scale())
    }

    /// The same program, after a step that changed the type of the elements.
    pub fn retype<Y: Scalar<Real = X::Real>>(self) -> Planner<Y> {
        Planner {
            program: self.program,
            order: self.order,
            scale: self.scale,
            writer: self.writer,
            scope: self.scope,
            element: PhantomData,
        }
    }

    pub fn finish(mut self) -> ChainProgram<X::Real> {
        let ((from, scale), to) = (self.leave_lanes(), Vec::new());
        let event = self.event(event::store, 0);
        self.push(event, Moves { from, to }, StepWork::Store(scale));
        self.program
    }
}
