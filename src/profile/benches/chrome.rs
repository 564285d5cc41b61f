//! The Chrome trace writer against serde_json, on the same events, in the same run.

use std::hint::black_box;
use std::time::Instant;

use serde::Serialize;
use sigprof_core::internal::format::chrome::{self, Event, Track};
use sigprof_core::model::Metric;

const ROUNDS: usize = 5;
const FLUSH_AT: usize = 1 << 16;

#[derive(Serialize)]
struct Derived<'a> {
    name: &'a str,
    ts: f64,
    ph: &'a str,
    dur: f64,
    pid: u64,
    tid: u64,
    args: Args<'a>,
}

#[derive(Serialize)]
struct Args<'a> {
    shape: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    detail: &'a str,
    ops: u64,
}

fn main() {
    let sample = Vec::from_iter((0..8).map(event));
    let parsed = |write: fn(&mut Vec<u8>, &Event<'_>)| {
        let mut text = b"[0".to_vec();
        sample.iter().for_each(|event| write(&mut text, event));
        text.push(b']');
        serde_json::from_slice::<serde_json::Value>(&text).expect("it is JSON")
    };
    assert_eq!(parsed(chrome::event), parsed(with_serde_json));

    println!(
        "{:>10}{:>12}{:>12}{:>8}",
        "events", "sigprof", "serde_json", "ratio"
    );
    for count in [32_000, 3_200_000] {
        let events = Vec::from_iter((0..count).map(event));
        let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            ours = ours.min(nanoseconds_each(&events, chrome::event));
            theirs = theirs.min(nanoseconds_each(&events, with_serde_json));
        }
        let ratio = theirs / ours;
        println!("{count:>10}{ours:>9.1} ns{theirs:>9.1} ns{ratio:>8.2}");
    }
}

fn event(number: u64) -> Event<'static> {
    let pick = number as usize % 4;
    let track = Track {
        pid: 41_872,
        tid: 1 + number % 2,
    };
    let name = ["vmul", "Fftm", "range compression", "mag"][pick];
    let mut event = Event::new(track, name, 1237 * number, Some(900 + number % 300));
    event.shape = ["C,C 480", "row Fwd C-C 1072x1144", "C 4096", "C 1144x756"][pick];
    event.detail = ["", "", "", "dwell 12, beam \"north\""][pick];
    event.counts.set(Metric::Ops, 2880 << pick);
    event
}

fn with_serde_json(out: &mut Vec<u8>, event: &Event<'_>) {
    let derived = Derived {
        name: event.name,
        ts: event.start_ns as f64 / 1e3,
        ph: "X",
        dur: event.duration_ns.unwrap_or(0) as f64 / 1e3,
        pid: event.track.pid,
        tid: event.track.tid,
        args: Args {
            shape: event.shape,
            detail: event.detail,
            ops: event.counts.get(Metric::Ops),
        },
    };
    out.extend_from_slice(b",\n");
    serde_json::to_writer(out, &derived).expect("a Vec takes any bytes");
}

/// Both writers stream through a small buffer that is thrown away, to leave the disk out of it.
fn nanoseconds_each(events: &[Event<'_>], write: impl Fn(&mut Vec<u8>, &Event<'_>)) -> f64 {
    let mut buffer = Vec::new();
    let start = Instant::now();
    for event in events {
        write(&mut buffer, event);
        if buffer.len() >= FLUSH_AT {
            black_box(&mut buffer).clear();
        }
    }
    start.elapsed().as_secs_f64() * 1e9 / events.len() as f64
}
