//! `--measure-machine` and `--machine`. The fixture's limits are round numbers.

use serde_json::Value;

use crate::support::{ACCUMULATE, Folder, Outcome, json, run};

const MACHINE: &str = include_str!("fixtures/machine1.json");

/// From rows of tag, ticks in µs, calls, self ticks, operations, bytes and shape.
fn profile(cpu: &str, rows: &[&str]) -> String {
    let mut text = format!(
        "# format: sigprof 1\n# mode: pm_accum\n# nesting: on\n# clocks_per_sec: 1000000\n\
         # cpu: {cpu}\n# tag : total ticks : num calls : op count : mops : self ticks : total ops \
         : total bytes : shape\n"
    );
    for row in rows {
        let mut fields = Vec::from_iter(row.splitn(7, ' '));
        fields.splice(3..3, ["0", "0"]);
        text += &(fields.join(" : ") + "\n");
    }
    text + "# end\n"
}

fn against(machine: &str, profile: &str) -> Outcome {
    let folder = Folder::new();
    json(profile, &["--machine", &folder.file("m.json", machine)])
}

fn standings(rows: &[&str]) -> Vec<String> {
    let outcome = against(MACHINE, &profile("Round Numbers 1000", rows));
    (outcome.silent()).table("path bound gb_per_second share_of_bound saving_s")
}

#[test]
fn a_row_is_bound_by_arithmetic_or_by_the_level_that_holds_one_call() {
    let rows = [
        "fir 4000 1 4000 10000000 4000 S",
        "large 800 1 800 1000 4000000 C",
        "small 200 1000 200 1000 4000000 C",
        "uncounted 10 1 10 0 0 -",
    ];
    let expected = [
        "fir arithmetic 0.001 0.25 3000",
        "large memory 5.0 0.5 400",
        "small L1 20.0 0.2 160",
        "uncounted null null null null",
    ];
    assert_eq!(standings(&rows), expected);
}

#[test]
fn double_precision_is_told_from_the_type_letters() {
    let share = |shape| standings(&[&format!("op 4000 1 4000 10000000 0 {shape}")]).remove(0);
    for shape in ["Z,Z 480", "Fwd D-Z 16", "S,D 8", "D"] {
        assert_eq!(share(shape), "op arithmetic null 0.5 2000", "{shape}");
    }
    for shape in ["C,C 480", "2D S 8", "Doppler", "-"] {
        assert_eq!(share(shape), "op arithmetic null 0.25 3000", "{shape}");
    }
}

#[test]
fn a_part_of_an_operation_has_the_working_set_of_the_whole() {
    let rows = [
        "vmmul 1000 1 200 0 4000000 C",
        "vmmul:vmul 800 1000 800 0 4000000 C",
    ];
    assert_eq!(standings(&rows)[1], "vmmul/vmul memory 5.0 0.5 400");
}

#[test]
fn a_row_whose_count_overstates_its_work_can_save_what_its_children_can() {
    let rows = [
        "Fir 1000 1 100 12100000 0 S",
        "Fir:Fft 900 1 900 2250000 0 S",
    ];
    let expected = [
        "Fir arithmetic null 0.325 675",
        "Fir/Fft arithmetic null 0.25 675",
    ];
    let rounded = |row: &String| row.replace("0.32499999999999996", "0.325");
    assert_eq!(
        Vec::from_iter(standings(&rows).iter().map(rounded)),
        expected
    );
}

#[test]
fn threads_add_to_a_limit_only_up_to_what_all_reach_together() {
    let rows = [
        "compute 2000 1 8000 40000000 0 S",
        "stream 1000 1 4000 0 20000000 S",
    ];
    let expected = [
        "compute arithmetic null 0.5 4000",
        "stream memory 5.0 1.0 0",
    ];
    assert_eq!(standings(&rows), expected);
}

#[test]
fn the_report_names_the_greatest_saving_and_says_that_counts_are_nominal() {
    let folder = Folder::new();
    let machine = folder.file("m.json", MACHINE);
    let outcome = run(ACCUMULATE, &["--machine", &machine]);
    for words in [
        "of bound",
        "µs in frame:vmmul:vmul C,C 480, now at",
        "5 N log₂ N",
    ] {
        assert!(outcome.text().contains(words), "{}", outcome.stdout);
    }
}

#[test]
fn a_profile_from_another_cpu_gets_a_warning() {
    against(MACHINE, &profile("Other 9", &["op 1 1 1 1 1 S"]))
        .warns("another CPU (Other 9) than the machine file (Round Numbers 1000)");
}

#[test]
fn a_machine_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", MACHINE.replace('\n', "\r\n"));
    assert_eq!(
        against(&saved, ACCUMULATE).rows(),
        against(MACHINE, ACCUMULATE).rows()
    );
}

#[test]
fn a_bad_machine_file_is_refused_with_its_name_line_and_cause() {
    against(ACCUMULATE, ACCUMULATE).fails("m.json: not a machine file");
    against(&MACHINE.replace("5e9", "0"), ACCUMULATE).fails("must be positive at line 7");
    against(&MACHINE.replace("machine 1", "machine 2"), ACCUMULATE).fails("sigprof machine 2");
    against(&" ".repeat(2 << 20), ACCUMULATE).fails("over 1 MiB");
}

#[test]
fn the_machine_file_is_never_overwritten_by_a_report() {
    let folder = Folder::new();
    let machine = folder.file("m.json", MACHINE);
    run(ACCUMULATE, &["--machine", &machine, "-o", &machine]).fails("would overwrite");
    assert_eq!(std::fs::read_to_string(machine).unwrap(), MACHINE);
}

#[test]
#[ignore = "takes 512 MiB, and many seconds without --release"]
fn a_measured_machine_can_be_read_back() {
    let measured = run("", &["--measure-machine"]);
    let machine: Value = serde_json::from_str(measured.warns("GFLOP/s").text()).unwrap();
    assert_eq!(machine["optimized"], !cfg!(debug_assertions));
    let rows = against(measured.text(), ACCUMULATE).rows();
    assert!(rows[1]["share_of_bound"].as_f64() > Some(0.0), "{rows:?}");
}
