use fastrand::Rng;
use sigprof::Config;
use sigprof::ndarray::{Array1, Array2, ArrayRef2, Axis, array, s};
use sigprof::num_complex::Complex;
use sigprof::ops::{Bias, Convolution, Correlation, Factor, Fir, Iir, Support, Symmetry};

use crate::support::*;

test_each!(element:
    convolution_matches_the_naive_sum,
    long_kernels_go_by_fft_and_match_the_naive_sum,
    correlation_matches_the_naive_sum,
    a_fir_filters_frames_as_one_stream,
    an_iir_follows_its_difference_equation_across_frames,
);
test_each!(precision: real_taps_filter_complex_samples);

const SUPPORTS: [Support; 3] = [Support::Full, Support::Same, Support::Min];

/// The full convolution, and how many terms each output has.
fn full(kernel: &ArrayRef2<Exact>, input: &ArrayRef2<Exact>) -> (Array2<Exact>, Array2<f64>) {
    let len = |axis| match input.shape()[axis] {
        0 => 0,
        len => len + kernel.shape()[axis] - 1,
    };
    let (mut sums, mut terms) = (
        Array2::zeros((len(0), len(1))),
        Array2::zeros((len(0), len(1))),
    );
    for ((i, j), &tap) in kernel.indexed_iter().filter(|_| !input.is_empty()) {
        let shifted = s![i..i + input.nrows(), j..j + input.ncols()];
        sums.slice_mut(shifted).scaled_add(tap, input);
        terms.slice_mut(shifted).mapv_inplace(|count| count + 1.0);
    }
    (sums, terms)
}

/// The outputs of `full` that a support keeps. `middle` is the first for `Same`.
fn crop(
    mut full: Array2<Exact>,
    kernel: &[usize],
    support: Support,
    middle: fn(usize) -> usize,
) -> Array2<Exact> {
    full.slice_each_axis_inplace(|axis| {
        let taps = kernel[axis.axis.index()];
        let inputs = (axis.len + 1).saturating_sub(taps);
        match support {
            Support::Same if inputs > 0 => middle(taps)..middle(taps) + inputs,
            Support::Min if inputs >= taps => taps - 1..inputs,
            Support::Full => 0..axis.len,
            _ => 0..0,
        }
        .into()
    });
    full
}

/// Checks a matrix, and if it has one row, a vector too. Returns whether an FFT was used.
fn check_convolution<K: Element + Factor<T>, T: Element>(
    rng: &mut Rng,
    kernel_shape: (usize, usize),
    shape: (usize, usize),
    decimation: usize,
) -> bool {
    let (kernel, input) = (
        random::<K, _>(rng, kernel_shape),
        random::<T, _>(rng, shape),
    );
    let (sums, _) = full(&exact(&kernel), &exact(&input));
    let run = || {
        for support in SUPPORTS {
            let expected = crop(sums.clone(), kernel.shape(), support, |taps| taps / 2);
            let expected = expected.slice(s![..;decimation, ..;decimation]);
            let plan = Convolution::new(&kernel, shape, support, decimation).unwrap();
            let mut out = random(rng, plan.output_shape());
            plan.apply(&input, &mut out).unwrap();
            assert_close(&out, &expected);
            if (kernel.nrows(), input.nrows()) == (1, 1) {
                let plan = Convolution::new(&kernel.row(0), shape.1, support, decimation).unwrap();
                let mut out = random(rng, plan.output_shape());
                plan.apply(&input.row(0), &mut out).unwrap();
                assert_close(&out, &expected.row(0));
            }
        }
    };
    let ((), profile) = Config::new().capture(run).unwrap();
    profile.rows().any(|row| row.name().starts_with("Fft"))
}

fn check_short_kernels<K: Element + Factor<T>, T: Element>(rng: &mut Rng) {
    for _ in 0..15 {
        let (taps, len, decimation) = (rng.usize(1..20), size(rng, 200), rng.usize(1..6));
        assert!(!check_convolution::<K, T>(
            rng,
            (1, taps),
            (1, len),
            decimation
        ));
        let (kernel, shape) = (
            (rng.usize(1..5), rng.usize(1..5)),
            (size(rng, 12), size(rng, 20)),
        );
        assert!(!check_convolution::<K, T>(rng, kernel, shape, decimation));
    }
    check_convolution::<K, T>(rng, (1, 5), (1, 4500), 2);
}

fn convolution_matches_the_naive_sum<T: Element>(rng: &mut Rng) {
    check_short_kernels::<T, T>(rng);
}

fn real_taps_filter_complex_samples<T: Precision>(rng: &mut Rng) {
    check_short_kernels::<T, Complex<T>>(rng);
    assert!(check_convolution::<T, Complex<T>>(
        rng,
        (1, 300),
        (1, 1500),
        1
    ));
}

fn long_kernels_go_by_fft_and_match_the_naive_sum<T: Element>(rng: &mut Rng) {
    assert!(check_convolution::<T, T>(rng, (1, 500), (1, 2500), 1));
    assert!(check_convolution::<T, T>(rng, (1, 900), (1, 1100), 2));
    assert!(check_convolution::<T, T>(rng, (25, 30), (39, 33), 1));
}

fn correlation_matches_the_naive_sum<T: Element>(rng: &mut Rng) {
    for _ in 0..30 {
        let (kernel_shape, shape) = (
            (rng.usize(1..4), rng.usize(1..9)),
            (size(rng, 6), size(rng, 40)),
        );
        let (reference, input) = (
            random::<T, _>(rng, kernel_shape),
            random::<T, _>(rng, shape),
        );
        let (sums, terms) = full(
            &exact(&reference.slice(s![..;-1, ..;-1])),
            &exact(&input).map(Exact::conj),
        );
        let support = SUPPORTS[rng.usize(..3)];
        let plan = Correlation::new(&reference, shape, support).unwrap();
        let mut out = random(rng, plan.output_shape());
        for (bias, expected) in [(Bias::Unbiased, &sums / &terms), (Bias::Biased, sums)] {
            plan.apply(bias, &input, &mut out).unwrap();
            assert_close(
                &out,
                &crop(expected, reference.shape(), support, |taps| {
                    taps - 1 - taps / 2
                }),
            );
        }
    }
}

fn a_fir_filters_frames_as_one_stream<T: Element>(rng: &mut Rng) {
    for (taps, decimation, longest) in [
        (1, 1, 30),
        (1, 4, 30),
        (3, 7, 9),
        (4, 1, 300),
        (9, 3, 400),
        (40, 2, 30),
        (400, 1, 800),
    ] {
        let (taps, frames) = (
            random::<T, _>(rng, taps),
            [(); 5].map(|()| size(rng, longest)),
        );
        let frames = frames.map(|len| random::<T, _>(rng, len));
        let stream: Array1<Exact> = frames.iter().flatten().map(|x| x.exact()).collect();
        let (sums, _) = full(
            &exact(&taps).insert_axis(Axis(0)),
            &stream.view().insert_axis(Axis(0)),
        );

        let mut fir = Fir::new(&taps, decimation).unwrap();
        for _ in 0..2 {
            let mut outputs = Vec::new();
            for frame in &frames {
                let mut out = random(rng, frame.len().div_ceil(decimation));
                let count = fir.apply(frame, &mut out).unwrap();
                outputs.extend(out.iter().take(count).copied());
            }
            assert_close(
                &Array1::from(outputs),
                &sums.slice(s![0, ..stream.len();decimation]),
            );
            fir.reset();
        }
    }
}

fn an_iir_follows_its_difference_equation_across_frames<T: Element>(rng: &mut Rng) {
    for sections in 0..4 {
        let b = random::<T, _>(rng, (sections, 3));
        let a = random::<T, _>(rng, (sections, 2)).mapv(|x| x * T::from_exact(0.25.into()));
        let input = random::<T, _>(rng, 50);
        let mut expected = exact(&input);
        for (b, a) in exact(&b).outer_iter().zip(exact(&a).outer_iter()) {
            let x = expected.clone();
            for n in 0..x.len() {
                let fed: Exact = (0..=n.min(2)).map(|k| b[k] * x[n - k]).sum();
                expected[n] = fed
                    - (1..=n.min(2))
                        .map(|k| a[k - 1] * expected[n - k])
                        .sum::<Exact>();
            }
        }
        let (mut iir, mut out) = (Iir::new(&b, &a).unwrap(), random(rng, 50));
        for _ in 0..2 {
            for frame in [s![..0], s![..1], s![1..20], s![20..]] {
                iir.apply(&input.slice(frame), &mut out.slice_mut(frame))
                    .unwrap();
            }
            assert_close(&out, &expected);
            iir.reset();
        }
    }
}

#[test]
fn a_symmetric_matrix_kernel_is_mirrored_along_both_axes() {
    let half = array![[1.0, 2.0], [3.0, 4.0]];
    let whole = array![[1.0, 2.0, 1.0], [3.0, 4.0, 3.0], [1.0, 2.0, 1.0]];
    assert_eq!(Symmetry::OddLength.expand(&half), whole);
    assert_eq!(
        Symmetry::EvenLength.expand(&half).row(2),
        array![3.0, 4.0, 4.0, 3.0]
    );
    assert!(
        Symmetry::OddLength
            .expand(&Array1::<f32>::zeros(0))
            .is_empty()
    );
}
