//! The views of a real-time program: percentiles, budgets, overruns, waits, threads and gauges.

use std::time::Duration;

use sigprof_core::Profile;
use sigprof_core::internal::Node;
use sigprof_core::model::{Finding, Gauge, Header, Label, Metric, Overrun, Reason, ThreadTime};
use sigprof_report as report;

use crate::support::{ACCUMULATE, Folder, json, run, spans};

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A row on a clock of 1 MHz, from the milliseconds of its calls.
fn node(depth: usize, name: &str, calls: impl IntoIterator<Item = u64>) -> Node {
    let mut totals = sigprof_core::internal::Totals::default();
    for time in calls {
        totals.merge(Metric::Calls, 1);
        for metric in [Metric::Time, Metric::Shortest, Metric::Longest] {
            totals.merge(metric, time * 1000);
        }
        totals.durations.record(time as f64 / 1e3, 1);
    }
    let label = Label::new(name, "");
    Node {
        depth,
        label,
        totals,
    }
}

/// 100 dwells of 7 ms with a budget of 64, of which the last is blocked for `stall` ms in `compress`.
pub fn radar(stall: u64, rank: Option<u32>, is_nested: bool) -> Profile {
    let calls = |usual| (0..100).map(move |dwell| usual + if dwell == 99 { stall } else { 0 });
    let mut dwell = node(0, "dwell", calls(7));
    let mut compress = node(is_nested.into(), "compress", calls(5));
    let mut idle = node(0, "idle", [57; 100]);
    (dwell.totals.self_ticks, compress.totals.self_ticks) = (200_000, compress.totals.ticks);
    idle.totals.self_ticks = idle.totals.ticks;
    idle.totals.set(Metric::IsWait, 1);
    dwell.totals.set(Metric::Budget, 64_000);
    dwell.totals.set(Metric::Overruns, (stall > 57).into());
    compress.totals.bytes = 1_000_000;
    for (metric, count) in [
        (Metric::Items, 6500),
        (Metric::Cycles, 4000),
        (Metric::Instructions, 10_000),
        (Metric::CacheMisses, 100),
    ] {
        compress.totals.set(metric, count);
    }
    if stall > 57 {
        let mut late = Overrun::default();
        (late.start, late.duration, late.budget) = (ms(6336), ms(7 + stall), ms(64));
        (late.detail, late.late_calls, late.worst_excess) = ("dwell 99".into(), 1, late.excess());
        (late.finding, late.culprit_time) = (Finding::Stalled, ms(stall));
        late.cause
            .culprit
            .extend(is_nested.then(|| dwell.label.clone()));
        late.cause.culprit.push(compress.label.clone());
        late.cause.reason = Some(Reason::Blocked);
        dwell.totals.count_cause(&late.cause, 1);
        dwell.totals.keep_overrun(late);
    }

    let mut header = Header::nested_at(1_000_000);
    header.cpu = "Intel Xeon".into();
    (header.nested, header.rank, header.run_ticks) = (is_nested, rank, Some(6_600_000));
    let mut profile = Profile::new(header, vec![dwell, compress, idle]);
    let mut queue = Gauge::default();
    (queue.name, queue.readings, queue.sum) = ("queue".into(), 100, 2.5);
    (queue.most, queue.last) = (stall as f64, 1.0);
    profile.gauges.push(queue);
    profile
        .threads
        .extend([("feed", 660), ("back end", 5940)].map(|(name, busy)| {
            let mut thread = ThreadTime::default();
            (thread.name, thread.threads, thread.present) = (name.into(), 1, ms(6600));
            (thread.busy, thread.waiting) = (ms(busy), ms(600));
            thread
        }));
    profile
}

fn saved(folder: &Folder, name: &str, profile: &Profile) -> String {
    let path = folder.path(name);
    profile.save(&path).unwrap();
    path
}

fn raw(profile: &Profile) -> Vec<u8> {
    std::fs::read(saved(&Folder::new(), "raw.txt", profile)).unwrap()
}

const SENTENCE: &str = "dwell 99 took 157 ms of 64: compress took 150 ms more than usual, blocked";

#[test]
fn an_overrun_has_its_culprit_and_reason_in_every_format() {
    for (is_nested, culprit) in [(true, "dwell/compress"), (false, "compress")] {
        let file = raw(&radar(150, None, is_nested));
        let report = json(&file, &["--view", "overruns"]);
        assert_eq!(
            report.table("path detail start_s duration_s budget_s late_s culprit reason"),
            [format!(
                "dwell dwell 99 6336000 157000 64000 93000 {culprit} blocked"
            )]
        );
        assert!((report.rows()[0]["excess_s"].as_f64().unwrap() - 0.150).abs() < 1e-4);
        for format in ["text", "markdown"] {
            let report = run(&file, &["--view", "overruns", "--format", format]);
            assert!(report.text().contains(SENTENCE), "{report:?}");
        }
        let csv = run(&file, &["--view", "overruns", "--format", "csv"]);
        assert!(
            csv.text()
                .contains(&format!(",{},0.1", culprit.replace('/', ":"))),
            "{csv:?}"
        );
    }
}

#[test]
fn a_hidden_scope_leaves_the_blame_to_the_one_around_it() {
    let arguments = ["--view", "overruns", "--hide", "compress"];
    let report = json(raw(&radar(150, None, true)), &arguments);
    assert_eq!(report.table("culprit excess_s"), ["dwell 150000"]);
}

#[test]
fn the_usual_report_mentions_overruns_gauges_and_the_margin() {
    let profile = radar(150, None, true);
    for report in [&*profile.to_string(), run(raw(&profile), &[]).text()] {
        let gauge = "Gauge queue: least 0, mean 0.0250, most 150, last 1.";
        for expected in ["in 1 of 100 calls", SENTENCE, gauge, "-93.0 ms"] {
            assert!(report.contains(expected), "{expected} in {report}");
        }
    }
    let on_time = raw(&radar(10, None, true));
    assert_eq!(json(&on_time, &[]).table("path margin_s")[0], "dwell 47000");
    assert!(!run(&on_time, &[]).text().contains("overran"));
    assert!(
        run(&on_time, &["--view", "overruns"])
            .text()
            .contains("No call overran")
    );
    assert!(
        run(ACCUMULATE, &["--view", "overruns"])
            .text()
            .contains("has a budget")
    );
}

#[test]
fn ranks_pool_their_overruns_threads_gauges_and_durations() {
    let folder = Folder::new();
    for (rank, stall) in [(0, 100), (1, 0), (2, 150)] {
        saved(
            &folder,
            &format!("raw.{rank}.txt"),
            &radar(stall, Some(rank), true),
        );
    }
    let view = |view, keys| json("", &[&folder.path(""), "--view", view]).table(keys);
    assert_eq!(view("overruns", "rank excess_s"), ["2 150000", "0 100000"]);
    for picking in [["--slowest", "1"], ["--from", "6.45s"]] {
        let arguments = [
            &folder.path(""),
            "--view",
            "overruns",
            picking[0],
            picking[1],
        ];
        assert_eq!(json("", &arguments).table("rank"), ["2"]);
    }
    assert_eq!(
        view("threads", "name threads utilisation waiting_s"),
        ["back end 3 0.9 1800000", "feed 3 0.1 1800000"]
    );
    assert_eq!(
        view("gauges", "name readings least mean most"),
        ["queue 300 0.0 0.025 150.0"]
    );
    assert_eq!(
        view("account", "name count min_s max_s")[0],
        "dwell 300 7000 157000"
    );
}

#[test]
fn flat_and_callers_have_items_and_counters_and_waits_come_last() {
    let file = raw(&radar(150, None, true));
    let keys = "items instructions_per_cycle missed_bytes is_wait";
    for view in ["tree", "flat", "callers"] {
        let report = json(&file, &["--view", view]);
        let rows = report.table(keys);
        assert_eq!(rows[1], "6500 2.5 6400 false", "{view}");
        assert_eq!(report.rows()[1]["items_per_s"], 10_000.0, "{view}");
        assert_eq!(rows.last().unwrap(), "null null null true", "{view}");
        let text = run(&file, &["--view", view]);
        assert!(text.text().contains("idle  [wait]"), "{text:?}");
        assert!(text.text().contains("6,400      1,000,000"), "{text:?}");
    }
    assert_eq!(json(&file, &["--view", "account"]).table("name")[2], "idle");
}

#[test]
fn a_wait_has_no_width_in_folded_stacks_even_if_it_is_too_deep_to_show() {
    let mut nodes = radar(0, None, true).into_nodes();
    nodes[2].depth = 1;
    let file = raw(&Profile::new(Header::nested_at(1_000_000), nodes));
    let folded = |depth| run(&file, &["--format", "folded", "--depth", depth]);
    assert_eq!(
        folded("2").text(),
        "dwell 200000000\ndwell;compress 500000000\n"
    );
    assert_eq!(folded("1").text(), "dwell 700000000\n");
}

#[test]
fn the_tree_shows_percentiles_when_asked() {
    let file = raw(&radar(150, None, true));
    assert!(!run(&file, &[]).text().contains("median"));
    let report = run(&file, &["--percentiles"]);
    let words = Vec::from_iter(report.text().split_whitespace()).join(" ");
    assert!(words.contains("median 90% 99% 99.9% max"), "{words}");
    assert!(
        words.contains("7.00 ms 7.00 ms 157 ms 157 ms 157 ms"),
        "{words}"
    );
}

#[test]
fn a_trace_with_no_totals_has_percentiles_wherever_they_are_shown() {
    let file = spans(&[("fft", 0, 3), ("fft", 10, 5), ("fft", 20, 70)]);
    let percentiles = run(&file, &["--percentiles"]);
    assert!(percentiles.text().contains("4.99 µs"), "{percentiles:?}");
    let bins = run(&file, &["--view", "histogram"]);
    assert!(!bins.text().contains("no durations"), "{bins:?}");

    let folder = Folder::new();
    let loaded = report::load(folder.file("trace", &file)).unwrap();
    let median = loaded.row("fft").unwrap().percentile(0.5).unwrap();
    assert!(median.as_nanos().abs_diff(5000) < 50, "{median:?}");
    let expected = json(&file, &[]).table("median_s");
    assert_eq!(expected, [(median.as_nanos() as f64 / 1e3).to_string()]);
    for format in ["raw", "chrome"] {
        let kept = run(&file, &["--format", format]);
        assert_eq!(json(kept.text(), &[]).table("median_s"), expected);
    }
}

#[test]
fn each_of_thousands_of_rows_gets_its_own_durations() {
    let names = Vec::from_iter((0..3000).map(|row| format!("row {row}")));
    let call = |at: u64| (&*names[at as usize % 3000], at * 4000, 1 + at % 3000);
    let rows = json(spans(&Vec::from_iter((0..9000).map(call))), &[]).rows();
    assert_eq!(rows.len(), names.len());
    for row in rows {
        let [median, total] = ["median_s", "total_s"].map(|key| row[key].as_f64().unwrap());
        assert!((3.0 * median / total - 1.0).abs() < 0.01, "{row}");
    }
}

#[test]
fn a_histogram_counts_each_call_once_and_has_an_edge_at_the_budget() {
    let mut random = fastrand::Rng::with_seed(5);
    let calls = Vec::from_iter((0..2000).map(|_| random.u64(1..20) * random.u64(1..20)));
    let mut frame = node(0, "frame", calls.iter().copied());
    frame.totals.set(Metric::Budget, 82_500);
    let nodes = vec![node(0, "start", [900_000]), frame];
    let file = raw(&Profile::new(Header::nested_at(1_000_000), nodes));

    let bins = json(&file, &["--view", "histogram"]).rows();
    let up_to = |seconds: f64| {
        calls
            .iter()
            .filter(|&&it| it as f64 / 1e3 <= seconds)
            .count() as u64
    };
    let mut so_far = 0;
    for bin in &bins {
        so_far += bin["calls"].as_u64().unwrap();
        let to = bin["to_s"].as_f64().unwrap();
        assert!(
            (up_to(to * 0.99)..=up_to(to * 1.01)).contains(&so_far),
            "{bin}"
        );
        assert_eq!(bin["is_late"], to > 0.0826, "{bin}");
    }
    assert_eq!(so_far, 2000);
    let start = json(&file, &["--view", "histogram", "--filter", "start"]);
    assert_eq!(start.table("path calls"), ["start 1"]);
    assert!(
        run(ACCUMULATE, &["--view", "histogram"])
            .text()
            .contains("no durations")
    );
}

#[test]
fn account_of_totals_is_that_of_the_calls_also_beside_a_trace() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut calls = Vec::from_iter((0..4000).map(|_| 1 << random.u64(0..12) | random.u64(0..64)));
    let (folder, mut start) = (Folder::new(), 0);
    let traced = calls[..1500].iter().map(|&time| {
        start += time * 1000;
        ("fft", start - time * 1000, time * 1000)
    });
    folder.file("trace.json", spans(&Vec::from_iter(traced)));
    let nodes = vec![node(0, "fft", calls[1500..].iter().copied())];
    saved(
        &folder,
        "raw.txt",
        &Profile::new(Header::nested_at(1_000_000), nodes),
    );
    let everything = raw(&report::load(folder.path("")).unwrap());

    calls.sort_unstable();
    let ranks = [
        ("min_s", 0),
        ("median_s", 2000),
        ("p90_s", 3600),
        ("p999_s", 3996),
    ];
    for input in ["-", &folder.path("")] {
        let row = &json(&everything, &[input, "--view", "account"]).rows()[0];
        assert_eq!(row["count"], 4000);
        let sum = ("sum_s", calls.iter().sum());
        for (key, time) in ranks
            .map(|(key, rank)| (key, calls[rank]))
            .into_iter()
            .chain([sum])
        {
            let error = row[key].as_f64().unwrap() * 1e3 / time as f64 - 1.0;
            assert!(error.abs() < 0.005, "{key} is off by {error}");
        }
    }
    run(&everything, &["--view", "account", "--by", "detail"]).fails("has only totals");
}

#[test]
fn a_focus_that_matches_nothing_says_so() {
    let report = run(ACCUMULATE, &["--focus", "nothing"]);
    assert!(
        report.text().contains("No scope matches --focus."),
        "{report:?}"
    );
}

#[test]
fn a_file_with_the_sums_of_its_late_calls_opens_whole_and_is_judged_by_them() {
    let stored = include_str!("fixtures/format1-overruns.txt");
    for file in [stored, run(stored, &["--format", "raw"]).silent().text()] {
        let view = |view, keys| json(file, &["--view", view]).table(keys);
        assert_eq!(
            view("overruns", "path detail late_s late_calls culprit reason"),
            [
                "interval interval 5 11044.876 1 interval/compress/calibrate blocked",
                "interval/compress interval 5 1598.733 1 interval/compress/calibrate blocked",
            ]
        );
        assert_eq!(view("causes", "late_calls reason"), ["1 blocked"; 2]);
        assert_eq!(view("gauges", "name readings mean"), ["backlog 8 0.125"]);
        assert_eq!(view("threads", "name busy_s")[0], "compress 78642.731");
        let calibrate =
            &json(file, &["--focus", "calibrate"]).table("median_s cpu_s context_switches");
        assert_eq!(calibrate[0], "0.101 30.89 1");
    }
}

#[test]
fn counts_that_missed_much_of_a_row_are_left_blank() {
    for (uncounted, expected) in [(1000, "4000 2.5 6400"), (100_000, "null null null")] {
        let profile = radar(0, None, true);
        let mut nodes = profile.nodes().to_vec();
        nodes[1].totals.set(Metric::UncountedTime, uncounted);
        let file = raw(&profile.with_nodes(nodes));
        let report = json(file, &["--focus", "compress"]);
        assert_eq!(
            report.table("cycles instructions_per_cycle missed_bytes"),
            [expected]
        );
    }
}
