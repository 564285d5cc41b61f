//! Sampling beside `perf record` and samply, if that can run: what each adds to a program,
//! how far a function's share is from perf's, and whether memory grows.
//!
//! `cargo bench --bench sampling -- [ROUNDS] [PROGRAM…]`

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, iter};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

const SIGPROF: [&str; 3] = [env!("CARGO_BIN_EXE_sigprof"), "run", "--"];

/// It leaves out the kernel, whose functions we lack.
const PERF: [&str; 6] = ["perf", "record", "-q", "-ecpu-clock:u", "-operf.data", "--"];

/// Each has its usual rate.
const PROFILERS: [(&str, &[&str]); 5] = [
    ("alone", &[]),
    ("alone again", &[]),
    ("sigprof run", &SIGPROF),
    ("perf record", &PERF),
    ("samply", &["samply", "record", "--save-only", "--"]),
];

const SOX: &str = "sox -R -n -n synth 100 whitenoise vol 0.1 sinc 100-900 rate -v 192000 reverb";
const NUMPY: &str = "import numpy as n\nx = n.arange(2048.0)\n\
    for _ in range(15000): n.sort(n.exp(n.sin(x))), n.fft.fft(x), n.log(x + 1)";

/// Prints the process's peak memory as two threads go on working.
const MEMORY: &str = "import json, resource, threading, time, zlib\n\
    def work(end):\n while time.time() < end: zlib.compress(json.dumps([*range(9999)]).encode())\n\
    for seconds in 1, 10, 30:\n\
    \x20end = time.time() + seconds\n\
    \x20other = threading.Thread(target=work, args=[end]); other.start(); work(end); other.join()\n\
    \x20print(f'  after {seconds} s more:', resource.getrusage(0).ru_maxrss, 'KiB')";

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| it != "--bench"));
    let (numbers, names): (Vec<_>, Vec<_>) =
        arguments.iter().partition(|it| it.parse::<usize>().is_ok());
    let rounds = numbers.first().map_or(Ok(9), |it| it.parse())?;
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|it| *it == name);
    let folder = TempDir::new()?;
    let programs = [
        ("sox", Vec::from_iter(SOX.split(' '))),
        ("numpy", vec!["/usr/bin/python3", "-c", NUMPY]),
    ];
    for (name, program) in programs.iter().filter(|(name, _)| is_wanted(name)) {
        println!("{name}:");
        compare(program, rounds, folder.path())?;
    }
    if is_wanted("memory") {
        let program = ["/usr/bin/python3", "-c", MEMORY];
        print!("memory:\n{}", output(&[&SIGPROF, &program], folder.path())?);
    }
    Ok(())
}

fn compare(program: &[&str], rounds: usize, folder: &Path) -> Result<()> {
    let mut profilers = Vec::from(PROFILERS);
    profilers.retain(|(_, words)| {
        let trial = output(&[words, &["true"]], folder);
        trial.inspect_err(|error| println!("  {error:#}")).is_ok()
    });
    let (mut times, mut distances) = (vec![Vec::new(); profilers.len()], Vec::new());
    let mut sums = [Shares::new(), Shares::new()];
    for round in 0..rounds {
        for turn in 0..profilers.len() {
            let (at, began) = ((round + turn) % profilers.len(), Instant::now());
            output(&[profilers[at].1, program], folder)?;
            times[at].push(began.elapsed().as_secs_f64());
        }
        // Both sample one process, since the shares themselves differ from run to run.
        output(&[&PERF, &SIGPROF, program], folder)?;
        let shares = [our_shares(folder)?, perfs_shares(folder)?];
        distances.push(greatest_distance(&shares).0);
        for (sum, shares) in iter::zip(&mut sums, shares) {
            (shares.into_iter()).for_each(|(key, it)| *sum.entry(key).or_default() += it);
        }
    }
    println!("  alone        {} s", spread(times[0].clone()));
    for ((name, _), profiled) in iter::zip(profilers, &times).skip(1) {
        let added = iter::zip(profiled, &times[0]).map(|(it, alone)| 100.0 * (it / alone - 1.0));
        println!("  {name:12} {} % more", spread(added.collect()));
    }
    let (each, (all, which)) = (spread(distances), greatest_distance(&sums));
    println!("  points between a share and perf's, at most: {each} in a run, {all:.2} in all");
    println!("  which is for {which}");
    Ok(())
}

/// The samples of each library, and function in it. Code with no name has the empty one.
type Shares = BTreeMap<(String, String), f64>;

/// perf sees no inlined function.
fn our_shares(folder: &Path) -> Result<Shares> {
    let (profile, mut shares) = (sigprof_report::load(folder.join("raw.txt"))?, Shares::new());
    let of_rows = profile.rows().map(|row| row.totals().samples());
    for (site, hits) in of_rows
        .chain([&profile.samples_outside])
        .flat_map(|it| it.sites())
    {
        let outer = [&site.inlined_into, &site.function]
            .into_iter()
            .find(|it| !it.is_empty());
        let key = (site.library_name().into(), outer.map_or("", |it| it).into());
        *shares.entry(key).or_default() += hits.time.as_secs_f64();
    }
    Ok(shares)
}

fn perfs_shares(folder: &Path) -> Result<Shares> {
    let mut shares = Shares::new();
    for line in output(
        &[&["perf", "script", "-iperf.data", "-Fcomm,ip,sym,dso"]],
        folder,
    )?
    .lines()
    {
        let (thread, rest) = line.trim().split_once(' ').context("no thread")?;
        if thread == "sigprof" {
            continue;
        }
        let (_, rest) = rest.trim().split_once(' ').context("no address")?;
        let (function, path) = rest.rsplit_once(" (").context("no library")?;
        let library = path
            .trim_end_matches(')')
            .rsplit('/')
            .next()
            .unwrap_or(path);
        let function = function.split('@').next().filter(|&it| it != "[unknown]");
        *shares
            .entry((library.into(), function.unwrap_or("").into()))
            .or_default() += 1.0;
    }
    Ok(shares)
}

/// In percentage points, with the function that it is of.
fn greatest_distance(both: &[Shares; 2]) -> (f64, String) {
    let sums = both.each_ref().map(|it| it.values().sum::<f64>());
    let share = |side: usize, key| 100.0 * both[side].get(key).unwrap_or(&0.0) / sums[side];
    let keys = both.iter().flat_map(Shares::keys);
    let distances = keys.map(|key| ((share(0, key) - share(1, key)).abs(), format!("{key:?}")));
    distances
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
}

/// The median, the least and the most.
fn spread(mut values: Vec<f64>) -> String {
    values.sort_by(f64::total_cmp);
    let [least, median, most] = [0, values.len() / 2, values.len() - 1].map(|at| values[at]);
    format!("{median:.2} ({least:.2} to {most:.2})")
}

fn output(words: &[&[&str]], folder: &Path) -> Result<String> {
    let words = words.concat();
    let mut command = Command::new(words[0]);
    let command = command
        .args(&words[1..])
        .current_dir(folder)
        .env("HOME", folder);
    let output = command
        .output()
        .with_context(|| format!("cannot start {}", words[0]))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{} failed: {}",
        words[0],
        errors.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
