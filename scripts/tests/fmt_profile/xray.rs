//! Reading XRay logs.

use crate::support::{Folder, json, run};

const ENTER: u8 = 0;
const EXIT: u8 = 1;
const TAIL_EXIT: u8 = 2;

/// A basic-mode log at 1 MHz, from a thread, a kind, a function and a time for each record.
fn log(records: &[(u32, u8, i32, u64)]) -> Vec<u8> {
    let mut bytes = [[3, 0, 0, 0, 3, 0, 0, 0], 1_000_000u64.to_le_bytes()].concat();
    bytes.resize(32, 0xaa);
    for &(thread, kind, function, ticks) in records {
        bytes.extend([0, 0, 0, kind]);
        bytes.extend(function.to_le_bytes());
        bytes.extend(ticks.to_le_bytes());
        bytes.extend(thread.to_le_bytes());
        bytes.extend([0; 12]);
    }
    bytes
}

#[test]
fn threads_need_not_be_in_time_order_and_tail_exits_end_a_call() {
    let log = log(&[
        (8, ENTER, 1, 500),
        (7, ENTER, 1, 100),
        (7, ENTER, 2, 110),
        (8, EXIT, 1, 530),
        (7, TAIL_EXIT, 2, 115),
        (7, ENTER, 3, 116),
        (7, EXIT, 3, 118),
        (7, EXIT, 1, 120),
    ]);
    assert_eq!(
        json(log, &[]).silent().tree(),
        ["#1 2 50 43", "#1/#2 1 5 5", "#1/#3 1 2 2"]
    );
}

#[test]
fn frames_that_an_exception_skipped_end_with_their_caller() {
    let log = log(&[
        (1, ENTER, 1, 0),
        (1, ENTER, 2, 10),
        (1, EXIT, 9, 12),
        (1, ENTER, 3, 20),
        (1, EXIT, 1, 50),
        (1, ENTER, 4, 60),
        (1, EXIT, 2, 70),
    ]);
    let report = json(log, &["--view", "account"]);
    report
        .warns("ended with their caller: 2")
        .warns("ends with no begin, left out: 2");
    assert_eq!(
        report.warns("never end").table("name sum_s"),
        ["#1 50", "#2 40", "#3 30"]
    );
}

#[test]
fn names_come_from_the_symbol_map_in_each_of_its_spellings() {
    let map = Folder::new();
    let map = map.file(
        "map.yaml",
        "\u{feff}---\r\n\
         - { id: 1, address: 0x1, function-name: 'f<''a'', 2>({ id: 5 })', version: 2 }\r\n\
         - { id: 2, kind: function-enter,\r\n    function-name: helper, version: 2 }\r\n\
         - id: 3\r\n  function-name: \"helper\"\r\n...\r\n",
    );
    let calls = (1..=4).flat_map(|id| [(1, ENTER, id, 0), (1, EXIT, id, 9 - id as u64)]);
    let report = json(log(&calls.collect::<Vec<_>>()), &["--symbols", &map]);
    assert_eq!(
        report
            .warns("the symbol map lacks, shown by number: 1")
            .table("path"),
        ["f<'a', 2>({ id: 5 })", "helper #2", "helper #3", "#4"]
    );
}

#[test]
fn a_map_with_no_names_says_how_to_make_one() {
    let folder = Folder::new();
    let map = folder.file("map.yaml", "- { id: 1, function-name: '', version: 2 }\n");
    run(log(&[]), &["--symbols", &map]).fails("map.yaml: no function names here");
}

#[test]
fn a_flight_data_recorder_log_names_the_command_that_converts_it() {
    let mut converted = log(&[(1, ENTER, 1, 0), (1, EXIT, 1, 4)]);
    converted[..4].copy_from_slice(&[5, 0, 1, 0]);
    assert_eq!(json(&converted, &[]).tree(), ["#1 1 4 4"]);
    converted[32] = 0x0f;
    run(converted, &[]).fails("`llvm-xray convert --output-format=raw");
}

#[test]
fn damage_is_reported_with_its_offset() {
    let whole = log(&[(1, ENTER, 1, 0), (1, EXIT, 1, 4), (1, 7, 1, 5)]);
    run(&whole, &[]).fails("byte 96: unknown XRay record kind 7");
    assert_eq!(
        json(&whole[..100], &[])
            .warns("cut short in the record at byte 96")
            .tree(),
        ["#1 1 4 4"]
    );
    run(&whole[..20], &[]).fails("cut short in its header");
}

fn nested(depth: u64) -> Vec<u8> {
    let entries = (0..depth).map(|at| (1, ENTER, 1, at));
    let exits = (depth..2 * depth).map(|at| (1, EXIT, 1, at));
    log(&entries.chain(exits).collect::<Vec<_>>())
}

#[test]
fn nesting_100_000_deep_gives_a_short_report_in_every_view() {
    let log = nested(100_000);
    let flat = json(&log, &["--view", "flat"]);
    assert_eq!(flat.table("calls total_s self_s"), ["100000 199999 199999"]);
    for view in ["tree", "callers", "account", "events", "gaps"] {
        assert!(
            json(&log, &["--view", view]).text().len() < 4 << 20,
            "{view}"
        );
    }
    let folded = run(&log, &["--format", "folded"]);
    assert_eq!(
        folded
            .warns("calls nest 100000 deep")
            .text()
            .lines()
            .count(),
        1024
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let log = log(&vec![(1, ENTER, 1, 0); 1_000_001]);
    run(log, &["--view", "gaps"]).fails("deeper than the limit of 1000000 levels");
}
