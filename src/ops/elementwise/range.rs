//! Complex arithmetic over a type's whole range. The textbook formulas square their operands, which
//! overflows or underflows long before the result does.

use num_complex::Complex;

use crate::Real;

/// Whether a sum of squares or of products, made of numbers of this size, keeps its precision.
#[inline]
pub fn is_moderate<T: Real>(size: T) -> bool {
    let least = (T::min_positive_value() / T::epsilon()).sqrt();
    (least <= size) & (size <= least.recip())
}

/// Whether the textbook `a / b` is accurate.
#[inline]
pub fn can_divide_plainly<T: Real>(a: Complex<T>, b: Complex<T>) -> bool {
    (is_moderate(a.l1_norm()) | a.l1_norm().is_zero()) & is_moderate(b.l1_norm())
}

/// `a / b` by Smith's method, which divides through by the greater part of `b`. As in NumPy, a
/// division by zero treats each part as a real one.
pub fn quotient<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    if b.l1_norm().is_zero() {
        return a.unscale(T::zero());
    }
    let (a_scale, b_scale) = (headroom(a), headroom(b));
    let (mut a, mut b) = (a.scale(a_scale), b.scale(b_scale));
    if b.re.abs() < b.im.abs() {
        (a, b) = (Complex::new(a.im, -a.re), Complex::new(b.im, -b.re));
    }
    let ratio = b.im / b.re;
    Complex::new(a.re + a.im * ratio, a.im - a.re * ratio)
        .unscale(b.re + b.im * ratio)
        .scale(b_scale / a_scale)
}

/// The principal square root.
pub fn root<T: Real>(z: Complex<T>) -> Complex<T> {
    let scale = headroom(z);
    z.scale(scale).sqrt().unscale(scale.sqrt())
}

/// The natural logarithm.
pub fn logarithm<T: Real>(z: Complex<T>) -> Complex<T> {
    let scale = headroom(z);
    z.scale(scale).ln() - scale.ln()
}

/// A power of four that takes `z` away from the ends of the range, so that its parts can be added
/// without overflow and are not subnormal. For most numbers it is 1.
fn headroom<T: Real>(z: Complex<T>) -> T {
    let (size, quarter) = (z.re.abs().max(z.im.abs()), T::rounded(0.25));
    if size > T::max_value() * quarter {
        quarter
    } else if size < T::min_positive_value() / T::epsilon() {
        T::epsilon().powi(-2)
    } else {
        T::one()
    }
}
