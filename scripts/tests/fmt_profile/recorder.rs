//! Reading what the recorder writes when a program is not a simple nest of scopes.

use std::time::Duration;

use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Context, Mode, Section};

use crate::support::{Folder, json, run};

/// The file that `work` leaves. It gets a function that lets some microseconds pass.
fn record(config: Config, file: &str, work: impl FnOnce(&(dyn Fn(u64) + Sync))) -> String {
    let (folder, clock) = (Folder::new(), FakeClock::default());
    let config = config.output(folder.path(file)).fake_clock(&clock);
    config
        .capture(|| work(&|time| clock.advance(time * 1000)))
        .unwrap();
    std::fs::read_to_string(folder.path(file)).unwrap()
}

fn tracing() -> Config {
    Config::new().mode(Mode::Trace)
}

#[test]
fn handed_out_work_stays_under_its_scope_even_in_a_killed_trace() {
    let trace = record(tracing(), "t.txt", |pass| {
        sigprof_core::scope!("fork");
        pass(1);
        let context = Context::current();
        let job = || {
            sigprof_core::scope!("job");
            pass(5);
        };
        std::thread::scope(|threads| drop(threads.spawn(|| context.run(job))));
    });
    let job = if cfg!(feature = "nested-event-names") {
        "fork/job 5"
    } else {
        "job 5"
    };
    for file in [&trace, &trace[..=trace.find("\n#| ").unwrap()]] {
        assert_eq!(json(file, &[]).table("path total_s"), ["fork 6", job]);
    }
    let threads = json(&trace, &["--view", "events"]).table("thread");
    assert_ne!(threads[0], threads[1]);
}

#[test]
fn calls_below_the_granularity_are_in_the_totals_and_details_stay_with_their_calls() {
    for file in ["t.txt", "t.json"] {
        let trace = record(
            tracing().granularity(Duration::from_micros(5)),
            file,
            |pass| {
                for time in [2, 9] {
                    sigprof_core::scope!("pulse", detail = || format!("{time} long"));
                    pass(time);
                }
            },
        );
        assert_eq!(
            json(&trace, &["--view", "flat"]).table("calls total_s"),
            ["2 11"]
        );
        assert_eq!(
            json(&trace, &["--by", "detail"]).table("detail total_s"),
            ["9 long 9"]
        );
        let account = run(&trace, &["--view", "account"]);
        assert!(
            account.text().contains("1 (lower SIGPROF_GRANULARITY)"),
            "{account:?}"
        );
        let account = json(&trace, &["--view", "account"]);
        assert_eq!(account.silent().table("count min_s sum_s"), ["2 2 11"]);
        run(&trace, &["--view", "account", "--by", "detail"]).warns("are too high");
    }
}

#[test]
fn a_section_that_outlives_its_scope_keeps_its_whole_time() {
    let trace = record(tracing(), "t.txt", |pass| {
        let section = {
            sigprof_core::scope!("setup");
            pass(1);
            Section::begin("phase")
        };
        pass(2);
        {
            sigprof_core::scope!("later");
            pass(4);
        }
        section.end();
    });
    let events = json(trace, &["--view", "events"]);
    assert_eq!(
        events.silent().table("name duration_s"),
        ["setup 1", "phase 6", "later 4"]
    );
}

#[test]
fn a_log_is_said_to_have_no_times() {
    let log = record(Config::new().mode(Mode::Log), "log.txt", |_| {
        sigprof_core::scope!("work");
    });
    run(log, &[]).fails("log mode, which has no times");
}
