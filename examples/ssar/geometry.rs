//! The tables that depend only on the geometry. Their phases reach thousands of radians, so they
//! are computed in `f64`: in `f32` they would cost the image 60 dB of accuracy.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_4, PI};

use anyhow::{Result, ensure};
use sigprof::ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ArrayView2, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Scalar};

use crate::dataset::{Dataset, MAX_POINTS, Swath};

/// Cells left free at each end of the range grid, for the interpolation to spread into.
const MARGIN: f64 = 10.0;

/// A chain copies its tables, so these are made one after another in borrowed space.
type PhaseTable<'a> = ArrayView2<'a, Complex32>;

/// Makes the tables. The spectra meet them in the order that a transform leaves, with the halves
/// swapped, so the axes are swapped here once and the spectra need not be.
pub struct Geometry {
    k: Array1<f64>,
    uc: Array1<f64>,
    u: Array1<f64>,
    ku: Array1<f64>,
    /// The range to the centre of the swath.
    xc: f64,
    /// The range grid: the least wavenumber on it, the spacing, and the number of cells.
    least_kx: f64,
    dk: f64,
    pub nx: usize,
}

impl Geometry {
    pub fn new(data: &Dataset) -> Result<Self> {
        let Swath { xc, x0, .. } = Swath::at_scale(data.scale);
        let least = |axis: &Array1<f64>| axis.fold(f64::INFINITY, |least, x| x.abs().min(least));
        let most = |axis: &Array1<f64>| axis.fold(0.0, |most, x| x.abs().max(most));
        let least_kx = kx(least(&data.k), most(&data.ku));
        let greatest_kx = kx(most(&data.k), least(&data.ku));
        let dk = PI / x0;
        let nx = 2.0 * ((greatest_kx - least_kx) / (2.0 * dk)).ceil() + 2.0 * MARGIN;
        ensure!(
            nx * data.ku.len() as f64 <= MAX_POINTS as f64,
            "the wavenumbers in k.view span {nx:.3e} range cells, past the limit of {MAX_POINTS} pixels \
             (is the byte order right?)"
        );
        Ok(Self {
            k: swapped(&data.k)?,
            // The returns are centred in slow time only after they have met their table.
            uc: data.uc.clone(),
            u: swapped(&data.u)?,
            ku: swapped(&data.ku)?,
            xc,
            least_kx,
            dk,
            nx: nx as usize,
        })
    }

    /// Removes the phase history of the swath's centre. `n` by `mc`.
    pub fn compression<'a>(&self, space: &'a mut ArrayRef2<Complex32>) -> PhaseTable<'a> {
        let ranges = self.excess_ranges(&self.uc);
        table_in(space, &self.k, &ranges, |k, range| phasor(2.0 * k * range))
    }

    /// Puts it back, at the finer spacing. `n` by `m`.
    pub fn decompression<'a>(&self, space: &'a mut ArrayRef2<Complex32>) -> PhaseTable<'a> {
        let ranges = self.excess_ranges(&self.u);
        table_in(space, &self.k, &ranges, |k, range| phasor(-2.0 * k * range))
    }

    /// The two-dimensional matched filter. `n` by `m`.
    pub fn matched_filter<'a>(&self, space: &'a mut ArrayRef2<Complex32>) -> PhaseTable<'a> {
        let xc = self.xc;
        table_in(space, &self.k, &self.ku, move |k, ku| {
            let kx = kx(k, ku);
            let gain = if kx > 0.0 { 1.0_f64 } else { 0.0 };
            phasor(xc * (kx - 2.0 * k) + FRAC_PI_4 + ku) * gain as f32
        })
    }

    /// Where each sample falls on the range grid, in cells. `n` by `m`.
    pub fn positions(&self) -> Array2<f64> {
        let position = |ku, k| (kx(k, ku) - self.least_kx) / self.dk + MARGIN;
        table(&self.ku, &self.k, position).reversed_axes()
    }

    /// How much further the swath's centre is from each of these places than from the middle.
    fn excess_ranges(&self, aperture: &ArrayRef1<f64>) -> Array1<f64> {
        aperture.mapv(|u| self.xc.hypot(u) - self.xc)
    }
}

/// The wavenumber in range.
fn kx(k: f64, ku: f64) -> f64 {
    (4.0 * k * k - ku * ku).max(0.0).sqrt()
}

/// `vector` with its halves swapped.
pub fn swapped<T: Scalar>(vector: &ArrayRef1<T>) -> Result<Array1<T>, ops::Error> {
    let mut out = Array1::zeros(vector.len());
    ops::freqswap(vector, &mut out)?;
    Ok(out)
}

/// `value(row, column)` for every pair.
pub fn table<T: Scalar>(
    rows: &ArrayRef1<f64>,
    columns: &ArrayRef1<f64>,
    value: impl Fn(f64, f64) -> T,
) -> Array2<T> {
    let mut table = Array2::zeros((rows.len(), columns.len()));
    table_in(&mut table, rows, columns, value);
    table
}

/// Like [`table`], in the top left corner of `space`.
fn table_in<'a, T>(
    space: &'a mut ArrayRef2<T>,
    rows: &ArrayRef1<f64>,
    columns: &ArrayRef1<f64>,
    value: impl Fn(f64, f64) -> T,
) -> ArrayView2<'a, T> {
    let (corner, columns) = (s![..rows.len(), ..columns.len()], columns.to_vec());
    for (line, &row) in space.slice_mut(corner).outer_iter_mut().zip(rows) {
        let line = line.into_slice().expect("the space is row-major");
        for (entry, &column) in line.iter_mut().zip(&columns) {
            *entry = value(row, column);
        }
    }
    space.slice(corner)
}

/// `exp(i * phase)`. Unlike `cis`, this has no calls or branches, so a loop of it is vectorised.
#[inline(always)]
pub fn phasor(phase: f64) -> Complex32 {
    // Adding this rounds to a whole number, which is left in the lowest bits.
    const ROUNDER: f64 = 1.5 / f64::EPSILON;
    let half_turns = phase * FRAC_1_PI;
    let whole = half_turns + ROUNDER;
    let sign = f32::from_bits(1_f32.to_bits() | (whole.to_bits() as u32) << 31);
    // For the quarter of a turn that is left at most, `f32` and a short series are precise enough.
    let angle = (PI * (half_turns - (whole - ROUNDER))) as f32;
    let (mut cos, mut sin) = (1.0, 1.0);
    for n in [11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        cos = 1.0 - cos * (angle * angle * (1.0 / (n * (n + 1.0))));
        sin = 1.0 - sin * (angle * angle * (1.0 / ((n + 1.0) * (n + 2.0))));
    }
    Complex32::new(cos, sin * angle) * sign
}
