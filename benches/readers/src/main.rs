//! Times fmt-profile beside llvm-xray and Python's `json.load`, on files that it makes and removes.
//!
//! `docs/performance.md` has the commands and the results.

mod inputs;
mod measure;
mod memory;

use std::path::Path;

use anyhow::{Result, bail};

use self::inputs::{Events, Program};
use self::measure::{paired_ratio, race};

const MEGABYTE: u64 = 1_000_000;
const ACCOUNT: &[&str] = &["--view", "account"];
const FLAT: &[&str] = &["--view", "flat"];
const TREE: &[&str] = &["--view", "tree"];

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [ours, part] = &*arguments else {
        bail!("usage: bench-readers FMT_PROFILE xray|recursion|scale|json|memory");
    };
    let file = tempfile::NamedTempFile::new()?;
    match &**part {
        "xray" => xray(ours, file.path()),
        "recursion" => recursion(ours, file.path()),
        "scale" => scale(ours, file.path()),
        "json" => json(ours, file.path()),
        "memory" => memory::measure(ours),
        _ => bail!("the parts are xray, recursion, scale, json and memory"),
    }
}

fn xray(ours: &str, log: &Path) -> Result<()> {
    inputs::xray_log(log, 300 * MEGABYTE, Program::Ordinary)?;
    println!("XRay log of 300 MB");
    let contenders = [("llvm-xray-19", &["account"][..]), (ours, ACCOUNT)];
    let [theirs, account] = race(log, 5, contenders)?;
    println!(
        "  {:.1} times as fast, in 1/{:.0} of the memory",
        theirs.seconds / account.seconds,
        theirs.megabytes / account.megabytes
    );
    Ok(())
}

fn recursion(ours: &str, log: &Path) -> Result<()> {
    for (program, share) in [(Program::Ordinary, "some"), (Program::Recursive, "all")] {
        inputs::xray_log(log, 100 * MEGABYTE, program)?;
        println!("XRay log of 100 MB, in which {share} functions recurse");
        let contenders = [(ours, ACCOUNT), (ours, &["--recursive-calls-only"])];
        let change = (paired_ratio(log, 31, contenders)? - 1.0) * 100.0;
        println!("  --recursive-calls-only changes the time by {change:+.1}%");
    }
    Ok(())
}

fn scale(ours: &str, log: &Path) -> Result<()> {
    for megabytes in [300, 3500] {
        inputs::xray_log(log, megabytes * MEGABYTE, Program::Ordinary)?;
        println!("XRay log of {megabytes} MB");
        let costs = race(log, 2, [(ours, ACCOUNT), (ours, FLAT), (ours, TREE)])?;
        let per_gigabyte = costs.map(|cost| cost.seconds * 1000.0 / megabytes as f64);
        println!("  seconds per GB: {per_gigabyte:.2?}");
    }
    Ok(())
}

fn json(ours: &str, trace: &Path) -> Result<()> {
    // It leaves at once, so that freeing the objects is not timed.
    let load = [
        "-c",
        "import json, os, sys; t = json.load(open(sys.argv[1])); os._exit(0)",
    ];
    for (events, kind) in [(Events::Complete, "X"), (Events::BeginAndEnd, "B and E")] {
        inputs::trace_json(trace, 200 * MEGABYTE, events)?;
        println!("Trace JSON of 200 MB, {kind} events");
        let [theirs, tree, flat] =
            race(trace, 3, [("python3", &load), (ours, TREE), (ours, FLAT)])?;
        let ratios = [tree, flat].map(|cost| theirs.seconds / cost.seconds);
        println!("  times as fast: {ratios:.1?}");
    }
    Ok(())
}
