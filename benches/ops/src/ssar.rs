//! The SSAR example against a yardstick: FFTW doing nothing but the image's six transform passes,
//! on contiguous rows.

use std::cell::RefCell;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use sigprof::ops::Each;
use sigprof::{Config, Mode};

use crate::dataset::Dataset;
use crate::fftw::Plan;
use crate::folder::{ByteOrder, Folder};
use crate::kernel1::Kernel1;
use crate::scene;
use crate::timing::{medians, pool, turn};

fn simulate(scale: u32) -> Result<Dataset> {
    scene::simulate(scale, &scene::reflectors(scale))
}

/// The seconds for one image, in a session of its own.
fn time_image(kernel: &mut Kernel1, data: &Dataset, config: Config) -> f64 {
    let _session = config.start().expect("no other session is running");
    turn(|| kernel.form_image(&data.raw).expect("the shapes match"))
}

/// Measures the six passes. Each runs on warm data, which favours FFTW.
fn yardstick(data: &Dataset, kernel: &Kernel1) -> impl FnMut() -> f64 + use<> {
    let ((n, mc), (m, nx)) = (data.raw.dim(), kernel.image().dim());
    let passes = [
        ((mc, n), 1.0),
        ((n, mc), 1.0),
        ((n, m), 2.0),
        ((nx, m), 1.0),
        ((m, nx), 1.0),
    ];
    let mut passes = passes.map(|(shape, count)| (Plan::new(shape, Each::Row), count));
    move || {
        passes
            .iter_mut()
            .map(|(plan, count)| *count * turn(|| _ = plan.run()))
            .sum()
    }
}

pub fn compare(data_dir: Option<&Path>) -> Result<()> {
    let data = match data_dir {
        Some(path) => Folder {
            path,
            order: ByteOrder::Little,
        }
        .read_dataset()?,
        None => simulate(3)?,
    };
    let started = Instant::now();
    let kernel = Kernel1::new(&data)?;
    println!("set-up: {:.3} s", started.elapsed().as_secs_f64());

    let mut yardstick = yardstick(&data, &kernel);
    let (kernel, two_threads, folder) = (RefCell::new(kernel), pool(2), tempfile::tempdir()?);
    let config = |mode| {
        Config::new()
            .mode(mode)
            .output(folder.path().join("raw.txt"))
    };
    let image = |mode| time_image(&mut kernel.borrow_mut(), &data, config(mode));
    let [yardstick, one, two] = medians(
        41,
        [&mut yardstick, &mut || image(Mode::Accumulate), &mut || {
            let kernel = &mut *kernel.borrow_mut();
            two_threads.install(|| time_image(kernel, &data, config(Mode::Accumulate)))
        }],
    );
    println!("yardstick: {:.2} ms", 1e3 * yardstick);
    println!(
        "one thread: {:.2} ms, {:.2} × the yardstick",
        1e3 * one,
        one / yardstick
    );
    println!(
        "two threads: {:.2} ms, {:.2} × as fast as one",
        1e3 * two,
        one / two
    );

    // The cost is far below the machine's drift, so each sample is a ratio of neighbours.
    let against_off = |mode| {
        move || {
            let (before, with, after) = (image(Mode::Off), image(mode), image(Mode::Off));
            100.0 * (2.0 * with / (before + after) - 1.0)
        }
    };
    let [mut off, mut accumulate, mut trace] =
        [Mode::Off, Mode::Accumulate, Mode::Trace].map(against_off);
    let [off, accumulate, trace] = medians(101, [&mut off, &mut accumulate, &mut trace]);
    println!(
        "cost of profiling: accumulate {accumulate:+.2}%, trace {trace:+.2}% (off against off: {off:+.2}%)"
    );
    Ok(())
}

pub fn scales() -> Result<()> {
    println!("| scale | ms an image | ns a point of n × m | × the yardstick |\n|---|---|---|---|");
    for scale in [2, 3, 6, 10] {
        let data = simulate(scale)?;
        let mut kernel = Kernel1::new(&data)?;
        let mut yardstick = yardstick(&data, &kernel);
        let mut image = || time_image(&mut kernel, &data, Config::new().mode(Mode::Accumulate));
        let [yardstick, time] = medians(5, [&mut yardstick, &mut image]);
        let points = (data.k.len() * data.u.len()) as f64;
        println!(
            "| {scale} | {:.1} | {:.1} | {:.2} |",
            1e3 * time,
            1e9 * time / points,
            time / yardstick
        );
    }
    Ok(())
}
