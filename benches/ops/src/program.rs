//! Runs a build of the SSAR example, and reads what it says of its own speed.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Enough that the first image, which also maps the buffers, adds little to the mean.
const IMAGES: &str = "30";

/// An `ssar` program, and the instruction set to ask it for.
pub struct SsarProgram {
    pub path: PathBuf,
    pub instruction_set: Option<&'static str>,
}

/// The figures of one run.
#[derive(Clone, Copy)]
pub struct SsarFigures {
    pub image_seconds: f64,
    pub set_up_seconds: f64,
    pub peak_kib: f64,
}

/// Builds the example of this checkout.
pub fn build() -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--example", "ssar"])
        .args(["--target-dir", "target"])
        .current_dir(&root)
        .status()?;
    ensure!(status.success(), "the example did not build");
    Ok(root.join("target/release/examples/ssar"))
}

impl SsarProgram {
    /// Runs it under GNU time, which adds the peak memory as a last line.
    pub fn run(&self, data_dir: Option<&Path>, threads: &str) -> Result<SsarFigures> {
        let folder = tempfile::tempdir()?;
        let output = Command::new("time")
            .args(["-f", "%M"])
            .arg(&self.path)
            .args(data_dir)
            .args(["-l", IMAGES, "--threads", threads, "-o"])
            .arg(folder.path().join("image.view"))
            .arg("--profile-output")
            .arg(folder.path().join("raw.txt"))
            .env("SIGPROF_SIMD", self.instruction_set.unwrap_or_default())
            .output()
            .context("cannot run GNU time, which is Debian's package `time`")?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let figures = parse(&messages).filter(|_| output.status.success());
        figures.with_context(|| format!("{} said:\n{messages}", self.path.display()))
    }
}

fn parse(messages: &str) -> Option<SsarFigures> {
    let seconds_before = |words: &str| {
        let time = messages.split_once(words)?.0.rsplit(' ').next()?;
        let units = [("µs", 1e-6), ("ms", 1e-3), ("s", 1.0)];
        (units.into_iter())
            .find_map(|(unit, size)| Some(time.strip_suffix(unit)?.parse::<f64>().ok()? * size))
    };
    Some(SsarFigures {
        image_seconds: seconds_before(" an image")?,
        set_up_seconds: seconds_before(" of set-up")?,
        peak_kib: messages.lines().last()?.parse().ok()?,
    })
}
