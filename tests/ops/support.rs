//! Random arrays in random layouts, and comparison with exact values.

use fastrand::Rng;
use rayon::ThreadPoolBuilder;
use sigprof::ndarray::{Array, ArrayRef, Dimension, IntoDimension, ShapeBuilder, Slice};
use sigprof::num_complex::{Complex, Complex64};
use sigprof::ops::{Real, Scalar};

pub type Exact = Complex64;

pub trait Element: Scalar {
    const EPSILON: f64;
    fn from_exact(value: Exact) -> Self;
    fn exact(self) -> Exact;
}

pub trait Precision: Real + Element {}

impl Precision for f32 {}
impl Precision for f64 {}

impl Element for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    fn from_exact(value: Exact) -> Self {
        value.re as f32
    }
    fn exact(self) -> Exact {
        f64::from(self).into()
    }
}

impl Element for f64 {
    const EPSILON: f64 = f64::EPSILON;
    fn from_exact(value: Exact) -> Self {
        value.re
    }
    fn exact(self) -> Exact {
        self.into()
    }
}

impl<T: Precision> Element for Complex<T> {
    const EPSILON: f64 = T::EPSILON;
    fn from_exact(value: Exact) -> Self {
        Self::new(
            T::from_exact(value.re.into()),
            T::from_exact(value.im.into()),
        )
    }
    fn exact(self) -> Exact {
        Exact::new(self.re.exact().re, self.im.exact().re)
    }
}

pub fn value<T: Element>(rng: &mut Rng) -> T {
    T::from_exact(Exact::new(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0))
}

/// Random values, row- or column-major, with each axis perhaps reversed or strided.
pub fn random<T: Element, D: Dimension>(
    rng: &mut Rng,
    shape: impl IntoDimension<Dim = D>,
) -> Array<T, D> {
    let mut shape = shape.into_dimension();
    let steps: Vec<isize> = (0..shape.ndim())
        .map(|_| [1, 1, 1, 1, 1, -1, 2, -3][rng.usize(..8)])
        .collect();
    for (axis, step) in steps.iter().enumerate() {
        shape[axis] *= step.unsigned_abs();
    }
    let mut array = Array::from_shape_simple_fn(shape.set_f(rng.bool()), || value(rng));
    array.slice_each_axis_inplace(|axis| Slice::new(0, None, steps[axis.axis.index()]));
    array
}

/// A size up to `max`, with 0 and 1 more likely than the rest.
pub fn size(rng: &mut Rng, max: usize) -> usize {
    if rng.usize(..5) == 0 {
        rng.usize(..2)
    } else {
        rng.usize(..=max)
    }
}

pub fn exact<T: Element, D: Dimension>(array: &ArrayRef<T, D>) -> Array<Exact, D> {
    array.mapv(T::exact)
}

/// The error allowed is a few roundings of the largest value expected, or of 1.
#[track_caller]
pub fn assert_close<T: Element, D: Dimension>(
    found: &ArrayRef<T, D>,
    expected: &ArrayRef<Exact, D>,
) {
    assert_eq!(found.shape(), expected.shape());
    let tolerance = 32.0 * T::EPSILON * expected.fold(1.0, |peak, value| value.norm().max(peak));
    for ((index, &value), expected) in found.indexed_iter().zip(expected) {
        assert!(
            (value.exact() - expected).norm() <= tolerance,
            "{value:?} is not {expected} at {index:?} of shape {:?}, strides {:?}",
            found.shape(),
            found.strides(),
        );
    }
}

#[track_caller]
pub fn assert_near<T: Element>(found: T, expected: Exact) {
    assert_close(
        &sigprof::ndarray::arr0(found),
        &sigprof::ndarray::arr0(expected),
    );
}

pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(work)
}
