//! Samples in a stored profile, in every view and format that has them.

use crate::support::{ACCUMULATE, json, run};

const STORED: &str = include_str!("fixtures/format1-samples.txt");

fn functions(file: &str, options: &[&str]) -> Vec<String> {
    let report = json(file, &[&["--view", "functions"], options].concat());
    report.table("path function library file line samples self_s")
}

#[test]
fn each_function_has_a_row_in_its_scope_with_its_busiest_line() {
    let expected = [
        "frame rx::agc rx src/agc.rs 52 110 440000",
        "frame/filter dsp::fir(float const*, int) libdsp.so null null 55 220000",
        "frame rx::retune rx src/tune.rs 9 35 140000",
        " libgone.so libgone.so null null 20 80000",
        "frame [vdso] [vdso] null null 1 4000",
    ];
    assert_eq!(functions(STORED, &[]), expected);
    let again = run(STORED, &["--format", "raw"]);
    assert_eq!(functions(again.text(), &[]), expected);
    assert!(again.text().contains("# samples_late: 35 : "));
    run(STORED, &[]).warns("/opt/radar/libgone.so has been rebuilt or is gone");
    let without = run(ACCUMULATE, &["--view", "functions"]);
    assert!(without.text().contains("SIGPROF_SAMPLE=on"));
}

#[test]
fn samples_add_up_over_files_and_follow_their_rows() {
    let twice = functions(&STORED.repeat(2), &[]);
    assert_eq!(twice[0], "frame rx::agc rx src/agc.rs 52 220 880000");
    assert_eq!(twice[3], " libgone.so libgone.so null null 40 160000");

    assert!(functions(STORED, &["--hide", "filter"])[1].starts_with("frame dsp::fir"));
    assert!(functions(STORED, &["--hide", "frame"])[0].starts_with(" rx::agc"));
    assert_eq!(functions(STORED, &["--focus", "filter"]).len(), 1);
    assert_eq!(functions(STORED, &["--filter", "^rx::"]).len(), 2);
    assert_eq!(functions(STORED, &["--min-percent", "10"]).len(), 3);
}

#[test]
fn the_tree_names_the_large_functions_and_none_outgrows_its_row() {
    let expected = "
 700 ms                                     70.0%  ├─ (unexplained)
 440 ms                                     44.0%  │  ├─ rx::agc  agc.rs:52 [110 samples]
 140 ms                                     14.0%  │  └─ rx::retune  tune.rs:9 [35 samples]
 200 ms  200 ms  10  20.0 ms                20.0%  └─ filter  C 64
 200 ms                                     20.0%     └─ dsp::fir(float const*, int)  libdsp.so [55 samples]
 100 ms                                     10.0%  (outside any scope)
80.0 ms                                      8.0%  └─ libgone.so  [20 samples]";
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let report = run(STORED, &[]);
    assert!(
        words(report.text()).contains(&words(expected)),
        "{report:?}"
    );
    assert!(report.text().contains("from 221 samples"));
}

#[test]
fn folded_stacks_have_the_functions_and_still_add_up() {
    let expected = "\
        frame;rx::agc 440000000\n\
        frame;rx::retune 140000000\n\
        frame;[vdso] 4000000\n\
        frame 116000000\n\
        frame;filter;dsp::fir(float const*, int) 200000000\n\
        (outside any scope);libgone.so 80000000\n";
    assert_eq!(run(STORED, &["--format", "folded"]).text(), expected);
}

#[test]
fn an_incident_names_the_function_unless_its_thread_had_stopped() {
    let function = |file: &str| json(file, &["--view", "overruns"]).table("function samples");
    assert_eq!(function(STORED), ["rx::retune 35"]);
    assert_eq!(
        function(&STORED.replace("computing", "blocked")),
        ["null null"]
    );
    let sentence = "more than usual, computing, in rx::retune for 35 of 40 samples";
    assert!(run(STORED, &[]).text().contains(sentence));
}

#[test]
fn much_time_with_no_samples_is_told() {
    let tells = |file: &str| run(file, &[]).text().contains("time with no samples");
    assert!(!tells(STORED));
    assert!(tells(&STORED.replace("ns: 8000000", "ns: 800000000")));
}

#[test]
fn a_malformed_line_of_samples_is_an_error_with_its_number() {
    run(STORED.replace("1f40", "far"), &[]).fails(":21: expected a hexadecimal offset");
    run(STORED.replace(" : src/tune.rs : 9", ""), &[]).fails(":13: expected more fields");
}
