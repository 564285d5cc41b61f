//! Finds a radar echo that is weaker than the noise, by matched filtering each pulse on rayon's
//! threads, and prints where the time went.

use rayon::prelude::*;
use sigprof::ndarray::{Array1, Array2, ArrayViewMut1, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Direction, Fft};
use sigprof::{Config, Context, Mode, scope};

const PULSES: usize = 256;
const SAMPLES: usize = 4096;
const CHIRP_SAMPLES: usize = 512;
const ECHO_DELAY: usize = 1234;

struct MatchedFilter {
    forward: Fft<f32>,
    inverse: Fft<f32>,
    response: Array1<Complex32>,
}

impl MatchedFilter {
    fn new(chirp: &Array1<Complex32>) -> Result<Self, ops::Error> {
        let forward = Fft::new(SAMPLES, Direction::Forward);
        let inverse = Fft::new(SAMPLES, Direction::Inverse).with_scale(1.0 / SAMPLES as f32);
        let mut spectrum = Array1::zeros(SAMPLES);
        spectrum.slice_mut(s![..chirp.len()]).assign(chirp);
        forward.apply_in_place(&mut spectrum)?;
        Ok(Self {
            forward,
            inverse,
            response: spectrum.map(Complex32::conj),
        })
    }

    fn compress(&self, mut pulse: ArrayViewMut1<'_, Complex32>) -> Result<(), ops::Error> {
        scope!("compress");
        self.forward.apply_in_place(&mut pulse)?;
        ops::vmul_in_place(&self.response, &mut pulse)?;
        self.inverse.apply_in_place(&mut pulse)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut chirp = Array1::zeros(CHIRP_SAMPLES);
    ops::chirp(-0.5, 0.5, &mut chirp)?;
    let filter = MatchedFilter::new(&chirp)?;

    let noise = || Complex32::new(fastrand::f32() - 0.5, fastrand::f32() - 0.5);
    let mut pulses = Array2::from_shape_simple_fn((PULSES, SAMPLES), noise);
    pulses
        .slice_mut(s![.., ECHO_DELAY..ECHO_DELAY + CHIRP_SAMPLES])
        .scaled_add(0.1.into(), &chirp);

    // Setting SIGPROF_OUTPUT=raw.txt saves the profile too, for `fmt-profile raw.txt`.
    let session = Config::new().mode(Mode::Accumulate).with_env()?.start()?;
    {
        scope!("pulse compression");
        // The context books the workers' scopes under the one that is open here.
        let context = Context::current();
        let rows: Vec<_> = pulses.outer_iter_mut().collect();
        rows.into_par_iter()
            .try_for_each(|pulse| context.run(|| filter.compress(pulse)))?;
    }
    let (_, (_, delay)) = ops::maxmgsqval(&pulses).ok_or("there are no samples")?;
    let profile = session.finish()?;

    println!("the strongest echo is at sample {delay}; it was put at {ECHO_DELAY}\n\n{profile}");
    Ok(())
}
