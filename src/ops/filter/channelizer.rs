//! A bank of filters that divides a stream into channels of equal width.

use ndarray::{ArrayRef1, ArrayRef2, ArrayViewMut2, s};
use num_complex::Complex;
use sigprof_core::scope;

use super::history::History;
use super::polyphase::{self, Branches, Stream, check_factor};
use crate::error::ShapeCheck;
use crate::fft::Batch;
use crate::{Direction, Each, Error, Factor, Real, event, parallel, scratch};

/// Divides a complex stream into `M` channels, each with an `M`th of its sample rate.
///
/// Channel `k` is the stream shifted down by `k / M` cycles a sample, filtered, and decimated by `M`:
/// `out[k, n] = Σ taps[l] * input[n M - l] * exp(2πi k l / M)`. So the channels are in the order of an
/// FFT's bins. All of them together cost one such filter, and an FFT for every `M` samples.
///
/// Frames may have any length. The history and the phase carry over from each to the next, until
/// [`reset`](Self::reset).
///
/// ```
/// use sigprof::ndarray::{Array1, Array2};
/// use sigprof::num_complex::Complex32;
/// use sigprof::ops::{self, Channelizer};
///
/// let taps = ops::lowpass(&ops::kaiser::<f32>(8 * 12, 7.0)?, 0.5 / 8.0)?;
/// let mut bank = Channelizer::new(&taps, 8)?;
///
/// let mut tone = Array1::<Complex32>::zeros(256);
/// ops::chirp(3.0 / 8.0, 3.0 / 8.0, &mut tone)?;
/// let mut channels = Array2::zeros(bank.output_shape(tone.len()));
/// assert_eq!(bank.apply(&tone, &mut channels)?, 32);
/// assert!((channels[[3, 20]].norm() - 1.0).abs() < 1e-3 && channels[[4, 20]].norm() < 1e-3);
///
/// bank.reset();
/// # Ok::<(), ops::Error>(())
/// ```
#[doc(alias = "pfb", alias = "firpfbch")]
#[derive(Clone, Debug)]
pub struct Channelizer<T: Real> {
    /// One for each channel.
    branches: Branches<Complex<T>>,
    transform: Batch<T>,
    history: History<Complex<T>>,
    /// The index in the next frame of the newest sample of the next output.
    phase: usize,
}

impl<T: Real> Channelizer<T> {
    /// A channelizer with a history of zeros. The `taps`, real or complex, are usually a
    /// [`lowpass`](crate::lowpass) that is cut off at `0.5 / channels`, with 8 to 16 for each channel.
    ///
    /// # Errors
    /// If there are no taps, or `channels` is not from 1 to 65,536.
    pub fn new<K: Factor<Complex<T>>>(taps: &ArrayRef1<K>, channels: usize) -> Result<Self, Error> {
        check_factor("Channelizer", "channels", channels)?;
        let columns = polyphase::block_columns::<Complex<T>>(channels);
        Ok(Self {
            branches: Branches::new("Channelizer", taps, channels)?,
            transform: Batch::new([columns, channels], Direction::Inverse),
            history: History::new(taps.len() - 1),
            phase: 0,
        })
    }

    /// The shape that `out` must have for a frame of `len` samples: a row for each channel, and
    /// `len / channels` columns, rounded up.
    pub fn output_shape(&self, len: usize) -> (usize, usize) {
        (self.branches.count(), len.div_ceil(self.branches.count()))
    }

    /// Divides the next frame into the first columns of `out`, and returns how many that made. They
    /// are all its columns, or all but the last.
    ///
    /// # Errors
    /// If `out` does not have the [`output_shape`](Self::output_shape) for `input`.
    pub fn apply(
        &mut self,
        input: &ArrayRef1<Complex<T>>,
        out: &mut ArrayRef2<Complex<T>>,
    ) -> Result<usize, Error> {
        let (len, needed @ [channels, _]) = (input.len(), self.output_shape(input.len()).into());
        ShapeCheck::new("Channelizer", "`input`", input.shape()).needs(
            "out",
            out.shape(),
            &needed,
        )?;
        let count = len.saturating_sub(self.phase).div_ceil(channels);
        let ops = count * (self.branches.len * self.branches.ops_per_tap + self.transform.ops);
        let bytes = (len + count * channels) * size_of::<Complex<T>>();
        scope!(
            "Channelizer",
            category = Signal,
            shape = (
                "{} {} {} {}",
                T::COMPLEX_LETTER,
                channels,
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
        let block = polyphase::block_columns::<Complex<T>>(channels);
        let instants = out.slice_mut(s![.., ..count]).reversed_axes();
        parallel::for_each_chunk(instants, block, ops + bytes, |first, instants| {
            self.run_block(stream, self.phase + first * channels, instants);
        });
        self.history.push(input.view());
        self.phase = self.phase + count * channels - len;
        Ok(count)
    }

    /// Forgets the stream so far.
    pub fn reset(&mut self) {
        self.history.clear();
        self.phase = 0;
    }

    /// Makes a row of channels for each instant. `start` is the oldest sample that the first uses.
    fn run_block(
        &self,
        stream: Stream<'_, Complex<T>>,
        start: usize,
        instants: ArrayViewMut2<'_, Complex<T>>,
    ) {
        let ((count, channels), newest) = (instants.dim(), self.history.len());
        let (columns, frame_len) = (
            polyphase::whole_vectors::<Complex<T>>(count),
            stream.frame.len(),
        );
        let (letter, bytes) = (
            T::COMPLEX_LETTER,
            2 * instants.len() * size_of::<Complex<T>>(),
        );

        stream.with_dealt(start, channels, columns + newest / channels, |dealt| {
            scratch::with_matrix([channels, columns], |mut sums| {
                let ops = count * self.branches.len * self.branches.ops_per_tap;
                let scope = event::fir(letter, self.branches.longest(), frame_len, ops, bytes);
                for (branch, sums) in sums.outer_iter_mut().enumerate() {
                    let sums = sums.into_slice().expect("it is a row");
                    self.branches
                        .sum(branch, dealt, newest.saturating_sub(branch), channels, sums);
                }
                drop(scope);

                let (shape, ops) = (
                    self.output_shape(frame_len).into(),
                    count * self.transform.ops,
                );
                let _scope = event::fftm(
                    Each::Column,
                    Direction::Inverse,
                    [letter; 2],
                    shape,
                    ops,
                    bytes,
                );
                self.transform
                    .run(Some(sums.slice(s![.., ..count]).reversed_axes()), instants);
            });
        });
    }
}
