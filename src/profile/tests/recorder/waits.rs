//! Waiting apart from work, each thread's time, and gauges.

use std::thread;

use sigprof_core::{Context, gauge, scope};

use crate::*;

/// Name, threads, present, busy and waiting ticks, and whether it is a helper.
fn threads(profile: &Profile) -> Vec<(&str, u64, [u128; 3], bool)> {
    let times = profile.threads.iter().map(|it| {
        let times = [it.present, it.busy, it.waiting].map(|time| time.as_nanos());
        (&*it.name, it.threads, times, it.is_helper)
    });
    times.collect()
}

fn on_thread(name: Option<&str>, work: impl FnOnce() + Send) {
    let builder = thread::Builder::new();
    let builder = name
        .into_iter()
        .fold(builder, |it, name| it.name(name.into()));
    thread::scope(|threads| builder.spawn_scoped(threads, work).unwrap().join().unwrap());
}

#[test]
fn a_wait_is_not_busy_time() {
    on_thread(Some("front end"), || {
        let profile = record(Config::new(), |clock| {
            clock.advance(1000);
            scope!("frame", items = 4096_u32);
            clock.advance(3);
            scope!("receive", category = Wait);
            clock.advance(50);
        });
        let (frame, receive) = (row(&profile, "frame"), row(&profile, "frame:receive"));
        assert_eq!(
            (frame.is_wait(), receive.is_wait(), frame.items()),
            (false, true, 4096)
        );
        assert_eq!(frame.busy_time().as_nanos(), if NESTED { 3 } else { 53 });
        assert_eq!(threads(&profile), [("front end", 1, [1053, 3, 50], false)]);
    });
}

#[test]
fn threads_that_follow_one_another_keep_their_own_names_and_times() {
    let profile = record(Config::new(), |clock| {
        let context = Context::current();
        for (name, ticks) in [
            (Some("a"), 1),
            (None, 20),
            (Some("b"), 300),
            (Some("a"), 4000),
        ] {
            on_thread(name, || {
                context.run(|| {
                    scope!("work", category = Wait);
                    clock.advance(ticks);
                });
                clock.advance(7);
            });
        }
    });
    let found = Vec::from_iter(threads(&profile).into_iter().map(|it| (it.0, it.1, it.2)));
    let expected = [
        ("a", 2, [4015, 0, 4001]),
        ("worker 3", 1, [27, 0, 20]),
        ("b", 1, [307, 0, 300]),
    ];
    assert_eq!(found, expected);
}

#[test]
fn any_number_of_named_threads_take_bounded_room() {
    let profile = record(Config::new(), |clock| {
        let context = Context::current();
        let request = || {
            scope!("request");
            clock.advance(1);
        };
        (0..200).for_each(|at| on_thread(Some(&format!("client {at}")), || context.run(request)));
    });
    assert!(profile.threads.len() <= 64, "{:?}", profile.threads);
    let all = threads(&profile).into_iter();
    assert_eq!(
        all.fold((0, 0), |sum, it| (sum.0 + it.1, sum.1 + it.2[1])),
        (200, 200)
    );
}

#[test]
#[cfg(feature = "nested-event-names")]
fn a_thread_that_waits_for_its_helper_is_not_busy() {
    on_thread(Some("owner"), || {
        let profile = record(Config::new(), |clock| {
            scope!("frame");
            clock.advance(3);
            let context = Context::current();
            on_thread(Some("pool"), || context.run(|| clock.advance(20)));
        });
        let expected = [
            ("owner", 1, [23, 3, 20], false),
            ("pool", 1, [20, 20, 0], true),
        ];
        assert_eq!(threads(&profile), expected);
    });
}

#[test]
#[cfg(feature = "nested-event-names")]
fn work_stolen_while_waiting_for_a_pool_makes_no_false_row() {
    let profile = record(Config::new(), |clock| {
        scope!("pulse");
        scope!("vmul");
        let vmul = Context::current();
        Context::while_waiting(|| {
            vmul.run(|| clock.advance(10));
            clock.advance(2);
            scope!("pulse");
            clock.advance(100);
            scope!("detect");
            clock.advance(1000);
        });
    });
    let tags = Vec::from_iter(profile.rows().map(Row::tag));
    assert_eq!(tags, ["pulse", "pulse:vmul", "pulse:detect"]);
    assert_eq!(figures(&profile, "pulse"), (2, 2212, 100));
    assert_eq!(figures(&profile, "pulse:vmul"), (1, 1112, 10));
    let pulse = row(&profile, "pulse");
    let nanoseconds = [pulse.busy_time(), pulse.waiting_time()].map(|time| time.as_nanos());
    assert_eq!(nanoseconds, [1110, 2]);
}

#[test]
fn a_gauge_gathers_the_readings_of_all_threads_and_makes_no_row() {
    let profile = record(Config::new(), |clock| {
        let context = Context::current();
        gauge!("queue", 4_usize);
        on_thread(None, || context.run(|| gauge!(String::from("queue"), -2.5)));
        clock.advance(1);
        gauge!("queue", f32::NAN);
        gauge!("queue", 3);
        gauge!("gain", 0);
    });
    let gauges = profile.gauges.iter();
    let found = gauges.map(|it| {
        (
            &*it.name,
            it.readings,
            [it.least, it.mean(), it.most, it.last],
        )
    });
    let expected = [("gain", 1, [0.0; 4]), ("queue", 3, [-2.5, -2.5, 4.0, 3.0])];
    assert_eq!(
        (Vec::from_iter(found), profile.rows().count()),
        (expected.to_vec(), 0)
    );
}
