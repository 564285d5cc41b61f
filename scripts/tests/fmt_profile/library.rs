//! What the program does, done by a program of the user's.

use std::time::Duration;

use sigprof_core::Profile;
use sigprof_core::internal::{Node, Totals, Unit};
use sigprof_core::model::{Gauge, Header, Label, Metric, Overrun, Part, ThreadTime};
use sigprof_report::{self as report, Format, Request, View};

use crate::support::{ACCUMULATE, CHROME, Folder, TRACE, gzip, json, run};

fn load(contents: impl AsRef<[u8]>) -> Profile {
    report::load(Folder::new().file("input", contents)).unwrap()
}

fn written(request: Request, profile: Profile) -> String {
    let mut out = Vec::new();
    request.report(profile).unwrap().write(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn every_kind_of_file_loads_as_a_profile() {
    let folded = b"frame 40000\nframe;vmmul;vmul 50000\nframe;vmmul 10000\n";
    for file in [
        ACCUMULATE.as_bytes(),
        TRACE.as_bytes(),
        &gzip(CHROME.as_bytes()),
        folded,
    ] {
        let profile = load(file);
        let vmmul = profile.row("frame:vmmul").unwrap();
        assert_eq!(
            [vmmul.total(), vmmul.self_time()],
            [60, 10].map(Duration::from_micros)
        );
    }
}

#[test]
fn what_was_worked_around_stays_with_the_profile() {
    let cut = load(ACCUMULATE.replace("# end\n", ""));
    assert!(cut.to_string().contains("the file is cut short"), "{cut}");
}

#[test]
fn a_profile_in_memory_is_written_as_the_program_writes_its_file() {
    for format in [
        Format::TEXT,
        Format::JSON,
        Format::MARKDOWN,
        Format::FOLDED,
        Format::RAW,
    ] {
        assert_eq!(
            written(Request::new(format), load(ACCUMULATE)),
            run(ACCUMULATE, &["--format", format.name()]).text()
        );
    }
    assert_eq!(load(ACCUMULATE).to_string(), run(ACCUMULATE, &[]).text());
}

#[test]
fn two_profiles_are_compared_and_held_to_a_limit() {
    let failure = |new: &str| {
        let mut request = Request::default();
        request.options.fail_above = Some(10.0);
        let report = request.compare([load("a;b 100\na 900\n")], [load(new)]);
        report.unwrap().failure()
    };
    assert_eq!(failure("a;b 105\na 900\n"), None);
    assert!(
        failure("a;b 150\na 900\n")
            .unwrap()
            .contains("a:b (+50.0%)")
    );
}

#[test]
fn messages_name_the_fields_of_the_options() {
    let mut request = Request::default();
    (request.view, request.options.top) = (Some(View::TREE), Some(3));
    let error = request.report(load(ACCUMULATE)).unwrap_err().to_string();
    assert!(error.starts_with("the tree view takes no `top`"), "{error}");
}

/// One row that has every metric, at `rate` ticks a microsecond, and all else that a run can have.
fn complete_profile(rate: u64) -> Profile {
    let mut totals = Totals::default();
    for &metric in Metric::ALL {
        let value = match metric.unit() {
            _ if metric == Metric::UncountedTime => 0,
            Unit::Ticks => 6 * rate,
            Unit::Flag => 1,
            _ => 6,
        };
        totals.set(metric, value);
    }
    totals.durations.record(1e-6, 6);
    let (mut overrun, mut part) = (Overrun::default(), Part::default());
    (part.label, part.system) = (Label::new("# b : c", "-"), Some(Default::default()));
    (overrun.detail, overrun.parts) = ("dwell : 7\n".into(), vec![part]);
    overrun.late_calls = 1;
    totals.keep_overrun(overrun);
    let label = Label::new("a", "");
    let mut profile = Profile::new(
        Header::nested_at(rate * 1_000_000),
        vec![Node {
            depth: 0,
            label,
            totals,
        }],
    );
    let (mut gauge, mut thread) = (Gauge::default(), ThreadTime::default());
    (gauge.name, gauge.readings, gauge.least) = ("queue".into(), 1, -0.25);
    (thread.threads, thread.busy) = (1, Duration::from_nanos(9));
    (profile.gauges, profile.threads) = (vec![gauge], vec![thread]);
    profile
}

#[test]
fn everything_in_the_model_survives_a_raw_file() {
    let profile = complete_profile(3);
    assert_eq!(
        load(written(Request::new(Format::RAW), profile.clone())),
        profile
    );
}

#[test]
fn every_metric_is_merged_across_clock_rates_and_has_its_key() {
    let files = [3, 7].map(|rate| written(Request::new(Format::RAW), complete_profile(rate)));
    let merged = json(files.concat(), &[]);
    for &metric in Metric::ALL {
        let expected = match metric {
            Metric::IsWait | Metric::SideBySide | Metric::LacksCalls => "true",
            Metric::Calls => "null",
            Metric::Waiting => "24",
            Metric::UncountedTime => "0",
            Metric::Shortest | Metric::Longest | Metric::Budget => "6",
            _ => "12",
        };
        assert_eq!(merged.table(metric.key()), [expected], "{metric:?}");
    }
}

#[test]
fn markdown_has_every_line_and_note_of_the_terminal() {
    let file = ACCUMULATE
        .replace("# tag", "# scope_cost_ticks: 9000\n# tag")
        .replace("200000 : 200000 : 0", "- : - : 1");
    let arguments = ["--filter", "vm"];
    let words = |text: &str| {
        let words = text.split(|c: char| c.is_whitespace() || c == '|');
        let words = words.filter(|word| !word.trim_matches([':', '-']).is_empty());
        let mut words = Vec::from_iter(words.map(|word| word.replace('\\', "")));
        words.sort();
        words
    };
    let text = run(&file, &arguments);
    for mark in [
        "(unexplained)",
        "(outside any scope)",
        "(1 more)",
        "[open]",
        "* Profiling",
    ] {
        assert!(text.text().contains(mark), "{mark} in {}", text.text());
    }
    let markdown = run(&file, &[&arguments[..], &["--format", "markdown"]].concat());
    assert_eq!(words(markdown.text()), words(text.text()));
}
