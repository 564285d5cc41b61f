//! The steps that work on each element by itself, and the user's own.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{ArrayRef1, ArrayView2};
use num_complex::Complex;

use crate::chain::block::{Block, pitch};
use crate::chain::event::StepEvent;
use crate::chain::planner::Planner;
use crate::chain::table::FactorTable;
use crate::elementwise::{MAG_OPS, MAGSQ_OPS, product};
use crate::kernel::{Factors, Moves, Unary};
use crate::scalar::product_ops;
use crate::scalar::sealed::Precision;
use crate::{Factor, Real, Scalar, event, vmul_in_place};

impl<X: Scalar> Planner<X> {
    pub fn vmmul<K: Factor<X> + Scalar<Real = X::Real>>(&mut self, vector: &ArrayRef1<K>) {
        let (len, each, shape, vmul) = (
            self.len(),
            self.program.each,
            self.shape(),
            self.vmul_event::<K>(),
        );
        let event = StepEvent::new(vmul.ops, vmul.bytes, move |ops, bytes| {
            event::vmmul(each, [K::LETTER, X::LETTER], shape, ops, bytes)
        });
        if !self.is_in_lanes() {
            let vector = vector.as_standard_layout().into_owned();
            return self.add(event, move |block| {
                for mut line in block.rows::<X>(len).outer_iter_mut() {
                    vmul_in_place(&vector, &mut line).expect("the length was checked");
                }
            });
        }

        // In lanes, one `vmul` multiplies all the lines of a block.
        let scale = self.take_scale();
        let mut parts: Vec<X::Real> = cast_slice(&vector.to_vec()).to_vec();
        parts.iter_mut().for_each(|part| *part *= scale);
        self.add_writer(event, self.staying(), move |block, moves| {
            let factors = Factors {
                parts: &parts,
                are_complex: K::IS_COMPLEX,
                are_vectors: false,
            };
            vmul.record(block.lines, &mut || multiply(block, moves, |_| factors));
        });
    }

    /// The rows of `table` are the lines.
    pub fn vmul<K: Factor<X> + Scalar<Real = X::Real>>(&mut self, table: ArrayView2<'_, K>) {
        let len = self.len();
        let mut event = self.vmul_event::<K>();
        event.bytes += len * size_of::<K>();
        if !self.is_in_lanes() {
            let table = FactorTable::in_rows(table);
            return self.add(event, move |block| {
                let factors = table.of(block.first..block.first + block.lines);
                let rows = block.rows::<X>(len).into_slice().expect("it is row-major");
                X::Real::kernels().binary(product::<K, X>(), factors, None, cast_slice_mut(rows));
            });
        }

        let table = Arc::new(FactorTable::in_lanes(table, self.take_scale()));
        self.program.tables.push(Arc::clone(&table));
        let lanes = X::Real::kernels().lanes();
        self.add_writer(event, self.staying(), move |block, moves| {
            multiply(block, moves, |group| Factors {
                parts: table.of(group * lanes..(group + 1) * lanes),
                are_complex: K::IS_COMPLEX,
                are_vectors: true,
            });
        });
    }

    fn vmul_event<K: Scalar>(&self) -> StepEvent {
        let (shape, ops) = (self.shape(), self.len() * product_ops::<K, X>());
        StepEvent::new(ops, self.line_bytes(), move |ops, bytes| {
            event::vmul(K::LETTER, X::LETTER, &shape, ops, bytes)
        })
    }

    pub fn custom(
        &mut self,
        name: &'static str,
        ops: usize,
        work: impl Fn(usize, &mut ArrayRef1<X>) + Send + Sync + 'static,
    ) {
        self.put_in_rows();
        let (len, [rows, columns]) = (self.len(), self.shape());
        let event = StepEvent::new(ops, self.line_bytes(), move |ops, bytes| {
            event::open!(
                name,
                User,
                ("{} {}x{}", X::LETTER, rows, columns),
                ops,
                bytes
            )
        });
        self.add(event, move |block| {
            for (index, mut line) in (block.first..).zip(block.rows(len).outer_iter_mut()) {
                work(index, &mut line);
            }
        });
    }
}

impl<T: Real> Planner<Complex<T>> {
    pub fn magnitude(mut self, is_squared: bool) -> Planner<T> {
        let (len, scale) = (self.len(), self.take_scale());
        let (mut event, op) = if is_squared {
            (
                self.event(event::magsq, len * MAGSQ_OPS),
                Unary::MagnitudeSquared,
            )
        } else {
            (self.event(event::mag, len * MAG_OPS), Unary::Magnitude)
        };
        event.bytes = 3 * len * size_of::<T>();
        if self.is_in_lanes() {
            self.add(event, move |block| {
                T::kernels().magnitude(is_squared, scale, block.panel(len));
            });
        } else {
            self.add(event, move |block| {
                let count = block.lines * len;
                let (from, to) = (&block.front[..2 * count], &mut block.back[..count]);
                T::kernels().unary(op, Some(from), to);
                block.flip();
            });
        }
        self.retype()
    }
}

/// Multiplies a block in lanes by the factors for each group, in place if the moves allow.
fn multiply<'a, T: Real>(
    block: &mut Block<'_, T>,
    moves: &Moves,
    factors: impl Fn(usize) -> Factors<'a, T>,
) {
    let (kernels, len) = (T::kernels(), moves.to.len());
    if moves.from != moves.to {
        return block.rewrite_groups([len, len], |index, from, to, _, _| {
            kernels.multiply(factors(index), moves, Some(from), to);
        });
    }
    let indices = block.first / kernels.lanes()..;
    for (index, group) in indices.zip(block.panel(len).chunks_exact_mut(pitch::<T>(len))) {
        kernels.multiply(factors(index), moves, None, group);
    }
}
