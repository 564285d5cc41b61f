//! Traces with flows, waits, gauges and work that was handed to a pool.

use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Context, Flow, Mode, gauge, scope};

use crate::support::{Folder, json, run};
use crate::viewers::events_of;

/// What [`record`] wrote when these records were new.
const TEXT: &str = include_str!("fixtures/format1-flows.txt");
const CHROME: &str = include_str!("fixtures/format1-flows.json");

/// Two flows of two stages, the first of which hands out a task.
fn record(file: &str) -> String {
    let (folder, clock) = (Folder::new(), FakeClock::default());
    let pass = |microseconds: u64| clock.advance(microseconds * 1000);
    let (tasks, inbox) = std::sync::mpsc::channel::<Context>();
    let (done, is_done) = std::sync::mpsc::channel();
    let work = || {
        for dwell in 1..=2_u32 {
            let flow = Flow::begin("interval").detail(move || format!("dwell {dwell}"));
            pass(5);
            flow.run(|| {
                scope!("front", bytes = 64_u64, items = 8_u64);
                tasks.send(Context::current()).unwrap();
                is_done.recv().unwrap();
            });
            gauge!("queue", dwell);
            {
                scope!("idle", category = Wait);
                pass(300);
            }
            flow.run(|| {
                pass(3);
                scope!("back");
                pass(u64::from(dwell) * 20);
            });
        }
        drop(tasks);
    };
    std::thread::scope(|threads| {
        let pool = move || {
            for context in inbox {
                context.run(|| {
                    pass(2);
                    scope!("chunk");
                    pass(10);
                });
                done.send(()).unwrap();
            }
        };
        let thread = std::thread::Builder::new().name("pool".into());
        thread.spawn_scoped(threads, pool).unwrap();
        let config = Config::new().mode(Mode::Trace).output(folder.path(file));
        config.fake_clock(&clock).capture(work).unwrap();
    });
    std::fs::read_to_string(folder.path(file)).unwrap()
}

/// The fixtures, what `--format chrome` makes of them, and what the recorder writes today.
fn traces() -> Vec<String> {
    let converted = [TEXT, CHROME].map(|it| run(it, &["--format", "chrome"]).text().into());
    let mut traces = [[TEXT.into(), CHROME.into()], converted].concat();
    if cfg!(feature = "nested-event-names") {
        traces.extend(["trace.txt", "trace.json"].map(record));
    }
    traces
}

fn without_totals(trace: &str) -> &str {
    let totals = trace.find("\n#| ").or(trace.find("\n],\"sigprofTotals"));
    &trace[..=totals.unwrap()]
}

#[test]
fn a_flow_is_a_call_and_a_visit_is_none() {
    for trace in traces() {
        let report = json(&trace, &["--view", "account"]);
        assert_eq!(
            report.silent().table("name count max_s"),
            [
                "interval 2 360",
                "back 2 40",
                "front 2 12",
                "chunk 2 10",
                "idle 2 300"
            ]
        );
        let events = json(&trace, &["--view", "events"]).table("name detail start_s items is_wait");
        assert_eq!(events[..2], ["front  5 8 false", "idle  17 0 true"]);
        assert_eq!(
            events[8..],
            ["interval dwell 1 0 0 false", "interval dwell 2 340 0 false"]
        );
    }
}

#[test]
fn neither_a_wait_nor_the_idle_time_of_a_pool_is_a_gap() {
    for trace in traces() {
        assert_eq!(
            json(trace, &["--view", "gaps"]).table("duration_s inside after before"),
            [
                "5 null interval interval",
                "3 interval null back",
                "3 interval null back",
                "2 front null chunk"
            ]
        );
    }
}

#[test]
fn chrome_output_has_arrows_counters_waits_and_counts() {
    for trace in traces() {
        let describe = |phases, keys: &[&str]| {
            Vec::from_iter(events_of(&trace, phases).iter().map(|event| {
                let values = keys.iter().filter_map(|key| event.pointer(key));
                Vec::from_iter(values.map(|it| it.to_string().replace('"', ""))).join(" ")
            }))
        };
        assert_eq!(
            describe("besf", &["/ph", "/id", "/ts"]),
            [
                "b 1 0.0",
                "e 1 340.0",
                "s 1 5.0",
                "f 1 317.0",
                "b 2 340.0",
                "e 2 700.0",
                "s 2 345.0",
                "f 2 657.0"
            ]
        );
        assert_eq!(
            describe("C", &["/name", "/args/value"]),
            ["queue 1.0", "queue 2.0"]
        );
        let slices = describe("X", &["/name", "/cat", "/args/bytes", "/args/items"]);
        for slice in ["front 64 8", "idle wait", "front (part) visit"] {
            assert_eq!(
                slices.iter().filter(|it| *it == slice).count(),
                2,
                "{slices:?}"
            );
        }
    }
}

#[test]
fn a_killed_trace_has_the_rows_and_threads_that_its_totals_would_give() {
    for trace in traces() {
        let (whole, killed) = (json(&trace, &[]), json(without_totals(&trace), &[]));
        let keys = "path calls total_s queued_s items is_wait";
        assert_eq!(killed.warns("killed").table(keys), whole.table(keys));
        assert_eq!(killed.table("path self_s queued_s")[0], "interval 6 610");

        let threads = json(without_totals(&trace), &["--view", "threads"]);
        assert_eq!(threads.table("busy_s waiting_s"), ["66 624", "24 0"]);
        let gauges =
            |trace| json(trace, &["--view", "gauges"]).table("name readings least most last");
        assert_eq!(gauges(without_totals(&trace)), gauges(&trace));
    }
    let report = run(without_totals(TEXT), &[]);
    let outside = report
        .text()
        .lines()
        .find(|it| it.contains("(outside any scope)"));
    assert_eq!(
        outside.map(|it| &it.trim_start()[..4]),
        Some("10.0"),
        "{report:?}"
    );
}

#[test]
fn a_flow_that_was_on_its_way_when_the_program_was_killed_is_open() {
    let lines = without_totals(TEXT).lines();
    let killed = Vec::from_iter(lines.filter(|it| !it.contains("dwell 2"))).join("\n") + "\n";
    assert_eq!(
        json(killed, &[]).table("path calls open_calls")[0],
        "interval 2 1"
    );
}

#[test]
fn a_flow_that_is_picked_brings_its_stages_and_their_tasks() {
    for trace in traces() {
        for picking in [["--slowest", "1"], ["--detail", "dwell 2"]] {
            let report = json(&trace, &[&picking[..], &["--view", "events"]].concat());
            let calls = ["front 345", "back 660", "chunk 347", "interval 340"];
            assert_eq!(report.table("name start_s"), calls);
        }
    }
}

#[test]
fn a_focus_keeps_the_work_that_other_threads_did_inside_it() {
    for trace in traces() {
        let events = |options: &[&str]| {
            json(&trace, &[options, &["--view", "events"]].concat()).table("name start_s")
        };
        assert_eq!(
            events(&["--focus", "front"]),
            ["front 0", "front 340", "chunk 2", "chunk 342"]
        );
        assert_eq!(
            events(&["--focus", "interval", "--slowest", "1"]),
            ["front 345", "back 660", "chunk 347", "interval 340"]
        );
    }
}

#[test]
fn an_excerpt_has_stages_and_tasks_under_the_rows_that_they_were_for() {
    for trace in traces() {
        let rows = |options: &[&str]| json(&trace, options).table("path calls total_s queued_s");
        assert_eq!(rows(&["--from", "0"]), rows(&[]));
        assert_eq!(
            rows(&["--detail", "dwell 2"]),
            [
                "interval 1 360 305",
                "interval/back 1 40 null",
                "interval/front 1 12 null",
                "interval/front/chunk 1 10 null"
            ]
        );
        assert_eq!(
            rows(&["--focus", "front", "--slowest", "3"]),
            ["front 2 24 null", "front/chunk 2 20 null"]
        );
        let flat = json(&trace, &["--detail", "dwell 2", "--view", "flat"]);
        assert!(flat.rows()[0]["share"].as_f64().unwrap() <= 1.0, "{flat:?}");
    }
}

#[test]
fn a_stretch_of_time_has_its_share_of_the_counts_and_its_own_threads_and_gauges() {
    for trace in traces() {
        let stretch = |to, view| json(&trace, &["--to", to, "--view", view]);
        let rows = stretch("8us", "tree").table("path total_s bytes items");
        assert_eq!(rows[1], "interval/front 3 16 2");
        let threads = stretch("100us", "threads").table("busy_s waiting_s");
        assert_eq!(threads, ["12 0", "0 95"]);
        assert_eq!(stretch("100us", "gauges").table("readings"), ["1"]);
    }
}

#[test]
fn the_slowest_call_is_work_if_there_is_any() {
    let slowest = json(TEXT, &["--hide", "interval", "--slowest", "1"]);
    assert_eq!(slowest.tree(), ["back 1 40 40"]);
}

#[test]
fn a_picked_flow_keeps_what_a_hidden_scope_handed_out_and_a_stage_that_began_early() {
    for trace in traces() {
        let rows = |options: &str| {
            let options = Vec::from_iter(options.split(' ').chain(["--slowest", "1"]));
            json(&trace, &options).table("path total_s")
        };
        assert_eq!(
            rows("--hide front"),
            ["interval 360", "interval/back 40", "interval/chunk 10"]
        );
        assert_eq!(rows("--from 670us"), ["interval 30", "interval/back 30"]);
    }
}
