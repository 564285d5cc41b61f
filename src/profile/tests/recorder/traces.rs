//! Raw traces and logs.

use std::time::Duration;

use sigprof_core::{Config, Context, instant, scope};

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
