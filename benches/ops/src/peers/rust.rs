//! rustfft, and realfft, which is built on it.

use realfft::RealFftPlanner;
use rustfft::FftPlanner;
use sigprof::num_complex::Complex32;
use sigprof::ops::Each;

use super::{FftPeer, Shape, Transform};
use crate::timing::aligned;

pub struct Rust;

impl FftPeer<Complex32> for Rust {
    fn name(&self) -> &'static str {
        "rustfft"
    }

    fn plan(&self, (_, len): Shape, each: Each) -> Option<Transform<Complex32>> {
        let fft = (each == Each::Row).then(|| FftPlanner::new().plan_fft_forward(len))?;
        let mut spare = aligned(fft.get_immutable_scratch_len());
        Some(Box::new(move |from, to| {
            let (from, to) = from.as_slice().zip(to.as_slice_mut()).expect("row-major");
            let spare = spare.as_slice_mut().expect("it is contiguous");
            fft.process_immutable_with_scratch(from, to, spare);
        }))
    }
}

impl FftPeer<f32> for Rust {
    fn name(&self) -> &'static str {
        "realfft"
    }

    /// It overwrites its input, so each row is copied first.
    fn plan(&self, (_, len): Shape, each: Each) -> Option<Transform<f32>> {
        let fft = (each == Each::Row).then(|| RealFftPlanner::new().plan_fft_forward(len))?;
        let (mut row, mut spare) = (fft.make_input_vec(), fft.make_scratch_vec());
        Some(Box::new(move |from, to| {
            for (from, to) in from.outer_iter().zip(to.outer_iter_mut()) {
                let (from, to) = from.to_slice().zip(to.into_slice()).expect("row-major");
                row.copy_from_slice(from);
                let done = fft.process_with_scratch(&mut row, to, &mut spare);
                done.expect("the lengths match");
            }
        }))
    }
}
