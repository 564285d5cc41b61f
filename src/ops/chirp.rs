//! A linear sweep in frequency.

use std::f64::consts::TAU;

use ndarray::ArrayRef1;
use num_complex::Complex;

use crate::elementwise::SLOW;
use crate::scalar::{from_complex, rounded};
use crate::{Error, Scalar, event, parallel};

/// The samples between two parts of a chirp that threads may share.
const BLOCK: usize = 256;

/// Fills `out` with a linear chirp: `out[n] = exp(2πi n (start + (end - start) n / 2N))`, or the real
/// part of that, for `N` samples.
///
/// The frequencies are in cycles a sample: the frequency divided by the sample rate. The sweep would
/// reach `end` at sample `N`, as with SciPy's `chirp(n, start, N, end)`. Phases are worked out in
/// `f64` whatever the samples are.
///
/// # Errors
/// If a frequency is not finite.
///
/// ```
/// use sigprof::ndarray::Array1;
/// use sigprof::num_complex::Complex32;
///
/// // A pulse that sweeps 80% of the band, centred on 0.
/// let mut pulse = Array1::<Complex32>::zeros(500);
/// sigprof::ops::chirp(-0.4, 0.4, &mut pulse)?;
/// assert!((pulse[251] - pulse[249]).norm() < 1e-6);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[doc(alias = "lfm")]
pub fn chirp<T: Scalar>(start: f64, end: f64, out: &mut ArrayRef1<T>) -> Result<(), Error> {
    if !(end - start).is_finite() {
        let reason = format!("the frequencies are {start} and {end}, but must be finite");
        return Err(Error::parameter("chirp", reason));
    }
    let len = out.len();
    let _scope = event::chirp(T::LETTER, out.shape(), 4 * len, len * size_of::<T>());
    let slope = 0.5 * (end - start) / len as f64;
    parallel::for_each_chunk(out.view_mut(), BLOCK, len * SLOW, |first, out| {
        for (n, sample) in (first..).zip(out) {
            let turns = n as f64 * (start + slope * n as f64);
            *sample = from_complex(rounded(Complex::cis(TAU * turns.fract())));
        }
    });
    Ok(())
}
