//! What each view says.

use crate::support::{ACCUMULATE, CHROME, TRACE, json, run, spans};

/// `even` and `odd` call each other, `fib` calls itself, and `leaf` is called from two places.
fn recursion() -> String {
    spans(&[
        ("main", 0, 1000),
        ("even", 10, 100),
        ("odd", 20, 80),
        ("even", 30, 60),
        ("leaf", 40, 5),
        ("fib", 200, 300),
        ("fib", 210, 40),
        ("fib", 300, 20),
        ("fib", 600, 7),
        ("leaf", 700, 15),
    ])
}

#[test]
fn the_tree_in_a_terminal_has_rates_and_the_time_that_nothing_explains() {
    let expected = "\
radar ran for 120 µs

  total     self  calls     mean  MFLOP/s  share  scope
 100 µs  20.0 µs      1   100 µs     61.4  83.3%  frame
60.0 µs  10.0 µs      1  60.0 µs     96.0  50.0%  ├─ vmmul  row C,C 2x480
50.0 µs  50.0 µs      2  25.0 µs      115  41.7%  │  ├─ vmul  C,C 480
10.0 µs                                     8.3%  │  └─ (unexplained)
20.0 µs  20.0 µs      1  20.0 µs     19.2  16.7%  ├─ vmul  C,C 64
20.0 µs                                    16.7%  ├─ (unexplained)
      0        0      1        0            0.0%  └─ dsp::overrun
20.0 µs                                    16.7%  (outside any scope)
";
    assert_eq!(run(ACCUMULATE, &[]).text(), expected);
}

#[test]
fn flat_counts_recursion_once_in_the_total() {
    assert_eq!(
        json(recursion(), &["--view", "flat"]).table("name calls total_s self_s"),
        [
            "main 1 1000 578",
            "fib 4 307 307",
            "even 2 100 75",
            "odd 1 80 20",
            "leaf 2 20 20"
        ]
    );
}

#[test]
fn flat_can_tell_shapes_or_details_apart() {
    let by_shape = json(ACCUMULATE, &["--by", "shape", "--filter", "^vmul"]);
    assert_eq!(by_shape.table("shape total_s"), ["C,C 480 50", "C,C 64 20"]);
    for trace in [TRACE, CHROME] {
        let by_detail = json(trace, &["--by", "detail", "--top", "2"]);
        assert_eq!(
            by_detail.table("name detail calls"),
            ["frame dwell: 7 1", "vmul  3"]
        );
    }
}

#[test]
fn input_with_no_shapes_or_details_says_so() {
    for by in ["shape", "detail"] {
        let note = format!("No call here has a {by}");
        assert!(run(recursion(), &["--by", by]).text().contains(&note));
        assert!(!run(TRACE, &["--by", by]).text().contains(&note));
    }
}

#[test]
fn callers_says_where_a_names_time_came_from() {
    assert_eq!(
        json(ACCUMULATE, &["--view", "callers", "--filter", "^vmul$"]).tree(),
        [
            "vmul 3 70 70",
            "vmul/vmmul 2 50 50",
            "vmul/vmmul/frame 2 50 50",
            "vmul/frame 1 20 20"
        ]
    );
    assert_eq!(
        json(
            recursion(),
            &["--view", "callers", "--filter", "fib", "--depth", "2"]
        )
        .tree(),
        ["fib 4 307 307", "fib/main 2 307 247", "fib/fib 2 0 60"]
    );
}

#[test]
fn account_picks_percentiles_without_interpolating() {
    let mut random = fastrand::Rng::with_seed(2);
    for count in [1, 2, 10, 101, 1000] {
        let mut durations: Vec<u64> = (0..count).map(|_| random.u64(1..900)).collect();
        let calls: Vec<_> = (0..)
            .zip(&durations)
            .map(|(n, &d)| ("f", n * 1000, d))
            .collect();
        let report = json(spans(&calls), &["--view", "account"]);
        durations.sort_unstable();
        let picks = [0, count / 2, count * 9 / 10, count * 99 / 100, count - 1];
        let picks = picks.map(|rank| durations[rank].to_string()).join(" ");
        assert_eq!(
            report.table("count min_s median_s p90_s p99_s max_s sum_s"),
            [format!("{count} {picks} {}", durations.iter().sum::<u64>())]
        );
    }
}

#[test]
fn account_sorts_by_any_column() {
    let order = |column| {
        json(
            recursion(),
            &["--view", "account", "--sort", column, "--top", "2"],
        )
    };
    assert_eq!(order("count").table("name"), ["fib", "even"]);
    assert_eq!(order("min").table("name"), ["main", "odd"]);
    assert_eq!(order("name").table("name"), ["even", "fib"]);
    order("speed").fails("cannot sort by `speed`; this view has name, count, min, median, p90");
}

#[test]
fn recursive_calls_are_those_inside_or_around_a_call_of_the_same_name() {
    let calls = |flag| json(recursion(), &[flag]).table("name count sum_s");
    assert_eq!(calls("--recursive-calls-only"), ["fib 3 360", "even 2 160"]);
    assert_eq!(
        calls("--recursive-calls-only=inner"),
        ["even 1 60", "fib 2 60"]
    );
    let report = run(recursion(), &["--recursive-calls-only"]);
    assert!(report.text().ends_with("\n2 of 5 functions recurse.\n"));
}

#[test]
fn one_function_on_two_threads_is_no_recursion() {
    let lines = [
        "1 : f : 0 : 0 : 0 : 1",
        "2 : f : 1 : 0 : 0 : 2",
        "3 : f : 5 : 1 : 0 : 1",
        "4 : f : 8 : 2 : 0 : 2",
    ];
    let trace = format!(
        "# format: sigprof 1\n# mode: pm_trace\n# clocks_per_sec: 1000000\n\
         # index : tag : ticks : open id : op count : thread\n{}\n# end\n",
        lines.join("\n")
    );
    assert!(json(&trace, &["--recursive-calls-only"]).rows().is_empty());
    assert_eq!(json(&trace, &["--view", "flat"]).table("total_s"), ["12"]);
}

#[test]
fn events_without_times_are_the_same_from_either_kind_of_trace() {
    let expected = "\
frame (dwell: 7)
| vmmul row C,C 2x480
| | vmul C,C 480
| | vmul C,C 480
| vmul C,C 64
| dsp::overrun
";
    for trace in [TRACE, CHROME] {
        assert_eq!(
            run(trace, &["--view", "events", "--no-times"]).text(),
            expected
        );
        let timed = json(trace, &["--view", "events"]).table("thread depth start_s duration_s");
        assert_eq!(
            timed[3..],
            ["main 2 42 20", "main 1 77 20", "main 1 98 null"]
        );
    }
}

#[test]
fn gaps_come_longest_first_with_the_calls_on_either_side() {
    let keys = "duration_s start_s inside after before";
    assert_eq!(
        json(TRACE, &["--view", "gaps", "--top", "4"]).table(keys),
        [
            "12 65 frame vmmul vmul",
            "5 0 frame null vmmul",
            "5 37 vmmul vmul vmul",
            "3 62 vmmul vmul null"
        ]
    );
    let inside = json(
        recursion(),
        &["--view", "gaps", "--filter", "fib", "--top", "1"],
    );
    assert_eq!(inside.table(keys), ["180 320 fib fib null"]);
}

#[test]
fn a_view_of_single_calls_says_that_totals_will_not_do() {
    for asked in [
        ["--view", "account"],
        ["--view", "events"],
        ["--view", "gaps"],
        ["--by", "detail"],
        ["--format", "chrome"],
    ] {
        run(ACCUMULATE, &asked).fails("has only totals");
    }
}
