//! Reading trace-event JSON from other programs.

use serde_json::{Value, json as value};

use crate::support::{json, run, spans};

/// Events from a phase, a name and a time each, all with one id.
pub fn edges(edges: &[(&str, &str, u64)]) -> String {
    let event = |&(ph, name, ts): &(&str, &str, u64)| value!({"ph": ph, "name": name, "ts": ts});
    Value::from_iter(edges.iter().map(event)).to_string()
}

#[test]
fn spans_nest_by_time_in_any_order() {
    let mut events = [
        ("a", 0, 90),
        ("b", 0, 40),
        ("c", 40, 50),
        ("d", 60, 30),
        ("e", 90, 0),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        random.shuffle(&mut events);
        assert_eq!(
            json(spans(&events), &[]).silent().tree(),
            [
                "a 1 90 0",
                "a/c 1 50 20",
                "a/c/d 1 30 30",
                "a/b 1 40 40",
                "e 1 0 0"
            ]
        );
    }
}

#[test]
fn of_equal_spans_the_first_is_the_outer_unless_clang_wrote_them() {
    let equal = spans(&[("first", 5, 9), ("second", 5, 9)]);
    assert_eq!(
        json(&equal, &[]).tree(),
        ["first 1 9 0", "first/second 1 9 9"]
    );
    let total = r#",{"ph":"X","name":"Total first","ts":0,"dur":9,"tid":2,"args":{"avg ms":0}}]"#;
    let clang = equal.replace(']', total);
    assert_eq!(
        json(clang, &[]).tree(),
        ["second 1 9 0", "second/first 1 9 9"]
    );
}

#[test]
fn times_as_strings_at_epoch_magnitudes_keep_their_nanoseconds() {
    let trace = r#"{"other":[{"a":[1,null]}],"traceEvents":[
        {"ph":"E","pid":"7","tid":"dsp","ts":"1798196364003706.501"},
        {"ph":"B","pid":7,"tid":"dsp","ts":1798196364003706.498,"name":"caf\u00e9 \ud83d\udce1","args":null},
        {}]}"#;
    assert_eq!(json(trace, &[]).silent().tree(), ["café 📡 1 0.003 0.003"]);
}

#[test]
fn async_spans_have_a_track_for_each_id() {
    let trace = r#"[{"ph":"X","name":"loop","ts":0,"dur":50},
        {"ph":"b","name":"dma","id":1,"ts":10},{"ph":"b","name":"dma","id2":{"local":"1"},"ts":15},
        {"ph":"e","name":"dma","id":1,"ts":20},{"ph":"e","name":"dma","id2":{"local":"1"},"ts":35}]"#;
    assert_eq!(
        json(trace, &[]).silent().tree(),
        ["loop 1 50 50", "dma 2 30 30"]
    );
}

#[test]
fn a_header_that_ends_inside_a_declaration_belongs_to_its_thread() {
    let trace = r#"[{"ph":"b","cat":"Source","name":"Source","id":0,"ts":10},
        {"ph":"e","cat":"Source","name":"Source","id":0,"ts":50},
        {"ph":"X","name":"Parse","ts":40,"dur":30},{"ph":"X","name":"Frontend","ts":0,"dur":100}]"#;
    assert_eq!(
        json(trace, &["--view", "flat"])
            .silent()
            .table("name calls total_s self_s"),
        ["Frontend 1 100 40", "Source 1 40 30", "Parse 1 30 30"]
    );
    assert_eq!(
        json(trace, &["--view", "account"]).table("name max_s")[2],
        "Parse 30"
    );
}

#[test]
fn irregular_events_are_counted_in_warnings() {
    let check = |trace: String, warning, tree: &[&str]| {
        assert_eq!(json(trace, &[]).warns(warning).tree(), tree);
    };
    let stray = edges(&[("E", "a", 1), ("B", "a", 2), ("E", "a", 5), ("E", "a", 6)]);
    check(stray, "ends with no begin, left out: 2", &["a 1 3 3"]);
    let open = edges(&[("B", "a", 0), ("B", "b", 2), ("E", "", 5)]);
    check(
        open,
        "never end, marked as open: 1",
        &["a 1 5 2", "a/b 1 3 3"],
    );
    check(
        edges(&[("B", "a", 0), ("E", "z", 4)]),
        "name differs",
        &["a 1 4 4"],
    );
    check(edges(&[("X", "a", 0)]), "no dur, left out: 1", &[]);
    let overlap = spans(&[("a", 0, 10), ("b", 6, 7)]);
    check(
        overlap,
        "partial overlaps",
        &["a 1 10 6", "a/b 1 4 4", "b 0 3 3"],
    );
}

#[test]
fn a_trace_of_ours_with_no_totals_is_said_to_be_unfinished() {
    let event = r#"{"name":"a","ph":"X","ts":0,"dur":5,"args":{"open":true}}"#;
    let report = json(format!(r#"{{"sigprof":1,"traceEvents":[{event}]}}"#), &[]);
    let rows = report
        .warns("has no totals")
        .table("path total_s open_calls");
    assert_eq!(rows, ["a 5 1"]);
}

#[test]
fn broken_json_is_refused_with_its_line_and_column() {
    let padding = "{\"ph\":\"X\",\"ts\":0,\"dur\":1},\n".repeat(5000);
    for (event, message) in [
        (
            r#"{"ph":"X" "ts":1}"#,
            ":5002:11: invalid JSON: expected `,` or `}`, found `\\\"`",
        ),
        (
            r#"{"ph":"X","ts":"soon","dur":1}"#,
            ":5002:31: an event has no numeric ts",
        ),
        (
            r#"{"ph":"X","ts":1,"dur":""}"#,
            ":5002:27: an event has no numeric dur",
        ),
        (r#"{"ph":"X","ts":1e30,"dur":1}"#, "limit of 100 years"),
        (
            r#"{"name":"\x"}"#,
            ":5002:9: invalid JSON: a string has a malformed escape",
        ),
        (
            r#"{"name":"a}"#,
            ":5002:12: invalid JSON: a string is not closed",
        ),
        (
            &format!("{{\"args\":{}", "[".repeat(9999)),
            "deeper than the limit of 512",
        ),
    ] {
        run(format!("[\n{padding}{event}\n]"), &[]).fails(message);
    }
}

#[test]
fn a_value_longer_than_a_read_buffer_is_whole() {
    let name = "\"é\\".repeat(50_000);
    let report = json(spans(&[(&name, 0, 1)]), &["--view", "flat"]);
    assert_eq!(report.table("name"), [name]);
}

#[test]
fn overlaps_past_the_limit_are_refused() {
    let staircase: Vec<_> = (0..100).map(|step| ("request", step, 1000)).collect();
    run(spans(&staircase), &[]).fails("more spans than the limit of 64 overlap");
}
