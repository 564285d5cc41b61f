//! Every instruction set that this processor has, against scalar arithmetic.

use std::f64::consts::PI;

use bytemuck::cast_slice;
use fastrand::Rng;
use fearless_simd::{Level, f32x16, f64x8};
use ndarray::{Array2, ShapeBuilder};
use num_complex::{Complex, Complex64};

use super::choice::available;
use super::*;
use crate::Direction;
use crate::scalar::rounded;
use crate::scalar::sealed::Precision;
use crate::scratch::Aligned;

macro_rules! on_each_instruction_set {
    ($($test:ident),* $(,)?) => {
        mod on_each_instruction_set {
            $(#[test]
            fn $test() {
                let mut rng = fastrand::Rng::with_seed(1);
                super::available::<f32>().iter().for_each(|kernels| super::$test(&**kernels, &mut rng));
                super::available::<f64>().iter().for_each(|kernels| super::$test(&**kernels, &mut rng));
                let (singles, doubles) = super::widest_vectors();
                super::$test(&*singles, &mut rng);
                super::$test(&*doubles, &mut rng);
            })*
        }
    };
}

on_each_instruction_set!(
    element_wise_loops_and_dot_products_match_scalar_arithmetic,
    four_dot_products_match_scalar_arithmetic,
    sliding_sums_match_scalar_arithmetic,
    weighted_sums_of_rows_match_scalar_arithmetic,
    a_corner_turn_moves_every_element,
    transforms_in_lanes_match_rustfft,
    real_transforms_in_lanes_match_rustfft_and_come_back,
    every_folding_of_a_line_matches_rustfft,
    untangling_a_line_matches_scalar_arithmetic,
    spreading_matches_the_windowed_sinc,
);

/// Vectors of 512 bits made of narrower ones, so that any processor checks AVX-512's shuffles.
fn widest_vectors() -> (Box<dyn Kernels<f32>>, Box<dyn Kernels<f64>>) {
    fn on<S: Simd>(simd: S) -> (Box<dyn Kernels<f32>>, Box<dyn Kernels<f64>>) {
        (
            Box::new(InstructionSet::<S, f32x16<S>>(simd, PhantomData)),
            Box::new(InstructionSet::<S, f64x8<S>>(simd, PhantomData)),
        )
    }
    #[cfg(target_arch = "x86_64")]
    return on(Level::new().as_sse2().expect("x86-64 has SSE2"));
    #[cfg(not(target_arch = "x86_64"))]
    return fearless_simd::dispatch!(Level::new(), simd => on(simd));
}

fn random<T: Real>(rng: &mut Rng, len: usize) -> Vec<T> {
    (0..len)
        .map(|_| T::rounded(2.0 * rng.f64() - 1.0))
        .collect()
}

fn random_matrix<T: Real>(rng: &mut Rng, shape: (usize, usize)) -> Array2<Complex<T>> {
    let values = cast_slice(&random::<T>(rng, 2 * shape.0 * shape.1)).to_vec();
    Array2::from_shape_vec(shape.set_f(rng.bool()), values).unwrap()
}

fn widen<T: Real>(value: &Complex<T>) -> Complex64 {
    Complex64::new(value.re.to_f64().unwrap(), value.im.to_f64().unwrap())
}

/// Reals as complex numbers, or pairs of them if they are `parts`.
fn exact<T: Real>(values: &[T], parts: bool) -> Vec<Complex64> {
    if parts {
        cast_slice::<T, Complex<T>>(values)
            .iter()
            .map(widen)
            .collect()
    } else {
        values.iter().map(|&value| widen(&value.into())).collect()
    }
}

#[track_caller]
fn assert_close<T: Real>(found: impl IntoIterator<Item = Complex64>, expected: &[Complex64]) {
    let found: Vec<_> = found.into_iter().collect();
    let peak = expected
        .iter()
        .map(|value| value.norm())
        .fold(1.0, f64::max);
    let tolerance = 16.0 * T::epsilon().to_f64().unwrap() * peak;
    assert_eq!(found.len(), expected.len());
    for (index, (found, wanted)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - wanted).norm() <= tolerance,
            "{found} is not {wanted} at {index} of {}",
            expected.len()
        );
    }
}

fn element_wise_loops_and_dot_products_match_scalar_arithmetic<T: Real>(
    kernels: &dyn Kernels<T>,
    rng: &mut Rng,
) {
    type Rule = fn(Complex64, Complex64) -> Complex64;
    for len in (0..20).chain([47, 64, 101]) {
        for (op, [a_parts, parts], rule) in [
            (Binary::Add, [false, false], (|a, b| a + b) as Rule),
            (Binary::Subtract, [false, false], |a, b| a - b),
            (Binary::RealTimesReal, [false, false], |a, b| a * b),
            (Binary::RealTimesComplex, [false, true], |a, b| a * b),
            (Binary::ComplexTimesComplex, [true, true], |a, b| a * b),
            (Binary::ComplexTimesConjugate, [true, true], |a, b| {
                a * b.conj()
            }),
        ] {
            let [a, mut b] =
                [a_parts, parts].map(|parts| random::<T>(rng, len << usize::from(parts)));
            let expected: Vec<_> = exact(&a, a_parts)
                .into_iter()
                .zip(exact(&b, parts))
                .map(|(a, b)| rule(a, b))
                .collect();
            let sum = match op {
                Binary::RealTimesReal => Some(kernels.dot(&a, &b).into()),
                Binary::ComplexTimesComplex => Some(kernels.complex_dot(&a, &b, false)),
                Binary::ComplexTimesConjugate => Some(kernels.complex_dot(&a, &b, true)),
                _ => None,
            };
            if let Some(sum) = sum {
                assert_close::<T>([widen(&sum)], &[expected.iter().sum()]);
            }
            kernels.binary(op, &a, None, &mut b);
            assert_close::<T>(exact(&b, parts), &expected);
        }

        let factor = Complex::new(T::rounded(0.5), T::rounded(-0.25));
        for (op, parts, rule) in [
            (
                Unary::Scale(factor.re),
                true,
                (|x, factor| x * factor.re) as Rule,
            ),
            (Unary::Rotate(factor), true, |x, factor| x * factor),
            (Unary::Magnitude, false, |x, _| x.norm().into()),
            (Unary::MagnitudeSquared, false, |x, _| x.norm_sqr().into()),
        ] {
            let (input, mut out) = (random(rng, 2 * len), random(rng, len << usize::from(parts)));
            kernels.unary(op, Some(&input), &mut out);
            let expected: Vec<_> = exact(&input, true)
                .into_iter()
                .map(|x| rule(x, widen(&factor)))
                .collect();
            assert_close::<T>(exact(&out, parts), &expected);
        }
    }
}

fn four_dot_products_match_scalar_arithmetic<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    for (is_complex, conjugate) in [(false, false), (true, false), (true, true)] {
        let lines = [(); 4].map(|()| random::<T>(rng, 118));
        let dots = Dots {
            a: [&lines[0], &lines[1]],
            b: [&lines[2], &lines[3]],
            is_complex,
            conjugate,
        };
        let expected = [(0, 2), (0, 3), (1, 2), (1, 3)].map(|(a, b)| {
            let terms = exact(&lines[a], is_complex)
                .into_iter()
                .zip(exact(&lines[b], is_complex));
            terms
                .map(|(a, b)| a * if conjugate { b.conj() } else { b })
                .sum()
        });
        let found = kernels.four_dots(&dots, &mut Lookahead::idle());
        assert_close::<T>(found.as_flattened().iter().map(widen), &expected);
    }
}

fn sliding_sums_match_scalar_arithmetic<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    for (samples, tap_parts, parts) in [
        (Samples::Real, false, false),
        (Samples::ComplexWithRealTaps, false, true),
        (Samples::Complex, true, true),
    ] {
        for (len, outputs) in [(1, 1), (2, 0), (7, 5), (5, 128), (12, 151), (37, 300)] {
            let taps = random::<T>(rng, len << usize::from(tap_parts));
            let [input, mut out] =
                [outputs + len - 1, outputs].map(|len| random::<T>(rng, len << usize::from(parts)));
            let (h, x) = (exact(&taps, tap_parts), exact(&input, parts));
            let twice: Vec<_> = (0..outputs)
                .map(|n| (0..len).map(|k| 2.0 * h[k] * x[n + k]).sum())
                .collect();
            kernels.fir(samples, &taps, &input, &mut out, false);
            kernels.fir(samples, &taps, &input, &mut out, true);
            assert_close::<T>(exact(&out, parts), &twice);
        }
    }
}

fn weighted_sums_of_rows_match_scalar_arithmetic<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    for (parts, conjugate) in [(false, false), (true, false), (true, true)] {
        let [weights, top, bottom, mut out] =
            [2, 151, 151, 151].map(|len| random::<T>(rng, len << usize::from(parts)));
        let [w, x, y] = [&weights, &top, &bottom].map(|values| exact(values, parts));
        let twice = (0..151).map(|n| 2.0 * (w[0] * x[n] + w[1] * y[n]));
        let twice: Vec<_> = twice
            .map(|z| if conjugate { z.conj() } else { z })
            .collect();
        for accumulate in [false, true] {
            let sum = Combination {
                weights: &weights,
                rows: &[&top, &bottom],
                conjugate,
                accumulate,
            };
            kernels.combine(sum, &mut out);
        }
        assert_close::<T>(exact(&out, parts), &twice);
    }
}

fn a_corner_turn_moves_every_element<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    for shape in [(2, 3), (16, 16), (71, 37)] {
        let input = Array2::from_shape_vec(shape.f(), random(rng, shape.0 * shape.1)).unwrap();
        let mut out = Array2::zeros(shape);
        kernels.transpose(input.view(), out.view_mut());
        assert_eq!(out, input);
    }
}

fn transforms_in_lanes_match_rustfft<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    // The longer ones have twiddles after a large butterfly, a large prime twice, a large prime
    // within a large prime, and more than fits the first-level cache.
    for len in (1..=50).chain([64, 121, 169, 289, 283, 756, 1024]) {
        let shape = (kernels.lanes() + 1, len);
        let (input, mut out) = (random_matrix::<T>(rng, shape), random_matrix(rng, shape));
        let direction = [Direction::Forward, Direction::Inverse][len % 2];
        LaneFft::new(len, direction).run(kernels, T::one(), Some(input.view()), out.view_mut());
        let mut expected: Vec<_> = input.iter().map(widen).collect();
        f64::plan_rustfft(len, direction).process(&mut expected);
        assert_close::<T>(out.iter().map(widen), &expected);
    }
}

fn real_transforms_in_lanes_match_rustfft_and_come_back<T: Real>(
    kernels: &dyn Kernels<T>,
    rng: &mut Rng,
) {
    for len in (2..=40).chain([134, 512]) {
        let rows = 2 * kernels.lanes() + 1;
        let [samples, mut again] = [(); 2].map(|()| {
            let shape = (rows, len).set_f(rng.bool());
            Array2::from_shape_vec(shape, random::<T>(rng, rows * len)).unwrap()
        });
        let as_complex = |&sample: &T| widen(&sample.into());
        let mut bins = random_matrix::<T>(rng, (rows, len / 2 + 1));
        let forward = RealLaneFft::new(len, Direction::Forward);
        forward.forward(kernels, T::one(), samples.view(), bins.view_mut());
        let exact: Vec<_> = samples.iter().map(as_complex).collect();
        let mut spectra = exact.clone();
        f64::plan_rustfft(len, Direction::Forward).process(&mut spectra);
        let halves = spectra.chunks(len).flat_map(|row| &row[..=len / 2]);
        assert_close::<T>(bins.iter().map(widen), &halves.copied().collect::<Vec<_>>());

        let scale = T::rounded(1.0 / len as f64);
        let inverse = RealLaneFft::new(len, Direction::Inverse);
        inverse.inverse(kernels, scale, bins.view(), again.view_mut());
        assert_close::<T>(again.iter().map(as_complex), &exact);
    }
}

fn every_folding_of_a_line_matches_rustfft<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    let lanes = kernels.lanes();
    // The rows have each short function, each last pass, odd factors, a large prime, a last square
    // that overlaps, and more than fits the first-level cache.
    let in_squares = [
        2,
        4,
        8,
        16,
        32,
        64,
        128,
        17,
        18,
        20,
        24,
        49,
        67,
        2048 / lanes,
        4096 / lanes,
    ];
    let in_strips = [(lanes + 1) * (lanes + 3), 18 * 25, 17 * 19 * 3];
    let lengths = in_squares
        .map(|columns| lanes * columns)
        .into_iter()
        .chain(in_strips);
    for folding in lengths.flat_map(|len| Folding::all(len, lanes).take(2)) {
        let direction = [Direction::Forward, Direction::Inverse][rng.usize(..2)];
        let plan = LineFft::new(folding, direction);
        let len = 2 * folding.len() * if plan.is_short() { 11 } else { 1 };
        let (input, mut spare) = (random::<T>(rng, len), Aligned::zeros(plan.spare_len()));
        let mut expected: Vec<_> = exact(&input, true).iter().map(|x| x * 0.75).collect();
        f64::plan_rustfft(folding.len(), direction).process(&mut expected);

        for (input, mut out) in [(Some(&input[..]), random(rng, len)), (None, input.clone())] {
            let mut line = Line {
                input,
                out: &mut out,
                scale: T::rounded(0.75),
                spare: &mut spare,
                ahead: &mut Lookahead::idle(),
            };
            kernels.transform_line(&plan, &mut line);
            assert_close::<T>(exact(&out, true), &expected);
        }
    }
}

fn untangling_a_line_matches_scalar_arithmetic<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    for half in (1..70).chain([128]) {
        let samples = random::<T>(rng, 2 * half);
        let (mut pairs, mut expected) = (exact(&samples, true), exact(&samples, false));
        f64::plan_rustfft(half, Direction::Forward).process(&mut pairs);
        f64::plan_rustfft(2 * half, Direction::Forward).process(&mut expected);
        let mut bins: Vec<Complex<T>> = pairs.iter().map(|pair| rounded(pair / 2.0)).collect();
        let plan = Untangling::new(2 * half, Direction::Forward, kernels.lanes());
        kernels.untangle_line(&plan, None, bytemuck::cast_slice_mut(&mut bins));
        assert_close::<T>(bins[1..].iter().map(widen), &expected[1..half]);
    }
}

fn spreading_matches_the_windowed_sinc<T: Real>(kernels: &dyn Kernels<T>, rng: &mut Rng) {
    let (rows, cells) = (kernels.lanes() + 3, 30);
    // The lanes of a column are in one cell, in two, in three, and then all over the grid.
    let width = |column: usize| *[0.4, 1.4, 2.4].get(column).unwrap_or(&29.0);
    let positions = Array2::from_shape_fn((rows, 9), |(_, column)| width(column) * rng.f64());
    let (samples, mut grid) = (
        random_matrix::<T>(rng, (rows, 9)),
        random_matrix(rng, (rows, cells)),
    );
    let plan = Spreading::new(positions.view(), cells, kernels.lanes());
    plan.run(kernels, 0, samples.view(), grid.view_mut());

    let weight = |cell: usize, x: f64| match PI * (cell as f64 - x) {
        angle if angle.abs() < 8.5 * PI => {
            angle.sin() / angle * (0.54 + 0.46 * (angle / 8.0).cos())
        }
        _ => 0.0,
    };
    let cell = |(row, cell)| {
        (0..9)
            .map(|k| widen(&samples[(row, k)]) * weight(cell, positions[(row, k)]))
            .sum()
    };
    assert_close::<T>(
        grid.iter().map(widen),
        &grid
            .indexed_iter()
            .map(|(index, _)| cell(index))
            .collect::<Vec<_>>(),
    );
}
