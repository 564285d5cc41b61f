//! Conversion of samples, detection, and the windows that radars use.

use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, Array3, Axis, array, s};
use sigprof::num_complex::Complex;
use sigprof::ops::{self, Cfar};

use crate::support::*;

test_each!(precision:
    integers_are_converted_exactly_in_any_layout,
    thresholds_match_the_naive_average,
);

fn integers_are_converted_exactly_in_any_layout<T: Precision>(rng: &mut Rng) {
    let scale = T::from_exact(0.25.into());
    for _ in 0..40 {
        let (planes, rows, columns) = (size(rng, 3), size(rng, 4), size(rng, 150));
        // `mapv` keeps the order of the axes, and the slice makes them strided.
        let mut words: Array3<i16> = random::<T, _>(rng, (planes, 2 * rows, 2 * columns))
            .mapv(|x| (x.exact().re * 40_000.0) as i16);
        words.slice_collapse(if rng.bool() {
            s![.., ..rows, ..]
        } else {
            s![.., ..;2, ..]
        });
        let bytes = words.mapv(|word| (word >> 8) as i8);

        macro_rules! check {
            ($parts:expr) => {
                let (re, im) = ($parts.slice(s![.., .., ..;2]), $parts.slice(s![.., .., columns.min(1)..;2]));
                let pairs = Array3::from_shape_fn(re.dim(), |at| Complex::new(re[at], im[at]));
                let expected = pairs.mapv(|z| Exact::new(z.re.into(), z.im.into()) * 0.25);
                let mut reals: Array3<T> = random(rng, re.dim());
                ops::convert(scale, &re, &mut reals).unwrap();
                assert_eq!(exact(&reals), expected.mapv(|z| z.re.into()));
                let mut out: Array3<Complex<T>> = random(rng, re.dim());
                ops::convert(scale, &pairs, &mut out).unwrap();
                assert_eq!(exact(&out), expected);
                for mut out in [random(rng, re.dim()), Array3::zeros(re.dim())] {
                    ops::convert_interleaved(scale, &$parts, &mut out).unwrap();
                    assert_eq!(exact(&out), expected);
                }
            };
        }
        check!(words);
        check!(bytes);
    }
}

fn thresholds_match_the_naive_average<T: Precision>(rng: &mut Rng) {
    for _ in 0..100 {
        let (shape, axis) = ((size(rng, 40), size(rng, 40)), Axis(rng.usize(..2)));
        let (guard, training) = (size(rng, 5), 1 + size(rng, 20));
        let [mut power, mut out]: [Array2<T>; 2] = [(); 2].map(|()| random(rng, shape));
        // A target so strong would wreck a running sum for the rest of its line.
        power.mapv_inplace(|x| match rng.usize(..30) {
            0 => T::from_exact(1e25.into()),
            _ => x * x,
        });
        let cfar = Cfar::new(guard, training, 0.01).unwrap();
        cfar.thresholds(axis, &power, &mut out).unwrap();

        for (power, found) in power.lanes(axis).into_iter().zip(out.lanes(axis)) {
            for (cell, found) in found.indexed_iter() {
                let cells: Vec<f64> = (0..power.len())
                    .filter(|other| (guard + 1..=guard + training).contains(&cell.abs_diff(*other)))
                    .map(|other| power[other].exact().re)
                    .collect();
                if cells.is_empty() {
                    assert_eq!(*found, T::infinity());
                    continue;
                }
                let factor = 0.01_f64.powf(-1.0 / cells.len() as f64) - 1.0;
                let ratio = found.exact().re / (factor * cells.iter().sum::<f64>());
                assert!((ratio - 1.0).abs() < 32.0 * T::EPSILON, "{ratio} at {cell}");
            }
        }

        let mut found = Vec::new();
        cfar.detect(axis, &power, &mut found).unwrap();
        let above = power
            .indexed_iter()
            .filter(|&(index, &power)| power > out[index]);
        assert!(
            above
                .map(|(index, &power)| (index, power, out[index]))
                .eq(found
                    .iter()
                    .map(|found| (found.index, found.power, found.threshold)))
        );
    }
}

#[test]
fn noise_is_detected_at_the_rate_asked_for_even_at_the_ends() {
    let mut rng = Rng::with_seed(1);
    let power = Array2::from_shape_simple_fn((10_000, 16), || -(1.0 - rng.f64()).ln());
    let mut found = Vec::new();
    Cfar::new(1, 4, 0.05)
        .unwrap()
        .detect(Axis(1), &power, &mut found)
        .unwrap();
    for cell in 0..16 {
        let alarms = found.iter().filter(|found| found.index.1 == cell).count();
        assert!((420..580).contains(&alarms), "{alarms} in cell {cell}");
    }
}

#[test]
fn a_window_longer_than_the_line_costs_no_more_than_the_line() {
    let mut out = Array1::zeros(3);
    let cfar = Cfar::new(0, usize::MAX, 0.25).unwrap();
    cfar.thresholds(Axis(0), &array![1.0_f32, 2.0, 4.0], &mut out)
        .unwrap();
    assert_eq!(out, array![6.0, 5.0, 3.0]);
}

/// The values are the first halves of those from NumPy 2.4 and SciPy 1.17.
#[test]
fn hamming_and_taylor_windows_match_numpy_and_scipy() {
    let taylor = |len, nbar, sidelobes| ops::taylor::<f64>(len, nbar, sidelobes).unwrap();
    for (window, half) in [
        (
            ops::hamming(6),
            &[0.08, 0.39785218258752425, 0.9121478174124759][..],
        ),
        (
            taylor(7, 4, 30.0),
            &[
                0.2900953127271472,
                0.5782126011092212,
                0.8780082248652833,
                1.0,
            ],
        ),
        (
            taylor(8, 6, 45.0),
            &[
                0.1120233023014488,
                0.365700500353107,
                0.7098788511396246,
                0.9633637495478097,
            ],
        ),
        (
            taylor(4, 40, 60.0),
            &[0.13077838872945388, 0.8194993121257674],
        ),
        (ops::hamming(1), &[1.0]),
        (taylor(1, 4, 30.0), &[1.0]),
        (taylor(4, 1, 30.0), &[1.0, 1.0]),
    ] {
        let len = window.len();
        let whole = Array1::from_shape_fn(len, |n| half[n.min(len - 1 - n)].into());
        assert_close(&window, &whole);
    }
    assert!(taylor(0, 4, 30.0).is_empty());
    assert!(
        taylor(9, 1000, 1000.0)
            .iter()
            .all(|value| value.is_finite())
    );
}
