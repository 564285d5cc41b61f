//! What `--format chrome` must do for Perfetto and speedscope to show the calls as they were.

use serde_json::Value;

use crate::support::{json, run, spans};

pub fn events_of(trace: &str, phases: &str) -> Vec<Value> {
    let mut document: Value =
        serde_json::from_str(run(trace, &["--format", "chrome"]).text()).unwrap();
    let mut events: Vec<Value> = serde_json::from_value(document["traceEvents"].take()).unwrap();
    events.retain(|event| phases.contains(event["ph"].as_str().unwrap()));
    events
}

#[test]
fn of_equal_extents_the_outer_is_written_first() {
    let trace = spans(&[("top", 0, 20), ("outer", 5, 9), ("inner", 5, 9)]);
    let names = Vec::from_iter(events_of(&trace, "X").iter().map(|it| it["name"].clone()));
    assert_eq!(names, ["outer", "inner", "top"]);
}

#[test]
fn a_call_of_no_length_leaves_the_track_only_if_it_touches_another() {
    let trace = spans(&[
        ("a", 0, 9),
        ("inside", 3, 0),
        ("first", 5, 0),
        ("b", 5, 1),
        ("last", 9, 0),
    ]);
    let mut events = events_of(&trace, "X");
    events.retain(|event| event["tid"] != 1);
    assert_eq!(
        Vec::from_iter(events.iter().map(|it| &it["name"])),
        ["first", "last"]
    );
}

#[test]
fn events_of_one_track_nest_in_doubles_and_all_come_back_to_their_thread() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..10 {
        let times = [(); 12].map(|()| random.u64(..90_000_000));
        let events = Vec::from_iter((0..30).map(|name| {
            let [a, b] = [(); 2].map(|()| times[random.usize(..times.len())]);
            let (ts, dur) = (a.min(b) as f64 / 1e3, a.abs_diff(b) as f64 / 1e3);
            format!(r#"{{"ph":"X","name":"{name}","ts":{ts},"dur":{dur}}}"#)
        }));
        let trace = format!("[{}]", events.join(","));

        // The standard library parses a double exactly, as a browser does.
        let written = run(&trace, &["--format", "chrome"]);
        let lines = written
            .text()
            .lines()
            .filter(|it| it.contains(r#""ph":"X""#));
        let slices = Vec::from_iter(lines.map(|line| {
            let [tid, ts, dur] = ["\"tid\":", "\"ts\":", "\"dur\":"].map(|key| {
                let number = line
                    .split(key)
                    .nth(1)
                    .unwrap()
                    .split([',', '}'])
                    .next()
                    .unwrap();
                number.parse::<f64>().unwrap()
            });
            (tid.to_bits(), ts, ts + dur)
        }));
        assert_eq!(slices.len(), events.len());
        for (a, b) in slices
            .iter()
            .flat_map(|a| slices.iter().map(move |b| (a, b)))
        {
            assert!(
                !(a.0 == b.0 && a.1 < b.1 && b.1 < a.2 && a.2 < b.2),
                "{a:?} {b:?}"
            );
        }

        let calls = |trace: &str| json(trace, &["--view", "events"]).rows();
        assert_eq!(calls(written.text()), calls(&trace));
    }
}
