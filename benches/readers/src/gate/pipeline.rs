//! A small radar pipeline, any one operation of which can be made 30% slower.

use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use sigprof::ndarray::{Array1, Array2};
use sigprof::num_complex::c32;
use sigprof::ops::{self, Direction, Each, Fftm};
use sigprof::{Category, Config, Mode, scope};

pub const OPERATIONS: [&str; 6] = [
    "range fft",
    "matched filter",
    "corner turn",
    "taper",
    "doppler fft",
    "detect",
];

/// Stands for all operations at once.
pub const EVERYTHING: &str = "everything";

const PULSES: usize = 32;
const SAMPLES: usize = 256;
const FRAMES: usize = 30;

/// Records one run in `output`.
pub fn run(output: &Path, slowed: Option<&str>) -> Result<()> {
    // A slowed operation does 13 blocks in the time booked for 10, so only its time gives it away.
    let operation = |name: &str, block: &mut dyn FnMut() -> Result<(), ops::Error>| {
        scope!(name);
        let is_slowed = slowed.is_some_and(|slowed| slowed == name || slowed == EVERYTHING);
        (0..if is_slowed { 13 } else { 10 }).try_for_each(|_| block())
    };
    let noise = || c32(fastrand::f32() - 0.5, fastrand::f32() - 0.5);
    let echoes = Array2::from_shape_simple_fn((PULSES, SAMPLES), noise);
    let response = Array1::from_shape_simple_fn(SAMPLES, noise);
    let window: Array1<f32> = ops::hanning(PULSES);
    let [mut spectra, mut filtered] = [(); 2].map(|()| Array2::zeros((PULSES, SAMPLES)));
    let [mut turned, mut tapered, mut map] = [(); 3].map(|()| Array2::zeros((SAMPLES, PULSES)));
    let mut magnitudes = Array2::zeros((SAMPLES, PULSES));
    let range = Fftm::new(echoes.dim(), Each::Row, Direction::Forward);
    let doppler = Fftm::new(turned.dim(), Each::Row, Direction::Forward);

    let config = Config::new().mode(Mode::Accumulate).output(output);
    let session = config.categories([Category::User]).start()?;
    for _ in 0..FRAMES {
        scope!("frame");
        {
            scope!("range");
            operation("range fft", &mut || range.apply(&echoes, &mut spectra))?;
            operation("matched filter", &mut || {
                ops::vmmul(Each::Row, &response, &spectra, &mut filtered)
            })?;
        }
        operation("corner turn", &mut || ops::trans(&filtered, &mut turned))?;
        {
            scope!("doppler");
            operation("taper", &mut || {
                ops::vmmul(Each::Row, &window, &turned, &mut tapered)
            })?;
            operation("doppler fft", &mut || doppler.apply(&tapered, &mut map))?;
        }
        operation("detect", &mut || ops::mag(&map, &mut magnitudes))?;
        black_box(&magnitudes);
    }
    session.finish()?;
    Ok(())
}
