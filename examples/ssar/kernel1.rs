//! Image formation, in the seven steps of SSAR's kernel 1.
//!
//! The steps run along columns, rows, columns and rows in turn, so they make four chains, and the
//! matrix goes through memory only four times.

use sigprof::ndarray::{Array1, Array2, ArrayRef2, ShapeError, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::Direction::{Forward, Inverse};
use sigprof::ops::{Chain, Each, Error};
use sigprof::scope;

use crate::dataset::Dataset;
use crate::geometry::Geometry;

/// Every plan, table and buffer, so that forming an image allocates nothing.
pub struct Kernel1 {
    fast_time: Chain<Complex32>,
    slow_time: Chain<Complex32>,
    range: Chain<Complex32>,
    cross_range: Chain<Complex32, f32>,
    /// Each chain leaves its result in the top left corner, where the next works on it in place.
    work: Array2<Complex32>,
    image: Array2<f32>,
}

impl Kernel1 {
    /// Does all the work that depends only on the geometry.
    pub fn new(data: &Dataset) -> anyhow::Result<Self> {
        let geometry = Geometry::new(data)?;
        let ((n, mc), m, nx) = (data.raw.dim(), data.u.len(), geometry.nx);
        let mut work = aligned_zeros((n.max(nx), m))?;

        let fast_time = Chain::along(Each::Column, (n, mc))
            // 1. Compress each pulse in fast time, and the aperture in slow time.
            .freqswap()
            .fft(Forward)
            .vmmul(&data.ftfilt)
            .vmul(&geometry.compression(&mut work))
            .plan()?;

        let slow_time = Chain::along(Each::Row, (n, mc))
            // 2. Pad the middle of the slow-time spectrum, which samples the aperture more finely.
            .freqswap()
            .scaled_fft(Forward, m as f32 / mc as f32)
            .pad(mc / 2, m - mc)
            // 3. Return to slow time, and undo its compression.
            .scaled_fft(Inverse, 1.0 / m as f32)
            .vmul(&geometry.decompression(&mut work))
            // 4. Apply the matched filter to the two-dimensional spectrum.
            .fft(Forward)
            .vmul(&geometry.matched_filter(&mut work))
            .plan()?;

        let range = Chain::along(Each::Column, (n, m))
            // 5 and 6. Spread each sample over the range cells nearest to its wavenumber.
            .regrid(&geometry.positions(), nx)
            // 7. Transform to space, first in range...
            .scaled_fft(Inverse, 1.0 / nx as f32)
            .freqswap()
            .plan()?;

        let cross_range = Chain::along(Each::Row, (nx, m))
            // ...and then across it. The spectrum's halves are still swapped, which only turns
            // each pixel's phase.
            .scope("doppler to spatial transform")
            .scaled_fft(Inverse, 1.0 / m as f32)
            .scope("image-prep")
            .mag()
            .freqswap()
            .plan()?;

        Ok(Self {
            fast_time,
            slow_time,
            range,
            cross_range,
            work,
            image: Array2::zeros((m, nx)),
        })
    }

    pub fn form_image(&mut self, raw: &ArrayRef2<Complex32>) -> Result<(), Error> {
        scope!("Kernel1 total");
        let ((n, mc), nx, work) = (raw.dim(), self.image.ncols(), &mut self.work);
        {
            scope!("digital_spotlighting");
            self.fast_time
                .apply(raw, &mut work.slice_mut(s![..n, ..mc]))?;
            self.slow_time
                .apply_in_place(&mut work.slice_mut(s![..n, ..]))?;
        }
        scope!("interpolation");
        {
            scope!("range loop");
            self.range.apply_in_place(work)?;
        }
        let mut transposed = self.image.view_mut().reversed_axes();
        self.cross_range
            .apply(&work.slice(s![..nx, ..]), &mut transposed)
    }

    /// The latest image: cross-range by range.
    pub fn image(&self) -> &ArrayRef2<f32> {
        &self.image
    }
}

/// A matrix that starts on a cache line, so that a block of its columns touches fewer of them.
fn aligned_zeros(shape: (usize, usize)) -> Result<Array2<Complex32>, ShapeError> {
    let (len, spare) = (shape.0 * shape.1, 64 / size_of::<Complex32>());
    let zeros = Array1::<Complex32>::zeros(len + spare);
    let start = zeros.as_ptr().align_offset(64).min(spare);
    zeros
        .slice_move(s![start..start + len])
        .into_shape_with_order(shape)
}
