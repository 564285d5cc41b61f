//! What an image is formed from, whether read from files or simulated.

use sigprof::ndarray::{Array1, Array2};
use sigprof::num_complex::Complex32;

/// The largest scale, at which forming an image takes about 3 GB.
pub const MAX_SCALE: u32 = 20;

/// The most elements in any matrix: a little more than the largest scale needs.
pub const MAX_POINTS: usize = 1 << 26;

/// Radar returns and the geometry in which they were taken. The names are the benchmark's.
pub struct Dataset {
    pub scale: u32,
    /// The returns: `n` samples of fast time by `mc` of slow time.
    pub raw: Array2<Complex32>,
    /// The fast-time matched filter, `n` long.
    pub ftfilt: Array1<Complex32>,
    /// The `n` wavenumbers.
    pub k: Array1<f64>,
    /// The `mc` compressed aperture positions.
    pub uc: Array1<f64>,
    /// The `m` aperture positions.
    pub u: Array1<f64>,
    /// Their `m` wavenumbers.
    pub ku: Array1<f64>,
}

/// The size of the imaged area, in metres.
#[derive(Clone, Copy)]
pub struct Swath {
    /// The range to its centre.
    pub xc: f64,
    /// Half its depth in range.
    pub x0: f64,
    /// Half its width, which is also half the length of the aperture.
    pub y0: f64,
}

impl Swath {
    pub fn at_scale(scale: u32) -> Self {
        let scale = f64::from(scale);
        Self {
            xc: 1000.0 * scale,
            x0: 40.0 * scale,
            y0: 100.0 * scale,
        }
    }
}
