//! Raw traces and logs.

use std::time::Duration;

use sigprof_core::{Config, Context, Flow, Scope, gauge, instant, scope};

use crate::*;

fn frame(clock: &FakeClock) {
    scope!("frame", detail = || "pulse: 7");
    for ticks in [0, 50] {
        scope!("vmul", shape = ("C {}", 4), ops = 24);
        clock.advance(ticks);
    }
    instant!("late");
}

#[test]
fn a_trace_says_who_encloses_whom_even_when_times_are_equal() {
    let (_, text) = record_to("trace.txt", tracing(), frame);
    let (vmul, late) = (tag("frame:vmul"), tag("frame:late"));
    let expected = [
        r"1 : frame : 0 : 0 : 0 : 1 : 0 : 1 : pulse\: 7".to_owned(),
        format!("2 : {vmul} : 0 : 0 : 24 : 1 : 1 : 2 : -"),
        format!("3 : {vmul} : 0 : 2 : 0 : 1 : 1 : 2 : -"),
        format!("4 : {vmul} : 0 : 0 : 24 : 1 : 1 : 2 : -"),
        format!("5 : {vmul} : 50 : 4 : 0 : 1 : 1 : 2 : -"),
        format!("6 : {late} : 50 : -1 : 0 : 1 : 1 : 3 : -"),
        "7 : frame : 50 : 1 : 0 : 1 : 0 : 1 : -".to_owned(),
    ];
    assert_eq!(records(&text), expected);
    assert!(
        text.contains(&format!("# row: 2 : {} : vmul : C 4\n", u8::from(NESTED))),
        "{text}"
    );
}

#[test]
fn granularity_leaves_short_calls_out_but_totals_stay_exact() {
    let (_, text) = record_to(
        "trace.txt",
        tracing().granularity(Duration::from_nanos(50)),
        frame,
    );
    assert_eq!(
        records(&text)
            .iter()
            .filter(|line| line.contains("vmul"))
            .count(),
        2
    );
    assert!(
        text.contains("#| # dropped_below_granularity: 1\n"),
        "{text}"
    );
    assert!(
        text.contains("Calls shorter than 50ns are not among"),
        "{text}"
    );
    let totals: String = text
        .lines()
        .filter_map(|line| Some(line.strip_prefix("#| ")?.to_owned() + "\n"))
        .collect();
    assert_eq!(
        records(&totals),
        records(&record_to("raw.txt", Config::new(), frame).1)
    );
}

#[test]
fn each_thread_is_named_once_even_when_it_takes_over_a_lane() {
    let (_, text) = record_to("trace.txt", tracing(), |_| {
        for name in ["first", "second"] {
            let context = Context::current();
            let work = move || context.run(|| instant!("hello"));
            std::thread::Builder::new()
                .name(name.into())
                .spawn(work)
                .unwrap()
                .join()
                .unwrap();
        }
    });
    assert!(
        text.contains("# thread: 2 : first\n1 : hello : 0 : -1 : 0 : 2 :"),
        "{text}"
    );
    assert!(
        text.contains("# thread: 3 : second\n2 : hello : 0 : -1 : 0 : 3 :"),
        "{text}"
    );
}

#[test]
fn a_log_is_indented_as_in_the_original() {
    let (_, text) = record_to("log.txt", Config::new().mode(Mode::Log), frame);
    let vmul = " vmul C 4 (entered)\n vmul C 4 (left)\n";
    assert_eq!(
        text,
        format!("frame (entered)\n{vmul}{vmul} late\nframe (left)\n")
    );
}

/// The lines of a trace that begin with `# key: `, in order of their text.
fn notes<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let note = |line: &'a str| {
        line.strip_prefix("# ")?
            .strip_prefix(key)?
            .strip_prefix(": ")
    };
    let mut notes = Vec::from_iter(text.lines().filter_map(note));
    notes.sort_unstable();
    notes
}

pub fn receive(clock: &FakeClock) {
    {
        scope!("recv", category = Wait);
        clock.advance(30);
    }
    gauge!("queue", 2.5);
    let read = Scope::named("read").bytes(16).items(12).enter();
    read.add_bytes(80);
    read.add_ops(7);
}

#[test]
fn counts_waits_and_gauges_are_where_an_older_reader_skips_them() {
    let (_, text) = record_to("trace.txt", tracing(), receive);
    let expected = [
        "3 : read : 30 : 0 : 0 : 1 : 0 : 3 : - : bytes=16 : items=12",
        "4 : read : 30 : 3 : 7 : 1 : 0 : 3 : - : bytes=80",
    ];
    assert_eq!(records(&text)[2..], expected);
    assert_eq!(
        notes(&text, "row"),
        ["1 : 0 : recv : -", "3 : 0 : read : -"]
    );
    assert_eq!(notes(&text, "wait"), ["1"]);
    assert_eq!(notes(&text, "gauge"), ["1 : 30 : 2.5 : queue"]);
}

/// A flow waits for 1 µs before each of three stages of 2 µs, each on a thread of its own.
pub fn pipeline(clock: &FakeClock) {
    let flow = Flow::begin("interval");
    let stage = || {
        clock.advance(1000);
        flow.run(|| clock.advance(2000));
    };
    for _ in 0..3 {
        std::thread::scope(|threads| threads.spawn(stage).join().unwrap());
    }
}

#[test]
fn a_flow_and_its_stages_are_traced_if_they_outlast_the_granularity() {
    for (nanoseconds, stages, flows) in [(2000, 3, 1), (2001, 0, 1), (9001, 0, 0)] {
        let config = tracing().granularity(Duration::from_nanos(nanoseconds));
        let (profile, text) = record_to("trace.txt", config, pipeline);
        let whole = &["1 : 1 : 0 : 9000 : -"][..flows];
        assert_eq!(
            (notes(&text, "visit").len(), &*notes(&text, "flow")),
            (stages, whole)
        );
        assert_eq!(profile.header.dropped.below_granularity, 1 - flows as u64);
    }
}

#[test]
#[cfg(feature = "nested-event-names")]
fn work_under_a_context_is_traced_on_whichever_thread_does_it() {
    let (_, text) = record_to("trace.txt", tracing(), |clock| {
        scope!("frame");
        let context = Context::current();
        let task = || context.run(|| clock.advance(5));
        task();
        std::thread::scope(|threads| threads.spawn(task).join().unwrap());
    });
    assert_eq!(
        notes(&text, "visit"),
        ["1 : 1 : 0 : 5 : -", "2 : 2 : 5 : 10 : -"]
    );
}

#[test]
fn a_call_that_hangs_is_given_its_time_while_it_does() {
    let folder = tempfile::tempdir().unwrap();
    for (name, entry, expected) in [
        ("trace.txt", "\n1 : stuck : ", "\n# now: 1500000000\n"),
        (
            "trace.json",
            r#""name":"stuck","ts":"#,
            r#","ph":"X","dur":1500000.000,"#,
        ),
    ] {
        let path = folder.path().join(name);
        let comes_to_hold = |text| {
            (0..6000).any(|_| {
                std::thread::sleep(Duration::from_millis(10));
                fs::read_to_string(&path).unwrap().contains(text)
            })
        };
        record(tracing().output(&path), |clock| {
            scope!("stuck");
            // The silence counts from when the writer has read the entry, which is later than the name.
            assert!(comes_to_hold(entry), "{name}");
            clock.advance(1_500_000_000);
            assert!(comes_to_hold(expected), "{name}");
        });
    }
}

#[test]
fn it_is_also_given_its_time_beside_calls_that_are_too_short_to_write() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.txt");
    let config = tracing().granularity(Duration::from_secs(1));
    record(config.output(&path), |clock| {
        scope!("stuck");
        let is_marked = (0..30_000).any(|_| {
            clock.advance(10_000_000);
            scope!("tick");
            std::thread::sleep(Duration::from_millis(2));
            fs::read_to_string(&path).unwrap().contains("\n# now: ")
        });
        assert!(is_marked);
    });
}
