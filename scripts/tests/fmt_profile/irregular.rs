//! Trace-event JSON as real tracers write it: with lost events, coarse clocks and shared ids.

use serde_json::{Value, json as value};

use crate::chrome::edges;
use crate::support::{gzip, json, run};

/// `B` and `E` events from words such as `+run@0` and `-run@9`.
fn script(words: &str) -> String {
    script_of(["B", "E"], words)
}

fn script_of([begin, end]: [&str; 2], words: &str) -> String {
    edges(&Vec::from_iter(words.split(' ').map(|word| {
        let (name, time) = word[1..].split_once('@').unwrap();
        let phase = if word.starts_with('+') { begin } else { end };
        (phase, name, time.parse().unwrap())
    })))
}

#[test]
fn a_call_with_no_end_is_closed_by_the_named_end_of_its_caller() {
    let trace = script("+run@0 +io@1 +run@2 -io@4 +fir@5 -fir@7 -run@9");
    assert_eq!(
        json(trace, &[]).warns("ended with their caller: 1").tree(),
        [
            "run 1 9 4",
            "run/io 1 3 1",
            "run/io/run 1 2 2",
            "run/fir 1 2 2"
        ]
    );
}

#[test]
fn a_stray_end_closes_nothing() {
    let trace = script("+run@0 -irq@1 +fir@2 -irq@3 -fir@8 -run@9");
    assert_eq!(
        json(trace, &[]).warns("no begin, left out: 2").tree(),
        ["run 1 9 3", "run/fir 1 6 6"]
    );
}

#[test]
fn ends_that_all_have_another_name_close_the_innermost_call() {
    let trace = script("+a@0 +b@1 -end@3 -end@7 +c@8 -end@9");
    assert_eq!(
        json(trace, &[]).warns("name differs").tree(),
        ["a 1 7 5", "a/b 1 2 2", "c 1 1 1"]
    );
}

#[test]
fn calls_that_end_out_of_turn_keep_their_own_times() {
    let report = json(script("+a@0 +b@1 -a@4 -b@9"), &["--view", "account"]);
    assert_eq!(report.warns("overlaps").table("name sum_s"), ["b 8", "a 4"]);
}

#[test]
fn begins_and_ends_nest_as_written_however_coarse_the_clock() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let (mut events, mut expected) = (Vec::new(), Vec::new());
        let (mut open, mut now) = (Vec::new(), 0);
        while events.len() < 200 || !open.is_empty() {
            now += u64::from(random.u8(..4) == 0);
            if events.len() < 200 && (open.is_empty() || random.bool()) {
                let name = ["a", "b", "c"][random.usize(..3)];
                expected.push(format!("{} {name}", open.len()));
                open.push(name);
                events.push(("B", name, now));
            } else {
                events.push(("E", open.pop().unwrap(), now));
            }
        }
        let report = json(edges(&events), &["--view", "events"]);
        assert_eq!(report.silent().table("depth name"), expected);
    }
}

#[test]
fn spans_nest_although_their_starts_and_lengths_were_rounded_apart() {
    let mut random = fastrand::Rng::with_seed(2);
    for (origin, decimals) in [(0.0, 0), (0.0, 1), (5e6, 3), (1.7e15, 2)] {
        let event = |name, start: f64, end: f64| {
            let (ts, dur) = (origin + start, end - start);
            format!(r#"{{"ph":"X","name":"{name}","ts":{ts:.decimals$},"dur":{dur:.decimals$}}}"#)
        };
        let (mut events, mut now) = (Vec::new(), 0.0);
        for _ in 0..100 {
            let frame = now;
            for name in ["fft", "fir"] {
                let start = now;
                now += 10.0 + random.f64() * 10.0;
                events.push(event(name, start, now));
            }
            events.push(event("frame", frame, now));
        }
        let report = json(format!("[{}]", events.join(",")), &[]);
        let mut rows = report.silent().table("path calls");
        rows.sort();
        assert_eq!(
            rows,
            ["frame 100", "frame/fft 100", "frame/fir 100"],
            "{origin} {decimals}"
        );
    }
}

#[test]
fn a_span_whose_end_was_never_stamped_is_left_out() {
    let trace = r#"[{"ph":"X","name":"a","ts":5,"dur":9},{"ph":"X","name":"b","ts":6,"dur":-1}]"#;
    assert_eq!(
        json(trace, &[]).warns("negative dur, left out: 1").tree(),
        ["a 1 9 9"]
    );
}

#[test]
fn any_number_of_timers_can_run_at_once_on_one_id() {
    let begins = (0..100).map(|timer| format!("+t{timer}@{timer}"));
    let ends = (0..100).map(|timer| format!("-t{timer}@{}", timer + 500));
    let trace = script_of(["b", "e"], &Vec::from_iter(begins.chain(ends)).join(" "));
    let rows = json(trace, &[])
        .warns("do not nest")
        .table("calls total_s self_s");
    assert_eq!(rows, ["1 500 500"; 100]);
}

#[test]
fn async_spans_of_one_name_are_a_recursion_unless_the_tracer_shares_ids() {
    let nested = script_of(["b", "e"], "+all@0 +get@1 +get@2 -get@11 -get@12 -all@30");
    assert_eq!(
        json(&nested, &[]).silent().tree(),
        ["all 1 30 19", "all/get 1 11 2", "all/get/get 1 9 9"]
    );
    let of_tracing_chrome = nested.replace('{', r#"{".line":7,"#);
    assert_eq!(
        json(of_tracing_chrome, &[])
            .warns("order they began")
            .table("path calls total_s max_s"),
        ["all 1 30 30", "get 2 20 10"]
    );
}

#[test]
fn a_global_id_pairs_across_processes_and_a_scope_tells_equal_ids_apart() {
    let event = |ph, ts, pid, id2: Value, scope| value!({"ph": ph, "name": "rpc", "ts": ts, "pid": pid, "id2": id2, "scope": scope});
    let (global, local) = (|| value!({"global": 1}), || value!({"local": 1}));
    let trace = value!([
        event("b", 0, 1, global(), ""),
        event("b", 1, 1, local(), "x"),
        event("b", 2, 1, local(), "y"),
        event("e", 11, 1, local(), "x"),
        event("e", 12, 1, local(), "y"),
        event("e", 50, 2, global(), ""),
    ]);
    let report = json(trace.to_string(), &["--view", "account"]);
    assert_eq!(report.silent().table("count min_s max_s"), ["3 10 50"]);
}

#[test]
fn the_window_of_pytorchs_profiler_is_no_work() {
    let trace = r#"[{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":7,"ts":5,"dur":9},
        {"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","pid":"Spans","ts":0,"dur":20}]"#;
    assert_eq!(
        json(trace, &[]).silent().table("path share"),
        ["aten::mm 1.0"]
    );
}

#[test]
fn a_stack_past_the_limit_is_refused_before_the_rest_of_the_file_is_read() {
    let levels = 1_000_001;
    let header = "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: 1\n";
    for deep in [
        "a;".repeat(levels) + "a 1\n",
        format!("{header}{}a : 1 : 1 : 0 : 0\n", "a:".repeat(levels)),
        format!("[{}", r#"{"ph":"B","ts":0},"#.repeat(levels)),
    ] {
        let broken_later = deep + "?\n";
        run(gzip(broken_later.as_bytes()), &[]).fails("deeper than the limit of 1000000 levels");
    }
}

#[test]
fn an_end_that_was_never_stamped_loses_only_its_own_event() {
    for duration in ["null", "NaN", "18446744073709551615"] {
        let lost = format!(r#"{{"ph":"X","name":"lost","ts":0,"dur":{duration}}}"#);
        let trace = format!(r#"[{lost},{{"ph":"X","name":"ok","ts":10,"dur":20}}]"#);
        assert_eq!(json(trace, &[]).warns("left out: 1").tree(), ["ok 1 20 20"]);
    }
}

#[test]
fn an_async_end_with_no_name_closes_the_innermost_span_of_its_id() {
    let trace = r#"[{"ph":"b","name":"rpc","id":1,"ts":0}, {"ph":"b","name":"send","id":1,"ts":10},
                    {"ph":"e","id":1,"ts":30}, {"ph":"e","id":1,"ts":100}]"#;
    assert_eq!(
        json(trace, &[]).silent().tree(),
        ["rpc 1 100 80", "rpc/send 1 20 20"]
    );
}

#[test]
fn times_rounded_apart_to_milliseconds_leave_neighbours_side_by_side() {
    let rounded = |at: u64| (at + 500) / 1000 * 1000;
    let calls = Vec::from_iter((0..100).map(|call| ("step", rounded(call * 5600), rounded(5600))));
    let report = json(crate::support::spans(&calls), &[]);
    assert_eq!(report.silent().table("path calls"), ["step 100"]);
}

#[test]
fn account_says_when_clang_left_out_its_short_calls() {
    let has_note = |calls: u64| {
        let trace = format!(
            r#"[{{"ph":"X","name":"Parse","ts":5,"dur":900}},
                {{"ph":"X","name":"Total Parse","ts":0,"dur":950,"tid":1,
                  "args":{{"count":{calls},"avg ms":0}}}}]"#
        );
        let report = json(trace, &["--view", "account"]);
        report.text().contains("-ftime-trace-granularity")
    };
    assert!(has_note(40) && !has_note(1));
}
