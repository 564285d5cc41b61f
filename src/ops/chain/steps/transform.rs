//! The steps that mix the elements of a line, and so do most of the arithmetic.

use num_complex::Complex;

use crate::chain::block::{panel_len, pitch};
use crate::chain::event::StepEvent;
use crate::chain::planner::Planner;
use crate::fft::{Batch, nominal_ops, suits_lanes};
use crate::kernel::{Moves, REACH, Spreading, Unary};
use crate::{Direction, Real, event, regrid};

/// A scale that is further from 1 does not wait for a multiplication, or the data could overflow.
const MOST_DEFERRED_OCTAVES: f64 = 24.0;

impl<T: Real> Planner<Complex<T>> {
    pub fn fft(&mut self, direction: Direction, scale: T) {
        let (len, each, shape) = (self.len(), self.program.each, self.shape());
        let event = StepEvent::new(nominal_ops(len), self.line_bytes(), move |ops, bytes| {
            event::fftm(each, direction, [T::COMPLEX_LETTER; 2], shape, ops, bytes)
        });
        // On a power of two, a line at a time is nearly as fast, and it needs the cache for only one line.
        let suits_rows = len.is_power_of_two() && !(self.is_in_lanes() && self.group_fits_cache());
        if suits_rows || !self.can_fill_lanes() || !suits_lanes(len) {
            self.put_in_rows();
            let mut batch = Batch::new([1, len], direction);
            batch.scale = scale;
            return self.add(event, move |block| {
                if len > 0 {
                    batch.run_one_by_one(None, block.rows(len));
                }
            });
        }

        let plan = T::plan_lanes(len, direction);
        self.put_in_lanes();
        self.reorder(&plan.input_slots, &plan.output_slots);
        self.scale *= scale;
        let is_moderate = self.scale.abs().log2().abs() <= T::rounded(MOST_DEFERRED_OCTAVES);
        let at_once = (!is_moderate).then(|| self.take_scale());
        self.need(plan.spare_slots, plan.cycles());
        self.add(event, move |block| {
            let panel = &mut block.front[..panel_len::<T>(block.lines, len)];
            T::kernels().transform(&plan, panel, block.spare, &mut block.ahead);
            if let Some(scale) = at_once {
                T::kernels().unary(Unary::Scale(scale), None, panel);
            }
        });
    }

    pub fn regrid(&mut self, plan: Spreading<T>, cells: usize) {
        let len = self.len();
        if len == 0 || cells == 0 {
            self.crop(0..0);
            return self.pad(0, cells);
        }
        self.put_in_lanes();
        let (each, shape) = (self.program.each, self.shape());
        let (ops, bytes) = regrid::counts::<T>(len, cells);
        let event = StepEvent::new(ops, bytes, move |ops, bytes| {
            event::regrid(each, T::COMPLEX_LETTER, shape, cells, ops, bytes)
        });
        self.need(plan.grid_slots(), plan.cycles());
        self.set_len(cells);

        let samples = self.order.clone();
        let moves = Moves::in_order((0..cells as u32).collect(), cells);
        self.add_writer(event, moves, move |block, moves| {
            block.rewrite_groups([len, cells], |index, from, to, grid, ahead| {
                T::kernels().spread(&plan, index, from, &samples, grid, ahead);
                T::kernels().rearrange(moves, &grid[pitch::<T>(REACH)..], to);
            });
        });
    }

    fn need(&mut self, spare_slots: usize, cycles: usize) {
        self.program.spare_slots = self.program.spare_slots.max(spare_slots);
        self.program.cycles += cycles;
    }
}
