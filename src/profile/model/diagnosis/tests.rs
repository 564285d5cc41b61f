use std::time::Duration;

use crate::Profile;
use crate::model::{Header, Label, Metric, Node, Overrun, Part, SystemUse, Totals};

const BUDGET: u64 = 64;

/// Each scope of a dwell with its depth, and the milliseconds of each call that it usually makes.
/// They include those of the scopes inside it. The dwell has 1 ms of its own.
const USUAL: [(usize, &str, &[u64]); 5] = [
    (0, "form", &[20]),
    (0, "compress", &[7]),
    (1, "fft", &[4, 1, 1]),
    (1, "calibrate", &[]),
    (0, "recv", &[10]),
];

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Milliseconds on the processor and in the kernel, faults, blocks and preemptions.
fn system([cpu, kernel, page_faults, blocks, preemptions]: [u64; 5]) -> SystemUse {
    SystemUse {
        cpu: ms(cpu),
        kernel: ms(kernel),
        page_faults,
        blocks,
        preemptions,
    }
}

/// Of one dwell: the scopes that it stalls in, each with the milliseconds of one further call.
type Stalls<'a> = &'a [(&'a str, u64)];

fn add_call(totals: &mut Totals, milliseconds: u64) {
    (totals.calls, totals.ticks) = (totals.calls + 1, totals.ticks + milliseconds);
    totals.durations.record(milliseconds as f64 / 1e3, 1);
}

fn dwells(all: &[Stalls<'_>], is_nested: bool, counts: Option<[u64; 5]>) -> Profile {
    let node = |depth, name| Node {
        depth: if is_nested { depth } else { 0 },
        label: Label::new(name, ""),
        ..Node::default()
    };
    let mut dwell = node(0, "dwell");
    let mut inside = USUAL.map(|(depth, name, _)| node(depth + 1, name));
    inside[4].totals.set(Metric::IsWait, 1);
    for (number, stalls) in all.iter().enumerate() {
        let stall = |name| (stalls.iter().filter(|it| it.0 == name).map(|it| it.1)).sum::<u64>();
        let mut parts = Vec::new();
        for ((depth, name, usual), node) in USUAL.into_iter().zip(&mut inside) {
            let mut calls = usual.to_vec();
            match name {
                "compress" => calls[0] += stall(name) + stall("fft") + stall("calibrate"),
                "form" | "recv" => calls[0] += stall(name),
                _ => calls.extend(Some(stall(name)).filter(|&time| time > 0)),
            }
            calls.iter().for_each(|&it| add_call(&mut node.totals, it));
            parts.extend((!calls.is_empty()).then(|| Part {
                depth: if is_nested { depth } else { 0 },
                label: node.label.clone(),
                calls: calls.len() as u64,
                time: ms(calls.iter().sum()),
                system: None,
            }));
        }
        let time = 38 + stalls.iter().map(|it| it.1).sum::<u64>();
        add_call(&mut dwell.totals, time);
        if time > BUDGET {
            dwell.totals.merge(Metric::Overruns, 1);
            dwell.totals.keep_overrun(Overrun {
                duration: ms(time),
                budget: ms(BUDGET),
                detail: format!("dwell {number}"),
                system: counts.map(system),
                parts,
                ..Overrun::default()
            });
        }
    }
    let mut header = Header::nested_at(1000);
    header.nested = is_nested;
    Profile::new(header, [dwell].into_iter().chain(inside).collect())
}

/// The sentence about the last of 37 dwells.
fn last_of_many(stalls: Stalls<'_>, is_nested: bool, counts: Option<[u64; 5]>) -> String {
    let mut all = [&[][..]; 37];
    all[36] = stalls;
    dwells(&all, is_nested, counts).diagnoses()[0].to_string()
}

#[test]
fn the_culprit_is_the_deepest_scope_that_explains_the_excess() {
    let cases: [(Stalls<'_>, _); 7] = [
        (&[("compress", 150)], "compress took 150 ms"),
        (&[("fft", 150)], "fft took 150 ms"),
        (&[("calibrate", 150)], "calibrate took 150 ms"),
        (&[("recv", 150)], "recv took 150 ms"),
        (&[("dwell", 150)], "it took 150 ms"),
        (
            &[("fft", 50), ("calibrate", 50), ("compress", 50)],
            "compress took 150 ms",
        ),
        (&[("form", 50), ("recv", 50), ("fft", 50)], "it took 150 ms"),
    ];
    for (stalls, cause) in cases {
        let expected = format!("dwell 36 took 188 ms of 64: {cause} more than usual");
        assert_eq!(last_of_many(stalls, true, None), expected);
        assert_eq!(last_of_many(stalls, false, None), expected);
    }
}

#[test]
fn the_reason_is_what_is_large_enough_to_be_the_excess() {
    // A dwell usually computes for 28 ms, and blocks once in `recv`.
    for (counts, reason) in [
        ([178, 0, 3, 1, 0], ", computing"),
        ([178, 140, 3, 1, 0], ", computing"),
        ([110, 0, 0, 1, 20], ", computing"),
        ([28, 0, 0, 2, 0], ", blocked"),
        ([28, 0, 0, 2, 5], ", blocked"),
        ([28, 0, 0, 1, 3], ", preempted"),
        ([28, 0, 0, 2, 40], ", preempted"),
        ([178, 0, 90_000, 1, 0], ", page faults"),
        ([178, 140, 1000, 1, 0], ", page faults"),
        ([28, 0, 0, 0, 0], ""),
    ] {
        let sentence = last_of_many(&[("compress", 150)], true, Some(counts));
        assert!(
            sentence.ends_with(&format!("more than usual{reason}")),
            "{counts:?}: {sentence}"
        );
    }
}

#[test]
fn a_stall_that_is_shorter_than_the_usual_work_gets_its_own_reason() {
    let reason = |counts| last_of_many(&[("fft", 27)], true, Some(counts));
    assert!(reason([28, 0, 0, 2, 0]).ends_with("blocked"));
    assert!(reason([55, 0, 0, 1, 0]).ends_with("computing"));
    // Here `form` sleeps and is not marked as a wait.
    assert!(reason([35, 0, 0, 2, 0]).ends_with("blocked"));
}

#[test]
fn stalls_that_were_not_kept_do_not_count_as_usual() {
    let mut random = fastrand::Rng::with_seed(1);
    let places = ["form", "compress", "fft", "calibrate", "recv"];
    for (late_of_300, is_nested) in [(100, true), (100, false), (300, true), (300, false)] {
        let stall = |_| [(places[random.usize(..5)], random.u64(40..80))];
        let stalls = Vec::from_iter((0..late_of_300).map(stall));
        let mut all = Vec::from_iter(stalls.iter().map(|it| &it[..]));
        all.resize(300, &[]);
        let profile = dwells(&all, is_nested, None);
        assert_eq!(profile.diagnoses().len(), Overrun::MOST_KEPT);
        for found in profile.diagnoses() {
            let [(place, time)] = stalls[found.overrun.detail[6..].parse::<usize>().unwrap()];
            assert_eq!(&*found.culprit.last().unwrap().name, place, "{found}");
            assert!(found.excess.abs_diff(ms(time)) < ms(time) / 5, "{found}");
        }
    }
}

#[test]
fn where_every_call_is_as_late_the_culprit_is_what_takes_the_time() {
    for calls in [1, 10, 100] {
        let profile = dwells(&vec![&[("fft", 100)][..]; calls], true, None);
        let first = &profile.diagnoses()[0];
        let expected = "dwell 0 took 138 ms of 64: fft took 106 ms of that";
        assert_eq!((&*first.to_string(), first.excess), (expected, ms(74)));
        let path = first.culprit.iter().map(|label| &*label.name);
        assert_eq!(Vec::from_iter(path), ["dwell", "compress", "fft"]);
    }
}

#[test]
fn a_flow_is_judged_by_its_queue_or_by_the_counts_of_one_stage() {
    let sentence = |queued, time| {
        let part = |name, time, system| Part {
            label: Label::new(name, ""),
            calls: 1,
            time: ms(time),
            system,
            ..Part::default()
        };
        let node = |depth, name| Node {
            depth,
            label: Label::new(name, ""),
            ..Node::default()
        };
        let (mut flow, mut stage) = (node(0, "frame"), node(1, "detect"));
        for (queued, time) in [(5, 10), (5, 10), (queued, time)] {
            add_call(&mut flow.totals, queued + time);
            flow.totals.merge(Metric::Queued, queued);
            add_call(&mut stage.totals, time);
        }
        flow.totals.set(Metric::Overruns, 1);
        flow.totals.keep_overrun(Overrun {
            duration: ms(queued + time),
            budget: Duration::from_micros(20_500),
            rank: Some(2),
            system: Some(system([time, 0, 0, 0, 0])),
            parts: vec![
                part("(queued)", queued, None),
                part("detect", time, Some(system([10, 0, 0, 1, 0]))),
            ],
            ..Overrun::default()
        });
        Profile::new(Header::nested_at(1000), vec![flow, stage]).diagnoses()[0].to_string()
    };
    assert_eq!(
        sentence(2005, 10),
        "frame on rank 2 took 2.02 s of 20.5 ms: (queued) took 2.00 s more than usual"
    );
    assert_eq!(
        sentence(5, 90),
        "frame on rank 2 took 95.0 ms of 20.5: detect took 80.0 ms more than usual, blocked"
    );
}

/// 40 frames of `fft` in one of four shapes, and `calibrate`, beside a helper's `recv`. In the last
/// frame `calibrate` sleeps for 15 ms more.
fn frames_with_turns_and_a_helper() -> Profile {
    let node = |depth, name, shape, calls: &[u64]| {
        let label = Label::new(name, shape);
        let mut node = Node {
            depth,
            label,
            ..Node::default()
        };
        calls.iter().for_each(|&it| add_call(&mut node.totals, it));
        node
    };
    let with_stall = |usual| [&[usual; 39][..], &[usual + 15]].concat();
    let mut nodes = vec![node(0, "frame", "", &with_stall(31))];
    nodes.extend(["1", "2", "3", "4"].map(|shape| node(1, "fft", shape, &[30; 10])));
    nodes.push(node(1, "calibrate", "", &with_stall(1)));
    nodes.push(node(1, "recv", "", &with_stall(31)));
    nodes[6].totals.set(Metric::IsWait, 1);
    let parts = [(4, 30), (5, 16), (6, 46)].map(|(at, time)| Part {
        label: nodes[at].label.clone(),
        calls: 1,
        time: ms(time),
        ..Part::default()
    });
    nodes[0].totals.set(Metric::Overruns, 1);
    nodes[0].totals.keep_overrun(Overrun {
        duration: ms(46),
        budget: ms(40),
        system: Some(system([31, 0, 0, 2, 0])),
        parts: parts.into(),
        ..Overrun::default()
    });
    Profile::new(Header::nested_at(1000), nodes)
}

#[test]
fn neither_a_shape_that_takes_its_turn_nor_a_wait_on_another_thread_hides_a_stall() {
    assert_eq!(
        frames_with_turns_and_a_helper().diagnoses()[0].to_string(),
        "frame took 46.0 ms of 40: calibrate took 15.0 ms more than usual, blocked"
    );
}
