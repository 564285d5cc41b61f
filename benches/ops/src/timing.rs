//! Timing that is fair on a noisy machine, and the data to time.

use std::time::{Duration, Instant};

use sigprof::ndarray::{Array1, Array2, s};

use crate::peers::{Sample, Shape};

const CACHE_LINE: usize = 64;

/// The median seconds for one call of each contender. They take turns, so that a slow spell of the
/// machine falls on all alike.
pub fn race<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut contenders = contenders.map(|contender| move || turn(&mut *contender));
    let times = medians(rounds, &mut contenders);
    std::array::from_fn(|index| times[index])
}

/// The median of each measurement, taken in turn.
pub fn medians(rounds: usize, measures: &mut [impl FnMut() -> f64]) -> Vec<f64> {
    let mut samples = vec![Vec::new(); measures.len()];
    for _ in 0..rounds {
        for (measure, samples) in measures.iter_mut().zip(&mut samples) {
            samples.push(measure());
        }
    }
    samples.into_iter().map(median).collect()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The seconds for one call, after others have warmed the caches.
pub fn turn(mut work: impl FnMut()) -> f64 {
    const LEAST: Duration = Duration::from_millis(1);
    let mut time = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| work());
        start.elapsed()
    };
    let calls = LEAST.div_duration_f64(time(1)).ceil().min(1e5) as u32;
    time(calls).as_secs_f64() / f64::from(calls)
}

/// A random array that starts on a cache line, as the peers like theirs to.
pub fn aligned<T: Sample>(len: usize) -> Array1<T> {
    placed(len, 0)
}

/// A random array that starts so many bytes into a cache line.
pub fn placed<T: Sample>(len: usize, offset: usize) -> Array1<T> {
    let array = Array1::from_shape_simple_fn(len + 2 * CACHE_LINE, T::random);
    let start = array.as_ptr().align_offset(CACHE_LINE) + offset % CACHE_LINE / size_of::<T>();
    array.slice_move(s![start..start + len])
}

pub fn matrix<T>(shape: Shape, elements: impl FnOnce(usize) -> Array1<T>) -> Array2<T> {
    (elements(shape.0 * shape.1).into_shape_with_order(shape)).expect("it is contiguous")
}
