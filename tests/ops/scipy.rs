//! The parts of a receiver against what SciPy gives. `scipy.txt` holds its answers.

use sigprof::ndarray::{Array1, Array2, ArrayRef1, s};
use sigprof::ops::{self, Channelizer, Resampler};

use crate::support::{Element, Exact};

#[track_caller]
fn assert_matches<T: Element>(expression: &str, found: &ArrayRef1<T>) {
    let mut lines = include_str!("scipy.txt").lines();
    let values = lines.find(|&line| line == expression).and(lines.next());
    let values = values.unwrap_or_else(|| panic!("scipy.txt lacks {expression}"));
    let expected: Vec<Exact> = values
        .split_whitespace()
        .map(|value| value.parse().unwrap())
        .collect();
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found.exact() - expected).norm() < 1e-11,
            "{found:?} is not {expected} at {index}"
        );
    }
}

/// The `x` of the expressions.
fn signal() -> Array1<Exact> {
    Array1::from_shape_fn(40, |n| Exact::cis(0.37 * (n * n) as f64))
}

#[test]
fn designed_filters_are_those_of_firwin() -> Result<(), ops::Error> {
    let (hamming, blackman, kaiser) = (
        ops::hamming::<f64>,
        ops::blackman::<f64>,
        ops::kaiser::<f64>,
    );
    assert_matches("firwin(15, 0.1, fs=1)", &ops::lowpass(&hamming(15), 0.1)?);
    assert_matches(
        "firwin(8, 0.3, window=('kaiser', 6), fs=1)",
        &ops::lowpass(&kaiser(8, 6.0)?, 0.3)?,
    );
    assert_matches(
        "firwin(13, 0.2, window='blackman', pass_zero=False, fs=1)",
        &ops::highpass(&blackman(13), 0.2)?,
    );
    assert_matches(
        "firwin(16, [0.1, 0.25], pass_zero=False, fs=1)",
        &ops::bandpass(&hamming(16), 0.1, 0.25)?,
    );
    Ok(())
}

#[test]
fn chirps_are_those_of_scipy() -> Result<(), ops::Error> {
    let (mut real, mut complex) = (Array1::<f64>::zeros(20), Array1::<Exact>::zeros(20));
    ops::chirp(0.05, 0.4, &mut real)?;
    assert_matches("chirp(arange(20), 0.05, 20, 0.4)", &real);
    ops::chirp(0.3, -0.2, &mut complex)?;
    assert_matches("chirp(arange(20), 0.3, 20, -0.2, complex=True)", &complex);
    Ok(())
}

#[test]
fn a_resampler_gives_what_upfirdn_and_resample_poly_give() -> Result<(), ops::Error> {
    let resampled = |mut resampler: Resampler<Exact>| {
        let mut out = Array1::zeros(resampler.output_len(40));
        resampler.apply(&signal(), &mut out).map(|_| out)
    };
    let taps = ops::lowpass(&ops::hamming::<f64>(15), 0.1)?;
    let out = resampled(Resampler::new(&taps, 3, 5)?)?;
    assert_matches("upfirdn(firwin(15, 0.1, fs=1), x, 3, 5)[:24]", &out);

    // SciPy takes out the delay, which is 10 samples at the lower rate.
    let out = resampled(Resampler::with_ratio(6, 4)?)?;
    assert_matches("resample_poly(x, 6, 4)[:45]", &out.slice(s![15..]));
    let out = resampled(Resampler::with_ratio(2, 3)?)?;
    assert_matches("resample_poly(x, 2, 3)[:17]", &out.slice(s![10..]));
    Ok(())
}

#[test]
fn each_channel_is_the_stream_shifted_filtered_and_decimated() -> Result<(), ops::Error> {
    let mut bank = Channelizer::new(&ops::lowpass(&ops::hamming::<f64>(15), 0.1)?, 5)?;
    let mut channels = Array2::zeros(bank.output_shape(40));
    bank.apply(&signal(), &mut channels)?;
    assert_matches(
        "lfilter(firwin(15, 0.1, fs=1), 1, x * exp(-2j * pi * outer(arange(5), arange(40)) / 5))[:, ::5]",
        &channels.flatten(),
    );
    Ok(())
}
