//! What the radar receives: a faint target, a strong jammer from another direction, and noise.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, s};
use sigprof::num_complex::{Complex, Complex32};

pub const CHANNELS: usize = 8;
pub const PULSES: usize = 64;
pub const CELLS: usize = 4096;

/// The sines of the angles off broadside. The jammer is in the beam's first side lobe.
pub const LOOK: f32 = 0.2;
const JAMMER: f32 = 0.56;

/// The target's Doppler bin and range cell.
pub const TARGET: (usize, usize) = (20, 1234);

/// Amplitudes in the converter's counts: 40 dB above the noise, and 20 dB below it.
const NOISE_LEVEL: f32 = 20.0;
const JAMMER_LEVEL: f32 = 100.0 * NOISE_LEVEL;
const TARGET_LEVEL: f32 = 0.1 * NOISE_LEVEL;

const CHIRP_CELLS: usize = 128;

/// One interval as the converters deliver it: a row for each channel, with pulse after pulse in it.
pub type Received = Array2<Complex<i16>>;

/// The pulse that is sent, which sweeps the whole band.
pub fn chirp() -> Array1<Complex32> {
    let len = CHIRP_CELLS as f32;
    Array1::from_shape_fn(CHIRP_CELLS, |n| {
        Complex32::cis(PI * (n as f32 - len / 2.0).powi(2) / len)
    })
}

/// What each channel sees of a wave from `direction`. The elements are half a wavelength apart.
pub fn steering(direction: f32) -> Array1<Complex32> {
    Array1::from_shape_fn(CHANNELS, |channel| {
        Complex32::cis(PI * direction * channel as f32)
    })
}

pub fn simulate() -> Received {
    let mut rng = Rng::with_seed(1);
    let mut gaussian = move |level: f32| {
        Complex32::from_polar(level * (-(1.0 - rng.f32()).ln()).sqrt(), TAU * rng.f32())
    };

    let (bin, cell) = TARGET;
    let mut echo = Array2::zeros((PULSES, CELLS));
    for (index, mut pulse) in echo.outer_iter_mut().enumerate() {
        let phase = TAU * (bin * index) as f32 / PULSES as f32;
        let mut span = pulse.slice_mut(s![cell..cell + CHIRP_CELLS]);
        span.scaled_add(Complex32::from_polar(TARGET_LEVEL, phase), &chirp());
    }
    let echo = echo.flatten();
    let jamming = echo.map(|_| gaussian(JAMMER_LEVEL));

    let (from_target, from_jammer) = (steering(LOOK), steering(JAMMER));
    Received::from_shape_fn((CHANNELS, echo.len()), |(channel, n)| {
        let waves = from_target[channel] * echo[n] + from_jammer[channel] * jamming[n];
        let sample = waves + gaussian(NOISE_LEVEL);
        Complex::new(sample.re.round() as i16, sample.im.round() as i16)
    })
}
