//! Chrome traces, as an independent JSON parser reads them.

use std::time::Duration;

use serde_json::{Value, json};
use sigprof_core::{Config, Section, instant, scope};

use crate::*;

fn events(config: Config, work: impl FnOnce(&FakeClock)) -> Vec<Value> {
    let mut file: Value = serde_json::from_str(&record_to("trace.json", config, work).1).unwrap();
    serde_json::from_value(file["traceEvents"].take()).unwrap()
}

#[track_caller]
fn named<'a>(events: &'a [Value], name: &str) -> &'a Value {
    events.iter().find(|event| event["name"] == name).unwrap()
}

#[test]
fn an_event_has_its_times_counts_and_text_unchanged() {
    const AWKWARD: &str = "\"</script>\\\n\u{1b}é😀";
    let events = events(tracing(), |clock| {
        clock.advance(1_002_003);
        scope!(
            AWKWARD,
            shape = ("C {}", 8),
            ops = 1 << 50,
            detail = || AWKWARD
        );
        instant!("mark");
        clock.advance(40);
    });
    let event = named(&events, AWKWARD);
    assert_eq!(
        [&event["ph"], &event["ts"], &event["dur"]],
        [&json!("X"), &json!(1002.003), &json!(0.04)]
    );
    assert_eq!(
        event["args"],
        json!({"shape": "C 8", "ops": 1_u64 << 50, "detail": AWKWARD})
    );
    assert_eq!(event["pid"], std::process::id());
    assert_eq!(named(&events, "mark")["ph"], "i");
    assert_eq!(
        named(&events, "thread_name")["args"]["name"],
        std::thread::current().name().unwrap()
    );
    assert!(
        named(&events, "process_name")["args"]["name"]
            .as_str()
            .unwrap()
            .starts_with("recorder")
    );
}

#[test]
fn totals_count_outermost_calls_whether_or_not_they_are_traced() {
    fn descend(clock: &FakeClock, levels: u32) {
        scope!("descend", shape = ("{}", levels));
        clock.advance(1000);
        if levels > 1 {
            descend(clock, levels - 1);
        }
    }
    let events = events(tracing().granularity(Duration::from_micros(3)), |clock| {
        descend(clock, 4);
        descend(clock, 2);
    });
    assert_eq!(
        events
            .iter()
            .filter(|event| event["name"] == "descend")
            .count(),
        2
    );
    let total = named(&events, "Total descend");
    assert_eq!(
        (&total["dur"], &total["args"]["count"]),
        (&json!(6.0), &json!(2))
    );
    assert_ne!(total["tid"], named(&events, "descend")["tid"]);
}

#[test]
fn open_calls_are_marked() {
    let events = events(tracing(), |clock| {
        std::mem::forget(Section::begin("stuck"));
        clock.advance(2000);
    });
    assert_eq!(
        events
            .iter()
            .filter(|event| event["name"] == "stuck")
            .count(),
        1
    );
    let stuck = named(&events, "stuck");
    assert_eq!(
        (&stuck["dur"], &stuck["args"]["open"]),
        (&json!(2.0), &json!(true))
    );
}

/// Each complete event's name and thread, with its start and end as a viewer works them out.
fn slices(events: &[Value]) -> Vec<(&str, u64, f64, f64)> {
    let is_call = |event: &&Value| event["ph"] == "X" && event["args"]["avg ms"].is_null();
    let number = |value: &Value| value.as_f64().unwrap();
    (events.iter().filter(is_call))
        .map(|event| {
            let (name, start) = (event["name"].as_str().unwrap(), number(&event["ts"]));
            (
                name,
                event["tid"].as_u64().unwrap(),
                start,
                start + number(&event["dur"]),
            )
        })
        .collect()
}

#[test]
fn a_viewer_nests_calls_as_they_ran_even_where_their_edges_meet() {
    fn descend(clock: &FakeClock, random: &mut fastrand::Rng, depth: usize) {
        scope!(depth.to_string());
        let children = if depth < 4 { random.u32(..4) } else { 0 };
        clock.advance(random.u64(1..99_999) * u64::from(children == 0 || random.bool()));
        (0..children).for_each(|_| descend(clock, random, depth + 1));
        clock.advance(random.u64(1..99_999) * u64::from(random.bool()));
    }
    let mut random = fastrand::Rng::with_seed(3);
    let events = events(tracing(), |clock| {
        (0..200).for_each(|_| descend(clock, &mut random, 0))
    });
    let mut slices = slices(&events);
    assert!(slices.len() > 1000);
    slices.sort_by(|a, b| a.2.total_cmp(&b.2).then(b.3.total_cmp(&a.3)));
    let mut open_ends: Vec<f64> = Vec::new();
    for (depth, _, start, end) in slices {
        open_ends.retain(|&open_end| open_end > start);
        assert_eq!(depth, open_ends.len().to_string(), "at {start}");
        assert!(
            open_ends.iter().all(|&open_end| open_end >= end),
            "at {start}"
        );
        open_ends.push(end);
    }
}

#[test]
fn a_section_that_outlives_its_parent_is_whole_on_a_side_track() {
    let events = events(tracing(), |clock| {
        for _ in 0..2 {
            let section = {
                scope!("set up");
                clock.advance(1000);
                let section = Section::begin("upload");
                clock.advance(1000);
                section
            };
            clock.advance(2000);
            section.end();
        }
    });
    let mut slices = slices(&events);
    slices.sort_by(|a, b| a.2.total_cmp(&b.2));
    let side = slices[1].1;
    let expected = [
        ("set up", 1, 0.0, 2.0),
        ("upload", side, 1.0, 4.0),
        ("set up", 1, 4.0, 6.0),
        ("upload", side, 5.0, 8.0),
    ];
    assert_eq!(slices, expected);
    let declared = events.iter().find(|event| event["tid"] == side).unwrap();
    assert_eq!(declared["args"]["overlaps"], 1);
}

#[test]
fn counts_waits_and_gauges_reach_the_viewer() {
    let events = events(tracing(), crate::traces::receive);
    assert_eq!(named(&events, "recv")["cat"], "wait");
    assert_eq!(
        named(&events, "read")["args"],
        json!({"ops": 7, "bytes": 96, "items": 12})
    );
    let queue = named(&events, "queue");
    assert_eq!(
        [&queue["ph"], &queue["ts"], &queue["args"]],
        [&json!("C"), &json!(0.03), &json!({"value": 2.5})]
    );
}

#[test]
fn arrows_link_the_stages_of_a_flow() {
    let events = events(tracing(), crate::traces::pipeline);
    let steps = events.iter().filter(|event| event["cat"] == "flow");
    let steps = steps.map(|step| json!([step["ph"], step["id"], step["tid"], step["ts"]]));
    let expected = json!([
        ["b", 1, 1, 0.0],
        ["e", 1, 1, 9.0],
        ["s", 1, 2, 1.0],
        ["t", 1, 3, 4.0],
        ["f", 1, 4, 7.0]
    ]);
    assert_eq!(Value::from_iter(steps), expected);
    let mut stages = slices(&events);
    stages.retain(|slice| slice.0 == "interval (part)");
    stages.sort_by_key(|slice| slice.1);
    let stages = Vec::from_iter(stages.iter().map(|&(_, tid, start, end)| (tid, start, end)));
    assert_eq!(stages, [(2, 1.0, 3.0), (3, 4.0, 6.0), (4, 7.0, 9.0)]);
}
