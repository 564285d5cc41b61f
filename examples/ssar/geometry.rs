//! The tables that depend only on the geometry. Their phases reach thousands of radians, so they
//! are computed in `f64`: in `f32` they would cost the image 60 dB of accuracy.

use std::f64::consts::{FRAC_PI_4, PI, TAU};

use anyhow::{Result, ensure};
use sigprof::ndarray::{Array1, Array2, ArrayRef1, ShapeBuilder};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Scalar};

use crate::dataset::{Dataset, MAX_POINTS, Swath};

/// Cells left free at each end of the range grid, for the interpolation to spread into.
const MARGIN: f64 = 10.0;

/// The rows and columns of each table are in the order that a transform leaves them, with the
/// halves swapped, so the spectra need no swapping to meet them.
pub struct Tables {
    /// Removes the phase history of the swath's centre. `n` by `mc`, column-major.
    pub compression: Array2<Complex32>,
    /// Puts it back, at the finer spacing. `n` by `m`.
    pub decompression: Array2<Complex32>,
    /// The two-dimensional matched filter. `n` by `m`.
    pub matched_filter: Array2<Complex32>,
    /// Where each sample falls on the range grid, in cells. `n` by `m`.
    pub positions: Array2<f64>,
    /// The number of cells.
    pub nx: usize,
}

impl Tables {
    pub fn new(data: &Dataset) -> Result<Self> {
        let Swath { xc, x0, .. } = Swath::at_scale(data.scale);
        let (k, uc, u, ku) = (
            swapped(&data.k)?,
            swapped(&data.uc)?,
            swapped(&data.u)?,
            swapped(&data.ku)?,
        );
        let kx = |k: f64, ku: f64| (4.0 * k * k - ku * ku).max(0.0).sqrt();

        let mut positions = table(&k, &ku, false, kx);
        let least = positions.fold(f64::INFINITY, |least, &kx| least.min(kx));
        let greatest = positions.fold(0.0, |greatest: f64, &kx| greatest.max(kx));
        let dk = PI / x0;
        let nx = 2.0 * ((greatest - least) / (2.0 * dk)).ceil() + 2.0 * MARGIN;
        ensure!(
            nx * ku.len() as f64 <= MAX_POINTS as f64,
            "the wavenumbers in k.view span {nx:.3e} range cells, past the limit of {MAX_POINTS} pixels \
             (is the byte order right?)"
        );
        positions.mapv_inplace(|kx| (kx - least) / dk + MARGIN);

        let excess_range = |u: &f64| xc.hypot(*u) - xc;
        Ok(Self {
            compression: table(&k, &uc.map(excess_range), true, |k, range| {
                phasor(2.0 * k * range)
            }),
            decompression: table(&k, &u.map(excess_range), false, |k, range| {
                phasor(-2.0 * k * range)
            }),
            matched_filter: table(&k, &ku, false, |k, ku| match kx(k, ku) {
                0.0 => Complex32::ZERO,
                kx => phasor(xc * (kx - 2.0 * k) + FRAC_PI_4 + ku),
            }),
            positions,
            nx: nx as usize,
        })
    }
}

/// `vector` with its halves swapped.
pub fn swapped<T: Scalar>(vector: &ArrayRef1<T>) -> Result<Array1<T>, ops::Error> {
    let mut out = Array1::zeros(vector.len());
    ops::freqswap(vector, &mut out)?;
    Ok(out)
}

/// `value(row, column)` for every pair.
pub fn table<T>(
    rows: &ArrayRef1<f64>,
    columns: &ArrayRef1<f64>,
    column_major: bool,
    value: impl Fn(f64, f64) -> T,
) -> Array2<T> {
    Array2::from_shape_fn((rows.len(), columns.len()).set_f(column_major), |(i, j)| {
        value(rows[i], columns[j])
    })
}

/// `exp(i * phase)`. Once the whole turns are taken off, `f32` is precise enough.
pub fn phasor(phase: f64) -> Complex32 {
    Complex32::cis((phase - TAU * (phase / TAU).round()) as f32)
}
