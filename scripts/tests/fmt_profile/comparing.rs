//! Runs against a baseline.

use sigprof_report::{Format, Request};

use crate::support::{ACCUMULATE, CHROME, Folder, Outcome, TRACE, run};

/// An accumulate file from tags, times in µs and calls.
fn profile(ticks_per_microsecond: u64, rows: &[(&str, u64, u64)]) -> String {
    let row = |&(tag, time, calls): &(&str, u64, u64)| {
        format!(
            "{tag} : {} : {calls} : 0 : 0\n",
            time * ticks_per_microsecond
        )
    };
    format!(
        "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: {ticks_per_microsecond}000000\n{}# end\n",
        String::from_iter(rows.iter().map(row))
    )
}

/// `loops` frames, in each of which `fft` takes `fft` µs and the rest 900.
fn frames(fft: u64, loops: u64) -> String {
    let rows = [
        ("frame", 900 + fft, 1),
        ("frame:filter", 210 + fft, 1),
        ("frame:filter:fft", fft, 4),
        ("frame:filter:vmul", 200, 4),
        ("frame:detect", 600, 1),
    ];
    profile(
        1,
        &rows.map(|(tag, time, calls)| (tag, time * loops, calls * loops)),
    )
}

fn repeats<const N: usize>(fft: [u64; N]) -> String {
    fft.map(|fft| frames(fft, 1)).concat()
}

/// Runs that are joined in one text are still separate runs.
fn compare(old: &str, new: &str, arguments: &str) -> Outcome {
    let folder = Folder::new();
    let old = folder.file("old.txt", old);
    let arguments = ["--baseline", &old]
        .into_iter()
        .chain(arguments.split_whitespace());
    run(new, &Vec::from_iter(arguments))
}

fn table(old: &str, new: &str, keys: &str) -> Vec<String> {
    compare(old, new, "--format json").table(keys)
}

fn causes(old: &str, new: &str) -> Vec<String> {
    let rows = table(old, new, "is_cause path verdict").into_iter();
    (rows.filter_map(|row| Some(row.strip_prefix("true ")?.into()))).collect()
}

fn gate(old: &str, new: &str, arguments: &str) -> Option<i32> {
    compare(old, new, &format!("--noise 0 --fail-above {arguments}")).status
}

#[test]
fn the_report_has_each_rows_change_and_names_the_deepest_that_explains_it() {
    let expected = "\
baseline    total  change  self change  calls  verdict  scope
 1.00 ms  1.10 ms  +10.0%            0      1   slower  frame
  600 µs   600 µs   +0.0%            0      1           ├─ detect
  310 µs   410 µs  +32.3%            0      1   slower  └─ filter
  100 µs   200 µs +100.0%      +100 µs      4   slower     ├─ fft
  200 µs   200 µs   +0.0%            0      4              └─ vmul

In all: 1.00 ms → 1.10 ms (+10.0%).
Cause: frame:filter:fft is slower (+100 µs, +100.0%).
With one run on each side, noise is unknown: any of this may be chance. \
Give several runs of each.
";
    let report = compare(&frames(100, 1), &frames(200, 1), "");
    assert!(
        report
            .text()
            .split_whitespace()
            .eq(expected.split_whitespace()),
        "{}",
        report.text()
    );
}

#[test]
fn programs_get_both_sides_figures() {
    let keys = "path baseline_total_s total_s baseline_self_s self_s baseline_calls calls noise";
    let old = profile(1, &[("a", 100, 1), ("a:b", 60, 3)]);
    let new = profile(1, &[("a", 150, 1), ("a:b", 120, 6)]);
    assert_eq!(
        table(&old, &new, keys),
        ["a 100 150 40 30 1 1 null", "a/b 60 120 60 120 3 6 null"]
    );
    let csv = compare(&old, &new, "--format csv");
    assert!(csv.text().ends_with(",3,6,slower,true,false\n"), "{csv:?}");
    csv.warns("note: Cause: a:b is slower (+60.0 µs, +100.0%, calls 3 → 6).");
    csv.warns("If the calls of a:b are a loop count, --focus");
    assert_eq!(gate(&old, &new, "10% --focus b"), Some(0));
}

#[test]
fn the_gate_fails_on_one_operation_even_if_the_whole_is_within_the_limit() {
    let report = compare(
        &frames(100, 1),
        &frames(130, 1),
        "--fail-above 10% --noise 2% --format markdown",
    );
    assert_eq!(report.status, Some(1));
    assert_eq!(
        report.stderr,
        "error: over 10% slower than the baseline: frame:filter:fft (+30.0%)\n"
    );
    assert!(
        report.stdout.contains("fft | 100 µs | 130 µs | +30.0% |"),
        "{report:?}"
    );
}

#[test]
fn the_gate_passes_up_to_its_limit_and_for_any_gain() {
    for (fft, limit, status) in [
        (130, "30", 0),
        (131, "30", 1),
        (50, "0", 0),
        (101, "0", 1),
        (100, "0", 0),
        (340, "250%", 0),
    ] {
        assert_eq!(
            gate(&frames(100, 1), &frames(fft, 1), limit),
            Some(status),
            "{fft} {limit}"
        );
    }
}

#[test]
fn with_one_run_a_side_the_gate_needs_to_be_told_the_noise() {
    let (old, new) = (frames(100, 1), frames(130, 1));
    compare(&old, &old, "--fail-above 10%").fails("one run each");
    let status = |noise| compare(&old, &new, &format!("--fail-above 10% --noise {noise}")).status;
    assert_eq!([status("29%"), status("30%")], [Some(1), Some(0)]);
    let report = compare(&old, &new, "--noise 50%");
    let fft = report
        .text()
        .lines()
        .find(|it| it.ends_with("fft"))
        .unwrap();
    assert!(
        fft.contains("+30.0%  50.0%") && fft.contains("within noise"),
        "{fft}"
    );
    run(&old, &["--noise", "2%"]).fails("--noise needs a --baseline");
}

#[test]
fn a_stated_noise_does_not_hide_a_greater_one_that_is_measured() {
    let (old, new) = (repeats([100, 200, 300]), repeats([130, 260, 390]));
    assert_eq!(gate(&old, &new, "10%"), Some(0));
}

#[test]
fn a_small_row_is_judged_and_a_tiny_one_says_that_it_is_not() {
    let with_lock = |time| profile(1, &[("frame", 1_000_000, 1), ("frame:lock", time, 1)]);
    let (old, new) = (with_lock(10), with_lock(300));
    assert_eq!(causes(&old, &new), ["frame/lock slower"]);
    assert_eq!(gate(&old, &new, "10%"), Some(1));
    assert_eq!(gate(&old, &new, "10% --min-percent 1"), Some(0));
    let report = compare(&old, &with_lock(90), "--fail-above 10% --noise 0");
    assert!(report.text().contains("too small  └─ lock"), "{report:?}");
}

#[test]
fn a_large_profile_has_no_more_false_alarms_than_a_small_one() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut alarms = |rows: usize| {
        let mut run = || {
            // Runs differ by a third, and no row is steadier than another.
            let mut time = || 1000.0 * (0..4).map(|_| 1.0 + 0.4 * random.f64()).product::<f64>();
            let stacks = String::from_iter((0..rows).map(|row| format!("r{row} {}\n", time())));
            let request = Request::new(Format::RAW);
            request
                .read_from("run", &mut stacks.as_bytes())
                .unwrap()
                .into_profile()
        };
        let runs = Vec::from_iter((0..24).map(|_| run()));
        let fails = |_: &usize| {
            let mut runs = random.choose_multiple(runs.iter(), 6);
            random.shuffle(&mut runs);
            let [old, new] = [&runs[..3], &runs[3..]].map(|side| side.iter().copied().cloned());
            let mut request = Request::default();
            request.options.fail_above = Some(10.0);
            request.compare(old, new).unwrap().failure().is_some()
        };
        (0..100).filter(fails).count()
    };
    let counts = [2, 200].map(&mut alarms);
    assert!(counts.iter().all(|&count| count <= 3), "{counts:?}");
}

#[test]
fn the_calls_of_folded_stacks_are_blank() {
    let counted = profile(1, &[("a", 100, 4)]);
    for (old, new, calls, text) in [
        ("a 100000\n", "a 100000\n", "null null", "0 a"),
        ("a 100000\n", &counted, "null 4", "0 → 4 a"),
        (&counted, "a 100000\n", "4 null", "0 4 → a"),
    ] {
        assert_eq!(table(old, new, "baseline_calls calls"), [calls]);
        let report = compare(old, new, "");
        let line = Vec::from_iter(report.text().lines().nth(1).unwrap().split_whitespace());
        assert!(
            line.join(" ").ends_with(&format!("+0.0% {text}")),
            "{line:?}"
        );
    }
}

#[test]
fn a_change_counts_only_if_it_stands_clear_of_the_spread() {
    let (noisy, steady) = (
        repeats([170, 280, 200, 250, 180]),
        repeats([199, 200, 201, 202, 198]),
    );
    let slower = repeats([260, 190, 280, 240, 270]);
    assert_eq!(gate(&noisy, &slower, "10%"), Some(0));
    assert!(
        table(&noisy, &slower, "path verdict").contains(&"frame/filter/fft within noise".into())
    );
    assert_eq!(causes(&noisy, &slower), [""; 0]);

    let slower = repeats([260, 262, 259, 258, 261]);
    assert_eq!(gate(&steady, &slower, "10%"), Some(1));
    assert_eq!(causes(&steady, &slower), ["frame/filter/fft slower"]);
    assert_eq!(causes(&slower, &steady), ["frame/filter/fft faster"]);
}

#[test]
fn among_many_runs_one_that_stalled_neither_hides_a_change_nor_makes_one() {
    let steady = repeats([199, 200, 201, 202, 198, 200, 203, 197]);
    let stalled = repeats([199, 200, 201, 900, 198, 200, 203, 197]);
    let slower = repeats([260, 262, 259, 258, 261, 260, 263, 257]);
    assert_eq!(gate(&stalled, &slower, "10%"), Some(1));
    assert_eq!(gate(&steady, &stalled, "10%"), Some(0));
}

#[test]
fn the_spread_of_one_side_stands_in_for_a_side_with_one_run() {
    assert_eq!(
        gate(&repeats([170, 200, 280]), &frames(260, 1), "10%"),
        Some(0)
    );
    assert_eq!(
        gate(&repeats([198, 200, 203]), &frames(260, 1), "10%"),
        Some(1)
    );
}

#[test]
fn repeats_come_as_options_or_in_folders_and_are_not_summed() {
    let folder = Folder::new();
    let file = |name: &str, fft| folder.file(name, frames(fft, 1));
    let old = [file("old/1", 90), file("old/2", 100), file("old/3", 140)];
    let new = [file("new/1", 200), file("new/2", 220)];
    let by_option = [
        "--baseline",
        &old[0],
        "--baseline",
        &old[1],
        "--baseline",
        &old[2],
        &new[0],
        &new[1],
    ];
    let by_folder = ["--baseline", &folder.path("old"), &folder.path("new")];
    for arguments in [&by_option[..], &by_folder] {
        let report = crate::support::json("", arguments);
        assert_eq!(report.table("baseline_total_s total_s")[0], "1000 1110");
    }
    run("", &["--baseline", &old[0], &new[0], "-o", &old[0]]).fails("-o would overwrite");
}

#[test]
fn clock_rates_and_loop_counts_are_no_change() {
    let old = profile(
        2597,
        &[("setup", 500, 1), ("frame", 300, 3), ("frame:fft", 210, 12)],
    );
    let new = profile(
        1,
        &[("setup", 500, 1), ("frame", 700, 7), ("frame:fft", 490, 28)],
    );
    assert_eq!(
        table(&old, &new, "path baseline_total_s baseline_calls verdict"),
        [
            "frame 700 7 same",
            "frame/fft 490 28 same",
            "setup 500 1 same"
        ]
    );
    let report = compare(&old, &new, "--fail-above 0 --noise 0");
    assert!(
        report.text().contains("same number of calls of: frame."),
        "{report:?}"
    );
    assert_eq!(
        causes(&frames(100, 10), &frames(130, 2)),
        ["frame/filter/fft slower"]
    );
}

#[test]
fn one_run_in_any_two_formats_is_no_change() {
    let converted = |format| run(ACCUMULATE, &["--format", format]).text().to_owned();
    for other in [TRACE, CHROME, &converted("vsipl"), &converted("folded")] {
        for (old, new) in [(ACCUMULATE, other), (other, ACCUMULATE)] {
            let rows = table(old, new, "total_s verdict");
            assert_eq!(rows[..4], ["100 same", "60 same", "50 same", "20 same"]);
        }
    }
}

#[test]
fn a_nested_run_is_flattened_to_meet_a_flat_one() {
    let flat =
        "# mode: pm_accum\n# clocks_per_sec: 1000000\na : 100 : 2 : 0 : 0\nb : 50 : 2 : 0 : 0\n";
    let nested = profile(
        1,
        &[
            ("a", 100, 1),
            ("a:a", 70, 1),
            ("a:a:b", 40, 1),
            ("a:b", 25, 1),
        ],
    );
    assert_eq!(
        table(flat, &nested, "path total_s verdict"),
        ["a 100 same", "b 65 slower"]
    );
}

#[test]
fn the_blocks_of_a_chain_are_no_loop_count() {
    let fftm = |ticks, calls| {
        format!(
            "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: 1000\n\
             # tag : total ticks : num calls : op count : mops : total ops : shape\n\
             Fftm : {ticks} : {calls} : 0 : 0 : 8000 : C 64x600\n# end\n"
        )
    };
    assert_eq!(
        compare(&fftm(100, 1), &fftm(300, 8), "--fail-above 10% --noise 2%").status,
        Some(1)
    );
}

#[test]
fn an_instant_in_common_is_not_enough_for_a_gate() {
    let [old, new] = ["frame", "usage"].map(|it| profile(1, &[("start", 0, 1), (it, 100, 1)]));
    compare(&old, &new, "--fail-above 10%").fails("no row in common");
}

#[test]
fn a_row_that_came_or_went_is_a_cause_only_if_its_parent_changed() {
    let old = profile(1, &[("a", 100, 1), ("a:b", 60, 1), ("a:b:c", 50, 1)]);
    let renamed = profile(1, &[("a", 100, 1), ("a:x", 60, 1), ("a:x:c", 50, 1)]);
    let report = compare(&old, &renamed, "--fail-above 10% --noise 2%");
    assert!(
        report
            .text()
            .contains("No row changed clearly.\nNew rows: a:x.\nRows that are gone: a:b.\n")
    );

    let added = profile(
        1,
        &[
            ("a", 140, 1),
            ("a:b", 60, 1),
            ("a:b:c", 50, 1),
            ("a:d", 40, 1),
        ],
    );
    assert_eq!(causes(&old, &added), ["a/d new"]);
    assert_eq!(causes(&added, &old), ["a/d gone"]);
}

#[test]
fn a_new_top_level_row_counts_against_the_whole() {
    let (old, new) = (
        profile(1, &[("a", 100, 1)]),
        profile(1, &[("a", 100, 1), ("b", 50, 1)]),
    );
    let report = compare(&old, &new, "--fail-above 10% --noise 2%");
    assert_eq!(report.status, Some(1));
    assert!(
        report.stderr.contains("the whole run (+50.0%)"),
        "{report:?}"
    );
    assert_eq!(causes(&old, &new), ["b new"]);
}

#[test]
fn a_parent_is_a_cause_too_if_its_own_code_slowed_down() {
    let old = profile(1, &[("a", 100, 1), ("a:b", 60, 1)]);
    let new = profile(1, &[("a", 150, 1), ("a:b", 100, 1)]);
    assert_eq!(causes(&old, &new), ["a slower", "a/b slower"]);
}

#[test]
fn runs_from_different_processors_are_pointed_out() {
    let on = |cpu: &str| frames(100, 1).replace("# clocks", &format!("# cpu: {cpu}\n# clocks"));
    let report = compare(&on("Alpha"), &on("Beta"), "");
    assert!(
        report
            .text()
            .contains("different processors: Alpha, and Beta."),
        "{report:?}"
    );
}

#[test]
fn a_comparison_that_could_not_fail_is_refused() {
    let some = frames(100, 1);
    compare(&some, &profile(1, &[]), "").fails("standard input: there are no scopes to compare");
    compare(&some, &some, "--focus misspelt").fails("old.txt: there are no scopes");
    compare(&some, &some, "--format raw").fails("not a comparison");
    compare(&some, &some, "--view gaps").fails("takes no --baseline");
    compare(&some, &some, "--fail-above NaN").fails("such as 10%");
    run(&some, &["--fail-above", "10%"]).fails("--baseline");
}
