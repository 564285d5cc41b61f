//! Counts, with real runs on a busy machine, how often a gate fails on identical code, and how
//! often it catches and names an operation that is slower.
//!
//! `docs/comparing.md` has the command and the results.

mod judges;
mod pipeline;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, bail};

use self::judges::{Outcome, Trial};
use self::pipeline::{PIPELINES, Pipeline, Slowdown};

/// By how many percent one operation is slower, and the gate's limit.
const CASES: [(usize, usize); 4] = [(0, 10), (0, 5), (30, 10), (10, 5)];

/// So many trials run at once for each core, and are each other's load.
const TRIALS_PER_CORE: usize = 2;

/// Has no factor in common with the number of operations, so a few trials reach all channels.
const STRIDE: usize = 7;

struct Scores {
    pairs: usize,
    paired: Outcome,
    from_files: Outcome,
    hyperfine: Option<bool>,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match *Vec::from_iter(arguments.iter().map(String::as_str)) {
        ["--run", name, operation, percent] => {
            let pipeline = PIPELINES.iter().find(|it| it.name == name);
            pipeline.context("no such pipeline")?.run(Slowdown {
                operation: operation.parse()?,
                percent: percent.parse()?,
            })
        }
        [programs, trials, with_hyperfine] => {
            measure(programs.as_ref(), trials.parse()?, with_hyperfine.parse()?)
        }
        _ => bail!("usage: gate FOLDER_OF_PROGRAMS TRIALS TRIALS_WITH_HYPERFINE"),
    }
}

fn measure(programs: &Path, trials: usize, with_hyperfine: usize) -> Result<()> {
    println!(
        "{:35}sigprof compare{:23}3 runs a side  hyperfine\n\
         pipeline        slowdown  limit    fails  names  cannot judge  pairs     fails  names   slower",
        "", ""
    );
    for pipeline in PIPELINES {
        for (percent, limit) in CASES {
            let scores = side_by_side(trials, |number| {
                let operation = number * STRIDE;
                let trial = Trial::new(programs, pipeline, Slowdown { operation, percent }, limit)?;
                let (paired, pairs) = trial.sigprof_compare()?;
                Ok(Scores {
                    pairs,
                    paired,
                    from_files: trial.three_runs_a_side()?,
                    hyperfine: (number < with_hyperfine)
                        .then(|| trial.hyperfine())
                        .transpose()?,
                })
            })?;
            print_line(pipeline, percent, limit, &scores);
        }
    }
    println!(
        "Counts are of {trials} trials, and of {with_hyperfine} for hyperfine. Pairs are medians."
    );
    Ok(())
}

fn side_by_side<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let (next, threads) = (AtomicUsize::new(0), thread::available_parallelism()?.get());
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(numbers.take_while(|&number| number < count).map(&job))
    };
    thread::scope(|scope| {
        let workers = Vec::from_iter((0..threads * TRIALS_PER_CORE).map(|_| scope.spawn(work)));
        (workers
            .into_iter()
            .flat_map(|it| it.join().expect("a trial panicked")))
        .collect()
    })
}

fn print_line(pipeline: Pipeline, percent: usize, limit: usize, scores: &[Scores]) {
    let count = |test: fn(&Scores) -> bool| scores.iter().filter(|it| test(it)).count();
    let mut pairs = Vec::from_iter(scores.iter().map(|it| it.pairs));
    pairs.sort_unstable();
    println!(
        "{:14}  {percent:7}%  {limit:4}%  {:7}  {:5}  {:12}  {:5}  {:8}  {:5}  {:7}",
        pipeline.name,
        count(|it| it.paired.fails()),
        count(|it| it.paired == Outcome::Names),
        count(|it| it.paired == Outcome::CannotJudge),
        pairs.get(pairs.len() / 2).unwrap_or(&0),
        count(|it| it.from_files.fails()),
        count(|it| it.from_files == Outcome::Names),
        count(|it| it.hyperfine == Some(true)),
    );
}
