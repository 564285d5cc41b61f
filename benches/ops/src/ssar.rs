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

fn load(data_dir: Option<&Path>) -> Result<Dataset> {
    let order = ByteOrder::Little;
    data_dir.map_or_else(|| simulate(3), |path| Folder { path, order }.read_dataset())
}

/// The seconds for the first image of a session, so making its rows is part of the cost.
fn time_image(kernel: &mut Kernel1, data: &Dataset, config: Config) -> f64 {
    let session = config.start().expect("no other session is running");
    let started = Instant::now();
    kernel.form_image(&data.raw).expect("the shapes match");
    let seconds = started.elapsed().as_secs_f64();
    session.finish().expect("the profile can be written");
    seconds
}

/// The seconds for one image with profiling on, after another has warmed the caches.
fn time_warm_image(kernel: &mut Kernel1, data: &Dataset) -> f64 {
    kernel.form_image(&data.raw).expect("the shapes match");
    time_image(kernel, data, Config::new().mode(Mode::Accumulate))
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
    let data = load(data_dir)?;
    let started = Instant::now();
    let kernel = Kernel1::new(&data)?;
    println!("set-up: {:.3} s", started.elapsed().as_secs_f64());

    let mut yardstick = yardstick(&data, &kernel);
    let (kernel, two_threads) = (RefCell::new(kernel), pool(2));
    let mut one = || time_warm_image(&mut kernel.borrow_mut(), &data);
    let mut two = || {
        let kernel = &mut *kernel.borrow_mut();
        two_threads.install(|| time_warm_image(kernel, &data))
    };
    let [yardstick, one, two] = medians(41, [&mut yardstick, &mut one, &mut two]).map(|s| 1e3 * s);
    let (ratio, speed_up) = (one / yardstick, one / two);
    println!("yardstick: {yardstick:.1} ms");
    println!("one thread: {one:.1} ms, {ratio:.2} × the yardstick");
    println!("two threads: {two:.1} ms, {speed_up:.2} × as fast as one");
    Ok(())
}

pub fn profiling_cost(data_dir: Option<&Path>) -> Result<()> {
    let (data, folder) = (load(data_dir)?, tempfile::tempdir()?);
    let (kernel, output) = (
        RefCell::new(Kernel1::new(&data)?),
        folder.path().join("raw.txt"),
    );
    let image = |mode| {
        let config = Config::new().mode(mode).output(&output);
        time_image(&mut kernel.borrow_mut(), &data, config)
    };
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
    println!("accumulate: {accumulate:+.2}%");
    println!("trace: {trace:+.2}%");
    println!("off, which shows the noise: {off:+.2}%");
    Ok(())
}

pub fn scales() -> Result<()> {
    const SCALES: [u32; 4] = [2, 3, 6, 10];
    let mut images = Vec::new();
    for scale in SCALES {
        let data = simulate(scale)?;
        images.push((Kernel1::new(&data)?, data));
    }
    let images: &mut [_; SCALES.len()] = images.as_mut_slice().try_into()?;
    let points = images
        .each_ref()
        .map(|(_, data)| data.k.len() * data.u.len());
    let mut measures = images
        .each_mut()
        .map(|(kernel, data)| move || time_warm_image(kernel, data));
    let times = medians(7, measures.each_mut().map(|measure| measure as _));

    println!("| scale | ms an image | ns a point of n × m |\n|---|---|---|");
    for ((scale, time), points) in SCALES.into_iter().zip(times).zip(points) {
        let (ms, ns) = (1e3 * time, 1e9 * time / points as f64);
        println!("| {scale} | {ms:.1} | {ns:.1} |");
    }
    Ok(())
}
