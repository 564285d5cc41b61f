//! Simulates the returns from a few point reflectors, in the benchmark's geometry.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use sigprof::ndarray::Array1;
use sigprof::num_complex::Complex32;
use sigprof::ops::{Direction, Fft};

use crate::dataset::{Dataset, Swath};
use crate::geometry::{phasor, swapped, table};

const LIGHT_SPEED: f64 = 3e8;
const CARRIER: f64 = 4e8;
const HALF_BANDWIDTH: f64 = 1e8;
const PULSE_LENGTH: f64 = 2.5e-7;

/// Metres from the centre of the swath, in range and across it.
#[derive(Clone, Copy, Debug)]
pub struct Reflector {
    pub x: f64,
    pub y: f64,
}

/// A spiral, which has no symmetry to hide a mirrored or transposed image.
pub fn reflectors(scale: u32) -> Vec<Reflector> {
    let Swath { x0, y0, .. } = Swath::at_scale(scale);
    let on_spiral = |step: u32| {
        let (radius, angle) = (0.1 + 0.025 * f64::from(step), 0.5 * f64::from(step));
        Reflector {
            x: x0 * radius * angle.cos(),
            y: y0 * radius * angle.sin(),
        }
    };
    (0..24).map(on_spiral).collect()
}

pub fn simulate(scale: u32, reflectors: &[Reflector]) -> Result<Dataset> {
    let Swath { xc, x0, y0 } = Swath::at_scale(scale);

    // The aperture, sampled coarsely as it is flown and finely enough for the widest angle.
    let uc = centred(160 * scale as usize, 1.25);
    let highest_k = TAU * (CARRIER + HALF_BANDWIDTH) / LIGHT_SPEED;
    let spacing = PI / (2.0 * highest_k * (2.0 * y0).atan2(xc - x0).sin()) / 1.4;
    let m = 2 * (y0 / spacing).ceil() as usize;

    // Fast time, from before the nearest echo until after the farthest.
    let start = 2.0 * (xc - x0) / LIGHT_SPEED;
    let duration = 2.0 * (xc + x0).hypot(2.0 * y0) / LIGHT_SPEED + PULSE_LENGTH - start;
    let dt = 1.0 / (4.0 * HALF_BANDWIDTH);
    let n = 2 * (0.6 * duration / dt).ceil() as usize;
    let times = Array1::from_shape_fn(n, |i| start - 0.1 * duration + i as f64 * dt);

    let mut ftfilt = swapped(&times.mapv(|time| echo(time, xc)))?;
    Fft::new(n, Direction::Forward).apply_in_place(&mut ftfilt)?;
    let range = |Reflector { x, y }, u: f64| ((xc + x).powi(2) + (y - u).powi(2)).sqrt();
    Ok(Dataset {
        scale,
        raw: table(&times, &uc, |time, u| {
            reflectors.iter().map(|&at| echo(time, range(at, u))).sum()
        }),
        ftfilt: ftfilt.map(Complex32::conj),
        k: (centred(n, 1.0 / (n as f64 * dt)) + CARRIER) * (TAU / LIGHT_SPEED),
        uc,
        u: centred(m, 2.0 * y0 / m as f64),
        ku: centred(m, PI / y0),
    })
}

/// The chirp that comes back from `range`, mixed down to baseband.
fn echo(time: f64, range: f64) -> Complex32 {
    let age = time - 2.0 * range / LIGHT_SPEED;
    if !(0.0..=PULSE_LENGTH).contains(&age) {
        return Complex32::ZERO;
    }
    let cycles = (CARRIER - HALF_BANDWIDTH) * age + HALF_BANDWIDTH / PULSE_LENGTH * age * age;
    phasor(TAU * (cycles - CARRIER * time))
}

/// `len` points, `step` apart, with zero at `len / 2`.
fn centred(len: usize, step: f64) -> Array1<f64> {
    Array1::from_shape_fn(len, |i| (i as f64 - (len / 2) as f64) * step)
}
