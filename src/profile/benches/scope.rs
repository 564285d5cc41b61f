//! What an empty scope costs, against two bare reads of the clock that it uses.
//!
//! `cargo bench --bench scope` prints the table. With `-- --count N` it only opens N scopes in
//! accumulate mode, for an instruction counter such as callgrind. `--trace` makes that a trace.

mod timing;

use std::env;
use std::error::Error;
use std::hint::black_box;
use std::sync::Barrier;
use std::time::Duration;

use sigprof_core::model::Metric;
use sigprof_core::{CallSite, Config, Context, Counter, Flow, Mode, Row, gauge, scope};

use self::timing::{Cost, compare, print_headings, report};

/// Long enough for the trace writer to catch up, as it does in a program that does real work.
const WRITER_PAUSE: Duration = Duration::from_millis(25);

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let trace = || {
        Config::new()
            .mode(Mode::Trace)
            .output(folder.path().join("trace.txt"))
    };
    if let Some(count) = env::args().skip_while(|arg| arg != "--count").nth(1) {
        let (count, is_traced) = (count.parse()?, env::args().any(|arg| arg == "--trace"));
        let config = if is_traced { trace() } else { Config::new() };
        config.capture(|| at_depth(4, &mut || shaped_scopes(count)))?;
        return Ok(());
    }
    let steady = |work| move || compare(work, Duration::ZERO);

    print_headings();
    report("switched off", compare(shaped_scopes, Duration::ZERO));
    let beside = || std::thread::spawn(steady(shaped_scopes)).join();
    let (cost, _) = Config::new().capture(beside)?;
    report(
        "off, beside another thread's capture",
        cost.or(Err("it panicked"))?,
    );
    for depth in [1, 4, 64, 1000] {
        let (cost, _) = Config::new().capture(|| at_depth(depth, &mut steady(shaped_scopes)))?;
        report(&format!("accumulate, depth {depth}"), cost);
    }
    for (name, work) in [
        (
            "accumulate, depth 4, 16 shapes in turn",
            varied_scopes as fn(u64),
        ),
        ("accumulate, depth 4, name made at run time", named_scopes),
        ("accumulate, depth 4, CallSite", site_scopes),
        ("accumulate, in a program with a budget", scopes_in_budget),
        ("accumulate, with a budget", budgeted_scopes),
        ("Context::run", context_runs),
        ("Flow with one empty stage", flows),
        ("gauge!", gauges),
    ] {
        report(
            name,
            Config::new().capture(|| at_depth(4, &mut steady(work)))?.0,
        );
    }
    for threads in [2, 16] {
        report(
            &format!("accumulate, depth 4, slowest of {threads} threads"),
            on_threads(threads)?,
        );
    }
    for (name, counters) in [
        ("subnormals", &[Counter::Subnormals][..]),
        ("cpu", &[Counter::Cpu]),
        ("faults,switches", &[Counter::Faults, Counter::Switches]),
        (
            "cycles,instructions",
            &[Counter::Cycles, Counter::Instructions],
        ),
    ] {
        let config = Config::new().counters(counters.iter().copied());
        let (cost, profile) = config.capture(|| at_depth(4, &mut steady(shaped_scopes)))?;
        let is_counted = |row: Row<'_>| !name.contains("cycles") || row.get(Metric::Cycles).is_some();
        if profile.rows().any(is_counted) {
            report(&format!("counters {name}"), cost);
        }
    }
    let (cost, _) =
        trace().capture(|| at_depth(4, &mut || compare(shaped_scopes, WRITER_PAUSE)))?;
    report("trace, depth 4", cost);
    let (cost, _) = trace().capture(|| at_depth(4, &mut steady(shaped_scopes)))?;
    report("trace, depth 4, writer falling behind", cost);
    Ok(())
}

#[inline(never)]
fn shaped_scopes(count: u64) {
    let len = black_box(480_u64);
    for _ in 0..count {
        shaped_scope(len);
    }
}

#[inline(never)]
fn varied_scopes(count: u64) {
    (0..count).for_each(|call| shaped_scope(480 + call % 16));
}

#[inline(always)]
fn shaped_scope(len: u64) {
    scope!(
        "vmul",
        shape = ("{},{} {}", 'C', 'C', len),
        ops = 6 * len,
        bytes = 24 * len
    );
}

fn named_scopes(count: u64) {
    for _ in 0..count {
        scope!(black_box("range compression"));
    }
}

fn site_scopes(count: u64) {
    let (site, len) = (
        black_box(CallSite::new("vmul").shape("C,C 480")),
        black_box(480),
    );
    for _ in 0..count {
        let _scope = site.scope().ops(6 * len).bytes(24 * len).enter();
    }
}

fn scopes_in_budget(count: u64) {
    scope!("frame", budget = Duration::from_secs(1));
    shaped_scopes(count);
}

fn budgeted_scopes(count: u64) {
    for dwell in 0..count {
        scope!(
            "frame",
            budget = Duration::from_secs(1),
            detail = move || format!("dwell {dwell}")
        );
    }
}

fn flows(count: u64) {
    (0..count).for_each(|_| Flow::begin("interval").run(|| ()));
}

fn gauges(count: u64) {
    (0..count).for_each(|depth| gauge!("queue", depth));
}

fn context_runs(count: u64) {
    let context = Context::current();
    (0..count).for_each(|_| context.run(|| ()));
}

/// Runs `work` where its scopes will be at this depth.
fn at_depth<T>(depth: usize, work: &mut dyn FnMut() -> T) -> T {
    if depth == 1 {
        return work();
    }
    scope!("enclosing");
    at_depth(depth - 1, work)
}

fn on_threads(threads: usize) -> Result<Cost, Box<dyn Error>> {
    let session = Config::new().start()?;
    let start = Barrier::new(threads);
    let measure = || {
        start.wait();
        at_depth(4, &mut || compare(shaped_scopes, Duration::ZERO))
    };
    let costs: Vec<_> = std::thread::scope(|pool| {
        let workers: Vec<_> = (0..threads).map(|_| pool.spawn(measure)).collect();
        workers
            .into_iter()
            .filter_map(|worker| worker.join().ok())
            .collect()
    });
    session.finish()?;
    Ok(costs
        .into_iter()
        .max_by(|a, b| a.scope.total_cmp(&b.scope))
        .ok_or("no thread ran")?)
}
