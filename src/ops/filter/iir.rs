//! An infinite impulse response filter for a stream of frames.

use ndarray::{ArrayRef1, ArrayRef2, Axis};
use num_traits::{Float, Zero};
use sigprof_core::scope;

use crate::error::ShapeCheck;
use crate::scalar::{from_complex, to_complex};
use crate::{Error, Scalar};

/// The samples between two looks for a state that has died away.
const BLOCK: usize = 128;

/// A cascade of second-order sections in direct form II, each
/// `(b0 + b1 / z + b2 / z²) / (1 + a1 / z + a2 / z²)`.
///
/// Frames may have any length. The state carries over from each to the next, until
/// [`reset`](Self::reset). A state that has decayed below the least normal number becomes zero, so
/// silence is filtered as quickly as a signal.
///
/// ```
/// use sigprof::ndarray::array;
/// use sigprof::ops::Iir;
///
/// let mut decay = Iir::new(&array![[1.0, 0.0, 0.0]], &array![[-0.5, 0.0]])?;
/// let mut out = array![0.0, 0.0, 0.0];
/// decay.apply(&array![8.0, 0.0, 0.0], &mut out)?;
/// assert_eq!(out, array![8.0, 4.0, 2.0]);
///
/// decay.reset();
/// decay.apply(&array![0.0, 8.0, 0.0], &mut out)?;
/// assert_eq!(out, array![0.0, 8.0, 4.0]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Iir<T> {
    sections: Vec<Biquad<T>>,
}

#[derive(Clone, Debug)]
struct Biquad<T> {
    b: [T; 3],
    a: [T; 2],
    delays: [T; 2],
}

impl<T: Scalar> Iir<T> {
    /// A filter at rest, with a section for each row `[b0, b1, b2]` of `b` and `[a1, a2]` of `a`.
    ///
    /// # Errors
    /// If `b` and `a` do not have those columns and the same number of rows.
    pub fn new(b: &ArrayRef2<T>, a: &ArrayRef2<T>) -> Result<Self, Error> {
        ShapeCheck::new("Iir", "a list of sections", &[b.nrows()])
            .needs("b", b.shape(), &[b.nrows(), 3])?
            .needs("a", a.shape(), &[b.nrows(), 2])?;
        let sections = b.outer_iter().zip(a.outer_iter()).map(|(b, a)| Biquad {
            b: [b[0], b[1], b[2]],
            a: [a[0], a[1]],
            delays: [T::zero(); 2],
        });
        Ok(Self {
            sections: sections.collect(),
        })
    }

    /// Filters the next frame into `out`.
    ///
    /// # Errors
    /// If the lengths differ.
    pub fn apply(&mut self, input: &ArrayRef1<T>, out: &mut ArrayRef1<T>) -> Result<(), Error> {
        ShapeCheck::new("Iir", "`input`", input.shape()).matches("out", out.shape())?;
        scope!(
            "Iir",
            category = Signal,
            shape = ("{} {} {}", T::LETTER, self.sections.len(), input.len()),
            ops = input.len() * self.sections.len() * (5 * T::MUL_OPS + 4 * T::ADD_OPS),
            bytes = 2 * input.len() * size_of::<T>()
        );
        let blocks = input.axis_chunks_iter(Axis(0), BLOCK);
        for (block, out) in blocks.zip(out.axis_chunks_iter_mut(Axis(0), BLOCK)) {
            for (&sample, out) in block.iter().zip(out) {
                let sections = self.sections.iter_mut();
                *out = sections.fold(sample, |sample, section| section.step(sample));
            }
            self.sections.iter_mut().for_each(Biquad::settle);
        }
        Ok(())
    }

    /// Forgets the stream so far.
    pub fn reset(&mut self) {
        for section in &mut self.sections {
            section.delays = [T::zero(); 2];
        }
    }
}

impl<T: Scalar> Biquad<T> {
    fn step(&mut self, sample: T) -> T {
        let Self {
            b,
            a,
            delays: [last, before],
        } = *self;
        // The term that waits for the previous sample comes last.
        let next = (sample - a[1] * before) - a[0] * last;
        self.delays = [next, last];
        b[0] * next + (b[1] * last + b[2] * before)
    }

    /// Rounding would keep a subnormal state alive for ever, and arithmetic on it is very slow.
    /// Both delays go together, because clearing one alone would be a kick to a resonator. So do
    /// their real and imaginary parts, if the feedback mixes those.
    fn settle(&mut self) {
        let complex = to_complex::<T, T::Real>;
        let is_faint = |part| Float::abs(part) < Float::min_positive_value();
        let mut delays = self.delays.map(complex);
        let re_is_faint = delays.iter().all(|delay| is_faint(delay.re));
        let im_is_faint = delays.iter().all(|delay| is_faint(delay.im));
        if re_is_faint != im_is_faint && self.a.iter().any(|&a| !complex(a).im.is_zero()) {
            return;
        }
        for delay in &mut delays {
            if re_is_faint {
                delay.re.set_zero();
            }
            if im_is_faint {
                delay.im.set_zero();
            }
        }
        self.delays = delays.map(from_complex);
    }
}
