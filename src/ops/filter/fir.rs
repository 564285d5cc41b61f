//! A finite impulse response filter for a stream of frames.

use ndarray::{ArrayRef1, Axis, aview1, s};

use super::engine::Engine;
use super::history::History;
use crate::error::ShapeCheck;
use crate::lines::as_matrix;
use crate::{Error, Factor, Scalar, event};

/// The frame length for which the method is planned. Each call then takes the cheaper for its own.
const LONG_FRAME: usize = 1 << 24;

/// A decimating filter for a stream: `out[n] = Σ taps[k] * input[n * decimation - k]`.
///
/// Frames may have any length. The history and the phase of the decimation carry over from each to
/// the next, until [`reset`](Self::reset). Long filters are applied by FFT, as for
/// [`Convolution`](super::Convolution).
///
/// ```
/// use sigprof::ndarray::array;
/// use sigprof::ops::Fir;
///
/// let mut pair_sums = Fir::new(&array![1.0, 1.0], 2)?;
/// let mut out = array![0.0, 0.0];
/// assert_eq!(pair_sums.apply(&array![1.0, 2.0, 3.0], &mut out)?, 2);
/// assert_eq!(out, array![1.0, 5.0]);
/// assert_eq!(pair_sums.apply(&array![4.0, 5.0, 6.0], &mut out)?, 1);
/// assert_eq!(out[0], 9.0);
///
/// pair_sums.reset();
/// pair_sums.apply(&array![4.0, 5.0, 6.0], &mut out)?;
/// assert_eq!(out, array![4.0, 11.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fir<T: Scalar> {
    engine: Engine<T>,
    /// The latest samples, one fewer than the taps.
    history: History<T>,
    /// The index in the next frame of the next output.
    phase: usize,
}

impl<T: Scalar> Fir<T> {
    /// A filter with a history of zeros, which keeps every `decimation`th output.
    ///
    /// The taps may be real where the samples are complex. [`Symmetry`](super::Symmetry) makes
    /// symmetric ones from their first half.
    ///
    /// # Errors
    /// If there are no taps, or `decimation` is 0 or above 2³² - 1.
    pub fn new<K: Factor<T>>(taps: &ArrayRef1<K>, decimation: usize) -> Result<Self, Error> {
        let engine = Engine::new("Fir", as_matrix(taps.view()), decimation, [1, LONG_FRAME])?;
        Ok(Self {
            engine,
            history: History::new(taps.len() - 1),
            phase: 0,
        })
    }

    /// Filters the next frame into the start of `out`, and returns how many outputs that made.
    ///
    /// # Errors
    /// If the length of `out` is not that of `input` divided by the decimation, rounded up.
    pub fn apply(&mut self, input: &ArrayRef1<T>, out: &mut ArrayRef1<T>) -> Result<usize, Error> {
        let (len, kept, decimation) = (input.len(), self.history.len(), self.engine.decimation);
        ShapeCheck::new("Fir", "`input`", input.shape()).needs(
            "out",
            out.shape(),
            &[len.div_ceil(decimation)],
        )?;
        let outputs_before = |index: usize| index.saturating_sub(self.phase).div_ceil(decimation);
        let count = outputs_before(len);
        let (ops, bytes) = (
            count.saturating_mul(self.engine.ops_per_output),
            (len + count) * size_of::<T>(),
        );
        let _scope = event::fir(T::LETTER, kept + 1, len, ops, bytes);

        // Only the outputs that reach back into the history need a joined copy of their inputs.
        // A short frame is joined whole, and so is filtered in one go.
        let joined_len = if len <= 16 * kept {
            len
        } else {
            kept.next_multiple_of(64).min(len)
        };
        let early = outputs_before(joined_len);
        let (head, rest) = out.slice_mut(s![..count]).split_at(Axis(0), early);
        self.history
            .with_joined(input.view(), 0, kept + joined_len, |joined| {
                self.engine.run(
                    as_matrix(aview1(joined)),
                    [0, kept + self.phase],
                    as_matrix(head),
                );
            });
        self.engine.run(
            as_matrix(input.view()),
            [0, self.phase + early * decimation],
            as_matrix(rest),
        );

        self.history.push(input.view());
        self.phase = self.phase + count * decimation - len;
        Ok(count)
    }

    /// Forgets the stream so far.
    pub fn reset(&mut self) {
        self.history.clear();
        self.phase = 0;
    }
}
