//! Work on each slot of a group by itself.

use fearless_simd::prelude::*;
use num_complex::Complex;

use super::assert_within;
use crate::kernel::vector::{self, Split, Vector};

/// For each element of a row, the slot that it is read from and the slot that it is written to.
#[derive(Default)]
pub struct Moves {
    pub from: Vec<u32>,
    pub to: Vec<u32>,
}

impl Moves {
    /// Moves to the first `len` slots, in order.
    pub fn in_order(from: Vec<u32>, len: usize) -> Self {
        let to = (0..len as u32).collect();
        Self { from, to }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        (self.from.iter().zip(&self.to)).map(|(&from, &to)| (from as usize, to as usize))
    }
}

/// The slot that a zero is read from.
pub const NOWHERE: u32 = u32::MAX;

/// A factor for each of a list of moves.
#[derive(Clone, Copy)]
pub struct Factors<'a, T> {
    pub parts: &'a [T],
    pub are_complex: bool,
    /// Whether each part is a vector, with a value for each lane, or one value for all lanes.
    pub are_vectors: bool,
}

#[inline(always)]
pub fn rearrange<S: Simd, V: Vector<S>>(
    simd: S,
    moves: &Moves,
    from: &[Split<V>],
    to: &mut [Split<V>],
) {
    let zero = Split::zero(simd);
    assert_within(&moves.to, to.len());
    for (read, written) in moves.iter() {
        let slot = from.get(read).unwrap_or(&zero);
        // SAFETY: the slot was checked.
        unsafe { *to.get_unchecked_mut(written) = *slot };
    }
}

#[inline(always)]
pub fn multiply<S: Simd, V: Vector<S>>(
    simd: S,
    factors: Factors<'_, V::Element>,
    moves: &Moves,
    from: Option<&[Split<V>]>,
    to: &mut [Split<V>],
) {
    assert_within(&moves.from, from.unwrap_or(to).len());
    assert_within(&moves.to, to.len());
    let to = to.as_mut_ptr();
    let from = from.map_or(to.cast_const(), <[_]>::as_ptr);
    macro_rules! each {
        ($len:expr, |$x:ident, $factor:ident| $product:expr) => {
            for ((read, written), $factor) in moves.iter().zip(factors.parts.chunks_exact($len)) {
                // SAFETY: both slots were checked.
                unsafe {
                    let $x = *from.add(read);
                    *to.add(written) = $product;
                }
            }
        };
    }
    match (factors.are_vectors, factors.are_complex) {
        (false, false) => each!(1, |x, factor| x.scale(V::splat(simd, factor[0]))),
        (false, true) => each!(2, |x, factor| x.rotate(Complex::new(factor[0], factor[1]))),
        (true, false) => each!(V::LEN, |x, factor| x.scale(V::from_slice(simd, factor))),
        (true, true) => each!(2 * V::LEN, |x, factor| x
            .times(Split::from_slice(simd, factor))),
    }
}

#[inline(always)]
pub fn magnitude<S: Simd, V: Vector<S>>(
    simd: S,
    is_squared: bool,
    scale: V::Element,
    panel: &mut [Split<V>],
) {
    for slot in panel {
        let Split { re, im } = slot.scale(V::splat(simd, scale));
        slot.re = if is_squared {
            re.mul_add(re, im * im)
        } else {
            vector::magnitude(re, im)
        };
    }
}
