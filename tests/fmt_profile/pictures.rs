//! The page and the flame graph as files. `tests/page` tries them in a browser.

use serde_json::Value;

use crate::support::{ACCUMULATE, Folder, TRACE, run, spans};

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
    let arguments = ["--baseline", &old, "--fail-above", "10%", "-o", &page];
    assert_eq!(run(spans(&[("a", 0, 20)]), &arguments).status, Some(1));
    let report = report(&std::fs::read_to_string(page).unwrap());
    assert_eq!(report["comparison"]["rows"][0]["tone"], "slower cause");
}
