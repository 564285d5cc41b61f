//! Image formation, in the seven steps of SSAR's kernel 1.

use sigprof::ndarray::{Array1, Array2, ArrayRef2, Axis, ShapeBuilder};
use sigprof::num_complex::Complex32;
use sigprof::ops::Direction::{Forward, Inverse};
use sigprof::ops::{self, Each, Error, Fft2d, Fftm, Regrid};
use sigprof::scope;

use crate::dataset::Dataset;
use crate::geometry::Tables;

/// Every plan, table and buffer, so that forming an image allocates nothing.
pub struct Kernel1 {
    spotlighting: Spotlighting,
    interpolation: Interpolation,
}

impl Kernel1 {
    /// Does all the work that depends only on the geometry.
    pub fn new(data: &Dataset) -> anyhow::Result<Self> {
        let Tables {
            compression,
            decompression,
            matched_filter,
            positions,
            nx,
        } = Tables::new(data)?;
        let ((n, mc), m) = (data.raw.dim(), data.u.len());
        let interpolation = Interpolation {
            regrid: Regrid::new(&positions, Each::Column, nx)?,
            to_space: Fft2d::new((nx, m), Inverse).with_scale(1.0 / (nx * m) as f32),
            grid: Array2::zeros((nx, m).f()),
            magnitude: Array2::zeros((m, nx)),
            image: Array2::zeros((m, nx)),
        };
        let spotlighting = Spotlighting {
            fast_time: Fftm::new((n, mc), Each::Column, Forward),
            slow_time: Fftm::new((n, mc), Each::Row, Forward).with_scale(m as f32 / mc as f32),
            to_aperture: Fftm::new((n, m), Each::Row, Inverse).with_scale(1.0 / m as f32),
            to_doppler: Fftm::new((n, m), Each::Row, Forward),
            ftfilt: data.ftfilt.clone(),
            compression,
            decompression,
            matched_filter,
            centred: Array2::zeros((n, mc)),
            compressed: Array2::zeros((n, mc).f()),
            spectrum: Array2::zeros((n, m)),
        };
        Ok(Self {
            spotlighting,
            interpolation,
        })
    }

    pub fn form_image(&mut self, raw: &ArrayRef2<Complex32>) -> Result<(), Error> {
        scope!("Kernel1 total");
        let spectrum = self.spotlighting.run(raw)?;
        self.interpolation.run(spectrum)
    }

    /// The latest image: cross-range by range.
    pub fn image(&self) -> &ArrayRef2<f32> {
        &self.interpolation.image
    }
}

struct Spotlighting {
    fast_time: Fftm<f32>,
    slow_time: Fftm<f32>,
    to_aperture: Fftm<f32>,
    to_doppler: Fftm<f32>,
    ftfilt: Array1<Complex32>,
    compression: Array2<Complex32>,
    decompression: Array2<Complex32>,
    matched_filter: Array2<Complex32>,
    centred: Array2<Complex32>,
    compressed: Array2<Complex32>,
    spectrum: Array2<Complex32>,
}

impl Spotlighting {
    fn run(&mut self, raw: &ArrayRef2<Complex32>) -> Result<&ArrayRef2<Complex32>, Error> {
        scope!("digital_spotlighting");
        let (a, b) = (&mut self.compressed, &mut self.spectrum);

        // 1. Compress each pulse in fast time, and the aperture in slow time.
        ops::freqswap(raw, &mut self.centred)?;
        self.fast_time.apply(&self.centred, a)?;
        ops::vmmul_in_place(Each::Column, &self.ftfilt, a)?;
        ops::vmul_in_place(&self.compression, a)?;

        // 2. Pad the slow-time spectrum, which samples the aperture more finely.
        self.slow_time.apply_in_place(a)?;
        pad_middle_of_rows(a, b)?;

        // 3. Return to slow time, and undo its compression.
        self.to_aperture.apply_in_place(b)?;
        ops::vmul_in_place(&self.decompression, b)?;

        // 4. Apply the matched filter to the two-dimensional spectrum.
        self.to_doppler.apply_in_place(b)?;
        ops::vmul_in_place(&self.matched_filter, b)?;
        Ok(b)
    }
}

/// Puts the halves of each row of `narrow` at the ends of the row of `wide`, with zeros between.
fn pad_middle_of_rows(
    narrow: &ArrayRef2<Complex32>,
    wide: &mut ArrayRef2<Complex32>,
) -> Result<(), Error> {
    let (half, zeros) = (narrow.ncols() / 2, wide.ncols() - narrow.ncols());
    let (positive, negative) = narrow.view().split_at(Axis(1), half);
    let (mut left, rest) = wide.view_mut().split_at(Axis(1), half);
    let (mut middle, mut right) = rest.split_at(Axis(1), zeros);
    ops::copy(&positive, &mut left)?;
    ops::fill(Complex32::ZERO, &mut middle);
    ops::copy(&negative, &mut right)
}

struct Interpolation {
    regrid: Regrid<f32>,
    to_space: Fft2d<f32>,
    grid: Array2<Complex32>,
    magnitude: Array2<f32>,
    image: Array2<f32>,
}

impl Interpolation {
    fn run(&mut self, spectrum: &ArrayRef2<Complex32>) -> Result<(), Error> {
        scope!("interpolation");
        {
            // 5 and 6. Spread each sample over the range cells nearest to its wavenumber.
            scope!("range loop");
            self.regrid.apply(spectrum, &mut self.grid)?;
        }
        {
            // 7. Transform to space. The grid's columns are still swapped, which only turns each
            // pixel's phase.
            scope!("doppler to spatial transform");
            self.to_space.apply_in_place(&mut self.grid)?;
        }
        scope!("image-prep");
        ops::mag(&self.grid.t(), &mut self.magnitude)?;
        ops::freqswap(&self.magnitude, &mut self.image)
    }
}
