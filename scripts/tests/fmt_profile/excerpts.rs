//! Going from a slow row to its calls: `--detail`, `--from`, `--to` and `--slowest`.

use std::time::Duration;

use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Mode, scope};

use crate::support::{ACCUMULATE, Folder, json, run, spans};

/// Inside `main`, a frame begins every 100 µs. Its `fft` takes this long, and the rest of it 10 µs.
const FFT_TIMES: [u64; 4] = [20, 70, 30, 50];

fn record(config: Config, file: &str) -> String {
    let (folder, clock) = (Folder::new(), FakeClock::default());
    let pass = |time: u64| clock.advance(time * 1000);
    let config = config.mode(Mode::Trace).output(folder.path(file));
    let work = || {
        pass(7);
        scope!("main");
        for (dwell, time) in FFT_TIMES.into_iter().enumerate() {
            {
                scope!("frame", detail = move || format!("dwell {dwell}"));
                pass(10);
                scope!("fft", bytes = 100 + dwell);
                pass(time);
            }
            pass(90 - time);
        }
    };
    config.fake_clock(&clock).capture(work).unwrap();
    std::fs::read_to_string(folder.path(file)).unwrap()
}

/// With a granularity, a detail comes only with its call's exit.
fn traces() -> [String; 3] {
    let coarse = Config::new().granularity(Duration::from_micros(1));
    let files = [
        (Config::new(), "t.txt"),
        (coarse, "t.txt"),
        (Config::new(), "t.json"),
    ];
    files.map(|(config, file)| record(config, file))
}

fn words(arguments: &str) -> Vec<&str> {
    arguments.split(' ').collect()
}

#[test]
fn detail_keeps_the_matching_calls_and_all_inside_them() {
    for trace in traces() {
        let kept = json(&trace, &["--detail", "dwell [13]"]);
        assert_eq!(
            kept.silent().tree(),
            ["frame 2 140 20", "frame/fft 2 120 120"]
        );
        assert_eq!(kept.table("bytes"), ["0", "204"]);
        let events = json(&trace, &words("--detail 2$ --view events"));
        assert_eq!(
            events.table("name depth start_s"),
            ["frame 0 200", "fft 1 210"]
        );
    }
}

#[test]
fn a_stretch_of_time_counts_only_the_time_inside_it_but_lists_calls_whole() {
    for trace in traces() {
        let stretch = words("--from 150us --to 0.215ms");
        let kept = json(&trace, &stretch).table("calls total_s");
        assert_eq!(kept, ["1 65", "2 45", "2 35"]);
        #[cfg(feature = "nested-event-names")]
        assert_eq!(json(&trace, &stretch).table("self_s"), ["20", "10", "35"]);
        let events = json(&trace, &[&stretch[..], &["--view", "events"]].concat());
        assert_eq!(
            events.table("name start_s duration_s"),
            [
                "main 0 400",
                "frame 100 80",
                "fft 110 70",
                "frame 200 40",
                "fft 210 30"
            ]
        );
    }
}

#[test]
fn a_call_that_only_touches_the_stretch_is_outside_it() {
    let trace = spans(&[("a", 0, 10), ("b", 10, 10), ("c", 20, 10)]);
    assert_eq!(
        json(trace, &words("--from 10us --to 20us")).tree(),
        ["b 1 10 10"]
    );
}

#[test]
fn slowest_picks_among_what_the_other_options_leave() {
    for trace in traces() {
        let details = |options| {
            let arguments = format!("--by detail --filter frame {options}");
            json(&trace, &words(&arguments)).table("detail")
        };
        assert_eq!(details("--focus frame --slowest 2"), ["dwell 1", "dwell 3"]);
        assert_eq!(details("--detail [02] --slowest 1"), ["dwell 2"]);
        assert_eq!(details("--hide main --from 190us --slowest 1"), ["dwell 3"]);
        assert_eq!(details("--slowest 1").len(), FFT_TIMES.len());
    }
}

#[test]
fn the_slowest_of_several_runs_are_found_whatever_their_clocks() {
    let folder = Folder::new();
    let slow_clock =
        "# mode: pm_trace\n# clocks_per_sec: 1000\n1 : b : 5 : 0 : 0\n2 : b : 6 : 1 : 0\n";
    let files = [
        folder.file("a", spans(&[("a", 0, 900)])),
        folder.file("b", slow_clock),
    ];
    let slowest = json("", &[&files[0], &files[1], "--slowest", "1"]);
    assert_eq!(slowest.tree(), ["b 1 1000 1000"]);
}

#[test]
fn every_view_and_format_shows_only_the_excerpt() {
    let trace = spans(&[("ping", 0, 9), ("x", 1, 1), ("pong", 20, 9), ("y", 21, 1)]);
    let views = ["tree", "flat", "callers", "account", "events", "gaps"];
    let formats = [
        "markdown", "csv", "html", "svg", "folded", "chrome", "raw", "vsipl",
    ];
    let choices =
        (views.map(|it| ["--view", it]).into_iter()).chain(formats.map(|it| ["--format", it]));
    for [option, value] in choices {
        let report = run(&trace, &["--from", "15us", option, value]);
        assert!(report.text().contains("pong"), "{value}");
        let has_word = |word| {
            report
                .text()
                .split(|c: char| !c.is_alphabetic())
                .any(|it| it == word)
        };
        assert!(!has_word("ping"), "{value}");
    }
}

#[test]
fn a_focus_does_not_move_a_stretch_of_time() {
    let trace = spans(&[("a", 0, 10), ("b", 10, 10), ("b", 40, 3)]);
    assert_eq!(
        json(trace, &words("--focus b --from 15us")).tree(),
        ["b 2 8 8"]
    );
}

#[test]
fn an_empty_excerpt_names_the_options_that_left_nothing() {
    let report = run(spans(&[("a", 0, 9)]), &words("--focus a --detail x"));
    let expected = "No scope is left after --focus and --detail.";
    assert!(report.text().contains(expected), "{report:?}");
}

#[test]
fn an_excerpt_needs_a_trace_and_a_time_its_unit() {
    for option in ["--detail x", "--from 1ms", "--to 1ms", "--slowest 1"] {
        run(ACCUMULATE, &words(option)).fails("has only totals");
    }
    run(ACCUMULATE, &words("--from 5")).fails("such as 9.9ms");
    run(ACCUMULATE, &words("--from 5ms --to 5ms")).fails("--to must be later than --from");
}

#[test]
fn what_a_reset_discarded_is_not_chosen_again() {
    for file in ["trace.txt", "trace.json"] {
        let (folder, clock) = (Folder::new(), FakeClock::default());
        let config = Config::new().mode(Mode::Trace).fake_clock(&clock);
        let session = config.output(folder.path(file)).start().unwrap();
        for microseconds in [900, 0, 10, 30, 20] {
            if microseconds == 0 {
                session.reset();
                continue;
            }
            scope!("after a warm-up");
            clock.advance(microseconds * 1000);
        }
        session.finish().unwrap();
        let chosen = |options: &[&str]| {
            let file = folder.path(file);
            json("", &[&[&*file, "--focus", "warm-up"], options].concat())
        };
        assert_eq!(chosen(&["--slowest", "1"]).table("calls total_s"), ["1 30"]);
        assert_eq!(chosen(&["--from", "1us"]).table("calls total_s"), ["3 60"]);
        assert_eq!(chosen(&["--view", "account"]).table("count"), ["3"]);
    }
}
