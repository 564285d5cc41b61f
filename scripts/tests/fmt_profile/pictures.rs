//! The page and the flame graph as files. `tests/page` tries them in a browser.

use serde_json::Value;

use crate::support::{ACCUMULATE, Folder, TRACE, run, spans};

const SAMPLES: &str = include_str!("fixtures/format1-samples.txt");

fn report(page: &str) -> Value {
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

/// Each frame's tooltip, left edge and width.
fn frames(input: &str) -> Vec<String> {
    let outcome = run(input, &["--format", "svg"]);
    let picture = roxmltree::Document::parse(outcome.text()).unwrap();
    let titles = picture
        .descendants()
        .filter(|node| node.has_tag_name("title"));
    Vec::from_iter(titles.map(|title| {
        let [x, width] =
            ["x", "width"].map(|name| title.parent().unwrap().attribute(name).unwrap());
        format!("{} at {x}+{width}", title.text().unwrap())
    }))
}

#[test]
fn frames_are_as_wide_as_their_time_and_lie_inside_their_parents() {
    let expected = [
        "a: 9.00 µs, 75.0% at 0.00+900.00",
        "b: 6.00 µs, 50.0% at 0.00+600.00",
        "(unexplained): 3.00 µs, 25.0% at 600.00+300.00",
        "c: 3.00 µs, 25.0% at 900.00+300.00",
    ];
    assert_eq!(
        frames(&spans(&[("a", 0, 9), ("b", 1, 6), ("c", 9, 3)])),
        expected
    );
}

#[test]
fn any_name_leaves_the_flame_graph_well_formed() {
    let frames = frames(&spans(&[("</svg>&]]>\u{1}\u{ffff}", 0, 1)]));
    assert!(
        frames[0].starts_with("</svg>&]]>\\u{1}\u{fffd}: "),
        "{frames:?}"
    );
}

#[test]
fn no_name_can_end_the_script_that_holds_it() {
    let outcome = run(spans(&[("</script><!--", 0, 1)]), &["--format", "html"]);
    assert_eq!(
        report(outcome.text())["tree"]["rows"][0]["name"],
        "</script><!--"
    );
    assert!(!outcome.text().contains("<!--"));
}

#[test]
fn only_a_trace_gets_a_timeline() {
    let timeline =
        |input| report(run(input, &["--format", "html"]).silent().text())["timeline"].take();
    assert_eq!(timeline(ACCUMULATE), Value::Null);
    assert_eq!(
        timeline(TRACE)["threads"][0]["lanes"][0]["durations"][0],
        100_000
    );
}

#[test]
fn a_failed_gate_still_writes_the_page() {
    let folder = Folder::new();
    let (old, page) = (
        folder.file("old", spans(&[("a", 0, 10)])),
        folder.path("report.html"),
    );
    let arguments = [
        "--baseline",
        &old,
        "--fail-above",
        "10%",
        "--noise=2%",
        "-o",
        &page,
    ];
    assert_eq!(run(spans(&[("a", 0, 20)]), &arguments).status, Some(1));
    let report = report(&std::fs::read_to_string(page).unwrap());
    assert_eq!(report["comparison"]["rows"][0]["tone"], "slower cause");
}

#[test]
fn a_wait_is_named_above_the_flame_graph_and_takes_none_of_its_width() {
    let totals = "# format: sigprof 1\n# mode: pm_accum\n# nesting: on\n# clocks_per_sec: 1000\n\
        # tag : total ticks : num calls : op count : mops : self ticks : wait\n\
        loop : 100 : 1 : 0 : 0 : 0 : -\n\
        loop:idle : 70 : 1 : 0 : 0 : 70 : 1\n\
        loop:fft : 30 : 1 : 0 : 0 : 30 : -\n# end\n";
    let expected = [
        "loop: 30.0 ms busy, 100.0% of busy time at 0.00+1200.00",
        "fft: 30.0 ms busy, 100.0% of busy time at 0.00+1200.00",
    ];
    assert_eq!(frames(totals), expected);
    let sentence = "Waits have no width: 70.0 ms in loop:idle.";
    assert!(run(totals, &["--format", "svg"]).text().contains(sentence));
    let report = report(run(totals, &["--format", "html"]).text());
    assert_eq!(report["flame"]["notes"][0], sentence);
}

#[test]
fn children_too_small_to_draw_share_one_frame() {
    let small = (0..3000).map(|at| format!("scan;target{at} 3\n"));
    let stacks = String::from_iter(small.chain(["scan;plan 3000\n".into()]));
    let expected = [
        "scan: 12.0 µs, 100.0% at 0.00+1200.00",
        "plan: 3.00 µs, 25.0% at 0.00+300.00",
        "(3,000 small): 9.00 µs, 75.0% at 300.00+900.00",
    ];
    assert_eq!(frames(&stacks), expected);
}

#[test]
fn a_call_on_another_thread_belongs_to_the_row_that_handed_it_over() {
    let trace = "# format: sigprof 1\n# mode: pm_trace\n# nesting: on\n# clocks_per_sec: 1000\n\
        # index : tag : ticks : open id : op count : thread : parent : row : detail\n\
        # thread: 1 : main\n# thread: 2 : pool\n\
        # row: 1 : 0 : a : -\n# row: 2 : 0 : b : -\n# row: 3 : 1 : fft : -\n# row: 4 : 2 : fft : -\n\
        1 : b : 0 : 0 : 0 : 1 : 0 : 2 : -\n2 : b : 10 : 1 : 0 : 1 : 0 : 2 : -\n\
        3 : a : 20 : 0 : 0 : 1 : 0 : 1 : -\n4 : a : 50 : 3 : 0 : 1 : 0 : 1 : -\n\
        5 : b:fft : 2 : 0 : 0 : 2 : 0 : 4 : -\n6 : b:fft : 5 : 5 : 0 : 2 : 0 : 4 : -\n\
        7 : a:fft : 22 : 0 : 0 : 2 : 0 : 3 : -\n8 : a:fft : 29 : 7 : 0 : 2 : 0 : 3 : -\n# end\n";
    let report = report(run(trace, &["--format", "html"]).text());
    let (timeline, position) = (&report["timeline"], |it: &Value| {
        it.as_u64().unwrap() as usize
    });
    let labels = timeline["threads"][1]["lanes"][0]["labels"].as_array();
    let totals = labels.unwrap().iter().map(|label| {
        let row = position(&timeline["labels"][position(label)]["row"]);
        &report["tree"]["rows"][row]["cells"][0]
    });
    assert_eq!(Vec::from_iter(totals), ["3.00 ms", "7.00 ms"]);
}

#[test]
fn a_sampled_function_has_a_frame_of_its_own_kind() {
    let outcome = run(SAMPLES, &["--format", "svg"]);
    let picture = roxmltree::Document::parse(outcome.text()).unwrap();
    let sampled = (picture.descendants()).find(|it| it.attribute("class") == Some("frame sampled"));
    let title = sampled.unwrap().first_child().unwrap().text();
    assert_eq!(
        title,
        Some("rx::agc agc.rs:52 [110 samples]: 440 ms, 44.0%")
    );
    assert!(outcome.text().contains("estimated from samples"));
}
