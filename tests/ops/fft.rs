use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use sigprof::ndarray::{Array, Array1, Array2, ArrayRef, Axis, Dimension, Slice};
use sigprof::num_complex::Complex;
use sigprof::ops::{Direction, Each, Fft, Fft2d, Fftm, RealFft, RealFft2d, RealFftm, Regrid};

use crate::support::*;

test_each!(precision:
    a_vector_transform_matches_the_naive_sum,
    transforms_of_rows_and_columns_match_the_naive_sum,
    a_two_dimensional_transform_matches_the_naive_sum,
    a_real_vector_transform_gives_half_the_spectrum_and_comes_back,
    real_matrix_transforms_give_half_the_spectrum_and_come_back,
    regridding_matches_the_windowed_sinc,
);

const LINES: [(Each, Axis); 2] = [(Each::Row, Axis(1)), (Each::Column, Axis(0))];

/// Powers of two, lengths that fold with and without a row for each lane, one for rustfft, primes
/// for Rader's algorithm, and lengths for Bluestein's.
const LONG_LENGTHS: [usize; 13] = [
    64, 128, 256, 512, 200, 520, 625, 438, 120, 97, 257, 359, 502,
];

fn naive<D: Dimension>(
    input: &ArrayRef<Exact, D>,
    axis: Axis,
    direction: Direction,
) -> Array<Exact, D> {
    let (len, sign) = (
        input.len_of(axis),
        if direction == Direction::Forward {
            -1.0
        } else {
            1.0
        },
    );
    let roots: Vec<_> = (0..len)
        .map(|k| Exact::cis(sign * TAU * k as f64 / len as f64))
        .collect();
    let mut out = input.to_owned();
    for mut line in out.lanes_mut(axis) {
        let samples = line.to_vec();
        for (k, bin) in line.iter_mut().enumerate() {
            *bin = samples
                .iter()
                .enumerate()
                .map(|(n, x)| x * roots[n * k % len])
                .sum();
        }
    }
    out
}

fn direction(rng: &mut Rng) -> Direction {
    if rng.bool() {
        Direction::Forward
    } else {
        Direction::Inverse
    }
}

fn a_vector_transform_matches_the_naive_sum<T: Precision>(rng: &mut Rng) {
    for len in (0..50).chain(LONG_LENGTHS) {
        let (direction, scale) = (direction(rng), value::<T>(rng));
        let fft = Fft::new(len, direction).with_scale(scale);
        let [mut input, mut out]: [Array1<Complex<T>>; 2] = [(); 2].map(|()| random(rng, len));
        let expected = naive(&exact(&input), Axis(0), direction) * scale.exact();
        fft.apply(&input, &mut out).unwrap();
        assert_close(&out, &expected);
        fft.apply_in_place(&mut input).unwrap();
        assert_close(&input, &expected);
    }
}

fn transforms_of_rows_and_columns_match_the_naive_sum<T: Precision>(rng: &mut Rng) {
    for _ in 0..40 {
        let (shape, (each, axis)) = ((size(rng, 70), size(rng, 70)), LINES[rng.usize(..2)]);
        let (direction, scale) = (direction(rng), value::<T>(rng));
        let fftm = Fftm::new(shape, each, direction).with_scale(scale);
        let [mut input, mut out]: [Array2<Complex<T>>; 2] = [(); 2].map(|()| random(rng, shape));
        let expected = naive(&exact(&input), axis, direction) * scale.exact();
        fftm.apply(&input, &mut out).unwrap();
        assert_close(&out, &expected);
        fftm.apply_in_place(&mut input).unwrap();
        assert_close(&input, &expected);
    }
}

/// The root mean square error, as a share of the signal, in units of the type's precision.
fn relative_error(found: &Array1<Complex<f32>>, expected: &Array1<Exact>) -> f64 {
    let energy = |values: &Array1<Exact>| values.fold(0.0, |sum, value| sum + value.norm_sqr());
    (energy(&(exact(found) - expected)) / energy(expected)).sqrt() / f64::from(f32::EPSILON)
}

#[test]
fn a_long_transform_is_accurate_to_a_few_roundings() {
    let rng = &mut Rng::with_seed(1);
    for (len, limit) in [
        (4096, 1.2),
        (65_536, 1.4),
        (48_000, 1.4),
        (15_625, 1.5),
        (7681, 2.2),
        (10_007, 2.2),
    ] {
        // The transform of a few impulses can be summed naively, however long it is.
        let impulses: Vec<_> = (0..8)
            .map(|_| (rng.usize(..len), value::<Complex<f32>>(rng)))
            .collect();
        let mut data = Array1::zeros(len);
        impulses.iter().for_each(|&(at, size)| data[at] += size);
        let bin = |k: usize| {
            let turn = |at: usize| Exact::cis(-TAU * (at * k % len) as f64 / len as f64);
            impulses
                .iter()
                .map(|&(at, size)| size.exact() * turn(at))
                .sum()
        };
        Fft::new(len, Direction::Forward)
            .apply_in_place(&mut data)
            .unwrap();
        let error = relative_error(&data, &Array1::from_shape_fn(len, bin));
        assert!(error < limit, "{error} roundings at {len} points");
    }
}

#[test]
fn contiguous_rows_transform_as_the_naive_sum_does_at_lengths_for_every_method() {
    let rng = &mut Rng::with_seed(1);
    for len in [8, 16, 24, 64, 128, 256, 200, 257] {
        let mut data = Array2::from_shape_simple_fn((37, len), || value::<Complex<f32>>(rng));
        let expected = naive(&exact(&data), Axis(1), Direction::Inverse) * 0.5;
        let fftm = Fftm::new(data.dim(), Each::Row, Direction::Inverse).with_scale(0.5);
        let mut out = Array2::zeros(data.dim());
        fftm.apply(&data, &mut out).unwrap();
        assert_close(&out, &expected);
        fftm.apply_in_place(&mut data).unwrap();
        assert_close(&data, &expected);
    }
}

#[test]
fn a_matrix_too_large_for_the_cache_transforms_as_its_lines_do() {
    let rng = &mut Rng::with_seed(1);
    let input = Array2::from_shape_simple_fn((531, 512), || value::<Complex<f32>>(rng));
    for (each, axis) in LINES {
        let (mut out, mut expected) = (Array2::zeros(input.dim()), exact(&input));
        let fftm = Fftm::new(input.dim(), each, Direction::Forward);
        fftm.apply(&input, &mut out).unwrap();
        let fft = Fft::new(input.len_of(axis), Direction::Forward);
        for mut line in expected.lanes_mut(axis) {
            fft.apply_in_place(&mut line).unwrap();
        }
        assert_close(&out, &expected);
    }
}

fn a_two_dimensional_transform_matches_the_naive_sum<T: Precision>(rng: &mut Rng) {
    for _ in 0..15 {
        let (shape, direction, scale) = (
            (size(rng, 30), size(rng, 30)),
            direction(rng),
            value::<T>(rng),
        );
        let fft = Fft2d::new(shape, direction).with_scale(scale);
        let [mut input, mut out]: [Array2<Complex<T>>; 2] = [(); 2].map(|()| random(rng, shape));
        let expected = naive(
            &naive(&exact(&input), Axis(0), direction),
            Axis(1),
            direction,
        ) * scale.exact();
        fft.apply(&input, &mut out).unwrap();
        assert_close(&out, &expected);
        fft.apply_in_place(&mut input).unwrap();
        assert_close(&input, &expected);
    }
}

/// The bins of the real transform along `axis`.
fn lower_half<D: Dimension>(samples: &ArrayRef<Exact, D>, axis: Axis) -> Array<Exact, D> {
    let (mut bins, len) = (
        naive(samples, axis, Direction::Forward),
        samples.len_of(axis),
    );
    bins.slice_axis_inplace(axis, Slice::from(..len.min(len / 2 + 1)));
    bins
}

fn a_real_vector_transform_gives_half_the_spectrum_and_comes_back<T: Precision>(rng: &mut Rng) {
    for len in (0..50).chain(LONG_LENGTHS) {
        let scale = value::<T>(rng);
        let fft = RealFft::new(len).with_scale(scale);
        let (samples, mut again) = (random::<T, _>(rng, len), random(rng, len));
        let mut spectrum = random(rng, fft.spectrum_len());
        fft.forward(&samples, &mut spectrum).unwrap();
        assert_close(
            &spectrum,
            &(lower_half(&exact(&samples), Axis(0)) * scale.exact()),
        );
        spectrum
            .iter_mut()
            .take(1)
            .for_each(|ignored| ignored.im = T::one());
        fft.inverse(&spectrum, &mut again).unwrap();
        assert_close(
            &again,
            &(exact(&samples) * scale.exact().powi(2) * len as f64),
        );
    }
}

fn real_matrix_transforms_give_half_the_spectrum_and_come_back<T: Precision>(rng: &mut Rng) {
    for _ in 0..30 {
        let (shape, (each, axis)) = ((size(rng, 40), size(rng, 40)), LINES[rng.usize(..2)]);
        let (samples, mut again, scale) = (
            random::<T, _>(rng, shape),
            random(rng, shape),
            value::<T>(rng),
        );
        let halved = lower_half(&exact(&samples), axis) * scale.exact();
        let round_trip = exact(&samples) * scale.exact().powi(2);

        let fftm = RealFftm::new(shape, each).with_scale(scale);
        let mut spectrum = random(rng, fftm.spectrum_shape());
        fftm.forward(&samples, &mut spectrum).unwrap();
        assert_close(&spectrum, &halved);
        fftm.inverse(&spectrum, &mut again).unwrap();
        assert_close(&again, &(&round_trip * samples.len_of(axis) as f64));

        let fft = RealFft2d::new(shape, each).with_scale(scale);
        fft.forward(&samples, &mut spectrum).unwrap();
        assert_close(
            &spectrum,
            &naive(&halved, Axis(1 - axis.index()), Direction::Forward),
        );
        fft.inverse(&spectrum, &mut again).unwrap();
        assert_close(&again, &(&round_trip * samples.len() as f64));
    }
}

fn regridding_matches_the_windowed_sinc<T: Precision>(rng: &mut Rng) {
    for _ in 0..30 {
        let (shape, (each, axis)) = ((size(rng, 25), size(rng, 25)), LINES[rng.usize(..2)]);
        let cells = rng.usize(1..40);
        // Whole and half positions are the edge cases, of the sinc and of the nearest cell.
        let positions = Array2::from_shape_simple_fn(shape, || {
            rng.usize(..cells) as f64 + [0.0, -0.5, rng.f64() - 0.5][rng.usize(..6).min(2)]
        });
        let samples: Array2<Complex<T>> = random(rng, shape);
        let mut grid_shape = samples.raw_dim();
        grid_shape[axis.index()] = cells;

        let mut expected = Array2::<Exact>::zeros(grid_shape);
        for ((i, j), &x) in positions.indexed_iter() {
            for cell in (0..cells).filter(|&cell| (cell as f64 - (x + 0.5).floor()).abs() <= 8.0) {
                let angle = PI * (cell as f64 - x);
                let sinc = if angle == 0.0 {
                    1.0
                } else {
                    angle.sin() / angle
                };
                let index = if each == Each::Row {
                    (i, cell)
                } else {
                    (cell, j)
                };
                expected[index] +=
                    samples[(i, j)].exact() * sinc * (0.54 + 0.46 * (angle / 8.0).cos());
            }
        }
        let mut grid = random(rng, grid_shape);
        Regrid::new(&positions, each, cells)
            .unwrap()
            .apply(&samples, &mut grid)
            .unwrap();
        assert_close(&grid, &expected);
    }
}
