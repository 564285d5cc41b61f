//! Percentiles, against those of the sorted durations.

use std::thread;

use fastrand::Rng;
use sigprof_core::{Context, scope};

use crate::*;

fn call(clock: &FakeClock, ticks: u64) {
    scope!("pulse");
    clock.advance(ticks);
}

#[track_caller]
fn assert_percentiles(profile: &Profile, mut durations: Vec<u64>) {
    durations.sort_unstable();
    let pulse = row(profile, "pulse");
    assert_eq!(pulse.totals().durations.calls(), durations.len() as u64);
    for fraction in [0.0, 0.1, 0.5, 0.9, 0.99, 0.999, 1.0] {
        let at = ((fraction * durations.len() as f64) as usize).min(durations.len() - 1);
        let found = pulse.percentile(fraction).unwrap().as_nanos() as u64;
        let exact = durations[at];
        assert!(
            found.abs_diff(exact) <= exact / 50,
            "{fraction}: {found} for {exact}"
        );
    }
}

#[test]
fn percentiles_are_within_two_percent_however_few_or_spread_the_calls() {
    for (seed, calls) in [1, 2, 7, 8, 9, 10, 101, 5001].into_iter().enumerate() {
        for octaves in [1, 6, 36] {
            let mut rng = Rng::with_seed(seed as u64);
            let shift = 36 - octaves;
            let duration = |_| rng.u64(..1 << 36) >> rng.u32(..octaves) >> (shift * (calls % 2));
            let durations = Vec::from_iter((0..calls).map(duration));
            let work = |clock: &FakeClock| durations.iter().for_each(|&ticks| call(clock, ticks));
            assert_percentiles(&record(Config::new(), work), durations);
        }
    }
}

#[test]
fn the_calls_of_all_threads_make_one_distribution() {
    let durations = Vec::from_iter((1..=301).map(|step| step * step * 100));
    let profile = record(Config::new(), |clock| {
        let context = Context::current();
        for (name, share) in durations.chunks(100).enumerate() {
            let work = || context.run(|| share.iter().for_each(|&ticks| call(clock, ticks)));
            let named = thread::Builder::new().name(name.to_string());
            thread::scope(|threads| named.spawn_scoped(threads, work).unwrap().join().unwrap());
        }
    });
    assert_percentiles(&profile, durations);
}

#[test]
fn an_instant_or_an_open_call_has_no_duration() {
    let profile = record(Config::new(), |_| {
        sigprof_core::instant!("mark");
        std::mem::forget(sigprof_core::Section::begin("open"));
    });
    assert!(profile.rows().all(|row| row.percentile(0.5).is_none()));
}
