//! Choosing rows.

use crate::support::{ACCUMULATE, TRACE, json, run};

fn tree(arguments: &[&str]) -> Vec<String> {
    json(ACCUMULATE, arguments).tree()
}

fn events(option: &str, value: &str) -> String {
    run(TRACE, &["--no-times", option, value]).text().into()
}

#[test]
fn depth_and_min_percent_change_no_figure() {
    assert_eq!(tree(&["--depth", "1"]), ["frame 1 100 20"]);
    assert_eq!(
        tree(&["--min-percent", "45"]),
        ["frame 1 100 20", "frame/vmmul 1 60 10"]
    );
    assert_eq!(
        json(ACCUMULATE, &["--view", "flat", "--min-percent", "55%"]).table("name"),
        ["frame", "vmul"]
    );
    assert_eq!(events("--depth", "1"), "frame (dwell: 7)\n");
}

#[test]
fn filter_keeps_the_scopes_around_a_match() {
    assert_eq!(
        tree(&["--filter", "m{2}"]),
        ["frame 1 100 20", "frame/vmmul 1 60 10"]
    );
    assert_eq!(
        events("--filter", r"::\w+$"),
        "frame (dwell: 7)\n| dsp::overrun\n"
    );
}

#[test]
fn hide_gives_a_scopes_children_and_self_time_to_its_parent() {
    let hidden = tree(&["--hide", "vmmul", "--hide", "^dsp"]);
    assert_eq!(
        hidden,
        ["frame 1 100 30", "frame/vmul 2 50 50", "frame/vmul 1 20 20"]
    );
    assert_eq!(events("--hide", "frame|vmul|dsp"), "vmmul row C,C 2x480\n");
}

#[test]
fn focus_makes_the_matches_the_whole_run() {
    let focused = json(ACCUMULATE, &["--focus", "(?i)VMMUL"]);
    assert_eq!(focused.tree(), ["vmmul 1 60 10", "vmmul/vmul 2 50 50"]);
    assert_eq!(focused.table("share")[0], "1.0");
    let account = json(TRACE, &["--focus", "vmmul", "--view", "account"]);
    assert_eq!(account.table("name count"), ["vmmul 1", "vmul 2"]);
}

#[test]
fn a_bad_pattern_is_a_usage_error() {
    run(ACCUMULATE, &["--filter", "("]).fails("unclosed group");
}
