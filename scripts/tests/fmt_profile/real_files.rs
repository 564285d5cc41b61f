//! Real files of clang, XRay, Chrome and VSIPL++ against answers from other tools.
//!
//! They are not in the repository. With them in `../shared/data`, run `cargo test -- --ignored`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Outcome, command, json, run, run_command, text_of};

fn data(path: &str) -> String {
    text_of(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../shared/data")
            .join(path),
    )
}

/// At least `count` files under `folder` whose paths end in `suffix`.
fn find(folder: &str, suffix: &str, count: usize) -> Vec<String> {
    let entries = walkdir::WalkDir::new(data(folder))
        .sort_by_file_name()
        .into_iter();
    let paths = entries.map(|entry| text_of(entry.unwrap().path()));
    let paths: Vec<_> = paths.filter(|path| path.ends_with(suffix)).collect();
    assert!(
        paths.len() >= count,
        "{} of {suffix} in {folder}",
        paths.len()
    );
    paths
}

/// Compares a flat view with the calls, total and self times in `answer`.
fn check_flat(report: &Outcome, answer: &str) {
    let expected: Value = serde_json::from_slice(&fs::read(answer).unwrap()).unwrap();
    if expected.get("error").is_some() {
        return report.fails(".json:3:");
    }
    let names = expected["names"].as_object().unwrap();
    let nanoseconds = |time: &Value, scale: f64| (time.as_f64().unwrap() * scale).round() as u64;
    // clang's Source spans go on their thread, and other async spans on tracks of their own.
    let is_clang = names
        .get("Frontend")
        .is_some_and(|row| row.get("self_inline_us").is_some());
    let self_key = if is_clang {
        "self_inline_us"
    } else {
        "self_us"
    };
    let wanted = names.iter().map(|(name, row)| {
        let times = [&row["total_us"], &row[self_key]].map(|time| nanoseconds(time, 1e3));
        (name.clone(), (row["calls"].clone(), times))
    });
    let rows = report.rows();
    let found = rows.iter().map(|row| {
        let name = match (row["name"].as_str().unwrap(), row["detail"].as_str()) {
            (name, None | Some("")) => name.into(),
            (name, Some(detail)) => format!("{name} {detail}"),
        };
        let times = [&row["total_s"], &row["self_s"]].map(|time| nanoseconds(time, 1e9));
        (name, (row["calls"].clone(), times))
    });
    assert_eq!(
        BTreeMap::from_iter(found),
        BTreeMap::from_iter(wanted),
        "{answer}"
    );
    if !expected["notes"].as_object().unwrap().is_empty() {
        report.warns("warning");
    } else if !report.stderr.contains("has no end") {
        report.silent();
    }
}

/// Their answers give each `E` to the innermost span, whatever its name.
const PAIRED_BY_NAME: &[(&str, &[&str])] = &[
    ("unbalanced-name.json", &["alpha 9", "beta 9"]),
    ("too-many-end-events.json", &["alpha 14", "beta 12"]),
    (
        "disputed/zero-duration-events.json",
        &["A 10", "B 0", "C 8", "D 0"],
    ),
    ("end-non-top-of-stack.json", &["A 10", "B 9", "Z 1"]),
    (
        "event-reordering-name-match.json",
        &["alpha 10", "beta 1", "gamma 1"],
    ),
];

#[test]
#[ignore = "needs ../shared/data"]
fn every_json_trace_gives_its_answer() {
    for answer in find("traces", ".expected.json", 70) {
        let input = match answer.strip_suffix(".expected.json").unwrap() {
            stem if stem.contains("three_tu/all") => continue,
            stem if stem.ends_with("xray_header_only") => format!("{stem}.xray"),
            stem => format!("{stem}.json"),
        };
        let report = json("", &["--view", "flat", &input]);
        match PAIRED_BY_NAME
            .iter()
            .find(|(file, _)| input.ends_with(file))
        {
            Some((_, rows)) => {
                let mut found = report.table("name total_s");
                found.sort();
                assert_eq!(found, *rows, "{input}");
            }
            None => check_flat(&report, &answer),
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_reported_case_gives_its_answer() {
    let folder = data("traces/reported");
    let cases = fs::read(format!("{folder}/expected.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_slice(&cases).unwrap();
    assert!(cases.len() >= 17);
    for case in &cases {
        let list = |key: &str| case[key].as_array().into_iter().flatten();
        let texts = |key| list(key).map(|text| text.as_str().unwrap());
        let report = run_command(command().current_dir(&folder).args(texts("args")), b"");
        let context = format!("{}: {report:?}", case["file"]);
        let status = case["exit"].as_i64().unwrap_or(0);
        assert_eq!(report.status.map(i64::from), Some(status), "{context}");
        assert!(
            texts("stderr_has").all(|it| report.stderr.contains(it)),
            "{context}"
        );
        for wanted in list("rows").map(|row| row.as_object().unwrap()) {
            let agrees = |row: &Value| {
                wanted
                    .iter()
                    .all(|(key, value)| match (value.as_f64(), row[key].as_f64()) {
                        (Some(wanted), Some(found)) => (wanted - found).abs() <= wanted * 1e-9,
                        _ => *value == row[key],
                    })
            };
            assert!(report.rows().iter().any(agrees), "{wanted:?} in {context}");
        }
        for name in list("absent") {
            assert!(!report.stdout.contains(&name.to_string()), "{context}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_traces_of_one_build_merge_by_name_and_by_detail() {
    let file = |name: &str| data(&format!("traces/clang/three_tu/{name}.json"));
    let [a, b, c] = ["unit_a", "unit_b", "unit_c"].map(file);
    for (by, answer) in [
        ("name", "all.expected"),
        ("detail", "all.by_detail.expected"),
    ] {
        check_flat(&json("", &["--by", by, &a, &b, &c]), &file(answer));
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn account_equals_llvm_xray_to_its_printed_digits() {
    let mut checked = 0;
    for answer in find("traces/xray", ".csv", 25) {
        let folder = Path::new(&answer).parent().unwrap();
        let log = text_of(&folder.join("log.xray"));
        if answer.contains("_fdr") {
            run("", &[&log]).fails("llvm-xray convert");
            continue;
        }
        if answer.contains("keep_going") {
            continue;
        }
        let mut arguments = vec!["--view", "account", &log];
        arguments.extend(
            answer
                .contains("recursive")
                .then_some("--recursive-calls-only"),
        );
        let digits = |value: f64| format!("{value:.6e}");
        let found = json("", &arguments).rows().into_iter().map(|row| {
            let keys = [
                "count", "min_s", "median_s", "p90_s", "p99_s", "max_s", "sum_s",
            ];
            let figures = keys.map(|key| digits(row[key].as_f64().unwrap()));
            (row["name"].as_str().unwrap().to_owned(), figures.to_vec())
        });
        let wanted = csv::Reader::from_path(&answer)
            .unwrap()
            .into_records()
            .map(|row| {
                let row = row.unwrap();
                let figures = (1..8).map(|column| digits(row[column].parse().unwrap()));
                (format!("#{}", &row[0]), figures.collect())
            });
        assert_eq!(
            BTreeMap::from_iter(found),
            BTreeMap::from_iter(wanted),
            "{answer}"
        );
        checked += 1;
    }
    assert!(checked >= 19, "{checked}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_symbol_map_names_the_functions() {
    let [log, map] =
        ["log.xray", "map.yaml"].map(|name| data(&format!("traces/xray/direct/{name}")));
    let report = json("", &["--view", "flat", &log, "--symbols", &map]);
    assert_eq!(
        report.table("name calls"),
        ["main 1", "fib(int) 27", "leaf(unsigned int) 27"]
    );
}

/// The rows as sorted cells, since ties come in any order, less the script's nameless root.
fn script_rows(table: &str, columns: usize) -> Vec<Vec<&str>> {
    let rows = table.lines().filter(|line| !line.starts_with('#'));
    let rows = rows.map(|line| {
        let cells = line.split(" : ").enumerate().take(columns);
        cells
            .map(|(at, cell)| {
                if at == 0 {
                    cell.trim_end()
                } else {
                    cell.trim()
                }
            })
            .collect()
    });
    let mut rows: Vec<Vec<_>> = rows
        .filter(|cells: &Vec<&str>| !cells[0].is_empty())
        .collect();
    rows.sort();
    rows
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_figures_of_fmt_profile_pl_are_matched() {
    let ssar = ["-sec", "-sum", "-extra", "Kernel1 total"];
    for (suffix, count, flags) in [
        (".plain.out", 3, &["--format", "vsipl"][..]),
        (".fmt-noflags.txt", 2, &["--format", "vsipl"]),
        (".sec.out", 3, &["-sec"]),
        (".fmt-sec.txt", 2, &["-sec"]),
        (".sum.out", 1, &["-sum"]),
        (".sec_sum.out", 1, &["-sec", "-sum"]),
        (
            ".sec_sum_extra.out",
            1,
            &["-sec", "-sum", "-extra", "frame"],
        ),
        (".fmt-sec-sum-extra.txt", 2, &ssar),
    ] {
        for answer in find("", suffix, count) {
            let input = answer.replace(suffix, ".txt");
            let report = run("", &[flags, &[&input]].concat());
            let expected = fs::read_to_string(&answer).unwrap();
            // Without -sec, the script's summed rates are per tick.
            let columns = if flags == ["-sum"] { 4 } else { 5 };
            let (found, wanted) = (
                script_rows(report.text(), columns),
                script_rows(&expected, columns),
            );
            assert_eq!(found, wanted, "{answer}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_vsipl_trace_has_the_rows_of_an_accumulate_run_of_the_same_program() {
    let rows = |file| {
        let mut rows = json("", &[&data(file)]).silent().table("path calls ops");
        rows.sort();
        rows
    };
    assert_eq!(rows("vsipl/ops-trace.txt"), rows("vsipl/ops-accum.txt"));
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_vsipl_file_reads_and_comes_back_from_raw() {
    let log = data("vsipl/ops-log.txt");
    run("", &[&log]).fails("log mode, which has no times");
    let files = [
        find("vsipl", "-accum.txt", 4),
        find("vsipl", "-trace.txt", 2),
        find("traces/public/vsipl", ".txt", 7),
    ];
    for file in files.concat() {
        let report = json("", &[&file]);
        assert_eq!(
            report.stderr.is_empty(),
            !file.contains("elided"),
            "{report:?}"
        );
        assert!(!report.rows().is_empty(), "{file}");
        let raw = run("", &[&file, "--format", "raw"]);
        assert_eq!(json(raw.text(), &[]).rows(), report.rows(), "{file}");
    }
}

#[test]
#[ignore = "needs ../shared/faults"]
fn one_cold_frame_in_runs_of_different_lengths_passes_the_gate() {
    let [old, new] = ["old", "new"].map(|side| data(&format!("../faults/cold_start/{side}")));
    let report = json("", &["--baseline", &old, &new, "--fail-above", "10%"]);
    assert_eq!(report.table("verdict"), ["within noise"]);
}
