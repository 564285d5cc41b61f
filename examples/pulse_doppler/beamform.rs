//! The first stage: from eight channels of integers to one beam with a null on the jammer.

use sigprof::ndarray::{Array1, Array2, Axis, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Error, MatOp};
use sigprof::scope;

use crate::scene::{self, CELLS, CHANNELS, PULSES, Received};

/// The samples from which the interference is learned.
const SNAPSHOTS: usize = 256;

pub struct Beamformer {
    /// The conjugate of the steering vector: the weights of a beam that does not adapt.
    quiescent: Array1<Complex32>,
    weights: Array1<Complex32>,
    /// One pulse of each channel. It stays in cache between its conversion and its use.
    channels: Array2<Complex32>,
}

impl Beamformer {
    pub fn new() -> Self {
        let quiescent = scene::steering(scene::LOOK).map(Complex32::conj);
        Self {
            weights: quiescent.clone(),
            quiescent,
            channels: Array2::zeros((CHANNELS, CELLS)),
        }
    }

    /// Finds the weights that let the least power through, with a gain of 1 in the look direction.
    pub fn adapt(&mut self, received: &Received) -> Result<(), Error> {
        scope!("adapt");
        let mut training = self.channels.slice_mut(s![.., ..SNAPSHOTS]);
        ops::convert(1.0, &received.slice(s![.., ..SNAPSHOTS]), &mut training)?;
        covsol(&training.t(), &self.quiescent, &mut self.weights)?;
        let gain = ops::cvjdot(&self.weights, &self.quiescent)?;
        ops::svmul_in_place(gain.inv(), &mut self.weights);
        Ok(())
    }

    /// Sets each row of `beam` to the weighted sum of the channels for one pulse.
    pub fn form(&mut self, received: &Received, beam: &mut Array2<Complex32>) -> Result<(), Error> {
        scope!("form beam", shape = ("{}x{}x{}", CHANNELS, PULSES, CELLS));
        let weights = self.weights.view().insert_axis(Axis(0));
        let (one, zero, plain) = (Complex32::ONE, Complex32::ZERO, MatOp::Plain);
        let pulses = received.axis_chunks_iter(Axis(1), CELLS);
        for (pulse, mut row) in pulses.zip(beam.axis_chunks_iter_mut(Axis(0), 1)) {
            ops::convert(1.0, &pulse, &mut self.channels)?;
            ops::gemp(one, &weights, plain, &self.channels, plain, zero, &mut row)?;
        }
        Ok(())
    }
}

#[cfg(feature = "solvers")]
use ops::covsol;

/// Stands in for `ops::covsol`, so that the example runs without the feature `solvers`. Elimination
/// on the covariance is less accurate, and does not notice a singular one.
#[cfg(not(feature = "solvers"))]
fn covsol(
    a: &sigprof::ndarray::ArrayRef2<Complex32>,
    b: &sigprof::ndarray::ArrayRef1<Complex32>,
    x: &mut sigprof::ndarray::ArrayRef1<Complex32>,
) -> Result<(), Error> {
    let mut system = Array2::zeros((CHANNELS, CHANNELS + 1));
    let (mut covariance, mut side) = system.multi_slice_mut((s![.., ..CHANNELS], s![.., CHANNELS]));
    let (one, zero) = (Complex32::ONE, Complex32::ZERO);
    ops::gemp(
        one,
        a,
        MatOp::Hermitian,
        a,
        MatOp::Plain,
        zero,
        &mut covariance,
    )?;
    side.assign(b);
    for k in 0..CHANNELS {
        let pivot = &system.row(k) / system[(k, k)];
        for mut row in system.rows_mut() {
            let factor = -row[k];
            row.scaled_add(factor, &pivot);
        }
        system.row_mut(k).assign(&pivot);
    }
    ops::copy(&system.column(CHANNELS), x)
}
