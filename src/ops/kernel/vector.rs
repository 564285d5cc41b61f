//! Loads, stores, shuffles and complex arithmetic for vectors of any width.
//!
//! A *block* is 128 bits of a vector. Shuffles that stay within blocks are the cheap ones.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::{Add, Neg, Sub};
use std::slice;

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use num_complex::Complex;
use num_traits::Float;

use super::SimdReal;

/// A SIMD vector of `f32` or `f64`.
pub trait Vector<S: Simd>: SimdFloat<S, Element: SimdReal> {
    /// The number of lanes in a block.
    const BLOCK: usize = 16 / size_of::<Self::Element>();

    #[inline(always)]
    fn constant(simd: S, value: f64) -> Self {
        use crate::scalar::sealed::Precision;
        Self::splat(simd, Self::Element::rounded(value))
    }

    /// # Safety
    /// `from` must be valid for reading a vector. It need not be aligned.
    #[inline(always)]
    unsafe fn read(simd: S, from: *const Self::Element) -> Self {
        // SAFETY: the caller's promise. The array is aligned as its elements are.
        Self::load_array(simd, unsafe { *from.cast() })
    }

    /// # Safety
    /// `to` must be valid for writing a vector. It need not be aligned.
    #[inline(always)]
    unsafe fn write(self, to: *mut Self::Element) {
        // SAFETY: the caller's promise. The array is aligned as its elements are.
        unsafe { *to.cast() = self.to_array() }
    }

    /// The vector at `start` in `from`, with zeros where it runs past the end.
    #[inline(always)]
    fn load_partial(simd: S, from: &[Self::Element], start: usize) -> Self {
        let from = from.get(start..).unwrap_or_default();
        if from.len() >= Self::LEN {
            return Self::from_slice(simd, &from[..Self::LEN]);
        }
        let mut vector = Self::constant(simd, 0.0);
        vector.as_mut_slice()[..from.len()].copy_from_slice(from);
        vector
    }

    /// Stores at `start` in `to` as many lanes as fit.
    #[inline(always)]
    fn store_partial(self, to: &mut [Self::Element], start: usize) {
        let to = to.get_mut(start..).unwrap_or_default();
        if to.len() >= Self::LEN {
            return self.store_slice(&mut to[..Self::LEN]);
        }
        to.copy_from_slice(&self.as_slice()[..to.len()]);
    }
}

impl<S: Simd, V: SimdFloat<S, Element: SimdReal>> Vector<S> for V {}

/// The `V` whose lane `$lane` is lane `$source` of `$a` followed by `$b`. The byte indices are
/// constant, so the compiler finds the instruction that does it.
macro_rules! shuffle {
    ($a:expr, $b:expr, |$lane:ident| $source:expr) => {{
        let indices = const {
            let size = size_of::<V::Element>();
            let mut indices = [0_u8; 64];
            let mut byte = 0;
            while byte < V::LEN * size {
                let $lane = byte / size;
                indices[byte] = ($source * size + byte % size) as u8;
                byte += 1;
            }
            indices
        };
        $a.concat_swizzle_dyn($b, constant_bytes::<_, V>($a.token(), &indices))
    }};
}

/// A vector of the first of `bytes`, loaded so that the compiler still knows their values. It
/// does not see through a load of over 32 bytes, and would shuffle byte by byte at run time.
#[inline(always)]
fn constant_bytes<S: Simd, V: Vector<S>>(simd: S, bytes: &[u8; 64]) -> V::ByteVector {
    if const { V::ByteVector::LEN <= 32 } {
        return V::ByteVector::from_slice(simd, &bytes[..V::ByteVector::LEN]);
    }
    let low = u8x32::from_slice(simd, &bytes[..32]);
    let high = u8x32::from_slice(simd, &bytes[32..]);
    V::ByteVector::from_slice(simd, low.combine(high).as_slice())
}

/// The magnitudes of complex numbers, even of those whose squares overflow or underflow.
#[inline(always)]
pub fn magnitude<S: Simd, V: Vector<S>>(re: V, im: V) -> V {
    // Powers of two, so that scaling by them is exact.
    let (least, epsilon): (V::Element, V::Element) =
        (Float::min_positive_value(), Float::epsilon());
    let down = V::splat(re.token(), least / epsilon);
    let up = V::splat(re.token(), epsilon / least);

    let power = re.mul_add(re, im * im);
    let (is_tiny, is_huge) = (power.simd_lt(down), power.simd_gt(up));
    if !(is_tiny | is_huge).any_true() {
        return power.sqrt();
    }
    let one = V::constant(re.token(), 1.0);
    let scale = is_tiny.select(up, is_huge.select(down, one));
    let (re, im) = (re * scale, im * scale);
    re.mul_add(re, im * im).sqrt() * is_tiny.select(down, is_huge.select(up, one))
}

/// Exchanges the real and imaginary parts of interleaved complex numbers.
#[inline(always)]
pub fn swap_parts<S: Simd, V: Vector<S>>(v: V) -> V {
    shuffle!(v, v, |lane| lane ^ 1)
}

/// Each even lane twice, and each odd lane twice.
#[inline(always)]
pub fn duplicate_parts<S: Simd, V: Vector<S>>(v: V) -> (V, V) {
    (
        shuffle!(v, v, |lane| lane & !1),
        shuffle!(v, v, |lane| lane | 1),
    )
}

/// The even lanes of `even` among the odd lanes of `odd`.
#[inline(always)]
pub fn blend_parts<S: Simd, V: Vector<S>>(even: V, odd: V) -> V {
    shuffle!(even, odd, |lane| lane + lane % 2 * V::LEN)
}

/// Which of the complex numbers in two vectors [`unzip`] puts in `lane`.
///
/// They are out of order because it stays within blocks.
pub const fn member<T>(lane: usize, lanes: usize) -> usize {
    let block = 16 / size_of::<T>();
    let (half, within) = (block / 2, lane % block);
    within / half * (lanes / 2) + lane / block * half + within % half
}

/// The inverse of [`member`].
pub const fn lane_of<T>(member: usize, lanes: usize) -> usize {
    let block = 16 / size_of::<T>();
    let (half, within) = (block / 2, member % (lanes / 2));
    within / half * block + member / (lanes / 2) * half + within % half
}

/// The even lanes and the odd lanes of `a` and `b`, in the order of [`member`].
#[inline(always)]
pub fn unzip<S: Simd, V: Vector<S>>(a: V, b: V) -> (V, V) {
    if const { V::LEN == V::BLOCK } {
        a.deinterleave(b)
    } else {
        (
            shuffle!(a, b, |lane| 2 * member::<V::Element>(lane, V::LEN)),
            shuffle!(a, b, |lane| 2 * member::<V::Element>(lane, V::LEN) + 1),
        )
    }
}

/// Puts in order the lanes of a vector that is in the order of [`member`].
#[inline(always)]
pub fn in_order<S: Simd, V: Vector<S>>(v: V) -> V {
    if const { V::LEN == V::BLOCK } {
        v
    } else {
        shuffle!(v, v, |lane| lane_of::<V::Element>(lane, V::LEN))
    }
}

/// The inverse of [`unzip`].
#[inline(always)]
pub fn zip<S: Simd, V: Vector<S>>(even: V, odd: V) -> (V, V) {
    const fn source(lane: usize, lanes: usize, block: usize) -> usize {
        lane % 2 * lanes + lane / block * block + lane % block / 2
    }
    if const { V::LEN == V::BLOCK } {
        even.interleave(odd)
    } else {
        (
            shuffle!(even, odd, |lane| source(lane, V::LEN, V::BLOCK)),
            shuffle!(even, odd, |lane| source(lane, V::LEN, V::BLOCK)
                + V::BLOCK / 2),
        )
    }
}

/// The even blocks and the odd blocks of `a` and `b`.
#[inline(always)]
fn unzip_blocks<S: Simd, V: Vector<S>>(a: V, b: V) -> (V, V) {
    (
        shuffle!(a, b, |lane| lane + lane / V::BLOCK * V::BLOCK),
        shuffle!(a, b, |lane| lane + (lane / V::BLOCK + 1) * V::BLOCK),
    )
}

/// Has the compiler align the caller's stack for vectors. Those that it spills could otherwise
/// straddle two pages, which makes a loop three times as slow.
#[inline(always)]
pub fn align_stack<V>() {
    black_box(&mut MaybeUninit::<V>::uninit());
}

/// The most lanes that a vector has.
pub const MAX_LANES: usize = 16;

/// Transposes the square matrix whose rows are the first `V::LEN` vectors.
#[inline(always)]
pub fn transpose<S: Simd, V: Vector<S>>(rows: &mut [V; MAX_LANES]) {
    // Each stage trades one bit of the row number for one bit of the lane number.
    #[inline(always)]
    fn stage<S: Simd, V: Vector<S>, const BIT: usize>(rows: &mut [V; MAX_LANES]) {
        if const { BIT < V::LEN } {
            for pair in 0..V::LEN / 2 {
                let low = pair / BIT * 2 * BIT + pair % BIT;
                let (a, b) = (rows[low], rows[low + BIT]);
                (rows[low], rows[low + BIT]) = if const { BIT < V::BLOCK } {
                    unzip(a, b)
                } else {
                    unzip_blocks(a, b)
                };
            }
        }
    }
    stage::<S, V, 1>(rows);
    stage::<S, V, 2>(rows);
    stage::<S, V, 4>(rows);
    stage::<S, V, 8>(rows);
}

/// One complex number in each lane, with the parts in separate vectors, so that complex
/// arithmetic needs no shuffles.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Split<V> {
    pub re: V,
    pub im: V,
}

impl<V: Copy> Split<V> {
    #[inline(always)]
    pub fn zero<S: Simd>(simd: S) -> Self
    where
        V: Vector<S>,
    {
        let zero = V::constant(simd, 0.0);
        Self { re: zero, im: zero }
    }

    #[inline(always)]
    pub fn splat<S: Simd>(simd: S, value: Complex<V::Element>) -> Self
    where
        V: Vector<S>,
    {
        Self {
            re: V::splat(simd, value.re),
            im: V::splat(simd, value.im),
        }
    }

    /// The vector of real parts at the start of `parts`, and that of imaginary parts after it.
    #[inline(always)]
    pub fn from_slice<S: Simd>(simd: S, parts: &[V::Element]) -> Self
    where
        V: Vector<S>,
    {
        Self {
            re: V::from_slice(simd, &parts[..V::LEN]),
            im: V::from_slice(simd, &parts[V::LEN..2 * V::LEN]),
        }
    }

    #[inline(always)]
    pub fn times<S: Simd>(self, factor: Self) -> Self
    where
        V: Vector<S>,
    {
        Self {
            re: self.re.mul_sub(factor.re, self.im * factor.im),
            im: self.im.mul_add(factor.re, self.re * factor.im),
        }
    }

    /// The change of sign costs nothing, since it joins the next addition.
    #[inline(always)]
    pub fn times_minus_i(self) -> Self
    where
        V: Neg<Output = V>,
    {
        Self {
            re: self.im,
            im: -self.re,
        }
    }

    /// Every lane times the complex `factor`.
    #[inline(always)]
    pub fn rotate<S: Simd>(self, factor: Complex<V::Element>) -> Self
    where
        V: Vector<S>,
    {
        self.times(Self::splat(self.re.token(), factor))
    }

    /// `self * factor + addend`, for a real `factor`.
    #[inline(always)]
    pub fn mul_add<S: Simd>(self, factor: V, addend: Self) -> Self
    where
        V: Vector<S>,
    {
        Self {
            re: self.re.mul_add(factor, addend.re),
            im: self.im.mul_add(factor, addend.im),
        }
    }

    #[inline(always)]
    pub fn scale<S: Simd>(self, factor: V) -> Self
    where
        V: Vector<S>,
    {
        Self {
            re: self.re * factor,
            im: self.im * factor,
        }
    }

    /// `self - i * other` and `self + i * other`.
    #[inline(always)]
    pub fn minus_plus_i(self, other: Self) -> (Self, Self)
    where
        V: Add<Output = V> + Sub<Output = V>,
    {
        (
            Self {
                re: self.re + other.im,
                im: self.im - other.re,
            },
            Self {
                re: self.re - other.im,
                im: self.im + other.re,
            },
        )
    }
}

impl<V: Add<Output = V>> Add for Split<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            re: self.re + other.re,
            im: self.im + other.im,
        }
    }
}

impl<V: Sub<Output = V>> Sub for Split<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            re: self.re - other.re,
            im: self.im - other.im,
        }
    }
}

/// Aligned reals as vectors, or as slots of two vectors. What is left over is ignored.
macro_rules! casts {
    ($($name:ident, $name_mut:ident: $type:ty;)*) => {$(
        #[inline(always)]
        pub fn $name<S: Simd, V: Vector<S>>(_: S, reals: &[V::Element]) -> &[$type] {
            let (start, len) = (reals.as_ptr().cast::<$type>(), size_of_val(reals) / size_of::<$type>());
            assert!(start.is_aligned(), "a panel is aligned");
            // SAFETY: a vector is plain floats and an empty token for its instruction set, of which
            // the caller has shown one. A `Split` is two vectors, laid out as in C.
            unsafe { slice::from_raw_parts(start, len) }
        }

        #[inline(always)]
        pub fn $name_mut<S: Simd, V: Vector<S>>(simd: S, reals: &mut [V::Element]) -> &mut [$type] {
            let len = $name::<S, V>(simd, reals).len();
            // SAFETY: as above.
            unsafe { slice::from_raw_parts_mut(reals.as_mut_ptr().cast(), len) }
        }
    )*};
}

casts! {
    vectors, vectors_mut: V;
    slots, slots_mut: Split<V>;
}
