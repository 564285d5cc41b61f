//! Measures the peak memory of reports on inputs that are large in one way each.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use crate::measure::race;

const CALLS: u64 = 2_000_000;
const CALLS_A_FRAME: u64 = 100;
const HEADER: &str = "# format: sigprof 1\n# clocks_per_sec: 1000000000";

pub fn measure(ours: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let trace = folder.path().join("trace.txt");
    let format = |name| ["--format", name];
    let flat = (ours, &["--view", "flat"][..]);

    println!("Text trace of {CALLS} calls, with a detail for each frame");
    write(&trace, |out| text_trace(out, true))?;
    let (html, chrome, events) = (format("html"), format("chrome"), ["--view", "events"]);
    let costs = race(&trace, 1, [(ours, &html), (ours, &events), (ours, &chrome)])?;
    let each = costs.map(|cost| cost.megabytes * 1e6 / CALLS as f64);
    println!("  bytes a call: {each:.0?}");
    let (slowest, detail) = (["--slowest", "1"], ["--detail", "^dwell 36$"]);
    let [slowest, detail] = [slowest, detail].map(|it| [it, events].concat());
    race(&trace, 1, [flat, (ours, &slowest), (ours, &detail)])?;

    println!("The same, with no details");
    write(&trace, |out| text_trace(out, false))?;
    race(&trace, 1, [flat, (ours, &["--by", "detail"])])?;

    let headers = ["--by", "detail", "--filter", "^Source$"];
    for files in [150, 1500] {
        println!("{files} clang traces");
        let build = write_each(folder.path(), files, clang_trace)?;
        race(build.path(), 1, [(ours, &headers)])?;
    }
    for ranks in [1000, 3000] {
        println!("{ranks} ranks with 10 rows of their own");
        let job = write_each(folder.path(), ranks, |out, n| {
            rank(out, n, 10 * n..10 * n + 10)
        })?;
        let baseline = job.path().to_string_lossy();
        race(job.path(), 1, [(ours, &["--baseline", &baseline])])?;
    }
    println!("5000 ranks with the same 2000 rows");
    let job = write_each(folder.path(), 5000, |out, n| rank(out, n, 0..2000))?;
    race(job.path(), 1, [(ours, &["--view", "tree"]), (ours, &html)])?;
    Ok(())
}

fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    fill(&mut out)?;
    out.flush()
}

/// A new folder of so many files.
fn write_each(
    parent: &Path,
    files: u64,
    fill: impl Fn(&mut dyn Write, u64) -> io::Result<()>,
) -> io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir_in(parent)?;
    for number in 0..files {
        write(&folder.path().join(number.to_string()), |out| {
            fill(out, number)
        })?;
    }
    Ok(folder)
}

fn text_trace(out: &mut dyn Write, has_details: bool) -> io::Result<()> {
    let columns = "index : tag : ticks : open id : op count : thread : parent : row : detail";
    writeln!(out, "{HEADER}\n# mode: pm_trace\n# {columns}")?;
    writeln!(
        out,
        "# row: 1 : 0 : frame : -\n# row: 2 : 1 : vmul : C,C 480"
    )?;
    let mut index = 0;
    let mut line = |tag: &str, open_id: u64, parent: u64, row: u64, detail: &str| {
        index += 1;
        let ticks = index * 500;
        writeln!(
            out,
            "{index} : {tag} : {ticks} : {open_id} : 0 : 1 : {parent} : {row} : {detail}"
        )
        .map(|()| index)
    };
    for dwell in 0..CALLS / CALLS_A_FRAME {
        let detail = if has_details {
            &format!("dwell {dwell}")
        } else {
            "-"
        };
        let frame = line("frame", 0, 0, 1, detail)?;
        for _ in 1..CALLS_A_FRAME {
            let call = line("frame:vmul", 0, frame, 2, "-")?;
            line("frame:vmul", call, frame, 2, "-")?;
        }
        line("frame", frame, 0, 1, "-")?;
    }
    writeln!(out, "# end")
}

/// Every file has the same 100 headers, and 2,000 instantiations of its own.
fn clang_trace(out: &mut dyn Write, file: u64) -> io::Result<()> {
    write!(
        out,
        r#"{{"traceEvents":[{{"ph":"X","name":"Frontend","ts":0,"dur":30000}}"#
    )?;
    for event in 0..2100 {
        let (name, detail) = match event {
            ..100 => ("Source", format!("include/header{event}.hpp")),
            _ => (
                "InstantiateClass",
                format!("std::array<unit{file}::Sample, {event}>"),
            ),
        };
        let (ts, args) = (event * 10 + 1, format!(r#"{{"detail":"{detail}"}}"#));
        write!(
            out,
            r#",{{"ph":"X","name":"{name}","ts":{ts},"dur":5,"args":{args}}}"#
        )?;
    }
    write!(out, "]}}")
}

fn rank(out: &mut dyn Write, rank: u64, rows: std::ops::Range<u64>) -> io::Result<()> {
    writeln!(out, "{HEADER}\n# mode: pm_accum\n# rank: {rank}")?;
    for row in rows {
        writeln!(out, "stage {row} : {} : 1 : 0 : 0", 1000 + row + rank)?;
    }
    writeln!(out, "# end")
}
