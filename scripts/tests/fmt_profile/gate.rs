//! The gate on runs that the recorder made, with their distributions, waits and budgets.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use serde_json::Value;
use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Flow, instant, scope};

use crate::support::{ACCUMULATE, CHROME, Folder, Outcome, TRACE, json, run};

const STAGES: [(&str, f64); 4] = [
    ("range", 400.0),
    ("doppler", 300.0),
    ("cfar", 200.0),
    ("track", 100.0),
];

/// A run of frames of 1 ms, with a budget of 3 ms.
#[derive(Clone, Copy)]
struct Chain {
    frames: u64,
    /// What each stage's time is multiplied by.
    factors: [f64; 4],
    /// In this many frames `cfar` stalls, for this many microseconds.
    stalls: (u64, f64),
    /// The chance that another program takes the processor for 4 ms, in each stage.
    preemption: f64,
    /// How long it waits for each frame, in microseconds.
    idle: f64,
    has_budget: bool,
}

const PLAIN: Chain = Chain {
    frames: 200,
    factors: [1.0; 4],
    stalls: (0, 0.0),
    preemption: 0.0,
    idle: 0.0,
    has_budget: false,
};

impl Chain {
    fn times(self, factor: f64) -> Self {
        Self {
            factors: self.factors.map(|it| it * factor),
            ..self
        }
    }

    fn record(self, random: &mut Rng) -> String {
        let (folder, clock) = (Folder::new(), FakeClock::default());
        let pass = |microseconds: f64| clock.advance((microseconds * 1000.0) as u64);
        let mut stages = |frame| {
            for ((name, time), factor) in STAGES.into_iter().zip(self.factors) {
                scope!(name);
                pass(time * factor * (1.0 + 0.02 * random.f64()));
                pass(4000.0 * f64::from(random.f64() < self.preemption));
                pass(self.stalls.1 * f64::from(name == "cfar" && frame < self.stalls.0));
            }
        };
        let work = || {
            scope!("main");
            for frame in 0..self.frames {
                {
                    scope!("receive", category = Wait);
                    pass(self.idle);
                }
                if self.has_budget {
                    scope!("frame", budget = Duration::from_millis(3));
                    stages(frame);
                } else {
                    scope!("frame");
                    stages(frame);
                }
            }
        };
        let config = Config::new().output(folder.path("raw")).fake_clock(&clock);
        config.capture(work).unwrap();
        std::fs::read_to_string(folder.path("raw")).unwrap()
    }
}

fn runs<const N: usize>(chains: [Chain; N], seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    chains.map(|chain| chain.record(&mut random)).concat()
}

fn gate<const N: usize>(old: [Chain; N], new: [Chain; N], arguments: &[&str]) -> Outcome {
    let folder = Folder::new();
    let old = folder.file("old.txt", runs(old, 1));
    let gate = ["--baseline", &old, "--fail-above", "10%"];
    let noise = (N == 1).then_some("--noise=2%");
    run(runs(new, 2), &[&gate, noise.as_slice(), arguments].concat())
}

#[track_caller]
fn assert_blames(outcome: &Outcome, blamed: &str) {
    assert_eq!(
        outcome.status,
        Some(1),
        "{}{}",
        outcome.stdout,
        outcome.stderr
    );
    assert!(outcome.stderr.contains(blamed), "{}", outcome.stderr);
}

#[test]
fn calls_that_another_program_interrupted_neither_make_a_change_nor_hide_one() {
    let loaded = |chain| {
        [0.01, 0.05, 0.09].map(|preemption| Chain {
            preemption,
            ..chain
        })
    };
    let lightly = [0.0, 0.05, 0.1].map(|preemption| Chain {
        preemption,
        ..PLAIN
    });
    gate(lightly, loaded(PLAIN), &[]).text();
    let slower = Chain {
        factors: [1.0, 1.0, 1.3, 1.0],
        ..PLAIN
    };
    assert_blames(&gate(loaded(PLAIN), loaded(slower), &[]), "cfar (+");
}

#[test]
fn a_slow_spell_of_the_machine_neither_makes_a_change_nor_hides_one() {
    let old = [1.0, 1.4, 1.02].map(|pace| PLAIN.times(pace));
    let new = [1.42, 1.45, 1.5].map(|pace| PLAIN.times(pace));
    if cfg!(feature = "nested-event-names") {
        gate(old, new, &[]).text();
    } else {
        // With no rows under it, `main` would be judged by its total alone.
        gate(old, new, &["--hide", "main"]).text();
    }
    let slower = Chain {
        factors: [1.0, 1.3, 1.0, 1.0],
        ..PLAIN
    };
    assert_blames(
        &gate(old, [1.0, 1.3, 1.0].map(|pace| slower.times(pace)), &[]),
        "doppler (+",
    );
}

#[test]
fn a_slowdown_of_everything_is_caught() {
    let old = [1.0, 1.1, 1.02].map(|pace| PLAIN.times(pace));
    assert_blames(
        &gate(old, old.map(|chain| chain.times(1.3)), &[]),
        "range (+",
    );
}

#[test]
fn a_row_is_not_slower_because_all_others_became_faster() {
    let faster = Chain {
        factors: [0.5, 0.5, 0.5, 1.0],
        ..PLAIN
    };
    gate([PLAIN; 3], [faster; 3], &[]).text();
}

#[test]
fn a_speed_up_passes_although_the_waits_grow() {
    let old = Chain {
        idle: 500.0,
        ..PLAIN
    };
    let new = Chain {
        idle: 1500.0,
        ..PLAIN.times(0.5)
    };
    // Without nesting, nothing says that the waits are inside `main`.
    let report = gate([old], [new], &["--hide", "main", "--format", "json"]);
    assert!(
        report
            .table("path verdict")
            .contains(&"receive wait".into())
    );
    if cfg!(feature = "nested-event-names") {
        let report = gate([old], [new], &["--format", "json"]);
        assert_eq!(report.table("path verdict")[0], "main faster");
    }
}

#[test]
fn a_few_long_calls_fail_the_gate_although_the_totals_hardly_change() {
    let stalling = Chain {
        stalls: (4, 500.0),
        ..PLAIN
    };
    assert_blames(&gate([PLAIN; 3], [stalling; 3], &[]), "cfar (p99 20");
}

#[test]
fn on_a_quiet_machine_one_very_long_call_in_each_run_fails_the_gate() {
    let stalling = Chain {
        stalls: (1, 50_000.0),
        ..PLAIN
    };
    assert_blames(&gate([PLAIN; 3], [stalling; 3], &[]), "cfar (+12");
}

#[test]
fn more_late_frames_fail_the_gate_but_one_more_may_be_chance() {
    let late = |frames| Chain {
        stalls: (frames, 2100.0),
        has_budget: true,
        ..PLAIN
    };
    let only_frames = ["--hide", "range|doppler|cfar|track"];
    assert_blames(
        &gate([late(0)], [late(8)], &only_frames),
        "frame (overruns 0 → 8)",
    );
    gate([late(1)], [late(2)], &only_frames).text();
}

#[test]
fn with_no_baseline_a_run_is_held_to_its_budgets() {
    let late = runs(
        [Chain {
            stalls: (8, 2100.0),
            has_budget: true,
            ..PLAIN
        }],
        1,
    );
    assert_blames(&run(&late, &["--fail-above", "1%"]), "frame (8 of 200)");
    run(&late, &["--fail-above", "4%"]).text();
    run(&late, &["--fail-above", "1%", "--view", "flat"]).fails("these do: tree, overruns");
    run(runs([PLAIN], 1), &["--fail-above", "1%"]).fails("no row here has a budget");
}

#[test]
fn neither_gate_passes_an_unfinished_profile() {
    let finished = runs(
        [Chain {
            has_budget: true,
            ..PLAIN
        }],
        1,
    );
    let crashed = finished.replace("# tag", "# running: yes\n# tag");
    run(&finished, &["--fail-above", "0"]).text();
    for view in ["tree", "overruns"] {
        run(&crashed, &["--fail-above", "0", "--view", view])
            .fails("input: the profile is unfinished");
    }
    let folder = Folder::new();
    let (good, bad) = (
        folder.file("good", finished.repeat(3)),
        folder.file("bad", crashed),
    );
    for [old, new] in [[&good, &bad], [&bad, &good]] {
        run("", &["--baseline", old, new]).text();
        run("", &["--baseline", old, new, "--fail-above", "10%"])
            .fails("bad: the profile is unfinished");
    }
}

#[test]
fn a_run_that_a_panic_ended_is_unfinished() {
    let folder = Folder::new();
    let file = folder.path("raw");
    let crash = || {
        scope!("frame", budget = Duration::from_secs(1000));
        std::panic::resume_unwind(Box::new(()));
    };
    assert!(std::panic::catch_unwind(|| Config::new().output(&file).capture(crash)).is_err());
    run("", &[&file, "--fail-above", "0"]).fails("unfinished");
}

#[test]
fn a_file_that_was_cut_short_is_unfinished_also_after_it_is_converted() {
    let folder = Folder::new();
    let old = folder.file("old", ACCUMULATE.repeat(3));
    let gate = |new: &str| run(new, &["--baseline", &old, "--fail-above", "10%"]);
    for (whole, end) in [
        (ACCUMULATE, "# end"),
        (TRACE, "#| # format"),
        (CHROME, "\"sigprofTotals"),
    ] {
        let cut = &whole[..whole.find(end).unwrap()];
        gate(whole).text();
        gate(cut).fails("unfinished");
        gate(run(cut, &["--format", "raw"]).text()).fails("unfinished");
    }
}

#[test]
fn a_cold_start_is_no_change_when_the_loop_counts_differ_and_hides_none() {
    let cold = |frames, cold_frames| Chain {
        frames,
        stalls: (cold_frames, 5000.0),
        ..PLAIN
    };
    for (long, short) in [
        (cold(200, 1), cold(20, 1)),
        (cold(200, 3), cold(20, 3)),
        (cold(200, 1), cold(4, 1)),
    ] {
        // A flat `main` is a single call, with no loop count.
        let hide = ["--hide", "main"];
        for (old, new) in [(long, short), (short, long)] {
            assert!(
                gate([old; 3], [new; 3], &hide)
                    .text()
                    .contains("No row changed clearly")
            );
            assert_blames(&gate([old; 3], [new.times(1.3); 3], &hide), "cfar (+");
        }
    }
}

#[test]
fn a_lock_that_holds_up_some_calls_of_a_small_row_is_caught_on_a_busy_machine() {
    let old = Chain {
        factors: [1.0, 1.0, 0.005, 1.0],
        ..PLAIN
    };
    let new = Chain {
        stalls: (60, 100.0),
        ..old
    };
    // The first run of each side is interrupted often.
    let busy = |chain| {
        [0.004, 0.0, 0.0, 0.0, 0.0].map(|preemption| Chain {
            preemption,
            ..chain
        })
    };
    assert_blames(&gate(busy(old), busy(new), &[]), "cfar (+29");
}

#[test]
#[cfg(feature = "nested-event-names")]
fn skipping_calls_that_did_nothing_is_no_slowdown() {
    let folder = Folder::new();
    let [old, new] = [200, 0].map(|idle_polls| {
        let (file, clock) = (folder.path(&format!("{idle_polls}")), FakeClock::default());
        let work = || {
            scope!("main");
            for call in 0..100 + idle_polls {
                scope!("poll");
                clock.advance(if call < 100 { 50_000 } else { 20 });
            }
        };
        Config::new()
            .output(&file)
            .fake_clock(&clock)
            .capture(work)
            .unwrap();
        file
    });
    assert_eq!(
        json("", &["--baseline", &old, &new]).table("verdict"),
        ["same"; 2]
    );
}

#[test]
fn every_verdict_follows_from_the_change_and_noise_beside_it() {
    let mut verdicts = BTreeSet::new();
    for factors in [[0.25, 1.0, 1.07, 1.4], [1.0; 4]] {
        let busy = |chain| {
            [0.0, 0.02, 0.1].map(|preemption| Chain {
                preemption,
                ..chain
            })
        };
        let new = busy(Chain { factors, ..PLAIN }).map(|it| Chain {
            stalls: (9, 900.0),
            ..it
        });
        let report = gate(busy(PLAIN), new, &["--format", "json"]);
        let report: Value = serde_json::from_str(&report.stdout).unwrap();
        for row in report["rows"].as_array().unwrap() {
            let (Some(change), Some(noise)) =
                (row["judged_change"].as_f64(), row["noise"].as_f64())
            else {
                continue;
            };
            let expected = match change.abs() {
                ..=0.05 => "same",
                size if size <= noise => "within noise",
                _ if change > 0.0 => "slower",
                _ => "faster",
            };
            assert_eq!(row["verdict"], expected, "{row}");
            assert!(
                expected != "same" || row["change"].as_f64().unwrap().abs() <= 0.05,
                "{row}"
            );
            verdicts.insert(expected);
        }
    }
    assert_eq!(verdicts.len(), 4, "{verdicts:?}");
}

#[test]
fn an_instant_is_counted_and_not_taken_for_a_loop() {
    let folder = Folder::new();
    let [old, new] = [1, 8].map(|count| {
        let file = folder.path(&format!("{count}.txt"));
        let miss = || (0..count).for_each(|_| instant!("missed"));
        Config::new().output(&file).capture(miss).unwrap();
        file
    });
    let report = json("", &["--baseline", &old, &new]);
    assert_eq!(report.table("baseline_calls calls verdict"), ["1 8 more"]);
}

#[test]
fn sides_with_no_row_in_common_cannot_pass() {
    let folder = Folder::new();
    let (old, new) = (folder.file("old", "a;b 9\n"), folder.file("new", "c;d 9\n"));
    run("", &["--baseline", &old, &new]).text();
    run("", &["--baseline", &old, &new, "--fail-above", "10%"]).fails("new have no row in common");
}

#[test]
fn the_tags_of_vsipl_match_our_names_and_shapes() {
    let pairs = [
        (
            "Fftm row Fwd C-C by_ref 64x4096",
            "Fftm",
            "row Fwd C-C 64x4096",
        ),
        ("Fft Fwd C-S by_val 16", "Fft", "Inv C-S 16"),
        ("Fft Fwd C-C by_ref 4x8", "Fft2d", "Fwd C-C 4x8"),
        ("Convolution 1D S 8263", "Convolution", "S 8 263"),
        ("Fir S 256", "Fir", "S 8 256"),
        (
            "Expr_SIMD_VV-impl::simd::vmul 1D *(C,C) 256",
            "vmul",
            "C,C 256",
        ),
        (
            "Expr_Loop_Vmmul 2D vmmul(C,C) 64x256",
            "vmmul",
            "row C,C 64x256",
        ),
        ("be::dense_expr 1D mag(C) 8", "mag", "C 8"),
        ("dot C 256", "dot", "C 256"),
    ];
    let header = "# mode: pm_accum\n# clocks_per_sec: 1000\n";
    let columns = "# tag : total ticks : num calls : op count : mops : shape\n";
    for (tag, name, shape) in pairs {
        let folder = Folder::new();
        let theirs = folder.file("theirs", format!("{header}{tag} : 10 : 1 : 0 : 0\n"));
        let ours = format!(
            "# format: sigprof 1\n{header}{columns}{name} : 5 : 1 : 0 : 0 : {shape}\n# end\n"
        );
        assert_eq!(
            json(ours, &["--baseline", &theirs]).table("verdict"),
            ["faster"],
            "{tag}"
        );
    }
}

#[test]
fn an_abandoned_flow_fails_the_budget_gate() {
    let folder = Folder::new();
    let work = || {
        let begin = || Flow::begin("block").budget(Duration::from_secs(1000));
        (0..9).for_each(|_| begin().run(|| ()));
        begin().abandon();
    };
    let path = folder.path("raw.txt");
    Config::new().output(&path).capture(work).unwrap();
    let failed = run("", &[&path, "--fail-above", "0"]);
    assert_eq!(failed.status, Some(1));
    assert!(
        failed.stderr.contains("block (1 of 10, with 1 abandoned)"),
        "{failed:?}"
    );
    assert_eq!(run("", &[&path, "--fail-above", "10%"]).status, Some(0));
    run("", &[&path, "--no-allocations"]).fails("were not counted");
}

#[test]
fn the_gate_can_require_that_no_call_with_a_budget_allocates() {
    let file = |in_fft: u64| {
        format!(
            "# format: sigprof 1\n# mode: pm_accum\n# nesting: on\n# clocks_per_sec: 1000\n\
             # tag : total ticks : num calls : op count : mops : budget ticks : allocations\n\
             set-up : 5 : 1 : 0 : 0 : - : 70\nframe : 9 : 1 : 0 : 0 : 10 : 0\n\
             frame:fft : 4 : 1 : 0 : 0 : - : {in_fft}\n# end\n"
        )
    };
    assert_eq!(run(file(0), &["--no-allocations"]).status, Some(0));
    let failed = run(file(3), &["--no-allocations"]);
    assert_eq!(failed.status, Some(1));
    assert!(
        failed.stderr.contains("allocated memory: frame:fft (3)"),
        "{failed:?}"
    );
}
