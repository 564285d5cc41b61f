//! What the pool's help does to the latency of a receiver's operations, which a thread of the
//! receiver's own calls now and then.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use sigprof::ndarray::Array1;
use sigprof::num_complex::{Complex, Complex32};
use sigprof::ops::{self, Error, Fir};

use crate::timing::{aligned, medians};

const LENGTHS: [usize; 6] = [20_480, 81_920, 163_840, 327_680, 1_310_720, 5_242_880];
const TAPS: usize = 32;

/// The pause before each call. It is long enough for the pool to fall asleep.
const PAUSE: Duration = Duration::from_micros(500);
const ROUNDS: usize = 151;

pub fn compare() -> Result<()> {
    let other_cores = thread::available_parallelism()?.get() - 1;
    let lengths = LENGTHS.map(|len| len.to_string()).join(" | ");
    println!("Median time with the pool, over that with `keep_on_this_thread`:\n");
    println!(
        "| operation | other cores | {lengths} |\n|---|---|{}",
        "--:|".repeat(LENGTHS.len())
    );
    for (cores, spinners) in [("asleep", 0), ("busy", other_cores)] {
        let ratios = while_spinning(spinners, || LENGTHS.map(ratios));
        for (index, name) in ["convert", "modulate", "Fir"].into_iter().enumerate() {
            let cells = ratios.map(|ratios| format!("{:.2}", ratios[index]));
            println!("| `{name}` | {cores} | {} |", cells.join(" | "));
        }
    }
    Ok(())
}

fn while_spinning<R>(threads: usize, work: impl FnOnce() -> R) -> R {
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    black_box(Instant::now());
                }
            });
        }
        let result = work();
        is_over.store(true, Relaxed);
        result
    })
}

fn ratios(len: usize) -> [f64; 3] {
    let words = Array1::from_elem(len, Complex::new(1_i16, -1));
    let (input, mut out) = (aligned::<Complex32>(len), aligned(len));
    let mut fir = Fir::new(&aligned::<f32>(TAPS), 1).expect("there are taps");
    [
        ratio(|| ops::convert(0.5, &words, &mut out)),
        ratio(|| ops::modulate(&input, 0.1, 0.0, &mut out).map(drop)),
        ratio(|| fir.apply(&input, &mut out).map(drop)),
    ]
}

fn ratio(operation: impl FnMut() -> Result<(), Error>) -> f64 {
    let operation = &RefCell::new(operation);
    let mut ways = [false, true].map(|keep| {
        move || {
            ops::keep_on_this_thread(keep);
            thread::sleep(PAUSE);
            let start = Instant::now();
            operation.borrow_mut()().expect("the lengths match");
            start.elapsed().as_secs_f64()
        }
    });
    let times = medians(ROUNDS, &mut ways);
    times[0] / times[1]
}
