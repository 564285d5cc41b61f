//! Reading the files of VSIPL++, and writing the table of its fmt-profile.pl.

use crate::support::{json, run};

const HEAD: &str = "# mode: pm_accum\n# timer: posix\n# clocks_per_sec: 1e+06\n# \n\
                    # tag : total ticks : num calls : op count : mops\n";

/// In byte order, which puts `dwell 2` between `dwell` and its children.
const ROWS: &str = r"dwell : 1000 : 2 : 0 : 0
dwell 2 : 30 : 1 : 7 : 0.233333
dwell\,beam : a:b : 300 : 4 : 50 : 0.666667
dwell\,simd::vmul : 600 : 8 : 100 : 1.33333
";

#[test]
fn nested_tags_become_a_tree_whatever_their_order_and_colons() {
    assert_eq!(
        json(format!("starting\n{HEAD}{ROWS}done at 12:00\n"), &[])
            .silent()
            .table("path calls total_s self_s ops"),
        [
            "dwell 2 1000 100 0",
            "dwell/simd::vmul 8 600 600 800",
            "dwell/beam : a:b 4 300 300 200",
            "dwell 2 1 30 30 7",
        ]
    );
}

#[test]
fn a_file_with_no_nested_tag_is_said_to_be_flat() {
    let flat = format!("{HEAD}fft : 5 : 1 : 0 : 0");
    assert!(run(&flat, &[]).text().contains("time may be booked twice"));
    run(&flat, &["--view", "callers"]).fails("does not say who calls what");
}

#[test]
fn wrapped_ticks_mean_an_open_scope_and_wrapped_counts_are_unsigned() {
    let rows = "main : 18446742673000000000 : 1 : 0 : nan\nmain\\,fft : 40 : 1 : -1 : -inf\n";
    let report = json(format!("{HEAD}{rows}"), &[]);
    assert_eq!(
        report
            .warns("negative op counts")
            .table("path total_s open_calls ops"),
        ["main 40 1 0", "main/fft 40 0 4294967295"]
    );
}

#[test]
fn a_trace_nests_by_its_order_and_leaves_point_events_out_of_the_tree() {
    let trace = HEAD
        .replace("accum", "trace")
        .replace("tag : total", "index : tag :")
        + "1 : a : 500 : 0 : 0\n2 : b : 500 : 0 : 6\n3 : alloc : 501 : -1 : 64\n\
           4 : b : 507 : 2 : 0\n5 : lost : 508 : 99 : 0\n6 : a : 510 : 1 : 0\n";
    let report = json(&trace, &[]);
    assert_eq!(
        report.warns("ends with no begin, left out: 1").tree(),
        ["a 1 10 3", "a/b 1 7 7"]
    );
    let events = run(&trace, &["--view", "events", "--no-times"]);
    assert_eq!(events.text(), "a\n| b\n| | alloc\n");
}

#[test]
fn sec_sum_and_extra_print_the_scripts_table() {
    let table = run(
        format!("{HEAD}{ROWS}"),
        &["-sec", "-sum", "-extra", "dwell"],
    );
    assert_eq!(
        table.text().lines().skip(4).collect::<Vec<_>>(),
        [
            "#               tag :       secs :   calls :   ops :      mop/s ",
            "  dwell             :   0.001000 :       2 :   500 :   1.000000 ",
            "    simd::vmul      :   0.000600 :       8 :   100 :   1.333330 ",
            "    beam : a:b      :   0.000300 :       4 :    50 :   0.666667 ",
            "    *extra-time*    :   0.000100 :       0 :     0 :   0.000000 ",
            "  dwell 2           :   0.000030 :       1 :     7 :   0.233333 ",
        ]
    );
}

#[test]
fn a_file_that_the_script_has_overwritten_still_reads() {
    let raw = format!("{HEAD}{ROWS}");
    for flags in [&["--format", "vsipl"][..], &["-sec", "-extra", "dwell"]] {
        let formatted = run(&raw, flags);
        assert_eq!(
            json(formatted.text(), &[]).silent().rows(),
            json(&raw, &[]).rows()
        );
    }
}

#[test]
fn an_extra_tag_that_no_row_has_is_pointed_out() {
    run(format!("{HEAD}{ROWS}"), &["-extra", "dwel"]).warns("no row has the tag `dwel`");
}
