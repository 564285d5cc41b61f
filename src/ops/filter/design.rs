//! FIR filters by the window method: an ideal filter's response, times a window.

use std::f64::consts::{PI, TAU};

use ndarray::{Array1, ArrayRef1};

use crate::{Error, Real, event};

/// The operations counted for a tap: its window, its share of the gain, and the scaling by that.
const OPS_PER_TAP: usize = 4;

/// The taps of a low-pass filter with a gain of 1 at frequency 0, as from SciPy's `firwin`.
///
/// There is a tap for each element of `window`. The gain is a half at `cutoff`, which is in cycles a
/// sample: the frequency divided by the sample rate.
///
/// # Errors
/// If `cutoff` is not between 0 and 0.5, or the window is empty or leaves the filter no gain.
///
/// ```
/// use sigprof::ops::{self, Fir};
///
/// let taps = ops::lowpass(&ops::hamming::<f32>(63), 4_000.0 / 48_000.0)?;
/// assert!((taps.sum() - 1.0).abs() < 1e-6);
/// let decimate = Fir::<f32>::new(&taps, 4)?;
/// # Ok::<(), ops::Error>(())
/// ```
#[doc(alias = "firwin")]
pub fn lowpass<T: Real>(window: &ArrayRef1<T>, cutoff: f64) -> Result<Array1<T>, Error> {
    let _scope = event::lowpass(T::LETTER, window.shape(), ops(window), bytes(window));
    Band::Low(cutoff).taps(window)
}

/// The taps of a high-pass filter with a gain of 1 at half the sample rate. See [`lowpass`].
///
/// # Errors
/// As for [`lowpass`], or if the window has an even length, which allows no gain at that frequency.
///
/// ```
/// use sigprof::ops;
///
/// let taps = ops::highpass(&ops::blackman::<f32>(63), 0.25)?;
/// assert!(taps.sum().abs() < 1e-4);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn highpass<T: Real>(window: &ArrayRef1<T>, cutoff: f64) -> Result<Array1<T>, Error> {
    let _scope = event::highpass(T::LETTER, window.shape(), ops(window), bytes(window));
    Band::High(cutoff).taps(window)
}

/// The taps of a band-pass filter with a gain of 1 midway from `low` to `high`. See [`lowpass`].
///
/// # Errors
/// As for [`lowpass`], or if `low` is not below `high`.
///
/// ```
/// use sigprof::ops;
///
/// let taps = ops::bandpass(&ops::kaiser::<f32>(64, 8.0)?, 0.1, 0.2)?;
/// assert!(taps.sum().abs() < 1e-3);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn bandpass<T: Real>(window: &ArrayRef1<T>, low: f64, high: f64) -> Result<Array1<T>, Error> {
    let _scope = event::bandpass(T::LETTER, window.shape(), ops(window), bytes(window));
    Band::Between(low, high).taps(window)
}

fn ops<T>(window: &ArrayRef1<T>) -> usize {
    OPS_PER_TAP * window.len()
}

fn bytes<T>(window: &ArrayRef1<T>) -> usize {
    2 * window.len() * size_of::<T>()
}

/// The frequencies that pass, in cycles a sample.
#[derive(Clone, Copy)]
pub(super) enum Band {
    Low(f64),
    High(f64),
    Between(f64, f64),
}

impl Band {
    /// It works in `f64`, and records no event.
    pub fn taps<T: Real>(self, window: &ArrayRef1<T>) -> Result<Array1<T>, Error> {
        self.check(window.len())
            .map_err(|reason| Error::parameter(self.name(), reason))?;
        // The edges, and where the gain is 1.
        let (low, high, centre) = match self {
            Self::Low(cutoff) => (0.0, cutoff, 0.0),
            Self::High(cutoff) => (cutoff, 0.5, 0.5),
            Self::Between(low, high) => (low, high, 0.5 * (low + high)),
        };
        let time = |n: usize| n as f64 - 0.5 * (window.len() - 1) as f64;
        let ideal = |cutoff: f64, time: f64| match time {
            0.0 => 2.0 * cutoff,
            _ => (TAU * cutoff * time).sin() / (PI * time),
        };
        let taps = Array1::from_shape_fn(window.len(), |n| {
            (ideal(high, time(n)) - ideal(low, time(n))) * window[n].to_f64().unwrap_or(f64::NAN)
        });
        let gain: f64 = (taps.indexed_iter())
            .map(|(n, tap)| tap * (TAU * centre * time(n)).cos())
            .sum();
        if !gain.is_normal() {
            return Err(Error::parameter(
                self.name(),
                "the window is not finite, or leaves the filter no gain",
            ));
        }
        Ok(taps.mapv(|tap| T::rounded(tap / gain)))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Low(_) => "lowpass",
            Self::High(_) => "highpass",
            Self::Between(..) => "bandpass",
        }
    }

    fn check(self, len: usize) -> Result<(), String> {
        let check_edge = |name: &str, edge: f64| match edge > 0.0 && edge < 0.5 {
            true => Ok(()),
            false => Err(format!(
                "`{name}` is {edge}, but must be between 0 and 0.5 cycles a sample"
            )),
        };
        match self {
            _ if len == 0 => Err("the window is empty".into()),
            Self::High(_) if len.is_multiple_of(2) => {
                Err(format!("the window has length {len}, but needs an odd one"))
            }
            Self::Low(cutoff) | Self::High(cutoff) => check_edge("cutoff", cutoff),
            Self::Between(low, high) if low >= high => Err(format!(
                "`low` is {low}, but must be below `high`, which is {high}"
            )),
            Self::Between(low, high) => check_edge("low", low).and(check_edge("high", high)),
        }
    }
}
