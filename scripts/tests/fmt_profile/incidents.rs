//! Who is blamed for late calls. Each program is judged by the recorder, and again from the events of
//! a killed trace in each format, and all must agree.

use sigprof_core::{Config, Mode};

use crate::script::{Action, Script};
use crate::support::{Folder, json, run, without_totals};

/// An accumulate file, and a killed trace of each kind.
fn files(script: &Script) -> [String; 3] {
    let folder = Folder::new();
    [
        (Mode::Accumulate, "raw.txt"),
        (Mode::Trace, "trace.txt"),
        (Mode::Trace, "trace.json"),
    ]
    .map(|(mode, name)| {
        script.record(Config::new().mode(mode).output(folder.path(name)));
        without_totals(&std::fs::read_to_string(folder.path(name)).unwrap())
    })
}

/// Each incident's first call, late calls, culprit and excess in µs, in the order of the report.
#[track_caller]
fn incidents(script: &Script) -> Vec<String> {
    let table =
        |file| json(file, &["--view", "overruns"]).table("detail late_calls culprit excess_s");
    let [recorded, text, chrome] = files(script).map(table);
    assert_eq!([&text, &chrome], [&recorded; 2]);
    recorded
}

fn frames(budget: u64, calls: impl Fn(u64) -> Vec<(&'static str, u64)>) -> Script {
    let mut script = Script::default();
    (0..40).for_each(|number| script.frame(number, budget, &calls(number)));
    script
}

fn only_if(is_so: bool, milliseconds: u64) -> u64 {
    milliseconds * u64::from(is_so)
}

/// A block each 10 ms, through three threads. `stall` gives a stage's time beyond its 2 or 6 ms.
fn receiver(blocks: u64, stall: impl Fn(&str, u64) -> u64) -> Script {
    let (mut script, mut free_at) = (Script::default(), [0; 3]);
    for number in 0..blocks {
        let mut at = number * 10;
        for ((name, usual), free_at) in [("source", 2), ("filter", 6), ("sink", 2)]
            .into_iter()
            .zip(&mut free_at)
        {
            let (start, length) = (at.max(*free_at), usual + stall(name, number));
            if start > *free_at {
                script.add(name, *free_at, start - *free_at, Action::Wait("idle"));
            }
            script.add(name, start, length, Action::Stage(number));
            at = script.add(name, start, length, Action::Call(name));
            *free_at = at;
        }
        script.add("", number * 10, at - number * 10, Action::Flow(number, 25));
    }
    script
}

#[test]
fn a_backlog_is_one_incident_of_the_stage_that_held_the_queue_and_hides_no_other() {
    let script = receiver(300, |stage, number| match stage {
        "filter" => only_if((20..120).contains(&number), 5),
        "sink" => only_if([60, 200, 250].contains(&number), 30),
        _ => 0,
    });
    let found = incidents(&script);
    assert_eq!(found.len(), 4, "{found:?}");
    // Block 31 is the first to have been queued for more than the 10 ms that are left to it.
    assert!(
        found
            .iter()
            .any(|it| it.starts_with("block 31 ") && it.ends_with(" block/filter 11000")),
        "{found:?}"
    );
    for lock in [
        "block 200 2 block/sink 30000",
        "block 250 2 block/sink 30000",
    ] {
        assert!(found.contains(&lock.into()), "{found:?}");
    }
    assert!(
        found
            .iter()
            .any(|it| it.starts_with("block 60 ") && it.contains("sink")),
        "{found:?}"
    );

    let [file, ..] = files(&script);
    let causes = json(&file, &["--view", "causes"]);
    assert_eq!(causes.table("culprit"), ["block/filter", "block/sink"]);
    let counted: u64 = causes
        .rows()
        .iter()
        .map(|row| row["late_calls"].as_u64().unwrap())
        .sum();
    assert_eq!(
        json(&file, &["--focus", "block"]).rows()[0]["overruns"],
        counted
    );
}

#[test]
fn the_flows_that_wait_behind_one_stall_belong_to_its_incident() {
    let script = receiver(60, |stage, number| {
        only_if((stage, number) == ("filter", 9), 100)
    });
    // The queue shrinks by 4 ms a block, and 15 ms of it can be borne.
    assert_eq!(incidents(&script), ["block 9 22 block/filter 100000"]);
}

#[test]
fn work_that_ran_side_by_side_counts_once() {
    let mut script = Script::default();
    for number in 0..10 {
        let (start, beam, sum) = (
            number * 1000,
            10 + only_if(number == 7, 50),
            11 + only_if(number == 7, 200),
        );
        script.add("main", start, beam + sum, Action::Frame(number, 150));
        for worker in ["a", "b", "c", "d", "e", "f"] {
            script.add(worker, start, beam, Action::Task);
            script.add(worker, start, beam, Action::Call("beam"));
        }
        script.add("main", start + beam, sum, Action::Call("sum"));
    }
    assert_eq!(incidents(&script), ["frame 7 1 frame/sum 200000"]);
}

#[test]
fn the_worker_that_ends_last_is_on_the_path() {
    let mut script = Script::default();
    for number in 0..10 {
        let (start, clutter) = (number * 1000, 5 + only_if(number == 3, 90));
        script.add(
            "main",
            start,
            clutter.max(20) + 1,
            Action::Frame(number, 50),
        );
        for (worker, name, length) in [("a", "beam", 20), ("b", "clutter", clutter)] {
            script.add(worker, start, length, Action::Task);
            script.add(worker, start, length, Action::Call(name));
        }
    }
    assert_eq!(incidents(&script), ["frame 3 1 frame/clutter 95000"]);
}

#[test]
fn a_call_is_set_against_calls_like_it() {
    // The very first frame with the long step is the one that stalls.
    for idle in [vec![], vec![("calibrate", 1)]] {
        let script = frames(200, |number| {
            let mut calls = if number % 8 == 0 {
                vec![("calibrate", 150)]
            } else {
                idle.clone()
            };
            calls.push(("record", 5 + only_if(number == 0, 90)));
            calls
        });
        assert_eq!(incidents(&script), ["frame 0 1 frame/record 90000"]);
    }
    let dwells = frames(45, |number| {
        let [fft, track] = [[30, 5], [5, 30]][number as usize % 2];
        vec![("fft", fft), ("track", track + only_if(number == 20, 20))]
    });
    assert_eq!(incidents(&dwells), ["frame 20 1 frame/track 20000"]);
}

#[test]
fn what_is_usual_comes_from_the_few_calls_that_were_on_time() {
    for (slow, first) in [(4..40, 4), (0..36, 0)] {
        let script = frames(22, |number| {
            vec![("fft", 15), ("log", 5 + only_if(slow.contains(&number), 4))]
        });
        assert_eq!(
            incidents(&script),
            [format!("frame {first} 36 frame/log 4000")]
        );
    }
}

#[test]
fn a_delay_that_is_spread_out_has_no_culprit() {
    let script = frames(45, |number| {
        Vec::from(["a", "b", "c", "d"].map(|name| (name, 10 + only_if(number == 9, 5))))
    });
    assert_eq!(incidents(&script), ["frame 9 1 null 20000"]);
}

#[test]
fn the_other_threads_are_told_of_with_the_one_that_held_the_lock_first() {
    let mut script = frames(20, |number| {
        vec![("fft", 9), ("sink", 1 + only_if(number == 5, 40))]
    });
    script.add("feed", 4000, 3000, Action::Wait("idle"));
    script.add("display", 4900, 400, Action::Call("draw"));
    script.add("logger", 4990, 100, Action::Call("log"));
    script.add("logger", 5002, 47, Action::Call("rotate"));
    script.add("clock", 5010, 2, Action::Call("tick"));
    // A call that outlasts the frame is still open as the recorder looks.
    for file in files(&script) {
        let others = &json(file, &["--view", "overruns"]).rows()[0]["meanwhile"];
        let expected = serde_json::json!([
            {"thread": "logger", "path": ["log", "rotate"]},
            {"thread": "display", "path": ["draw"]},
            {"thread": "feed", "path": ["idle"]},
        ]);
        assert_eq!(*others, expected);
    }
}

#[test]
fn an_accumulate_file_has_the_calls_around_its_incidents() {
    let script = frames(20, |number| {
        vec![("fft", 9), ("sink", 1 + only_if(number == 25, 40))]
    });
    let [file, ..] = files(&script);
    let expected = [
        "frame 25000000 50000 20000",
        "fft 25000000 9000 null",
        "sink 25009000 41000 null",
    ];
    let chrome = run(&file, &["--format", "chrome"]).text().to_owned();
    let stored = run(&file, &["--format", "raw"]).text().to_owned();
    for file in [&file, &chrome, &stored] {
        assert_eq!(
            json(file, &["--view", "events"]).table("name start_s duration_s budget_s"),
            expected
        );
    }
    assert!(
        run(&file, &["--slowest", "1"])
            .text()
            .contains("sink took 40.0 ms more than usual")
    );
    for needs_all_calls in [["--view", "gaps"], ["--from", "1s"]] {
        run(&file, &needs_all_calls).fails("has only totals");
    }
    run(file.replace("# stretch: 0 : 0", "# stretch: 0 : 9"), &[]).fails("declares row 9");
}

#[test]
fn calls_that_are_picked_from_a_trace_keep_their_overruns() {
    let script = receiver(60, |stage, number| {
        only_if((stage, number) == ("filter", 9), 100)
    });
    let folder = Folder::new();
    for path in ["trace.txt", "trace.json"].map(|name| folder.path(name)) {
        script.record(Config::new().mode(Mode::Trace).output(&path));
        let picked = |picking: &[&str]| {
            json("", &[&[&path, "--view", "overruns"], picking].concat())
                .table("detail late_calls culprit")
        };
        assert_eq!(picked(&["--slowest", "1"]), ["block 9 1 block/filter"]);
        assert_eq!(
            picked(&["--detail", "block 2[0-4]"]),
            ["block 20 5 block/filter"]
        );
        assert_eq!(picked(&["--to", "115ms"]), ["block 9 3 block/filter"]);
        assert_eq!(
            json("", &[&path, "--slowest", "1"]).table("budget_s overruns")[0],
            "25000 1"
        );
    }
}

#[test]
fn a_long_trace_is_examined_in_pieces() {
    let mut trace = String::from(
        "# format: sigprof 1\n# mode: pm_trace\n# nesting: on\n# clocks_per_sec: 1000000\n\
         # index : tag : ticks : open id : op count : thread : parent : row : detail\n# row: 1 : 0 : frame : -\n",
    );
    for (frame, index) in (0..150_000).zip((1..).step_by(2)) {
        let (start, length) = (frame * 100, 5 + only_if(frame % 1000 == 999, 50));
        trace += &format!("{index} : frame : {start} : 0 : 0 : 1 : 0 : 1 : - : budget=10\n");
        trace += &format!(
            "{} : frame : {} : {index} : 0 : 1 : 0 : 1 : -\n",
            index + 1,
            start + length
        );
    }
    assert_eq!(
        json(trace, &["--view", "causes"]).table("culprit late_calls"),
        ["frame 150"]
    );
}

#[test]
fn times_at_the_end_of_their_range_upset_no_examination() {
    let script = receiver(30, |stage, number| {
        only_if((stage, number) == ("filter", 9), 100)
    });
    let ([_, trace, _], mut random) = (files(&script), fastrand::Rng::with_seed(5));
    for file in [&trace, include_str!("fixtures/format1-overruns.txt")].repeat(10) {
        let words = file.split(' ').map(|word| match word.parse::<u64>() {
            Ok(100_000..) if random.u8(..10) == 0 => (u64::MAX / random.u64(1..4)).to_string(),
            _ => word.to_owned(),
        });
        let outcome = run(Vec::from_iter(words).join(" "), &["--view", "causes"]);
        assert!(matches!(outcome.status, Some(0 | 2)), "{outcome:?}");
    }
}

#[test]
fn a_stored_file_with_incidents_and_their_calls_opens_whole() {
    let stored = include_str!("fixtures/format1-incidents.txt");
    assert_eq!(run(stored, &["--format", "raw"]).text(), stored);
    assert_eq!(
        json(stored, &["--view", "causes"]).table("late_calls culprit reason"),
        ["1 interval/detect/report blocked"; 2]
    );
    let incidents = run(stored, &["--view", "overruns"]);
    assert!(incidents.text().contains("while logger was in rotate log"));
}
