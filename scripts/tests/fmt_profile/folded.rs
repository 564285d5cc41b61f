//! Folded stacks as sampling profilers and flame graph tools write them.

use crate::support::{Folder, json, run};

fn in_microseconds(stacks: &str) -> Vec<String> {
    json(stacks, &["--period", "1us"]).table("path total_s self_s")
}

#[test]
fn every_spelling_gives_the_same_rows() {
    for stacks in [
        "run 2\nrun;fir 6\n",
        "run\t2\r\nrun; fir\t6",
        "# rate: 99\n#rate: 99\n#\nrun 2\n\n;run;fir; 6\n# done\n",
        "run 2.0\nrun;fir 2.25\nrun;fir 3.75e0\n",
        "run 9 2\nrun;fir 0 6\n",
    ] {
        assert_eq!(
            in_microseconds(stacks),
            ["run 8 2", "run/fir 6 6"],
            "{stacks}"
        );
    }
}

#[test]
fn names_that_look_like_counts_or_comments_are_kept() {
    let stacks = "#1;pass 1 5\n#1;pass 2 3\n";
    assert_eq!(
        in_microseconds(stacks),
        ["#1 8 0", "#1/pass 1 5 5", "#1/pass 2 3 3"]
    );
}

#[test]
fn samples_with_no_stack_get_a_row() {
    assert_eq!(
        in_microseconds("fir 6\n 2\n"),
        ["fir 6 6", "(no stack) 2 2"]
    );
}

#[test]
fn a_period_turns_samples_into_time() {
    let report = json("run;fir 3\n", &["--period", "2.5ms"]);
    assert_eq!(report.silent().table("total_s"), ["7500", "7500"]);
    run("run;fir 3\n", &["--period", "0s"]).fails("at least 1ns");
}

#[test]
fn small_fractions_keep_their_shares() {
    let report = json("a 0.0003\nb 0.0001\n", &[]);
    assert_eq!(
        report.warns("period").table("path share"),
        ["a 0.75", "b 0.25"]
    );
}

#[test]
fn a_line_that_is_no_stack_is_named() {
    run("a;b 1\na;c 2\nlost samples\na;d 3\n", &[]).fails(":3: expected a stack and a number");
}

#[test]
fn in_a_folder_single_frames_need_the_extension() {
    let folder = Folder::new();
    folder.file("stats.txt", "errors 12\n");
    folder.file("flat.folded", "fir 6\n");
    let report = json("", &[&folder.path("")]);
    assert_eq!(report.warns("stats.txt: 1").table("path"), ["fir"]);
}

#[test]
fn calls_are_unknown_and_stay_so_in_a_sum_with_a_file_that_counts_them() {
    assert_eq!(json("frame;fft 7\n", &[]).table("calls"), ["null", "null"]);
    let joined = format!("frame;fft 7\n{}", crate::support::ACCUMULATE);
    let stored = run(joined, &["--format", "raw"]);
    let sum = json(stored.text(), &[]).table("path calls");
    assert_eq!(sum[..2], ["frame null", "frame/vmmul 1"]);
}

#[test]
fn counts_that_are_sums_of_periods_are_nanoseconds_and_a_period_for_them_is_questioned() {
    let stacks = "run;fir 820000000\nrun 10000000\n";
    assert_eq!(json(stacks, &[]).table("total_s")[0], "830000");
    json(stacks, &["--period", "10ms"]).warns("the least count is 10000000");
}
