//! The resampler and the channelizer, against their definitions, over frames of random lengths.

use std::f64::consts::TAU;

use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, Axis, s};
use sigprof::num_complex::Complex;
use sigprof::ops::{Channelizer, Factor, Resampler};

use crate::support::*;

test_each!(element: a_resampler_takes_frames_as_one_stream);
test_each!(precision:
    real_taps_resample_complex_samples,
    a_channelizer_takes_frames_as_one_stream,
);

/// Random frames, of which one has so many samples, and all of their samples.
fn frames<T: Element>(rng: &mut Rng, longest: usize) -> (Vec<Array1<T>>, Array1<Exact>) {
    let mut lengths = [
        longest,
        size(rng, 40),
        size(rng, 40),
        size(rng, longest / 4),
    ];
    rng.shuffle(&mut lengths);
    let frames = Vec::from(lengths.map(|len| random::<T, _>(rng, len)));
    let stream = frames.iter().flatten().map(|x| x.exact()).collect();
    (frames, stream)
}

fn check_resampler<K: Element + Factor<T>, T: Element>(rng: &mut Rng) {
    // The long frames have several blocks. Some filters are shorter than `up`, or than `down`.
    for (up, down, taps, longest) in [
        (1, 1, 1, 30),
        (3, 2, 61, 5000),
        (2, 3, 7, 300),
        (6, 4, 25, 300),
        (7, 1, 3, 100),
        (1, 50, 9, 6000),
        (1, 5, 101, 500),
        (160, 147, 700, 400),
    ] {
        let (taps, (frames, stream)) = (random::<K, _>(rng, taps), frames::<T>(rng, longest));
        let output = |n: usize| -> Exact {
            let places = (0..taps.len())
                .take_while(|&k| k <= n * down)
                .map(|k| (k, n * down - k));
            let on_samples = places.filter(|(_, place)| place % up == 0);
            on_samples
                .map(|(k, place)| taps[k].exact() * stream[place / up])
                .sum()
        };
        let expected = Array1::from_shape_fn((stream.len() * up).div_ceil(down), output);

        let mut resampler = Resampler::new(&taps, up, down).unwrap();
        for _ in 0..2 {
            let mut outputs = Vec::new();
            for frame in &frames {
                let mut out = random(rng, resampler.output_len(frame.len()));
                let count = resampler.apply(frame, &mut out).unwrap();
                assert!(count + 1 >= out.len());
                outputs.extend(out.iter().take(count).copied());
            }
            assert_close(&Array1::from(outputs), &expected);
            resampler.reset();
        }
    }
}

fn a_resampler_takes_frames_as_one_stream<T: Element>(rng: &mut Rng) {
    check_resampler::<T, T>(rng);
}

fn real_taps_resample_complex_samples<T: Precision>(rng: &mut Rng) {
    check_resampler::<T, Complex<T>>(rng);
}

fn check_channelizer<K: Element + Factor<Complex<T>>, T: Precision>(rng: &mut Rng) {
    for (channels, taps, longest) in [
        (1, 5, 50),
        (2, 71, 200),
        (8, 29, 4500),
        (12, 5, 200),
        (64, 128, 700),
    ] {
        let (taps, (frames, stream)) = (
            random::<K, _>(rng, taps),
            frames::<Complex<T>>(rng, longest),
        );
        let output = |(k, n): (usize, usize)| -> Exact {
            let shifted = |t: usize| {
                stream[t] * Exact::cis(-TAU * (k * t % channels) as f64 / channels as f64)
            };
            let terms = taps.iter().zip((0..=n * channels).rev());
            terms.map(|(tap, t)| tap.exact() * shifted(t)).sum()
        };
        let expected = Array2::from_shape_fn((channels, stream.len().div_ceil(channels)), output);

        let mut bank = Channelizer::new(&taps, channels).unwrap();
        for _ in 0..2 {
            let mut outputs = Array2::zeros((channels, 0));
            for frame in &frames {
                let mut out = random(rng, bank.output_shape(frame.len()));
                let count = bank.apply(frame, &mut out).unwrap();
                outputs.append(Axis(1), out.slice(s![.., ..count])).unwrap();
            }
            assert_close(&outputs, &expected);
            bank.reset();
        }
    }
}

fn a_channelizer_takes_frames_as_one_stream<T: Precision>(rng: &mut Rng) {
    check_channelizer::<T, T>(rng);
    check_channelizer::<Complex<T>, T>(rng);
}
