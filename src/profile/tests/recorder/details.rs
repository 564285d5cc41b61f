//! When a detail's closure runs, and what it may do.

use std::cell::Cell;
use std::time::Duration;

use sigprof_core::{Config, scope};

use crate::*;

fn closures_run(config: Config) -> u32 {
    let runs = &Cell::new(0);
    record_to("out.txt", config, |_| {
        scope!(
            "borrowing",
            detail = || runs.replace(runs.get() + 1).to_string()
        );
        scope!(
            "owning",
            detail = move || runs.replace(runs.get() + 1).to_string()
        );
    });
    runs.get()
}

#[test]
fn a_detail_is_made_only_for_a_trace_that_keeps_it() {
    assert_eq!(closures_run(tracing()), 2);
    assert_eq!(closures_run(tracing().max_rows(1)), 1);
    assert_eq!(closures_run(tracing().categories([])), 0);
    assert_eq!(closures_run(Config::new()), 0);
    assert_eq!(closures_run(Config::new().mode(Mode::Log)), 0);
}

#[test]
fn an_owning_detail_is_not_made_for_a_call_below_the_granularity() {
    let runs = &Cell::new(0);
    let (_, text) = record_to(
        "trace.txt",
        tracing().granularity(Duration::from_nanos(10)),
        |clock| {
            for ticks in [9, 10, 2] {
                scope!(
                    "call",
                    detail = move || format!("took {ticks}, run {}", runs.replace(runs.get() + 1))
                );
                clock.advance(ticks);
            }
        },
    );
    assert_eq!(runs.get(), 1);
    assert_eq!(
        records(&text)[1],
        "2 : call : 19 : 1 : 0 : 1 : 0 : 1 : took 10, run 0"
    );
}

#[test]
fn a_detail_that_panics_is_dropped_and_counted() {
    let (profile, text) = record_to("trace.txt", tracing(), |clock| {
        scope!(
            "outer",
            detail = || -> String { std::panic::resume_unwind(Box::new(())) }
        );
        scope!("inner");
        clock.advance(5);
    });
    assert_eq!(figures(&profile, "outer:inner"), (1, 5, 5));
    assert_eq!(row(&profile, "outer").open_calls(), 0);
    assert!(text.contains("#| # dropped_details: 1\n"), "{text}");
}

#[test]
fn a_detail_may_open_scopes() {
    let (profile, text) = record_to("trace.txt", tracing(), |_| {
        let describe = || {
            scope!("describe", detail = || "inner text");
            "outer text"
        };
        scope!("work", detail = describe);
    });
    assert_eq!(
        profile.rows().map(Row::tag).collect::<Vec<_>>(),
        ["work", "describe"]
    );
    let details: Vec<_> = records(&text)
        .iter()
        .map(|line| line.rsplit(" : ").next().unwrap())
        .collect();
    assert_eq!(details, ["inner text", "-", "outer text", "-"]);
}

#[test]
fn a_huge_detail_is_cut() {
    let (_, text) = record_to("trace.txt", tracing(), |_| {
        scope!("work", detail = || "x".repeat(1 << 20));
    });
    assert_eq!(records(&text)[0].matches('x').count(), 1 << 16);
}
