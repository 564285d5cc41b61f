//! Checks the roofline from both sides: tuned loops should land near their bound, and a strided one
//! far below. It measures the machine, records the loops, and prints the report.

use std::error::Error;
use std::hint::black_box;

use sigprof::ndarray::{Array1, Array2};
use sigprof::num_complex::c32;
use sigprof::report::{Machine, Request};
use sigprof::{Config, ops, scope};

/// Three arrays of this many complex numbers squared are 400 MB, which no cache holds.
const SIDE: usize = 4096;
const IN_CACHE: usize = 8192;

fn main() -> Result<(), Box<dyn Error>> {
    let mut request = Request::default();
    request.options.machine = Some(Machine::measure(|_, _| {}));

    ops::keep_on_this_thread(true);
    let (outcome, profile) = Config::new().capture(loops)?;
    outcome?;
    request.report(profile)?.write(&mut std::io::stdout())?;
    Ok(())
}

fn loops() -> Result<(), ops::Error> {
    let [a, b, mut out] = [1.0, 2.0, 3.0].map(|re| Array2::from_elem((SIDE, SIDE), c32(re, 0.5)));
    let [x, y, mut z] = [1.0, 2.0, 3.0].map(|re| Array1::from_elem(IN_CACHE, c32(re, 0.5)));
    // It works by FFT, and so does far less than the direct sum that it counts.
    let mut long_filter = ops::Fir::new(&Array1::<f32>::ones(256), 1)?;
    for _ in 0..5 {
        ops::vmul(&a, &b, &mut out)?;
        {
            scope!("in place");
            ops::vmul_in_place(&a, &mut out)?;
        }
        for _ in 0..1000 {
            ops::vmul(&x, &y, &mut z)?;
            long_filter.apply(&x, &mut z)?;
        }
    }

    scope!("down the columns", ops = 6 * a.len(), bytes = 24 * a.len());
    for column in 0..SIDE {
        for row in 0..SIDE {
            out[[row, column]] = a[[row, column]] * b[[row, column]];
        }
    }
    black_box(&out);
    Ok(())
}
