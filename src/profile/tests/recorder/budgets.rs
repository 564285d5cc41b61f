//! Overruns, and what is kept of the worst.

use std::thread;
use std::time::Duration;

use fastrand::Rng;
use sigprof_core::internal::table::Cell as TableCell;
use sigprof_core::model::Finding;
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
    let fft = (1, "fft", 3, 530);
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
fn the_worst_incidents_are_kept_and_one_cause_never_crowds_out_another() {
    let mut stalls = Vec::from_iter((1000..2000).map(|ticks| ("fft", ticks)));
    stalls.extend([("log", 200), ("log", 201)]);
    Rng::with_seed(1).shuffle(&mut stalls);
    let profile = record(Config::new(), |clock| {
        for (place, stall) in stalls.into_iter().flat_map(|stall| [("", 0), stall]) {
            scope!("frame", budget = BUDGET, detail = move || stall.to_string());
            for name in ["fft", "log"] {
                step(clock, name, 10 + stall * u64::from(name == place));
            }
        }
    });
    let frame = row(&profile, "frame");
    let kept = frame.worst_overruns().iter();
    let worst = (1970..2000)
        .rev()
        .chain([201, 200])
        .map(|it| it.to_string());
    assert_eq!(
        Vec::from_iter(kept.map(|it| it.detail.clone())),
        Vec::from_iter(worst)
    );
    let mut causes = Vec::from_iter(frame.totals().causes().iter().map(|&(_, calls)| calls));
    causes.sort_unstable();
    assert_eq!((causes, frame.overruns()), (vec![2, 1000], 1002));
}

#[test]
fn very_many_short_calls_do_not_push_out_the_frame_around_them() {
    let profile = record(Config::new(), |clock| {
        for stall in [0, 0, 9_000_000] {
            scope!("frame", budget = Duration::from_millis(5));
            step(clock, "read", 1_000_000 + stall);
            scope!("filter");
            (0..40_000).for_each(|_| step(clock, "tap", 10));
        }
    });
    let sentence = "frame took 10.4 ms of 5: read took 9.00 ms more than usual";
    assert_eq!(profile.diagnoses()[0].to_string(), sentence);
}

#[test]
fn a_call_whose_inside_is_gone_is_not_examined() {
    let profile = record(Config::new(), |clock| {
        scope!("frame", budget = BUDGET);
        (0..40_000).for_each(|_| step(clock, "tap", 1));
    });
    let frame = row(&profile, "frame");
    assert_eq!((frame.overruns(), frame.totals().causes().len()), (1, 0));
    assert_eq!(frame.worst_overruns()[0].finding, Finding::NotExamined);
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
    let fft = (1, "fft", 4, 107);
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
    let beam = (1, "beam", 3, 306);
    assert_eq!(late, [[(0, "beams", 1, 306), beam]]);
}

#[test]
#[cfg(feature = "nested-event-names")]
fn work_that_the_thread_does_meanwhile_for_others_is_blamed_by_its_own_path() {
    let profile = record(Config::new(), |clock| {
        scope!("frame", budget = BUDGET);
        step(clock, "own", 1);
        Context::while_waiting(|| step(clock, "stolen", 200));
    });
    let culprit = &profile.diagnoses()[0].culprit;
    assert_eq!(
        Vec::from_iter(culprit.iter().map(|it| &*it.name)),
        ["stolen"]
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
    let faulted = late_call(touch_fresh_pages);
    assert!(faulted.page_faults >= 60, "{faulted:?}");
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
fn the_system_is_asked_about_the_thread_that_ran_the_culprit() {
    let hand_out = || {
        let context = Context::current();
        let task = || {
            scope!("beam");
            touch_fresh_pages();
            thread::sleep(Duration::from_millis(200));
        };
        thread::scope(|threads| _ = threads.spawn(|| context.run(task)));
    };
    let work = || {
        sigprof_core::Flow::begin("interval")
            .budget(BUDGET)
            .run(hand_out);
        scope!("frame", budget = BUDGET);
        hand_out();
    };
    let ((), profile) = Config::new().capture(work).unwrap();
    for tag in ["frame", "interval"] {
        let late = &row(&profile, tag).worst_overruns()[0];
        assert!(late.system.unwrap().page_faults >= 60, "{late:?}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_rows_that_meet_subnormal_numbers_count_those_calls() {
    use std::hint::black_box;

    let config = Config::new().counters([sigprof_core::Counter::Subnormals]);
    let profile = record(config, |_| {
        for level in [1.0, f32::MIN_POSITIVE / 4.0, 1.0, f32::MIN_POSITIVE / 2.0] {
            scope!("frame");
            for (name, level) in [("decay", level), ("gain", 1.0)] {
                scope!(name);
                black_box(black_box(level) * black_box(0.5));
            }
        }
    });
    let calls = |tag| row(&profile, tag).get(sigprof_core::model::Metric::SubnormalCalls);
    assert_eq!(
        ["frame", "frame:decay", "frame:gain"].map(calls),
        [2, 2, 0].map(Some)
    );
}
