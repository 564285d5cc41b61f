//! One empty scope at depth 4 in each profiler, against two bare reads of sigprof's clock.
//!
//! The profilers take turns in every round, so that all meet the same conditions. Only the time of
//! the measured thread counts: writers and end-of-frame work get a pause between turns.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use measureme::{EventId, Profiler};
use sigprof_core::internal::read_twice;
use sigprof_core::{Config, Mode};
use tracing_subscriber::layer::SubscriberExt;

const ROUNDS: usize = 31;
const CALLS: u64 = 20_000;
const PAUSE: Duration = Duration::from_millis(40);

/// Nanoseconds for each `$scope`, inside three of `$enclosing`.
macro_rules! cost {
    ($enclosing:stmt; $scope:stmt) => {{
        $enclosing
        $enclosing
        $enclosing
        nanoseconds_each(|calls| {
            for _ in 0..calls {
                $scope
            }
        })
    }};
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let sigprof_trace = Config::new()
        .mode(Mode::Trace)
        .output(folder.path().join("trace.txt"));
    let measureme = Profiler::new(folder.path().join("measureme")).map_err(|e| e.to_string())?;
    let (layer, _flush_on_drop) = tracing_chrome::ChromeLayerBuilder::new()
        .file(folder.path().join("trace.json"))
        .build();
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))?;

    let _tracy = tracy_client::Client::start();

    let contenders: [(&str, &dyn Fn() -> f64); 10] = [
        ("two clock reads", &|| nanoseconds_each(read_twice)),
        ("sigprof, totals", &|| in_sigprof(Config::new())),
        ("coarse-prof, totals", &in_coarse_prof),
        ("sigprof, trace", &|| in_sigprof(sigprof_trace.clone())),
        ("Tracy, trace", &in_tracy),
        ("puffin, trace", &|| in_puffin(true)),
        ("measureme, trace", &|| in_measureme(&measureme)),
        ("tracing-chrome, trace", &in_tracing),
        ("sigprof, off", &|| {
            in_sigprof(Config::new().mode(Mode::Off))
        }),
        ("puffin, off", &|| in_puffin(false)),
    ];
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| contenders.map(|(_, measure)| measure())));
    let median = |contender: usize| {
        let mut costs = Vec::from_iter(rounds.iter().map(|round| round[contender]));
        costs.sort_by(f64::total_cmp);
        costs[ROUNDS / 2]
    };
    for (contender, (name, _)) in contenders.iter().enumerate() {
        let (cost, ratio) = (median(contender), median(contender) / median(0));
        println!("{name:<24}{cost:>8.1} ns{ratio:>8.2}");
    }
    Ok(())
}

/// The first run warms the profiler's buffers and tables.
fn nanoseconds_each(run: impl Fn(u64)) -> f64 {
    run(CALLS);
    std::thread::sleep(PAUSE);
    let start = Instant::now();
    run(CALLS);
    let elapsed = start.elapsed();
    std::thread::sleep(PAUSE);
    elapsed.as_secs_f64() * 1e9 / CALLS as f64
}

/// Only sigprof is given a shape and counts; the others get a fixed name, their cheapest case.
fn in_sigprof(config: Config) -> f64 {
    use sigprof_core::scope;
    let len = black_box(480_u64);
    let work =
        || cost!(scope!("enclosing"); scope!("vmul", shape = ("C,C {}", len), ops = 6 * len));
    config.capture(work).expect("the folder is writable").0
}

fn in_coarse_prof() -> f64 {
    cost!(coarse_prof::profile!("enclosing"); coarse_prof::profile!("vmul"))
}

fn in_puffin(on: bool) -> f64 {
    puffin::set_scopes_on(on);
    let cost = cost!(puffin::profile_scope!("enclosing"); puffin::profile_scope!("vmul"));
    puffin::GlobalProfiler::lock().new_frame();
    cost
}

/// With no viewer connected, Tracy keeps its events in memory.
fn in_tracy() -> f64 {
    use tracy_client::span;
    cost!(let _enclosing = span!("enclosing"); let _scope = span!("vmul"))
}

fn in_measureme(profiler: &Profiler) -> f64 {
    let name = profiler.alloc_string("vmul");
    let begin = || profiler.start_recording_interval_event(name, EventId::from_label(name), 0);
    cost!(let _enclosing = begin(); let _scope = begin())
}

fn in_tracing() -> f64 {
    use tracing::info_span;
    cost!(let _enclosing = info_span!("enclosing").entered(); let _scope = info_span!("vmul").entered())
}
