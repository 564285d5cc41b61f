//! What profilers add to programs from Debian, which `.ci/preload` installs.
//!
//! `cargo bench --bench run -- [ROUNDS] [PROGRAM…]` runs each program alone and under each profiler
//! in turn, and gives the median of each round's ratio of wall times, with its quartiles.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, iter};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Each with the words that go before a program's. The first shows the noise.
const PROFILERS: &[(&str, &[&str])] = &[
    ("none", &[]),
    ("sigprof run", &[env!("CARGO_BIN_EXE_sigprof"), "run", "--"]),
];

const PYTHON: &str = "/usr/bin/python3";
const RECEIVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/fm_receiver.py");
const FLOWGRAPH: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/run/programs/flowgraph.py"
);
const OCTAVE: &str =
    "x = complex(rand(1024, 1), 1); a = rand(64); for k = 1:20000, fft(x); a * a; end";

const PROGRAMS: &[(&str, &[&str])] = &[
    ("receiver", &[PYTHON, RECEIVER]),
    ("fir-32", &[PYTHON, FLOWGRAPH, "fir", "100000000", "32"]),
    ("fir-64", &[PYTHON, FLOWGRAPH, "fir", "100000000", "64"]),
    ("fir-128", &[PYTHON, FLOWGRAPH, "fir", "60000000", "128"]),
    ("fft", &[PYTHON, FLOWGRAPH, "fft", "204800000"]),
    ("octave", &["octave-cli", "--no-history", "--eval", OCTAVE]),
    ("aubio", &["aubiopitch", "long.wav"]),
    ("jt9", &["jt9", "--ft8", "-d", "3", "000000_000000.wav"]),
    (
        "sox",
        &[
            "sox", "long.wav", "-n", "sinc", "100-900", "rate", "-v", "192000", "reverb",
        ],
    ),
    ("true", &["true"]),
];

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| it != "--bench"));
    let rounds = arguments
        .iter()
        .find_map(|it| it.parse().ok())
        .unwrap_or(15);
    let is_named = |name: &str| arguments.iter().any(|it| it == name);
    let takes_all = !PROGRAMS.iter().any(|(name, _)| is_named(name));

    let folder = TempDir::new()?;
    for (name, rate, length) in [
        ("long.wav", "44100", "120"),
        ("000000_000000.wav", "12000", "15"),
    ] {
        let noise = ["synth", length, "whitenoise", "vol", "0.1"];
        seconds(
            &[&["sox", "-R", "-n", "-b", "16", "-r", rate, name], &noise],
            folder.path(),
        )?;
    }
    for &(name, program) in PROGRAMS
        .iter()
        .filter(|(name, _)| takes_all || is_named(name))
    {
        compare(name, program, rounds, folder.path())?;
    }
    Ok(())
}

fn compare(name: &str, program: &[&str], rounds: usize, folder: &Path) -> Result<()> {
    let prefixes = Vec::from_iter(iter::once(&[][..]).chain(PROFILERS.iter().map(|it| it.1)));
    let mut times = vec![Vec::new(); prefixes.len()];
    // FFTW's plans are kept from the first run.
    seconds(&[program], folder)?;
    for round in 0..rounds {
        for turn in 0..prefixes.len() {
            let at = (round + turn) % prefixes.len();
            times[at].push(seconds(&[prefixes[at], program], folder)?);
        }
    }
    let [_, alone, _] = quartiles(times[0].iter().copied());
    println!("{name}: {alone:.3} s");
    for ((profiler, _), profiled) in PROFILERS.iter().zip(&times[1..]) {
        let added = iter::zip(profiled, &times[0]).map(|(it, alone)| 100.0 * (it / alone - 1.0));
        let [low, median, high] = quartiles(added);
        let milliseconds = 10.0 * median * alone;
        println!(
            "  {profiler:12} {median:+6.1}%  ({low:+.1} to {high:+.1})  {milliseconds:+.0} ms"
        );
    }
    Ok(())
}

fn quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarters| values[quarters * values.len() / 4])
}

fn seconds(words: &[&[&str]], folder: &Path) -> Result<f64> {
    let words = words.concat();
    let mut command = Command::new(words[0]);
    command
        .args(&words[1..])
        .current_dir(folder)
        .env("HOME", folder);
    let began = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    let status = status.with_context(|| format!("cannot start {}", words[0]))?;
    ensure!(status.success(), "{words:?} ended with {status}");
    Ok(began.elapsed().as_secs_f64())
}
