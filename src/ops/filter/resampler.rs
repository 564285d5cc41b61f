//! A change of sample rate by a ratio of whole numbers.

use ndarray::{Array1, ArrayRef1, ArrayViewMut1, Axis, s};
use sigprof_core::scope;

use super::design::Band;
use super::history::History;
use super::polyphase::{self, Branches, Stream, check_factor};
use crate::error::ShapeCheck;
use crate::scalar::sealed::Precision;
use crate::{Error, Factor, Scalar, event, kaiser, kernel, parallel, scratch};

/// A short period is repeated up to about so many samples, so that the corner turns fill vectors.
const LEAST_PERIOD: usize = 64;

/// Changes the sample rate of a stream by `up / down`, as SciPy's `upfirdn` does.
///
/// It is as if `up - 1` zeros were put after each sample, the result were filtered, and every `down`th
/// output were kept. Only the products that matter are made.
///
/// Frames may have any length. The history and the phase carry over from each to the next, until
/// [`reset`](Self::reset).
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::ops::Resampler;
///
/// // Linear interpolation to twice the rate.
/// let mut double = Resampler::new(&array![0.5, 1.0, 0.5], 2, 1)?;
/// let mut out = Array1::zeros(double.output_len(2));
/// assert_eq!(double.apply(&array![2.0, 4.0], &mut out)?, 4);
/// assert_eq!(out, array![1.0, 2.0, 3.0, 4.0]);
/// double.apply(&array![8.0, 0.0], &mut out)?;
/// assert_eq!(out, array![6.0, 8.0, 4.0, 0.0]);
///
/// double.reset();
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[doc(alias = "upfirdn", alias = "resample_poly")]
#[derive(Clone, Debug)]
pub struct Resampler<T: Scalar> {
    /// One for each of the `up` places from one sample to the next.
    branches: Branches<T>,
    down: usize,
    history: History<T>,
    /// The place of the next output, from the first sample of the next frame.
    place: usize,
}

impl<T: Scalar> Resampler<T> {
    /// A resampler with a history of zeros. The `taps` are for the rate in between, and keep the
    /// signal's level if they add up to `up`. They may be real where the samples are complex.
    ///
    /// # Errors
    /// If there are no taps, or `up` or `down` is not from 1 to 65,536.
    pub fn new<K: Factor<T>>(taps: &ArrayRef1<K>, up: usize, down: usize) -> Result<Self, Error> {
        check_factor("Resampler", "up", up)?;
        check_factor("Resampler", "down", down)?;
        let branches = Branches::new("Resampler", taps, up)?;
        Ok(Self {
            history: History::new(branches.longest() - 1),
            branches,
            down,
            place: 0,
        })
    }

    /// A resampler with the filter of SciPy's `resample_poly`: a Kaiser window of β = 5, cut off at
    /// half of the lower rate. It delays the signal by 10 samples at that rate, unless the rates are
    /// equal.
    ///
    /// # Errors
    /// If `up` or `down` is not from 1 to 65,536, once the ratio is in its lowest terms.
    ///
    /// ```
    /// use sigprof::ndarray::Array1;
    /// use sigprof::ops::Resampler;
    ///
    /// let mut resampler = Resampler::<f32>::with_ratio(48_000, 44_100)?;
    /// let mut out = Array1::zeros(resampler.output_len(441));
    /// assert_eq!(resampler.apply(&Array1::ones(441), &mut out)?, 480);
    /// assert!((out[100] - 1.0).abs() < 1e-3);
    /// # Ok::<(), sigprof::ops::Error>(())
    /// ```
    pub fn with_ratio(up: usize, down: usize) -> Result<Self, Error> {
        let common = num_integer::gcd(up, down).max(1);
        let (up, down) = (up / common, down / common);
        check_factor("Resampler", "up", up)?;
        check_factor("Resampler", "down", down)?;
        let taps = match up.max(down) {
            1 => Array1::ones(1),
            most => Band::Low(0.5 / most as f64).taps(&kaiser::<f64>(20 * most + 1, 5.0)?)?,
        };
        Self::new(
            &taps.mapv(|tap| T::Real::rounded(tap * up as f64)),
            up,
            down,
        )
    }

    /// The length that `out` must have for a frame of `len` samples: `len * up / down`, rounded up.
    pub fn output_len(&self, len: usize) -> usize {
        len.saturating_mul(self.branches.count())
            .div_ceil(self.down)
    }

    /// Resamples the next frame into the start of `out`, and returns how many outputs that made. They
    /// fill `out`, or all but its last element.
    ///
    /// # Errors
    /// If `out` does not have the [`output_len`](Self::output_len) for `input`.
    pub fn apply(&mut self, input: &ArrayRef1<T>, out: &mut ArrayRef1<T>) -> Result<usize, Error> {
        let (len, up, down) = (input.len(), self.branches.count(), self.down);
        let needed = [self.output_len(len)];
        ShapeCheck::new("Resampler", "`input`", input.shape()).needs(
            "out",
            out.shape(),
            &needed,
        )?;
        let count = (len * up).saturating_sub(self.place).div_ceil(down);
        let (ops, bytes) = (self.ops(count), (len + count) * size_of::<T>());
        scope!(
            "Resampler",
            category = Signal,
            shape = (
                "{} {}/{} {} {}",
                T::LETTER,
                up,
                down,
                self.branches.len,
                len
            ),
            ops = ops,
            bytes = bytes
        );

        let stream = Stream {
            history: &self.history,
            frame: input.view(),
        };
        let repeats = 1 << (LEAST_PERIOD / up.max(down)).clamp(1, 8).ilog2();
        let block = repeats * up * polyphase::block_columns::<T>(repeats * up.max(down));
        parallel::for_each_chunk(
            out.slice_mut(s![..count]),
            block,
            ops + bytes,
            |first, out| {
                self.run_block(stream, repeats, self.place + first * down, out);
            },
        );
        self.history.push(input.view());
        self.place = self.place + count * down - len * up;
        Ok(count)
    }

    /// Forgets the stream so far.
    pub fn reset(&mut self) {
        self.history.clear();
        self.place = 0;
    }

    /// The operations counted for so many outputs, each with the mean taps of a branch.
    fn ops(&self, outputs: usize) -> usize {
        (outputs * self.branches.ops_per_tap).saturating_mul(self.branches.len)
            / self.branches.count()
    }

    /// Makes the outputs from the one at `place` on. A period is `repeats` times `up` of them.
    fn run_block(
        &self,
        stream: Stream<'_, T>,
        repeats: usize,
        place: usize,
        mut out: ArrayViewMut1<'_, T>,
    ) {
        let (up, kept, frame_len) = (
            self.branches.count(),
            self.history.len(),
            stream.frame.len(),
        );
        let (outputs, inputs) = (repeats * up, repeats * self.down);
        let columns = polyphase::whole_vectors::<T>(out.len().div_ceil(outputs));
        let (start, place) = (place / up, place % up);

        // Even the last output of a period may need the sample after that period's.
        let reach = (kept + inputs) / inputs;
        stream.with_dealt(start, inputs, columns + reach, |dealt| {
            scratch::with_matrix([outputs.min(out.len()), columns], |mut sums| {
                let bytes = (columns * inputs + out.len()) * size_of::<T>();
                let scope = event::fir(T::LETTER, kept + 1, frame_len, self.ops(out.len()), bytes);
                for (index, sums) in sums.outer_iter_mut().enumerate() {
                    let (place, sums) = (
                        place + index * self.down,
                        sums.into_slice().expect("it is a row"),
                    );
                    self.branches
                        .sum(place % up, dealt, kept + place / up, 1, sums);
                }
                drop(scope);

                let _scope =
                    event::store(T::LETTER, &[frame_len], 0, 2 * out.len() * size_of::<T>());
                let (periods, step) = (out.len() / sums.nrows(), out.strides()[0]);
                let (whole, mut rest) = out.view_mut().split_at(Axis(0), periods * sums.nrows());
                if let len @ 1.. = rest.len() {
                    rest.assign(&sums.slice(s![..len, periods]));
                }
                let in_order = sums.slice(s![.., ..periods]).reversed_axes();
                match step {
                    1 => kernel::copy(
                        in_order,
                        whole
                            .into_shape_with_order(in_order.dim())
                            .expect("it is contiguous"),
                    ),
                    _ => whole
                        .into_iter()
                        .zip(in_order)
                        .for_each(|(out, &sum)| *out = sum),
                }
            });
        });
    }
}
