//! What it decides, and when it stops.

use crate::support::Bench;

const GATE: &str = "--fail-above 10%";

#[test]
fn a_clear_verdict_comes_at_the_first_look() {
    for (fft, flags, status, message) in [
        (100.0, GATE, 0, "The gate passes"),
        (108.0, GATE, 0, "Cause: fft is slower"),
        (
            130.0,
            GATE,
            1,
            "error: over 10% slower than the baseline: fft (+30.0%)",
        ),
        (130.0, "", 0, "Cause: fft is slower (+600 µs, +30.0%)"),
        (50.0, "", 0, "Cause: fft is faster"),
    ] {
        let bench = Bench::new();
        let (old, new) = (bench.steady("old", 100.0), bench.steady("new", fft));
        bench.compare(&old, &new, flags).ends(status, message);
        assert_eq!(bench.pairs(), 8);
    }
}

#[test]
fn the_warm_up_is_not_judged() {
    let bench = Bench::new();
    let new = bench.program("new", 4, |run, _| if run == 0 { 9000.0 } else { 100.0 });
    let outcome = bench.compare(
        &bench.steady("old", 100.0),
        &new,
        "--max-pairs 3 --fail-above 1",
    );
    assert_eq!(outcome.ends(0, "over 3 pairs").stderr, "");
}

#[test]
fn pairs_cancel_a_drift_that_hides_the_change_from_the_same_runs_unpaired() {
    let bench = Bench::new();
    let drifting = |name, fft: f64| bench.program(name, 9, |run, _| fft * (2 + run) as f64);
    let (old, new) = (drifting("old", 100.0), drifting("new", 120.0));
    let paired = bench.compare(&old, &new, "--fail-above 10% --keep runs");
    paired.ends(1, "fft (+20.");
    let unpaired = bench.fmt_profile("--baseline runs/old runs/new --fail-above 10%");
    unpaired
        .ends(0, "8 of the baseline, and 8")
        .ends(0, "within noise  fft");
}

/// A program whose runs differ by a factor of 2.25, about a middle of `fft`.
fn noisy(bench: &Bench, fft: f64) -> String {
    bench.program("new", 3, |run, _| fft * [1.0, 1.5, 1.0 / 1.5][run])
}

#[test]
fn a_noisy_row_gets_more_pairs_each_in_random_order() {
    let bench = Bench::new();
    let outcome = bench.compare(&bench.steady("old", 100.0), &noisy(&bench, 135.0), GATE);
    outcome.ends(1, "than the baseline: fft");
    assert!((40..200).contains(&bench.pairs()), "{}", bench.pairs());
    let mut orders = Vec::from_iter(bench.turns().chunks(2).map(|pair| pair.join(" ")));
    orders.sort();
    orders.dedup();
    assert_eq!(orders, ["new old", "old new"]);
}

#[test]
fn at_a_limit_a_row_that_seems_too_slow_does_not_pass() {
    let bench = Bench::new();
    let (old, new) = (bench.steady("old", 100.0), noisy(&bench, 120.0));
    bench
        .compare(&old, &new, "--fail-above 10% --max-pairs 9")
        .ends(2, "note: stopped at --max-pairs 9")
        .ends(
            2,
            "The gate cannot judge: over 10% slower, but within noise: fft (+",
        )
        .ends(2, "error: the gate cannot judge");
}

#[test]
fn at_a_limit_a_row_that_seems_fine_passes_and_is_named() {
    let bench = Bench::new();
    let (old, new) = (bench.steady("old", 100.0), noisy(&bench, 100.0));
    bench
        .compare(&old, &new, "--fail-above 10% --max-time 1ns")
        .ends(0, "note: stopped at --max-time 1ns")
        .ends(
            0,
            "It takes more runs to rule out a change of 10% in: fft (",
        );
    assert_eq!(bench.pairs(), 3);
}

#[test]
fn one_stall_in_every_new_run_is_followed_up_although_the_typical_call_is_the_same() {
    let bench = Bench::new();
    // Other programs add as much to some runs of both sides.
    let stalls = |name, count: usize| {
        bench.program(name, 7, move |run, frame| {
            match frame < count + usize::from(run == 3) {
                true => 4000.0,
                false => 100.0,
            }
        })
    };
    let outcome = bench.compare(&stalls("old", 0), &stalls("new", 1), GATE);
    outcome.ends(1, "fft (+195.0%)");
    assert!(bench.pairs() > 8);
}
