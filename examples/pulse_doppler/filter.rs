//! The later stages: pulse compression along each pulse, Doppler filters across them, and detection.

use sigprof::ndarray::{Array1, Array2, Axis, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::Direction::{Forward, Inverse};
use sigprof::ops::{self, Cfar, Chain, Each, Error, Fft};

use crate::scene::{self, CELLS, PULSES};

const SHAPE: (usize, usize) = (PULSES, CELLS);

/// Its index is a Doppler bin and a range cell.
pub type Detection = ops::Detection<f32, (usize, usize)>;

/// Correlates each pulse with the chirp, which is tapered to lower the side lobes in range.
pub fn matched_filter() -> Result<Chain<Complex32>, Error> {
    let (chirp, mut spectrum) = (scene::chirp(), Array1::zeros(CELLS));
    let taper = ops::taylor::<f32>(chirp.len(), 4, 30.0)?;
    ops::vmul(&taper, &chirp, &mut spectrum.slice_mut(s![..chirp.len()]))?;
    Fft::new(CELLS, Forward).apply_in_place(&mut spectrum)?;
    Chain::along(Each::Row, SHAPE)
        .scope("matched filter")
        .fft(Forward)
        .vmmul(&spectrum.map(|bin| bin.conj() / CELLS as f32))
        .fft(Inverse)
        .plan()
}

pub struct Detector {
    doppler: Chain<Complex32, f32>,
    power: Array2<f32>,
    cfar: Cfar,
}

impl Detector {
    pub fn new() -> Result<Self, Error> {
        let doppler = Chain::<Complex32>::along(Each::Column, SHAPE)
            .scope("doppler")
            .vmmul(&ops::hamming::<f32>(PULSES))
            .fft(Forward)
            .magsq()
            .plan()?;
        Ok(Self {
            doppler,
            power: Array2::zeros(SHAPE),
            cfar: Cfar::new(4, 16, 1e-9)?,
        })
    }

    pub fn detect(
        &mut self,
        beam: &Array2<Complex32>,
        found: &mut Vec<Detection>,
    ) -> Result<(), Error> {
        self.doppler.apply(beam, &mut self.power)?;
        self.cfar.detect(Axis(1), &self.power, found)
    }
}
