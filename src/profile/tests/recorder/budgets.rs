//! Overruns, and what is kept of the worst.

use std::cell::Cell;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use sigprof_core::internal::table::Cell as TableCell;
use sigprof_core::{Context, Scope, scope};

use crate::*;

const BUDGET: Duration = Duration::from_nanos(100);

fn step(clock: &FakeClock, name: &str, ticks: u64) {
    scope!(name);
    clock.advance(ticks);
}

#[test]
fn a_late_call_keeps_its_start_its_detail_and_its_own_scopes() {
    let profile = record(Config::new(), |clock| {
        for (dwell, stall) in [0, 0, 500, 0].into_iter().enumerate() {
            step(clock, "between", 1000);
            scope!(
                "frame",
                budget = BUDGET,
                detail = move || format!("dwell {dwell}")
            );
            step(clock, ["odd", "even"][dwell % 2], 5);
            scope!("compress");
            (0..3).for_each(|pulse| step(clock, "fft", 10 + stall * u64::from(pulse == 1)));
        }
    });
    let frame = row(&profile, "frame");
    assert_eq!((frame.budget(), frame.overruns()), (Some(BUDGET), 1));
    let [late] = frame.worst_overruns() else {
        panic!("{:?}", frame.worst_overruns());
    };
    let times = [late.start, late.duration, late.budget].map(|time| time.as_nanos());
    assert_eq!((times, &*late.detail), ([3070, 535, 100], "dwell 2"));
    let mut found = parts(late);
    found.sort_by_key(|&(_, name, ..)| name);
    let fft = (usize::from(NESTED), "fft", 3, 530);
    assert_eq!(found, [(0, "compress", 1, 530), fft, (0, "odd", 1, 5)]);
}

#[test]
fn a_call_that_takes_exactly_its_budget_is_on_time() {
    let profile = record(Config::new(), |clock| {
        scope!("frame", budget = BUDGET);
        clock.advance(100);
    });
    let frame = row(&profile, "frame");
    assert_eq!((frame.overruns(), frame.worst_overruns()), (0, &[][..]));
}

#[test]
fn the_32_worst_are_kept_and_few_others_are_described() {
    let (mut rng, described) = (Rng::with_seed(1), &Cell::new(0));
    let mut durations = Vec::from_iter(1..=2000);
    rng.shuffle(&mut durations);
    let profile = record(Config::new(), |clock| {
        for &ticks in &durations {
            scope!(
                "frame",
                budget = BUDGET,
                detail = move || {
                    described.set(described.get() + 1);
                    ticks.to_string()
                }
            );
            step(clock, "work", ticks);
        }
    });
    let frame = row(&profile, "frame");
    assert_eq!(
        (frame.overruns(), frame.worst_overruns().len()),
        (1900, Overrun::MOST_KEPT)
    );
    for (late, ticks) in frame.worst_overruns().iter().zip((1..=2000).rev()) {
        assert_eq!(late.detail, ticks.to_string());
        assert_eq!(parts(late), [(0, "work", 1, ticks)]);
    }
    assert!(described.get() < 300, "{described:?}");
}

#[test]
fn each_kind_of_detail_reaches_an_overrun_in_each_mode() {
    let coarse = tracing().granularity(Duration::from_nanos(5000));
    let fine = tracing().granularity(Duration::from_nanos(50));
    for config in [
        Config::new(),
        tracing(),
        coarse,
        fine,
        Config::new().mode(Mode::Log),
    ] {
        let (profile, _) = record_to("out.txt", config, |clock| {
            let mut dwell = 1;
            scope!(
                "borrowing",
                budget = BUDGET,
                detail = || format!("dwell {dwell}")
            );
            dwell += 1;
            scope!(
                "owning",
                budget = BUDGET,
                detail = move || format!("dwell {dwell}")
            );
            clock.advance(200);
        });
        let detail = |tag| &*row(&profile, tag).worst_overruns()[0].detail;
        assert_eq!(
            ["borrowing", "borrowing:owning"].map(detail),
            ["dwell 1", "dwell 2"]
        );
    }
}

#[test]
fn budgets_nest_and_each_sees_all_that_is_inside_it() {
    let profile = record(Config::new(), |clock| {
        scope!("frame", budget = BUDGET);
        for ticks in [4, 90, 6, 7] {
            scope!("pulse", budget = Duration::from_nanos(10));
            step(clock, "fft", ticks);
        }
    });
    let late = |tag| Vec::from_iter(row(&profile, tag).worst_overruns().iter().map(parts));
    assert_eq!(late("frame:pulse"), [[(0, "fft", 1, 90)]]);
    let fft = (usize::from(NESTED), "fft", 4, 107);
    assert_eq!(late("frame"), [[(0, "pulse", 4, 107), fft]]);
}

#[test]
fn work_on_other_threads_is_part_of_the_call_that_handed_it_out() {
    let profile = record(Config::new(), |clock| {
        for stall in [0, 300, 0] {
            scope!("frame", budget = BUDGET);
            scope!("beams", budget = Duration::MAX);
            let context = Context::current();
            context.run(|| step(clock, "beam", 1));
            for ticks in [2, 3 + stall] {
                let work = || context.run(|| step(clock, "beam", ticks));
                thread::scope(|threads| threads.spawn(work).join().unwrap());
            }
        }
    });
    let late = Vec::from_iter(row(&profile, "frame").worst_overruns().iter().map(parts));
    let beam = (usize::from(NESTED), "beam", 3, 306);
    assert_eq!(late, [[(0, "beams", 1, 306), beam]]);
}

#[test]
#[cfg(feature = "nested-event-names")]
fn work_that_the_thread_does_meanwhile_for_others_is_no_part_of_it() {
    let profile = record(Config::new(), |clock| {
        scope!("frame", budget = BUDGET);
        step(clock, "own", 1);
        Context::while_waiting(|| step(clock, "stolen", 200));
    });
    assert_eq!(
        parts(&row(&profile, "frame").worst_overruns()[0]),
        [(0, "own", 1, 1)]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_system_tells_sleeping_from_computing_and_faulting() {
    fn late_call(work: impl FnOnce()) -> sigprof_core::model::SystemUse {
        let frame = || {
            scope!("frame", budget = Duration::ZERO);
            work();
        };
        let ((), profile) = Config::new().capture(frame).unwrap();
        row(&profile, "frame").worst_overruns()[0].system.unwrap()
    }
    let slept = late_call(|| thread::sleep(Duration::from_millis(100)));
    assert!(
        slept.blocks >= 1 && slept.cpu < Duration::from_millis(50),
        "{slept:?}"
    );
    let compute = || (0..3_000_000).for_each(|step| _ = std::hint::black_box(step));
    let computed = late_call(compute);
    assert!(computed.cpu > Duration::from_micros(300), "{computed:?}");
    let handed_out = late_call(|| {
        let context = Context::current();
        thread::scope(|threads| _ = threads.spawn(|| context.run(touch_fresh_pages)));
    });
    for faulted in [late_call(touch_fresh_pages), handed_out] {
        assert!(faulted.page_faults >= 60, "{faulted:?}");
    }
}

#[test]
fn a_call_that_is_still_open_is_late_once_its_budget_has_passed() {
    for (ticks, overruns, thread_ends) in [(100, 0, false), (900, 1, false), (900, 1, true)] {
        let profile = record(Config::new(), |clock| {
            let hang = || {
                step(clock, "before", 7);
                std::mem::forget(Scope::named("frame").budget(BUDGET).enter());
                clock.advance(20);
                std::mem::forget(Scope::named("read").enter());
                clock.advance(ticks - 20);
            };
            if thread_ends {
                let context = Context::current();
                let enter_and_hang = || (std::mem::forget(context.enter()), hang());
                thread::scope(|threads| threads.spawn(enter_and_hang).join().unwrap());
            } else {
                hang();
            }
        });
        let frame = row(&profile, "frame");
        assert_eq!(frame.overruns(), overruns);
        let late = frame.worst_overruns().iter();
        let late = Vec::from_iter(late.map(|it| (it.duration.as_nanos(), parts(it))));
        assert_eq!(
            late,
            [(900, vec![(0, "read", 1, 880)])][..overruns as usize]
        );
    }
}

#[test]
fn the_margin_of_a_row_with_several_budgets_agrees_with_its_overruns() {
    let margin = |calls: [(u64, u64); 2]| {
        let profile = record(Config::new(), |clock| {
            for (budget, ticks) in calls {
                scope!("frame", budget = Duration::from_secs(budget));
                clock.advance(ticks * 1_000_000_000);
            }
        });
        TableCell::margin(row(&profile, "frame").totals(), &profile.header)
    };
    assert_eq!(margin([(10, 5), (10, 7)]), TableCell::Difference(3.0));
    assert_eq!(margin([(10, 12), (100, 50)]), TableCell::Difference(-2.0));
    assert_eq!(margin([(10, 5), (100, 50)]), TableCell::Absent);
}

#[test]
#[cfg(target_os = "linux")]
fn all_the_tasks_of_the_busiest_helper_count_for_a_call_and_for_a_stage() {
    let hand_out = || {
        scope!("beams");
        let context = Context::current();
        let tasks = || (0..3).for_each(|_| context.run(touch_fresh_pages));
        thread::scope(|threads| _ = threads.spawn(tasks));
    };
    let work = || {
        sigprof_core::Flow::begin("interval")
            .budget(Duration::ZERO)
            .run(hand_out);
        scope!("frame", budget = Duration::ZERO);
        hand_out();
    };
    let ((), profile) = Config::new().capture(work).unwrap();
    let late = |tag| &row(&profile, tag).worst_overruns()[0];
    for system in [late("frame").system, late("interval").parts[1].system] {
        assert!(system.unwrap().page_faults >= 180, "{system:?}");
    }
}
