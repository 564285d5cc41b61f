//! The calls of faer. Matrices come as slices of their parts, column by column, so that faer's code
//! is compiled once, here. Each call runs on one thread, which keeps its working memory.

use std::cell::Cell;
use std::mem::MaybeUninit;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use faer::dyn_stack::{MemStack, StackReq};
use faer::linalg::cholesky::llt;
use faer::linalg::qr::no_pivoting as qr;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place as solve_lower, solve_upper_triangular_in_place as solve_upper,
};
use faer::traits::ComplexField;
use faer::{MatMut, MatRef, Par};
use num_complex::Complex64;

use crate::{Scalar, scratch};

/// The factorisations for real matrices, or for complex ones. No dimension is 0.
pub trait Factorise {
    /// Turns the lower triangle of `a` into L, where a = L Lᴴ. It gives [`least_gain`] for Lᴴ, or 0.
    fn cholesky(&self, len: usize, a: &mut [f64]) -> f64;

    /// Solves L Lᴴ x = b in place.
    fn solve_cholesky(&self, len: usize, lower: &[f64], b: &mut [f64]);

    /// Turns a matrix, followed by [`qr_room`] elements, into Q and R. It gives [`least_gain`] for
    /// R, or 0.
    fn qr(&self, shape: [usize; 2], factors: &mut [f64]) -> f64;

    /// Solves Rᴴ R x = b in place.
    fn solve_covariance(&self, shape: [usize; 2], factors: &[f64], b: &mut [f64]);

    /// Puts in the first rows of `b` the x that brings Q R x nearest to it.
    fn solve_least_squares(&self, shape: [usize; 2], factors: &[f64], b: &mut [f64]);
}

pub fn for_elements<T: Scalar>() -> &'static dyn Factorise {
    static BY_KIND: [&(dyn Factorise + Sync); 2] = [&Over(0.0), &Over(Complex64::ZERO)];
    BY_KIND[usize::from(T::IS_COMPLEX)]
}

/// The elements that a QR factorisation needs beyond those of its matrix.
pub fn qr_room([rows, columns]: [usize; 2]) -> usize {
    qr::factor::recommended_block_size::<f64>(rows, columns) * columns
}

trait Wide: ComplexField<Real = f64, Canonical = Self> + Pod + From<f64> {}

impl Wide for f64 {}
impl Wide for Complex64 {}

struct Over<W>(W);

impl<W: Wide> Factorise for Over<W> {
    fn cholesky(&self, len: usize, a: &mut [f64]) -> f64 {
        let mut a = matrix_mut::<W>(len, a);
        let params = Default::default();
        let needs = llt::factor::cholesky_in_place_scratch::<W>(len, Par::Seq, params);
        let outcome = with_stack(needs, |stack| {
            llt::factor::cholesky_in_place(a.as_mut(), Default::default(), Par::Seq, stack, params)
        });
        // The transpose has the same singular values as the adjoint.
        outcome.map_or(0.0, |_| least_gain(a.as_ref().transpose()))
    }

    fn solve_cholesky(&self, len: usize, lower: &[f64], b: &mut [f64]) {
        let (lower, mut b) = (matrix::<W>(len, lower), matrix_mut(len, b));
        solve_lower(lower, b.as_mut(), Par::Seq);
        solve_upper(lower.adjoint(), b, Par::Seq);
    }

    fn qr(&self, [rows, columns]: [usize; 2], factors: &mut [f64]) -> f64 {
        let (a, room) = factors.split_at_mut(rows * columns * size_of::<W>() / size_of::<f64>());
        let block = qr_room([rows, columns]) / columns;
        let (mut a, room) = (matrix_mut::<W>(rows, a), matrix_mut(block, room));
        let params = Default::default();
        let needs = qr::factor::qr_in_place_scratch::<W>(rows, columns, block, Par::Seq, params);
        let outcome = with_stack(needs, |stack| {
            qr::factor::qr_in_place(a.as_mut(), room, Par::Seq, stack, params)
        });
        if outcome.rank < columns {
            return 0.0;
        }
        least_gain(a.as_ref().subrows(0, columns))
    }

    fn solve_covariance(&self, shape @ [_, columns]: [usize; 2], factors: &[f64], b: &mut [f64]) {
        let upper = split_qr::<W>(shape, factors).0.subrows(0, columns);
        let mut b = matrix_mut(columns, b);
        solve_lower(upper.adjoint(), b.as_mut(), Par::Seq);
        solve_upper(upper, b, Par::Seq);
    }

    fn solve_least_squares(&self, shape: [usize; 2], factors: &[f64], b: &mut [f64]) {
        let ([rows, columns], (a, room)) = (shape, split_qr::<W>(shape, factors));
        let (b, block) = (matrix_mut(rows, b), room.nrows());
        let needs =
            qr::solve::solve_lstsq_in_place_scratch::<W>(rows, columns, block, b.ncols(), Par::Seq);
        with_stack(needs, |stack| {
            qr::solve::solve_lstsq_in_place(a, room, a.subrows(0, columns), b, Par::Seq, stack);
        });
    }
}

/// Estimates the least singular value of an upper triangle whose columns are scaled to length 1,
/// by inverse iteration. A small diagonal element shows only some of the matrices that are singular
/// to within rounding. It is NaN if an element is not finite.
fn least_gain<W: Wide>(upper: MatRef<'_, W>) -> f64 {
    let len = upper.ncols();
    scratch::with(2 * len, |buffer: &mut [W]| {
        let (lengths, probe) = buffer.split_at_mut(len);
        for (index, (length, probe)) in lengths.iter_mut().zip(&mut *probe).enumerate() {
            *length = upper.col(index).subrows(0, index + 1).norm_l2().into();
            // Any start will do that has no pattern for a null vector to be orthogonal to.
            *probe = ((index * index + 1) as f64).sin().into();
        }
        let mut probe = MatMut::from_column_major_slice_mut(probe, len, 1);
        let stretch = |probe: MatMut<'_, W>| {
            for (value, &length) in probe.col_mut(0).iter_mut().zip(&*lengths) {
                *value *= length;
            }
        };
        let mut gain = f64::NAN;
        for _ in 0..2 {
            stretch(probe.as_mut());
            solve_lower(upper.adjoint(), probe.as_mut(), Par::Seq);
            let before = probe.norm_l2();
            solve_upper(upper, probe.as_mut(), Par::Seq);
            stretch(probe.as_mut());
            gain = before / probe.norm_l2();
        }
        gain
    })
}

fn split_qr<W: Wide>(shape: [usize; 2], factors: &[f64]) -> (MatRef<'_, W>, MatRef<'_, W>) {
    let [rows, columns] = shape;
    let (a, room) = factors.split_at(rows * columns * size_of::<W>() / size_of::<f64>());
    (matrix(rows, a), matrix(qr_room(shape) / columns, room))
}

fn matrix<W: Wide>(rows: usize, parts: &[f64]) -> MatRef<'_, W> {
    let elements = cast_slice(parts);
    MatRef::from_column_major_slice(elements, rows, elements.len() / rows)
}

fn matrix_mut<W: Wide>(rows: usize, parts: &mut [f64]) -> MatMut<'_, W> {
    let elements = cast_slice_mut(parts);
    let columns = elements.len() / rows;
    MatMut::from_column_major_slice_mut(elements, rows, columns)
}

/// faer may leave its memory uninitialised, so it cannot borrow from [`scratch`].
fn with_stack<R>(needs: StackReq, work: impl FnOnce(&mut MemStack) -> R) -> R {
    thread_local! {
        static IDLE: Cell<Vec<MaybeUninit<u8>>> = const { Cell::new(Vec::new()) };
    }
    let mut bytes = IDLE.try_with(Cell::take).unwrap_or_default();
    bytes.resize(needs.unaligned_bytes_required(), MaybeUninit::uninit());
    let result = work(MemStack::new(&mut bytes));
    // While a thread is exiting there is nowhere to keep it.
    let _ = IDLE.try_with(|idle| idle.set(bytes));
    result
}
