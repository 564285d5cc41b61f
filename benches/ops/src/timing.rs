//! Timing that is fair on a noisy machine, and the data to time.

use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};
use sigprof::ndarray::{Array1, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::Scalar;

pub fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .expect("threads can be started")
}

/// The median seconds for one call of each contender. They take turns, so that a slow spell of the
/// machine falls on all alike.
pub fn race<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut contenders = contenders.map(|contender| move || turn(&mut *contender));
    medians(
        rounds,
        contenders.each_mut().map(|contender| contender as _),
    )
}

/// The median of each measurement, taken in turn.
pub fn medians<const N: usize>(
    rounds: usize,
    mut measures: [&mut dyn FnMut() -> f64; N],
) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (measure, samples) in measures.iter_mut().zip(&mut samples) {
            samples.push(measure());
        }
    }
    samples.map(|mut samples| *samples.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)
}

/// The seconds for one call, after another has warmed the caches.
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

/// An array that starts on a cache line, as FFTW and VOLK like theirs to.
pub fn aligned<T: Scalar>(len: usize, value: impl FnMut() -> T) -> Array1<T> {
    let array = Array1::from_shape_simple_fn(len + 16, value);
    let start = array.as_ptr().align_offset(64);
    array.slice_move(s![start..start + len])
}

pub fn real() -> f32 {
    fastrand::f32() - 0.5
}

pub fn complex() -> Complex32 {
    Complex32::new(real(), real())
}
