//! Extreme programs, each in a process of its own that may map no more than 1 GiB. Linux only.

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use sigprof_core::{Config, Mode, Row, scope};

const CAP_KIB: u64 = 1 << 20;

static SLOWEST_NS: AtomicU64 = AtomicU64::new(0);

struct Case {
    name: &'static str,
    config: fn() -> Config,
    calls: u64,
    work: fn(u64),
}

const CASES: [Case; 10] = [
    Case {
        name: "recursion 100,000 deep",
        config: Config::new,
        calls: 100_000,
        work: recursion,
    },
    Case {
        name: "2 million names",
        config: Config::new,
        calls: 2_000_000,
        work: names,
    },
    Case {
        name: "the same, max_rows raised",
        config: || Config::new().max_rows(2_000_000),
        calls: 2_000_000,
        work: names,
    },
    Case {
        name: "200,000 names, 10 times each",
        config: Config::new,
        calls: 2_000_000,
        work: repeated_names,
    },
    Case {
        name: "20,000 shapes, 50 times each",
        config: Config::new,
        calls: 1_000_000,
        work: shapes,
    },
    Case {
        name: "1,000 short threads",
        config: Config::new,
        calls: 1000,
        work: threads,
    },
    Case {
        name: "the same, traced",
        config: tracing,
        calls: 1000,
        work: threads,
    },
    Case {
        name: "5 million traced scopes",
        config: tracing,
        calls: 5_000_000,
        work: one_name,
    },
    Case {
        name: "1 million frames",
        config: Config::new,
        calls: 3_000_000,
        work: frames,
    },
    Case {
        name: "10 million frames",
        config: Config::new,
        calls: 30_000_000,
        work: frames,
    },
];

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(case) = CASES
        .iter()
        .find(|case| env::args().any(|arg| arg == case.name))
    {
        return case.run();
    }
    println!(
        "{:<30}{:>10}{:>10}{:>12}{:>10}{:>10}{:>9}{:>15}",
        "", "booked", "dropped", "not traced", "peak", "file", "time", "slowest 32"
    );
    for case in &CASES {
        let status = Command::new("sh")
            .args(["-c", &format!(r#"ulimit -d {CAP_KIB} && exec "$0" "$1""#)])
            .arg(env::current_exe()?)
            .arg(case.name)
            .status()?;
        assert!(status.success(), "{}: {status}", case.name);
    }
    Ok(())
}

impl Case {
    fn run(&self) -> Result<(), Box<dyn Error>> {
        let folder = tempfile::tempdir()?;
        let output = folder.path().join("profile.txt");
        let start = Instant::now();
        let session = (self.config)().output(&output).start()?;
        (self.work)(self.calls);
        let profile = session.finish()?;
        let seconds = start.elapsed().as_secs_f64();
        let peak_mb = number_after("VmHWM:", "/proc/self/status".as_ref())? * 1024 / 1_000_000;

        let booked: u64 = profile.rows().map(Row::calls).sum();
        let dropped = profile.dropped_calls();
        assert_eq!(booked + dropped, self.calls);
        let untraced = number_after("#| # dropped_trace_full:", &output)?;
        let slowest = match SLOWEST_NS.load(Ordering::Relaxed) {
            0 => String::new(),
            nanoseconds => format!("{:.2} ms", nanoseconds as f64 / 1e6),
        };
        let (name, file_kb) = (self.name, fs::metadata(&output)?.len() / 1000);
        println!(
            "{name:<30}{booked:>10}{dropped:>10}{untraced:>12}{peak_mb:>7} MB{file_kb:>7} kB{seconds:>7.2} s{slowest:>15}"
        );
        Ok(())
    }
}

/// 0 if no line of the file starts with `key`.
fn number_after(key: &str, file: &Path) -> Result<u64, Box<dyn Error>> {
    for line in BufReader::new(fs::File::open(file)?).lines() {
        if let Some(rest) = line?.strip_prefix(key) {
            return Ok(rest.trim_end_matches("kB").trim().parse()?);
        }
    }
    Ok(0)
}

fn tracing() -> Config {
    Config::new().mode(Mode::Trace)
}

fn recursion(depth: u64) {
    fn descend(levels: u64) {
        scope!("descend");
        if levels > 1 {
            descend(levels - 1);
        }
    }
    let roomy = thread::Builder::new().stack_size(64 << 20);
    let thread = roomy.spawn(move || descend(depth)).expect("it starts");
    thread.join().expect("it ends");
}

fn names(count: u64) {
    watch(count, |number| {
        scope!(format!("target {number}"));
    });
}

fn repeated_names(count: u64) {
    (0..10).for_each(|_| names(count / 10));
}

fn shapes(count: u64) {
    watch(count, |call| {
        scope!("vmul", shape = ("C,C {}", call % 20_000));
    });
}

/// Notes the longest that any 32 calls in a row kept their thread on a core, which no one call can
/// exceed. A clock on the wall would also count the time that other programs got.
fn watch(count: u64, call: impl Fn(u64)) {
    let mut start = thread_nanoseconds();
    for first in (0..count).step_by(32) {
        (first..count.min(first + 32)).for_each(&call);
        let end = thread_nanoseconds();
        SLOWEST_NS.fetch_max(end - std::mem::replace(&mut start, end), Ordering::Relaxed);
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn thread_nanoseconds() -> u64 {
    // SAFETY: a `timespec` is all integers, and the call only writes to it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
        time
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

#[cfg(not(unix))]
fn thread_nanoseconds() -> u64 {
    0
}

fn threads(count: u64) {
    for _ in 0..count / 50 {
        thread::scope(|batch| {
            for _ in 0..50 {
                batch.spawn(|| one_name(1));
            }
        });
    }
}

fn one_name(count: u64) {
    for _ in 0..count {
        scope!("pulse", ops = 2880);
    }
}

/// Each frame makes three calls, and one in a thousand is late in one or the other.
fn frames(calls: u64) {
    let budget = Duration::from_micros(20);
    for frame in 0..calls / 3 {
        scope!(
            "frame",
            budget = budget,
            detail = move || format!("frame {frame}")
        );
        for (name, late_frame) in [("filter", 0), ("detect", 1000)] {
            scope!(name);
            let start = (frame % 2000 == late_frame).then(Instant::now);
            while start.is_some_and(|start| start.elapsed() < budget * 2) {}
        }
    }
}
