//! The SSAR example against a yardstick: FFTW doing nothing but the image's six transform passes,
//! on contiguous rows.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Each};
use sigprof::{Config, Mode};

use crate::dataset::Dataset;
use crate::folder::{ByteOrder, Folder};
use crate::kernel1::Kernel1;
use crate::peers::FftPeer;
use crate::peers::fftw::Fftw;
use crate::program::{self, SsarFigures, SsarProgram};
use crate::scene;
use crate::timing::{aligned, matrix, median, medians, turn};

fn simulate(scale: u32) -> Result<Dataset> {
    scene::simulate(scale, &scene::reflectors(scale))
}

fn load(data_dir: Option<&Path>) -> Result<Dataset> {
    let order = ByteOrder::Little;
    data_dir.map_or_else(|| simulate(3), |path| Folder { path, order }.read_dataset())
}

/// The seconds for one image, after another has warmed the caches and made the profile's rows.
fn time_image(kernel: &mut Kernel1, data: &Dataset, config: Config) -> f64 {
    let session = config.start().expect("no other session is running");
    kernel.form_image(&data.raw).expect("the shapes match");
    let started = Instant::now();
    kernel.form_image(&data.raw).expect("the shapes match");
    let seconds = started.elapsed().as_secs_f64();
    session.finish().expect("the profile can be written");
    seconds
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
    let mut passes = passes.map(|(shape, count)| {
        let mut plan = Fftw.plan(shape, Each::Row).expect("all can take rows");
        let (from, mut to) = (matrix(shape, aligned::<Complex32>), matrix(shape, aligned));
        move || count * turn(|| plan(&from, &mut to))
    });
    move || passes.iter_mut().map(|pass| pass()).sum()
}

/// Times this checkout's example on each instruction set, and an `older` build of it, as programs.
pub fn compare(data_dir: Option<&Path>, older: Option<PathBuf>) -> Result<()> {
    const ROUNDS: usize = 5;
    let (path, widest) = (program::build()?, ops::instruction_set());
    let narrower = ["avx512", "avx2", "sse2"].into_iter();
    let narrower = narrower.skip_while(|&set| set != widest).skip(1);
    let ours = [widest].into_iter().chain(narrower);
    let programs: Vec<_> = (older.map(|path| (path, None)).into_iter())
        .chain(ours.map(|set| (path.clone(), Some(set))))
        .map(|(path, instruction_set)| SsarProgram {
            path,
            instruction_set,
        })
        .collect();

    let data = load(data_dir)?;
    let mut yardstick = yardstick(&data, &Kernel1::new(&data)?);
    let (mut fftw, mut runs) = (Vec::new(), vec![Vec::new(); programs.len()]);
    for _ in 0..ROUNDS {
        for (program, runs) in programs.iter().zip(&mut runs) {
            fftw.push(yardstick());
            runs.push([program.run(data_dir, "1")?, program.run(data_dir, "2")?]);
        }
    }

    let fftw = median(fftw);
    println!("FFTW's transforms: {:.1} ms\n", 1e3 * fftw);
    println!(
        "| program | ms an image | × FFTW's time | speed-up over the first | \
         speed-up on two threads | set-up, ms | peak, MiB |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    let mut first = None;
    for (program, runs) in programs.iter().zip(runs) {
        let of = |figure: fn(&[SsarFigures; 2]) -> f64| median(runs.iter().map(figure).collect());
        let image = of(|[one, _]| one.image_seconds);
        println!(
            "| {} | {:.1} | {:.2} | {:.2} | {:.2} | {:.0} | {:.1} |",
            program.instruction_set.unwrap_or("older"),
            1e3 * image,
            image / fftw,
            *first.get_or_insert(image) / image,
            image / of(|[_, two]| two.image_seconds),
            1e3 * of(|[one, _]| one.set_up_seconds),
            of(|[one, _]| one.peak_kib) / 1024.0,
        );
    }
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
    let mut modes = [Mode::Accumulate, Mode::Trace, Mode::Off].map(against_off);
    let names = ["accumulate", "trace", "off, which shows the noise"];
    for (name, cost) in names.into_iter().zip(medians(61, &mut modes)) {
        println!("{name}: {cost:+.2}%");
    }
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
        .map(|(kernel, data)| move || time_image(kernel, data, Config::new()));
    let times = medians(7, &mut measures);

    println!("| scale | ms an image | ns a point of n × m |\n|---|---|---|");
    for ((scale, time), points) in SCALES.into_iter().zip(times).zip(points) {
        let (ms, ns) = (1e3 * time, 1e9 * time / points as f64);
        println!("| {scale} | {ms:.1} | {ns:.1} |");
    }
    Ok(())
}
