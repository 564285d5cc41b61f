//! What each format writes.

use crate::support::{ACCUMULATE, TRACE, json, run, spans};

#[test]
fn csv_keeps_names_as_text() {
    let names = ["=SUM(A1)", "-3", "1e5", "a,\"b\"\nc", "\x1b[2J", "fft 2"];
    let calls: Vec<_> = (0..)
        .zip(names)
        .map(|(n, name)| (name, n * 10, 9 - n))
        .collect();
    let report = run(spans(&calls), &["--view", "flat", "--format", "csv"]);
    let mut table = csv::Reader::from_reader(report.text().as_bytes());
    assert_eq!(
        table.headers().unwrap().iter().take(2).collect::<Vec<_>>(),
        ["name", "total_s"]
    );
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let read: Vec<_> = rows.iter().map(|row| &row[0]).collect();
    assert_eq!(
        read,
        [
            "'=SUM(A1)",
            "'-3",
            "'1e5",
            "a,\"b\"\nc",
            r"\u{1b}[2J",
            "fft 2"
        ]
    );
    assert_eq!(&rows[0][1], "0.000009");
}

#[test]
fn markdown_keeps_names_as_text() {
    let report = run(
        spans(&[("a|b", 0, 4), ("<i>*x*\n", 1, 1)]),
        &["--format", "markdown"],
    );
    let expected = "\
| scope | total | self | calls | mean | share |
|:--|--:|--:|--:|--:|--:|
| a\\|b | 4.00 µs | 3.00 µs | 1 | 4.00 µs | 100.0% |
| ├─\u{a0}(unexplained) | 3.00 µs |  |  |  | 75.0% |
| └─\u{a0}&lt;i&gt;\\*x\\*\\\\n | 1.00 µs | 1.00 µs | 1 | 1.00 µs | 25.0% |
";
    assert_eq!(report.text(), expected);
}

#[test]
fn no_view_sends_a_names_control_characters_to_the_terminal() {
    let trace = spans(&[("a\x1b[2J\r\u{9b}", 0, 9), ("b\x07", 1, 1)]);
    for view in ["tree", "flat", "callers", "account", "events", "gaps"] {
        let report = run(&trace, &["--view", view]);
        assert!(report.text().contains(r"a\u{1b}[2J\r\u{9b}"), "{view}");
        assert!(
            !report
                .text()
                .contains(|c: char| c.is_control() && c != '\n')
        );
    }
}

#[test]
fn folded_stacks_have_one_frame_for_each_name_and_one_number_for_each_line() {
    let report = run(
        spans(&[("a;b\n", 0, 5), ("Fft 1024", 1, 2)]),
        &["--format", "folded"],
    );
    assert_eq!(
        report.text(),
        "a\\u{3b}b\\u{a} 3000\na\\u{3b}b\\u{a};Fft 1024\u{200b} 2000\n"
    );
    assert_eq!(
        json(report.text(), &[])
            .warns("nanoseconds")
            .table("path total_s self_s"),
        ["a;b\n 5 3", "a;b\n/Fft 1024 2 2"]
    );
}

#[test]
fn raw_writes_an_accumulate_file_back_byte_for_byte() {
    assert_eq!(run(TRACE, &["--format", "raw"]).text(), ACCUMULATE);
}

#[test]
fn a_filtered_profile_still_adds_up() {
    let kept = run(ACCUMULATE, &["--format", "raw", "--min-percent", "45"]);
    assert_eq!(
        json(kept.text(), &[]).tree(),
        ["frame 1 100 40", "frame/vmmul 1 60 60"]
    );
}

#[test]
fn chrome_is_valid_json_that_gives_every_view_back() {
    let written = run(TRACE, &["--format", "chrome"]);
    let document: serde_json::Value = serde_json::from_str(written.text()).unwrap();
    assert_eq!(document["traceEvents"][2]["args"]["shape"], "C,C 480");
    for view in ["tree", "flat", "callers", "account", "events", "gaps"] {
        let rows = |input: &str| json(input, &["--view", view]).silent().rows();
        assert_eq!(rows(written.text()), rows(TRACE), "{view}");
    }
}

#[test]
fn raw_keeps_an_open_call_that_has_taken_no_time_yet() {
    let open = ACCUMULATE.replace(
        "frame : 200000 : 1 : 0 : 0 : 0 : 0 : 40000 : 200000 : 200000 : 0",
        "frame : 0 : 1 : 0 : 0 : 0 : 0 : 0 : - : - : 1",
    );
    assert_ne!(open, ACCUMULATE);
    assert_eq!(run(&open, &["--format", "raw"]).text(), open);
}
