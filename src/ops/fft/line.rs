//! Transforms one contiguous line, by whichever method suits its length.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::Direction;
use super::convolved::{Bluestein, Rader};
use crate::kernel::{Folding, Line, LineFft, Lookahead, Unary};
use crate::{Real, scratch};

/// Below this length, rustfft's scalar butterflies take less time than a method of several passes
/// takes to begin.
const LEAST_LONG_LEN: usize = 48;

/// Roughly the cycles that it takes to begin a transform.
const CALL_CYCLES: usize = 60;

pub struct LinePlan<T> {
    method: Method<T>,
    /// Roughly the cycles for a line.
    pub cycles: usize,
}

#[expect(
    clippy::large_enum_variant,
    reason = "the usual method has no time for a further pointer"
)]
enum Method<T> {
    Folded(Folded<T>),
    Rader(Box<Rader<T>>),
    Bluestein(Box<Bluestein<T>>),
    Rustfft(Arc<dyn rustfft::Fft<T>>),
}

impl<T: Real> LinePlan<T> {
    /// It is slow to compile, so call it through `T::plan_line`.
    pub fn new(len: usize, direction: Direction) -> Self {
        let folded = Layout::best::<T>(len);
        let is_quick = folded.is_some_and(|layout| layout.folding.has_a_row_for_each_lane());
        let by_rustfft = |cycles_per_point: usize| Self {
            method: Method::Rustfft(T::plan_rustfft(len, direction)),
            cycles: CALL_CYCLES + cycles_per_point * len,
        };
        if suits_rustfft_on_avx::<T>(len) {
            return by_rustfft(3);
        } else if len < LEAST_LONG_LEN && !is_quick {
            return by_rustfft(8);
        }
        let padded = Bluestein::<T>::layout(len);
        let (method, cycles) = match (folded, Rader::<T>::layout(len)) {
            (Some(layout), _) if layout.cycles <= padded.cycles => (
                Method::Folded(Folded::new(layout, direction)),
                layout.cycles,
            ),
            (_, Some(layout)) if layout.cycles <= padded.cycles => (
                Method::Rader(Box::new(Rader::new(layout, direction))),
                layout.cycles,
            ),
            _ => (
                Method::Bluestein(Box::new(Bluestein::new(len, padded, direction))),
                padded.cycles,
            ),
        };
        Self {
            method,
            cycles: CALL_CYCLES + cycles,
        }
    }

    /// Sets `out` to `scale` times the transform of `input`, or of `out` itself if there is none.
    #[inline]
    pub fn run(
        &self,
        input: Option<&[Complex<T>]>,
        out: &mut [Complex<T>],
        scale: T,
        ahead: &mut Lookahead,
    ) {
        match &self.method {
            Method::Folded(folded) => folded.run(input, out, scale, ahead),
            Method::Rader(rader) => rader.run(input, out, scale),
            Method::Bluestein(bluestein) => bluestein.run(input, out, scale),
            Method::Rustfft(fft) => run_rustfft(&**fft, input, out, scale),
        }
    }

    /// Whether [`run`](Self::run) can take several lines end to end, which is quicker.
    pub fn takes_joined_lines(&self) -> bool {
        match &self.method {
            Method::Folded(folded) => folded.plan.is_short(),
            Method::Rustfft(_) => true,
            _ => false,
        }
    }

    /// Roughly the cycles of those parts of a transform that advance a lookahead.
    pub fn prefetching_cycles(&self) -> usize {
        match &self.method {
            Method::Folded(folded) => folded.plan.prefetching_cycles(),
            _ => 0,
        }
    }
}

/// Whether rustfft uses AVX for this precision, and that is among the instruction sets in use.
pub fn has_avx_rustfft<T: Real>() -> bool {
    size_of::<T>() == size_of::<f32>() && T::kernels().lanes() >= 8
}

/// A short line that fills vectors of eight lanes badly suits rustfft's, which hold four points.
fn suits_rustfft_on_avx<T: Real>(len: usize) -> bool {
    let mut rest = len >> len.trailing_zeros().min(usize::BITS - 1);
    while rest > 1 && rest.is_multiple_of(3) {
        rest /= 3;
    }
    has_avx_rustfft::<T>()
        && len < 512
        && (len < 64 || !len.is_power_of_two())
        && [1, 5, 7, 11].contains(&rest)
}

fn run_rustfft<T: Real>(
    fft: &dyn rustfft::Fft<T>,
    input: Option<&[Complex<T>]>,
    out: &mut [Complex<T>],
    scale: T,
) {
    match input {
        Some(input) => scratch::with(fft.get_immutable_scratch_len(), |spare| {
            fft.process_immutable_with_scratch(input, out, spare)
        }),
        None => scratch::with(fft.get_inplace_scratch_len(), |spare| {
            fft.process_with_scratch(out, spare)
        }),
    }
    if scale != T::one() {
        T::kernels().unary(Unary::Scale(scale), None, cast_slice_mut(out));
    }
}

/// A folding, with the kernels whose vectors it is for.
#[derive(Clone, Copy)]
pub struct Layout {
    /// An index into the usable kernels.
    kernels: usize,
    folding: Folding,
    /// Roughly the cycles of the method that it is for.
    pub cycles: usize,
}

impl Layout {
    /// The cheapest for `len` points. Narrower vectors than the widest fit more lengths.
    pub fn best<T: Real>(len: usize) -> Option<Self> {
        let layouts = T::usable_kernels()
            .iter()
            .enumerate()
            .flat_map(|(index, kernels)| {
                Folding::all(len, kernels.lanes()).map(move |folding| Self {
                    kernels: index,
                    folding,
                    cycles: folding.cycles(),
                })
            });
        layouts.min_by_key(|layout| layout.cycles)
    }

    pub fn len(&self) -> usize {
        self.folding.len()
    }
}

/// A transform that is spread over the SIMD lanes.
pub struct Folded<T> {
    kernels: usize,
    plan: LineFft<T>,
}

impl<T: Real> Folded<T> {
    pub fn new(layout: Layout, direction: Direction) -> Self {
        Self {
            kernels: layout.kernels,
            plan: LineFft::new(layout.folding, direction),
        }
    }

    #[inline]
    pub fn run(
        &self,
        input: Option<&[Complex<T>]>,
        out: &mut [Complex<T>],
        scale: T,
        ahead: &mut Lookahead,
    ) {
        let (input, out) = (input.map(cast_slice), cast_slice_mut(out));
        let mut run = |spare: &mut [T]| {
            let mut line = Line {
                input,
                out,
                scale,
                spare,
                ahead,
            };
            T::usable_kernels()[self.kernels].transform_line(&self.plan, &mut line);
        };
        match self.plan.spare_len() {
            0 => run(&mut []),
            len => scratch::with(len, run),
        }
    }
}
