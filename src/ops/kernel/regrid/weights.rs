//! The weights of a sample's cells, as polynomials in its offset `x` from its nearest cell.
//!
//! A table of the weights themselves would be 17 times the size of the positions, and slower to
//! read than they are to make. The cells `h` after and `h` before the nearest share the work:
//!
//! ```text
//! weight(±h) = x² even(x²) ± x odd(x²), plus 1 if h is 0
//! ```

use std::f64::consts::PI;

use super::REACH;
use crate::Real;

/// The most terms that a polynomial has.
pub const MAX_TERMS: usize = 8;

/// The terms that bring the error in a weight down to about the precision of `T`.
pub const fn terms<T>() -> usize {
    size_of::<T>()
}

/// The polynomials for one `h`, constant term first.
#[derive(Clone, Copy)]
pub struct WeightPair<T> {
    pub even: [T; MAX_TERMS],
    pub odd: [T; MAX_TERMS],
}

/// The polynomials that are exact at Chebyshev's nodes between -½ and ½.
pub fn fit<T: Real>() -> [WeightPair<T>; REACH + 1] {
    let node = |k| 0.5 * (PI * k as f64 / (2 * terms::<T>() + 1) as f64).sin();
    let nodes: Vec<_> = (1..=terms::<T>()).map(node).collect();
    std::array::from_fn(|h| {
        let (at, centre) = (|x| weight(h, x), f64::from(h == 0));
        WeightPair {
            even: interpolate(&nodes, |x| (at(x) + at(-x) - 2.0 * centre) / (2.0 * x * x)),
            odd: interpolate(&nodes, |x| (at(x) - at(-x)) / (2.0 * x)),
        }
    })
}

/// The windowed sinc of `h - x`, for an `x` that is not whole.
fn weight(h: usize, x: f64) -> f64 {
    let (angle, sign) = (PI * (h as f64 - x), [-1.0, 1.0][h % 2]);
    sign * (PI * x).sin() / angle * (0.54 + 0.46 * (angle / REACH as f64).cos())
}

/// The polynomial in `x²` that equals `value(x)` at the nodes, by Newton's divided differences.
fn interpolate<T: Real>(nodes: &[f64], value: impl Fn(f64) -> f64) -> [T; MAX_TERMS] {
    let (len, square) = (nodes.len(), |k: usize| nodes[k] * nodes[k]);
    let mut terms = std::array::from_fn(|k| nodes.get(k).map_or(0.0, |&x| value(x)));
    for order in 1..len {
        for k in (order..len).rev() {
            terms[k] = (terms[k] - terms[k - 1]) / (square(k) - square(k - order));
        }
    }
    for order in (0..len - 1).rev() {
        for k in order..len - 1 {
            terms[k] -= square(order) * terms[k + 1];
        }
    }
    terms.map(T::rounded)
}
