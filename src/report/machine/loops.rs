//! Loops that nothing but the machine holds back, on the widest vectors that it has.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdFloatElement, dispatch};

/// Enough independent chains to fill the pipelines, and few enough to stay in 16 registers.
const CHAINS: usize = 12;
const STEPS: usize = 4096;

/// A cache line of data. The bandwidth loops add integers, which no value can slow down.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct CacheLine(pub [u64; 8]);

pub const LINE_BYTES: usize = size_of::<CacheLine>();

/// A way of going through memory. Neither writes a line that it has not read: the processor would
/// read that too, and move more bytes than are counted.
#[derive(Clone, Copy)]
pub enum Traffic {
    /// As in `dot`.
    Read,
    /// As in `vmul_in_place`.
    Update,
}

impl Traffic {
    pub const ALL: [Self; 2] = [Self::Read, Self::Update];

    /// Goes `passes` times over as much of `lines` as makes each pass move that many bytes.
    /// Returns the bytes read and written.
    pub fn run(self, lines: &mut [CacheLine], passes: usize) -> usize {
        dispatch!(Level::new(), _simd => self.repeat(lines, passes))
    }

    #[inline(always)]
    fn repeat(self, lines: &mut [CacheLine], passes: usize) -> usize {
        let mut moved = 0;
        for _ in 0..passes {
            moved += self.pass(black_box(&mut *lines));
        }
        moved * LINE_BYTES
    }

    #[inline(always)]
    fn pass(self, lines: &mut [CacheLine]) -> usize {
        match self {
            Self::Read => {
                let (a, b) = lines.split_at(lines.len() / 2);
                let mut sums = [CacheLine([0; 8]); 2];
                for (a, b) in a.iter().zip(b) {
                    sums = [sums[0].plus(a), sums[1].plus(b)];
                }
                black_box(sums);
                2 * a.len()
            }
            Self::Update => {
                let third = lines.len() / 3;
                let (out, input) = lines.split_at_mut(third);
                for (out, input) in out.iter_mut().zip(&*input) {
                    *out = out.plus(input);
                }
                3 * third
            }
        }
    }
}

impl CacheLine {
    #[inline(always)]
    fn plus(mut self, other: &Self) -> Self {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word = word.wrapping_add(other);
        }
        self
    }
}

/// Multiplies and adds in registers. Returns how many operations that was.
pub fn arithmetic<T: SimdFloatElement + From<f32>>() -> usize {
    dispatch!(Level::new(), simd => multiply_add::<_, T>(simd))
}

#[inline(always)]
fn multiply_add<S: Simd, T: SimdFloatElement + From<f32>>(simd: S) -> usize {
    let unknown = |value: f32| black_box(T::Native::<S>::splat(simd, value.into()));
    let (factor, term) = (unknown(0.5), unknown(1.0));
    let mut chains = black_box([term; CHAINS]);
    for _ in 0..STEPS {
        for chain in &mut chains {
            *chain = chain.mul_add(factor, term);
        }
    }
    black_box(chains);
    2 * STEPS * CHAINS * T::Native::<S>::LEN
}
