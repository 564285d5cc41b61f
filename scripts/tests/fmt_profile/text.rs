//! Reading sigprof's own files: stored, untidy, cut and damaged.

use crate::support::{ACCUMULATE, CHROME, TRACE, gzip, json, run};

const TREE: [&str; 5] = [
    "frame 1 100 20",
    "frame/vmmul 1 60 10",
    "frame/vmmul/vmul 2 50 50",
    "frame/vmul 1 20 20",
    "frame/dsp::overrun 1 0 0",
];

#[test]
fn stored_files_of_format_1_all_give_the_same_tree() {
    for stored in [ACCUMULATE, TRACE, CHROME] {
        let report = json(stored, &[]);
        assert_eq!(report.silent().tree(), TREE);
        let vmul = &report.table("shape ops bytes min_s max_s mflops")[2];
        assert!(vmul.starts_with("C,C 480 5760 23040 20 30 115."), "{vmul}");
    }
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for clean in [ACCUMULATE, TRACE, CHROME] {
        for untidy in [
            format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
            clean.replace('\n', "  \n\n").into_bytes(),
            clean.trim_end().into(),
            gzip(clean.as_bytes()),
        ] {
            assert_eq!(json(untidy, &[]).silent().tree(), TREE);
        }
    }
}

#[test]
fn the_programs_own_output_around_and_inside_a_profile_is_passed_over() {
    let before = "[INFO] start : 1 : 2 : 3 : 4\n{\"level\": 1}\n".repeat(5000);
    let around = format!("{before}working...{ACCUMULATE}done : 1 : 2 : 3 : 4\n");
    assert_eq!(json(around, &[]).silent().tree(), TREE);

    let plain = TRACE.replace("\n5 :", "\npulse 2: ok\n# 50% done\n5 :");
    assert_eq!(json(plain, &[]).silent().tree(), TREE);

    let inside = ACCUMULATE.replace("\nframe:vmul", "\n12:00:01 gain : 3 dB\nframe:vmul");
    let warning = "input:15: not a row (expected 12 columns, found 2); such lines left out: 1";
    assert_eq!(json(inside, &[]).warns(warning).tree(), TREE);
}

#[test]
fn columns_are_found_by_name_and_unknown_ones_are_skipped() {
    let file = "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: 1000000\n# moon: full\n\
        # tag : total ticks : num calls : op count : mops : shape : joules\n\
        a : 9 : 2 : 5 : 1 : 8x8 : 0.1\na:b : 4 : 1 : 0 : 0 : - : 0.2\n# end\n";
    let report = json(file, &[]);
    assert_eq!(
        report.table("path self_s ops shape"),
        ["a 5 10 8x8", "a/b 4 0 "]
    );
}

#[test]
fn a_row_whose_parent_is_missing_keeps_its_path() {
    let lines = ACCUMULATE
        .lines()
        .filter(|line| !line.starts_with("frame:vmmul :"));
    let report = json(lines.collect::<Vec<_>>().join("\n"), &[]);
    let tree = report.warns("parents with no row of their own").tree();
    assert_eq!(tree[1..3], ["frame/vmmul null 50 0", TREE[2]]);
}

#[test]
fn a_trace_cut_before_its_totals_is_added_up_from_its_events() {
    let cut = &TRACE[..TRACE.find("#| frame:vmul").unwrap()];
    assert_eq!(json(cut, &[]).warns("cut short").tree(), TREE);
    let cut = &CHROME[..CHROME.find("\"frame:vmul").unwrap()];
    assert_eq!(json(cut, &[]).warns("has no end").tree(), TREE);
}

#[test]
fn ids_that_threads_give_to_one_row_are_merged() {
    let killed = "\
# format: sigprof 1
# mode: pm_trace
# clocks_per_sec: 1000000
# index : tag : ticks : open id : op count : thread : parent : row : detail
# row: 1 : 0 : fork : -
# row: 2 : 1 : job : -
# row: 3 : 0 : fork : -
# row: 4 : 3 : job : -
1 : fork : 0 : 0 : 0 : 1 : 0 : 1 : -
2 : fork:job : 1 : 0 : 0 : 1 : 1 : 2 : -
3 : fork:job : 2 : 0 : 0 : 2 : 0 : 4 : -
4 : fork:job : 9 : 3 : 0 : 2 : 0 : 4 : -
5 : fork:job : 9 : 2 : 0 : 1 : 1 : 2 : -
6 : fork : 10 : 1 : 0 : 1 : 0 : 1 : -
";
    assert_eq!(
        json(killed, &[]).tree(),
        ["fork 1 10 2", "fork/job 2 15 15"]
    );
}

#[test]
fn calls_that_a_killed_program_left_open_are_marked() {
    let cut = &TRACE[..TRACE.find("6 : frame").unwrap() + 9];
    assert_eq!(
        json(cut, &[])
            .warns("cut short")
            .table("path calls open_calls total_s"),
        [
            "frame 1 1 42",
            "frame/vmmul 1 1 37",
            "frame/vmmul/vmul 2 1 30"
        ]
    );
}

#[test]
fn a_file_cut_anywhere_gives_whole_rows_and_a_warning_or_an_error() {
    for (whole, first_row) in [
        (ACCUMULATE, "frame:"),
        (TRACE, "# row: 2"),
        (CHROME, "{\"name\":\"vmmul"),
    ] {
        for length in (0..whole.len() - 2).step_by(23) {
            let report = json(&whole[..length], &[]);
            if report.status != Some(0) && length < whole.find(first_row).unwrap() {
                report.fails("error: standard input");
                continue;
            }
            for shape in report.warns("warning: standard input:").table("shape") {
                assert!(["", "row C,C 2x480", "C,C 480", "C,C 64"].contains(&&*shape));
            }
        }
    }
}

#[test]
fn a_cut_gzip_stream_gives_what_came_before() {
    let zipped = gzip(TRACE.as_bytes());
    let report = json(&zipped[..zipped.len() - 12], &[]);
    assert_eq!(report.warns("gzip stream is cut short").tree(), TREE);
}

#[test]
fn bad_input_is_refused_with_its_line_and_cause() {
    let changed = |from, to| ACCUMULATE.replacen(from, to, 1);
    for (input, message) in [
        (String::new(), "input: the file is empty"),
        ("Dear diary\n".into(), "input:1: not a profile"),
        (
            "\0\u{1}\u{2}".into(),
            "neither UTF-8 text, gzip nor an XRay log",
        ),
        (r#"{"rows":[]}"#.into(), "this is a report, not a profile"),
        (
            "a (entered)\na (left)\n".into(),
            "log mode, which has no times",
        ),
        (
            changed("sigprof 1", "sigprof 2"),
            "input:1: the format is `sigprof 2`",
        ),
        (
            changed("2000000000", "0"),
            "input:5: clocks_per_sec must be 1 or more",
        ),
        (
            changed("clocks_per_sec", "x"),
            "input:12: the header has no `# clocks_per_sec:`",
        ),
        (
            changed(": 120000", ": 12\x1bx"),
            r"input:13: expected a number in range for total ticks, found `12\u{1b}x`",
        ),
        (
            changed("frame:vmul", r"frame:\q"),
            r"input:15: malformed escape in `\q`",
        ),
        (
            TRACE.replace("# row: 4", "#"),
            "input:20: no `# row:` line declares row 4",
        ),
    ] {
        run(input, &[]).fails(message);
    }
}

#[test]
fn a_line_past_the_limit_is_refused() {
    run(vec![b'x'; 65 << 20], &[]).fails("input:1: the line is longer than the limit of 64 MiB");
}

#[test]
fn no_break_spaces_read_like_spaces_on_any_line() {
    for clean in [ACCUMULATE, TRACE] {
        let expected = json(clean, &[]).rows();
        let lines = Vec::from_iter(clean.split_inclusive('\n'));
        let columns = lines.iter().find(|it| it.contains("tag : ")).unwrap();
        for space in ["\u{a0}", "\u{202f}"] {
            let everywhere = clean.replace(' ', space);
            let in_columns = clean.replace(columns, &columns.replace(' ', space));
            let before_colons = clean.replace(" : ", &format!("{space}: "));
            for pasted in [everywhere, in_columns, before_colons] {
                assert_eq!(json(pasted, &[]).silent().rows(), expected);
            }
        }
    }
}
