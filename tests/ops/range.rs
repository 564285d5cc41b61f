//! Values near the ends of a type's range, where the textbook formulas overflow or underflow.

use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, array};
use sigprof::num_complex::{Complex, c32};
use sigprof::ops::{self, Iir};

use crate::support::*;

test_each!(element: a_filter_whose_input_goes_silent_comes_to_rest);
test_each!(precision:
    quotients_are_accurate_at_every_scale,
    magnitudes_roots_and_logarithms_are_accurate_at_every_scale,
    the_greatest_magnitude_is_found_at_every_scale,
);

/// Even powers of two, from among the subnormal numbers up to a quarter of the first that overflows.
fn exponents<T: Precision>() -> Vec<i32> {
    let top = T::max_value().log2().round().to_i32().unwrap() - 2;
    let spread = (-4..=4).map(|step| top * step / 8 * 2);
    spread.chain([-top - 12]).collect()
}

/// `value` times `2^exponent`, which itself need not be an `f64`.
fn shifted(value: Exact, exponent: i32) -> Exact {
    let third = 2_f64.powi(exponent / 3);
    value * third * third * 2_f64.powi(exponent - 2 * (exponent / 3))
}

/// Numbers with parts below 4 and so few digits that they stay exact at every one of `exponents`.
fn mantissas(rng: &mut Rng) -> Array1<Exact> {
    let mut part = || f64::from(rng.i8(-63..=63) | 1) / 16.0;
    Array1::from_shape_simple_fn(40, || Exact::new(part(), part()))
}

fn at_scale<T: Precision>(mantissas: &Array1<Exact>, exponent: i32) -> Array1<Complex<T>> {
    mantissas.mapv(|value| Complex::from_exact(shifted(value, exponent)))
}

/// Checks that `found` is `expected` times `2^exponent`, to a few roundings of each element.
#[track_caller]
fn assert_shifted<T: Element>(found: &Array1<T>, expected: &Array1<Exact>, exponent: i32) {
    for (found, expected) in found.iter().zip(expected) {
        let error = (shifted(found.exact(), -exponent) - expected).norm() / expected.norm();
        assert!(
            error < 8.0 * T::EPSILON,
            "{found:?} is not {expected} x 2^{exponent}"
        );
    }
}

fn quotients_are_accurate_at_every_scale<T: Precision>(rng: &mut Rng) {
    let (a, b, mut out) = (mantissas(rng), mantissas(rng), Array1::zeros(40));
    let exponents = exponents::<T>();
    for (&top, &bottom) in exponents
        .iter()
        .flat_map(|top| exponents.iter().map(move |b| (top, b)))
    {
        if (top - bottom).abs() < exponents[8] - 8 {
            ops::div(&at_scale::<T>(&a, top), &at_scale(&b, bottom), &mut out).unwrap();
            assert_shifted(&out, &(&a / &b), top - bottom);
        }
    }
}

#[test]
fn a_quotient_is_infinite_or_zero_only_where_its_value_is() {
    let infinity = f32::INFINITY;
    let a = array![
        c32(6e19, 0.0),
        c32(0.0, 0.0),
        c32(1.0, -1.0),
        c32(1.0, 2.0),
        c32(4.0, 2.0)
    ];
    let b = array![
        c32(2e19, 0.0),
        c32(1e-30, 0.0),
        c32(0.0, 0.0),
        c32(infinity, 1.0),
        c32(0.0, 2.0)
    ];
    let mut out = Array1::zeros(5);
    ops::div(&a, &b, &mut out).unwrap();
    let zero = c32(0.0, 0.0);
    let expected = [
        c32(6e19 / 2e19, 0.0),
        zero,
        c32(infinity, -infinity),
        zero,
        c32(1.0, -2.0),
    ];
    assert_eq!(out.to_vec(), expected);
}

fn magnitudes_roots_and_logarithms_are_accurate_at_every_scale<T: Precision>(rng: &mut Rng)
where
    Complex<T>: sigprof::num_complex::ComplexFloat,
{
    let z = mantissas(rng);
    let (mut reals, mut out) = (Array1::<T>::zeros(40), Array1::zeros(40));
    for exponent in exponents::<T>() {
        let input = at_scale::<T>(&z, exponent);
        ops::sqrt(&input, &mut out).unwrap();
        assert_shifted(&out, &z.mapv(Exact::sqrt), exponent / 2);
        let logarithms = z.mapv(|z| z.ln() + f64::from(exponent) * 2_f64.ln());
        ops::log(&input, &mut out).unwrap();
        assert_close(&out, &logarithms);
        ops::log10(&input, &mut out).unwrap();
        assert_close(&out, &(logarithms / 10_f64.ln()));

        // Every other number is ordinary, so that both kinds share a vector.
        let scale = |index: usize| if index.is_multiple_of(2) { exponent } else { 0 };
        let mixed = Array1::from_shape_fn(40, |n| Complex::from_exact(shifted(z[n], scale(n))));
        ops::mag::<Complex<T>, _>(&mixed, &mut reals).unwrap();
        for (index, &found) in reals.indexed_iter() {
            let expected = T::from_exact(shifted(z[index].norm().into(), scale(index)));
            let rounding = T::epsilon() * expected.max(T::min_positive_value());
            let is_close = found == expected || (found - expected).abs() <= rounding + rounding;
            assert!(is_close, "{found:?} is not {expected:?}");
        }
    }
}

fn the_greatest_magnitude_is_found_at_every_scale<T: Precision>(rng: &mut Rng) {
    let mut z = mantissas(rng) * 0.5;
    z[17] = Exact::new(3.0, -3.0);
    for exponent in exponents::<T>() {
        let (_, index) = ops::maxmgsqval(&at_scale::<T>(&z, exponent)).unwrap();
        assert_eq!(index, 17, "at 2^{exponent}");
    }
}

#[test]
fn a_mean_is_found_although_its_sum_overflows() {
    let mean = ops::meanval(&Array1::from_elem(1024, 2_f32.powi(126)));
    assert_eq!(mean, Some(2_f32.powi(126)));
    let power = ops::meanmagsqval(&Array2::from_elem((32, 32), c32(0.0, 2_f32.powi(62))));
    assert_eq!(power, Some(2_f32.powi(124)));
}

fn a_filter_whose_input_goes_silent_comes_to_rest<T: Element>(_: &mut Rng) {
    let element = |(re, im)| T::from_exact(Exact::new(re, im));
    let b = Array2::from_elem((2, 3), T::one());
    // A real pole, a resonator, and poles that are not conjugates if the type allows it.
    for a in [
        [(-0.9, 0.0), (0.0, 0.0)],
        [(-1.8, 0.0), (0.9, 0.0)],
        [(-0.9, 0.3), (0.2, -0.1)],
    ] {
        let a = Array2::from_shape_fn((2, 2), |(_, k)| element(a[k]));
        let (mut input, mut out) = (Array1::zeros(16_000), Array1::zeros(16_000));
        input[0] = element((1.0, 0.5));
        Iir::new(&b, &a).unwrap().apply(&input, &mut out).unwrap();
        assert!(!out[100].is_zero());
        assert!(
            out.iter().rev().take(200).all(T::is_zero),
            "{a:?}: {:?}",
            out[15_999]
        );
    }
}

#[test]
fn a_complex_resonator_comes_to_rest_too() {
    let pole = Complex::from_polar(0.995_f32, 0.3);
    let b = array![[c32(1.0, 0.0), c32(0.0, 0.0), c32(0.0, 0.0)]];
    let (mut input, mut out) = (Array1::zeros(40_000), Array1::zeros(40_000));
    input[0] = c32(1.0, 0.0);
    let mut iir = Iir::new(&b, &array![[-2.0 * pole, pole * pole]]).unwrap();
    iir.apply(&input, &mut out).unwrap();
    assert_eq!(out[39_999], c32(0.0, 0.0));
}

#[test]
fn a_filter_passes_the_faintest_normal_signal() {
    let mut iir = Iir::new(&array![[1.0, 0.0, 0.0]], &array![[-0.5, 0.0]]).unwrap();
    let (input, mut out) = (
        Array1::from_elem(1000, f32::MIN_POSITIVE),
        Array1::zeros(1000),
    );
    iir.apply(&input, &mut out).unwrap();
    assert!(out.iter().skip(100).all(|&x| x == 2.0 * f32::MIN_POSITIVE));
}
