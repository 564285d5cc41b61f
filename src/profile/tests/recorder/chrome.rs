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
fn a_json_name_gets_a_trace_in_accumulate_mode_with_open_calls_marked() {
    let events = events(Config::new(), |clock| {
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
