//! What an empty scope costs in C++, against the same scope in Rust. It needs CMake.
//!
//! The programs take turns, and each figure is the best of all their rounds.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use sigprof_core::{Config, Mode, scope};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Nanoseconds for a scope with a count, and for one with a shape and two counts.
type Costs = [f64; 2];

const TURNS: usize = 15;
const ROUNDS: usize = 20;
const CALLS_PER_ROUND: u32 = 20_000;

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scope");
    build_programs(&folder)?;
    println!("{:<28}{:>18}{:>18}", "", "name, ops", "shape, ops, bytes");
    for (mode, name) in [(Mode::Accumulate, "accum"), (Mode::Off, "off")] {
        let mut best = [[f64::MAX; 2]; 3];
        for _ in 0..TURNS {
            let in_cpp = |linkage| in_cpp(&folder.join(linkage), name);
            let turn = [in_rust(mode)?, in_cpp("static")?, in_cpp("shared")?];
            let pairs = best.as_flattened_mut().iter_mut().zip(turn.as_flattened());
            pairs.for_each(|(best, cost)| *best = best.min(*cost));
        }
        for (language, costs) in ["Rust", "C++, static", "C++, shared"].into_iter().zip(best) {
            let cell = |at: usize| format!("{:.1} ns {:5.2}×", costs[at], costs[at] / best[0][at]);
            println!("{name:<8}{language:<20}{:>18}{:>18}", cell(0), cell(1));
        }
    }
    Ok(())
}

fn build_programs(folder: &Path) -> Result<()> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches");
    let mut configure = Command::new("cmake");
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/..");
    configure.arg("-DCMAKE_BUILD_TYPE=Release");
    configure.arg(format!("-DSIGPROF_CARGO_TARGET_DIR={target}"));
    output_of(configure.arg("-S").arg(source).arg("-B").arg(folder))?;
    output_of(Command::new("cmake").arg("--build").arg(folder)).map(drop)
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn in_cpp(program: &Path, mode: &str) -> Result<Costs> {
    let output = output_of(Command::new(program).env("SIGPROF_MODE", mode))?;
    let (counted, shaped) = output.trim().split_once(' ').ok_or("expected two times")?;
    Ok([counted.parse()?, shaped.parse()?])
}

fn in_rust(mode: Mode) -> Result<Costs> {
    let session = Config::new().mode(mode).start()?;
    scope!("enclosing");
    let counted = best_nanoseconds(|len| {
        scope!("vmul", ops = 6 * len);
    });
    let shaped = best_nanoseconds(|len| {
        scope!(
            "vmul",
            shape = ("C,C {}", len),
            ops = 6 * len,
            bytes = 24 * len
        );
    });
    session.finish()?;
    Ok([counted, shaped])
}

fn best_nanoseconds(scope: impl Fn(u64)) -> f64 {
    let len = black_box(480);
    let round = |_| {
        let start = Instant::now();
        (0..CALLS_PER_ROUND).for_each(|_| scope(len));
        start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS_PER_ROUND)
    };
    (0..ROUNDS).map(round).fold(f64::MAX, f64::min)
}
