//! The ways in and out of lanes that both kinds of folding take.

use super::{Line, LineFft};
use crate::kernel::vector::{MAX_LANES, Split, Vector, lane_of, member, transpose, unzip, zip};
use fearless_simd::prelude::*;

/// # Safety
/// `from` must be valid for reading a complex number for each lane.
#[inline(always)]
pub unsafe fn load<S: Simd, V: Vector<S>>(simd: S, from: *const V::Element) -> Split<V> {
    // SAFETY: the caller's promise.
    let (re, im) = unsafe { unzip(V::read(simd, from), V::read(simd, from.add(V::LEN))) };
    Split { re, im }
}

/// # Safety
/// `to` must be valid for writing a complex number for each lane.
#[inline(always)]
pub unsafe fn store<S: Simd, V: Vector<S>>(point: Split<V>, to: *mut V::Element) {
    let (low, high) = zip(point.re, point.im);
    // SAFETY: the caller's promise.
    unsafe {
        low.write(to);
        high.write(to.add(V::LEN));
    }
}

/// The input and the output of a line. The inverse transform is the forward one with both of them
/// conjugated.
#[derive(Clone, Copy)]
pub struct Ends<S: Simd, V: Vector<S>> {
    pub simd: S,
    input: *const V::Element,
    out: *mut V::Element,
    /// The factor of the imaginary parts of the input, and those of both parts of the output.
    sign: V,
    scale: Split<V>,
}

impl<S: Simd, V: Vector<S>> Ends<S, V> {
    #[inline(always)]
    pub fn new(simd: S, plan: &LineFft<V::Element>, line: &mut Line<'_, V::Element>) -> Self {
        let sign = V::splat(simd, plan.sign);
        let (out, scale) = (line.out.as_mut_ptr(), V::splat(simd, line.scale));
        Self {
            simd,
            input: line.input.map_or(out.cast_const(), <[_]>::as_ptr),
            out,
            sign,
            scale: Split {
                re: scale,
                im: scale * sign,
            },
        }
    }

    /// The ends of what follows so many `points`.
    #[inline(always)]
    pub fn skip(self, points: usize) -> Self {
        Self {
            input: self.input.wrapping_add(2 * points),
            out: self.out.wrapping_add(2 * points),
            ..self
        }
    }

    /// # Safety
    /// The line must have a point for each lane from `start` on.
    #[inline(always)]
    pub unsafe fn load(self, start: usize) -> Split<V> {
        // SAFETY: the caller's promise.
        let Split { re, im } = unsafe { load::<S, V>(self.simd, self.input.add(2 * start)) };
        Split {
            re,
            im: im * self.sign,
        }
    }

    /// # Safety
    /// As for `load`.
    #[inline(always)]
    pub unsafe fn store(self, point: Split<V>, start: usize) {
        let (re, im) = (point.re * self.scale.re, point.im * self.scale.im);
        // SAFETY: the caller's promise.
        unsafe { store(Split { re, im }, self.out.add(2 * start)) };
    }
}

/// Transposes a square, which `row` gives, to the places that `column` gives.
///
/// # Safety
/// Those places must be valid for writing. They may be where the rows were.
#[inline(always)]
pub unsafe fn turn<S: Simd, V: Vector<S>>(
    simd: S,
    row: impl Fn(usize) -> Split<V>,
    column: impl Fn(usize) -> *mut Split<V>,
) {
    let [mut re, mut im] = [[V::constant(simd, 0.0); MAX_LANES]; 2];
    for index in 0..V::LEN {
        let (point, lane) = (row(index), lane_of::<V::Element>(index, V::LEN));
        (re[lane], im[lane]) = (point.re, point.im);
    }
    transpose(&mut re);
    for (lane, &re) in re[..V::LEN].iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe { (*column(member::<V::Element>(lane, V::LEN))).re = re };
    }
    transpose(&mut im);
    for (lane, &im) in im[..V::LEN].iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe { (*column(member::<V::Element>(lane, V::LEN))).im = im };
    }
}

/// Stores a transformed group of rows, of which the first is row `start`.
///
/// # Safety
/// `group` must have a slot for each of the plan's columns, and the line must have the rows.
#[inline(always)]
pub unsafe fn store_group<S: Simd, V: Vector<S>>(
    plan: &LineFft<V::Element>,
    ends: Ends<S, V>,
    group: *const Split<V>,
    start: usize,
) {
    let rows = plan.folding.rows;
    for (column, &slot) in plan.across.output_slots.iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe { ends.store(*group.add(slot as usize), column * rows + start) };
    }
}
