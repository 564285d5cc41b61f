//! The steps that move the elements of a line about.

use std::ops::Range;

use ndarray::{Axis, s};

use crate::chain::event::StepEvent;
use crate::chain::planner::Planner;
use crate::kernel::{self, Moves, NOWHERE};
use crate::scalar::sealed::Precision;
use crate::{Scalar, event};

impl<X: Scalar> Planner<X> {
    pub fn pad(&mut self, at: usize, zeros: usize) {
        let (len, new_len) = (self.len(), self.len() + zeros);
        let mut event = self.event(event::pad, 0);
        event.bytes = (len + new_len) * size_of::<X>();
        if self.is_in_lanes() {
            let from = [&self.order[..at], &vec![NOWHERE; zeros], &self.order[at..]].concat();
            return self.rearrange(event, from);
        }
        self.set_len(new_len);
        self.add(event, move |block| {
            block.rewrite_rows::<X, X>([len, new_len], |from, mut to| {
                let (before, after) = from.split_at(Axis(1), at);
                kernel::copy(before, to.slice_mut(s![.., ..at]));
                to.slice_mut(s![.., at..at + zeros]).fill(X::zero());
                kernel::copy(after, to.slice_mut(s![.., at + zeros..]));
            });
        });
    }

    pub fn crop(&mut self, kept: Range<usize>) {
        let (len, new_len) = (self.len(), kept.len());
        let mut event = self.event(event::crop, 0);
        event.bytes = 2 * new_len * size_of::<X>();
        if self.is_in_lanes() && new_len > 0 {
            return self.rearrange(event, self.order[kept].to_vec());
        }
        self.put_in_rows();
        self.set_len(new_len);
        self.add(event, move |block| {
            block.rewrite_rows::<X, X>([len, new_len], |from, to| {
                kernel::copy(from.slice(s![.., kept.clone()]), to);
            });
        });
    }

    pub fn freqswap(&mut self) {
        let (len, mut event) = (self.len(), self.event(event::freqswap, 0));
        if self.is_in_lanes() {
            // Later steps look in other slots, so nothing moves.
            self.order.rotate_right(len / 2);
            event.bytes = 0;
            return self.add(event, |_| {});
        }
        self.add(event, move |block| {
            block.rewrite_rows::<X, X>([len, len], |from, to| {
                let (from, to) = (
                    from.split_at(Axis(1), len.div_ceil(2)),
                    to.split_at(Axis(1), len / 2),
                );
                kernel::copy(from.0, to.1);
                kernel::copy(from.1, to.0);
            });
        });
    }

    /// Makes new lines of the elements in the slots `from`.
    pub fn rearrange(&mut self, event: StepEvent, from: Vec<u32>) {
        let lens = [self.len(), from.len()];
        self.set_len(lens[1]);
        self.add_writer(
            event,
            Moves::in_order(from, lens[1]),
            move |block, moves| {
                block.rewrite_groups(lens, |_, from, to, _, _| {
                    X::Real::kernels().rearrange(moves, from, to);
                });
            },
        );
    }
}
