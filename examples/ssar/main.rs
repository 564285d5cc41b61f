//! Forms a synthetic aperture radar image, as kernel 1 of the HPEC Challenge's SSAR benchmark
//! does, and shows where the time went. `kernel1.rs` is the signal processing.

mod dataset;
mod folder;
mod geometry;
mod image;
mod kernel1;
mod output;
mod scene;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

// Unlike the standard one, it does not panic on a closed pipe.
use anstream::eprintln;
use anyhow::{Result, ensure};
use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator, ProgressStyle};
use sigprof::ndarray::ArrayRef2;
use sigprof::{Config, Mode};

use crate::dataset::MAX_SCALE;
use crate::folder::{ByteOrder, Folder};
use crate::kernel1::Kernel1;

/// Form a radar image (SSAR kernel 1) and show where the time went.
#[derive(Parser)]
#[command(name = "ssar", after_help = PROFILE_HELP)]
struct Options {
    /// A folder of benchmark data. Without one, a scene is simulated
    data_dir: Option<PathBuf>,

    /// The size of the simulated scene
    #[arg(
        long,
        value_name = "N",
        default_value_t = 3,
        conflicts_with = "data_dir"
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SCALE)))]
    scale: u32,

    /// How many times to form the image
    #[arg(short, long, default_value = "1")]
    loops: NonZeroU32,

    /// Where to write the image: a picture if it ends in .png, or else bare f32
    #[arg(short, long, value_name = "IMAGE", default_value = "image.png")]
    output: PathBuf,

    /// Read and write big-endian numbers
    #[arg(long)]
    swap: bool,

    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const PROFILE_HELP: &str = "\
Profiling:
      --profile-mode <MODE>    accum, trace, log or off [default: accum]
      --profile-output <FILE>  Where to write the raw profile [default: raw.txt]
  VSIPL++'s --vsip-profile-mode and --vsip-profile-output work too.

Examples:
  ssar --scale 6 -l 10
  ssar data3 -o image.view --threads 1";

fn main() -> ExitCode {
    match start() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ssar: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn start() -> Result<()> {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    let config = Config::new().mode(Mode::Accumulate).output("raw.txt");
    let config = config.with_env()?.with_args(&mut args)?;
    let options = Options::parse_from(args);
    rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.map_or(0, usize::from))
        .build_global()?;
    run(&options, config)
}

fn run(options: &Options, config: Config) -> Result<()> {
    let order = if options.swap {
        ByteOrder::Big
    } else {
        ByteOrder::Little
    };
    let folder = options
        .data_dir
        .as_deref()
        .map(|path| Folder { path, order });
    let is_profiling = config.is_on();
    check_outputs(
        &options.output,
        config.output_path().filter(|_| is_profiling),
        folder,
    )?;

    let loops = options.loops.get();
    let bar = progress_bar(loops)?;
    let data = match folder {
        Some(folder) => {
            bar.set_message("reading");
            folder.read_dataset()?
        }
        None => {
            bar.set_message("simulating");
            scene::simulate(options.scale, &scene::reflectors(options.scale))?
        }
    };
    bar.set_message("setting up");
    let started = Instant::now();
    let mut kernel = Kernel1::new(&data)?;
    let set_up = started.elapsed();

    bar.set_message("forming images");
    bar.reset_eta();
    let session = config.start()?;
    let started = Instant::now();
    for _ in (0..loops).progress_with(bar) {
        kernel.form_image(&data.raw)?;
    }
    let each = started.elapsed() / loops;
    let profile = session.finish();

    // The tables make room for the picture and the reference image.
    let image = &kernel.image().to_owned();
    drop(kernel);
    image::write(&options.output, image, order)?;
    let (rows, columns) = image.dim();
    let output = options.output.display();
    eprintln!(
        "{output}: {rows} x {columns} pixels, {each:.1?} an image after {set_up:.1?} of set-up"
    );
    if let Some(folder) = folder {
        report_accuracy(folder, image);
    }
    let profile = profile?;
    if is_profiling {
        eprintln!("\n{profile}");
    }
    Ok(())
}

/// It is drawn only on a terminal, and leaves nothing behind.
fn progress_bar(images: u32) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg:14} {wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::new(images.into()).with_style(style);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}

/// A bad reference is only a warning, because the image does not depend on it.
fn report_accuracy(folder: Folder<'_>, image: &ArrayRef2<f32>) {
    match folder.read_reference(image.dim()) {
        Ok(Some(reference)) => {
            let error = image::error_db(image, &reference);
            eprintln!("error against {}: {error:.1} dB", folder::REFERENCE);
        }
        Ok(None) => {}
        Err(error) => eprintln!("ssar: warning: {error:#}"),
    }
}

/// Refuses, before any work is done, outputs that would fail or would replace something needed.
fn check_outputs(image: &Path, profile: Option<&Path>, folder: Option<Folder<'_>>) -> Result<()> {
    for input in folder.iter().flat_map(Folder::inputs) {
        for output in profile.into_iter().chain([image]) {
            ensure!(
                !output::are_same(output, &input),
                "{}: is an input, so it cannot be an output",
                output.display()
            );
        }
    }
    ensure!(
        !profile.is_some_and(|profile| output::are_same(profile, image)),
        "{}: cannot hold both the image and the profile",
        image.display()
    );
    image::check_writable(image)
}
