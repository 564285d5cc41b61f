//! Gauges, whose mean is over time whichever file they come from.

use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Context, Mode, gauge, scope};

use crate::support::{Folder, json, run, without_totals};

/// Over 1,000 µs, a queue holds 100 from 400 to 401 µs. One thread fills it, and another empties it.
fn record(mode: Mode, name: &str) -> String {
    let (folder, clock) = (Folder::new(), FakeClock::default());
    let work = || {
        scope!("run");
        gauge!("queue", 0);
        clock.advance(400_000);
        gauge!("queue", 100);
        clock.advance(1000);
        let context = Context::current();
        std::thread::scope(|threads| _ = threads.spawn(|| context.run(|| gauge!("queue", 0))));
        clock.advance(599_000);
    };
    let config = Config::new().mode(mode).output(folder.path(name));
    config.fake_clock(&clock).capture(work).unwrap();
    std::fs::read_to_string(folder.path(name)).unwrap()
}

fn figures(file: &str, picking: &[&str]) -> [f64; 4] {
    let rows = json(file, &[&["--view", "gauges"], picking].concat()).rows();
    ["least", "mean", "most", "last"]
        .map(|key| (rows[0][key].as_f64().unwrap() * 1e6).round() / 1e6)
}

#[test]
fn a_value_counts_for_as_long_as_it_stood() {
    assert_eq!(
        figures(&record(Mode::Accumulate, "raw.txt"), &[]),
        [0.0, 0.1, 100.0, 0.0]
    );
    for trace in ["trace.txt", "trace.json"].map(|name| record(Mode::Trace, name)) {
        assert_eq!(
            figures(&without_totals(&trace), &[]),
            [0.0, 0.1, 100.0, 0.0]
        );
        assert_eq!(
            figures(&trace, &["--from", "391us", "--to", "411us"]),
            [0.0, 5.0, 100.0, 0.0]
        );
        assert_eq!(
            figures(&trace, &["--from", "400.2us", "--to", "400.4us"]),
            [100.0; 4]
        );
    }
}

#[test]
fn the_counters_of_other_tools_are_gauges() {
    let trace = r#"[{"name":"ingest","ph":"X","ts":50,"dur":400},
        {"args":{"depth":2},"name":"fifo","ph":"C","ts":50},
        {"name":"fifo","ph":"C","ts":350,"args":{"depth":10}},
        {"name":"heap","ph":"C","ts":60,"args":{"bytes":4096,"count":3,"unit":"B"}}]"#;
    let expected = [
        "fifo 4.0 10.0",
        "heap bytes 4096.0 4096.0",
        "heap count 3.0 3.0",
    ];
    for file in [trace, run(trace, &["--format", "chrome"]).text()] {
        assert_eq!(
            json(file, &["--view", "gauges"]).table("name mean last"),
            expected
        );
    }
}
