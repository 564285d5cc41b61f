//! Work that is timed from end to end across threads.

use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use sigprof_core::{Flow, scope};

use crate::*;

fn stage(flow: &Flow, clock: &FakeClock, name: &str, ticks: u64) {
    flow.run(|| {
        clock.advance(1);
        scope!(name);
        clock.advance(ticks);
    });
}

/// Takes 2 + 11 + `wait` + 21 + 3 ticks, and ends on another thread.
fn pass_on(flow: Flow, clock: &FakeClock, wait: u64) {
    clock.advance(2);
    stage(&flow, clock, "front", 10);
    clock.advance(wait);
    let back_end = move || {
        stage(&flow, clock, "back", 20);
        clock.advance(3);
    };
    thread::scope(|threads| threads.spawn(back_end).join().unwrap());
}

#[test]
fn a_flow_is_its_stages_and_the_time_between_them() {
    let profile = record(Config::new(), |clock| {
        scope!("source");
        for wait in [100, 300] {
            pass_on(Flow::begin("interval"), clock, wait);
        }
    });
    let interval = row(&profile, "interval");
    let own = if NESTED { 4 } else { 64 };
    assert_eq!(figures(&profile, "interval"), (2, 474, own));
    assert_eq!(interval.queued(), Some(Duration::from_nanos(410)));
    assert_eq!(interval.longest(), Some(Duration::from_nanos(337)));
    assert_eq!(
        (interval.open_calls(), interval.totals().durations.calls()),
        (0, 2)
    );
    assert_eq!(figures(&profile, "interval:front"), (2, 20, 20));
    assert_eq!(figures(&profile, "interval:back"), (2, 40, 40));
    assert_eq!(interval.busy_time().as_nanos(), 64);
    assert_eq!(row(&profile, "source").queued(), None);
}

#[test]
fn a_late_flow_keeps_its_detail_its_queueing_and_the_stages_of_all_threads() {
    static DESCRIBED: AtomicU32 = AtomicU32::new(0);
    let profile = record(Config::new(), |clock| {
        for (dwell, wait) in [0, 300, 0].into_iter().enumerate() {
            let describe = move || {
                DESCRIBED.fetch_add(1, Ordering::Relaxed);
                format!("dwell {dwell}")
            };
            let flow = Flow::begin("interval").budget(Duration::from_nanos(100));
            pass_on(flow.detail(describe), clock, wait);
        }
    });
    let interval = row(&profile, "interval");
    assert_eq!(
        (interval.overruns(), DESCRIBED.load(Ordering::Relaxed)),
        (1, 1)
    );
    let late = &interval.worst_overruns()[0];
    let times = (late.start.as_nanos(), late.duration.as_nanos());
    assert_eq!((&*late.detail, times), ("dwell 1", (37, 337)));
    assert_eq!(
        parts(late),
        [
            (0, "(queued)", 1, 305),
            (0, "front", 1, 10),
            (0, "back", 1, 20)
        ]
    );
}

#[test]
fn stages_side_by_side_count_once_towards_the_flow() {
    let profile = record(Config::new(), |clock| {
        let (flow, together) = (Flow::begin("interval"), Barrier::new(3));
        clock.advance(5);
        let beam = || {
            scope!("beam");
            if together.wait().is_leader() {
                clock.advance(10);
            }
            together.wait();
        };
        thread::scope(|threads| (0..3).for_each(|_| _ = threads.spawn(|| flow.run(beam))));
    });
    let interval = row(&profile, "interval");
    assert_eq!(
        (
            interval.total().as_nanos(),
            interval.queued().unwrap().as_nanos()
        ),
        (15, 5)
    );
    assert_eq!(figures(&profile, "interval:beam"), (3, 30, 30));
}

#[test]
fn a_flow_that_outlives_its_recording_is_open_there_and_harmless_later() {
    let mut flow = None;
    let first = record(Config::new(), |clock| {
        stage(flow.insert(Flow::begin("interval")), clock, "front", 10);
    });
    let interval = row(&first, "interval");
    assert_eq!(
        (interval.calls(), interval.open_calls(), interval.longest()),
        (1, 1, None)
    );
    assert_eq!(interval.total().as_nanos(), 11);
    let second = record(Config::new(), |clock| {
        stage(&flow.unwrap(), clock, "back", 20)
    });
    assert_eq!(Vec::from_iter(second.rows().map(Row::tag)), ["back"]);
}

#[test]
fn a_flow_that_is_dropped_in_a_stage_ends_with_the_stage() {
    let profile = record(Config::new(), |clock| {
        let _stage = Flow::begin("interval").enter();
        clock.advance(9);
    });
    assert_eq!(figures(&profile, "interval"), (1, 9, 9));
}

#[test]
fn a_stage_that_panics_abandons_its_flow() {
    let profile = record(Config::new(), |clock| {
        let flow = Flow::begin("interval");
        let fail = move || {
            stage(&flow, clock, "front", 10);
            flow.run(|| std::panic::resume_unwind(Box::new(())));
        };
        assert!(thread::scope(|threads| threads.spawn(fail).join()).is_err());
    });
    let interval = row(&profile, "interval");
    assert_eq!(
        (interval.calls(), interval.abandoned(), interval.longest()),
        (1, 1, None)
    );
}

#[test]
fn a_flow_that_is_switched_off_only_runs_its_stages() {
    let profile = record(Config::new().categories([]), |_| {
        let flow = Flow::begin("interval").detail(|| -> &str { unreachable!() });
        assert_eq!(flow.run(|| 7), 7);
    });
    assert_eq!(profile.rows().count(), 0);
}

#[test]
fn a_flow_that_is_stuck_has_its_time_so_far_and_is_late() {
    let mut stuck = Vec::new();
    let profile = record(Config::new(), |clock| {
        let begin = |name| Flow::begin(name).budget(Duration::from_nanos(100));
        (0..50).for_each(|_| begin("in a queue").end());
        stuck.extend([begin("in a queue"), begin("in a stage")]);
        stage(&stuck[0], clock, "front", 10);
        std::mem::forget(stuck[1].enter());
        clock.advance(800);
    });
    for (name, queued) in [("in a queue", 800), ("in a stage", 11)] {
        let flow = row(&profile, name);
        assert_eq!((flow.total().as_nanos(), flow.overruns()), (811, 1));
        assert_eq!(flow.queued(), Some(Duration::from_nanos(queued)));
        assert_eq!(flow.busy_time(), Duration::from_nanos(811 - queued));
        let late = &flow.worst_overruns()[0];
        assert_eq!(parts(late)[0], (0, "(queued)", 1, queued.into()));
    }
}

#[test]
#[cfg(feature = "nested-event-names")]
fn a_flow_that_hangs_in_a_scope_has_that_for_its_culprit() {
    let profile = record(Config::new(), |clock| {
        let flow = Flow::begin("interval").budget(Duration::from_nanos(100));
        std::mem::forget((flow.enter(), sigprof_core::Scope::named("read").enter()));
        clock.advance(800);
    });
    assert_eq!(
        profile.diagnoses()[0].to_string(),
        "interval (still open) took 800 ns of 100: read took 800 ns of that"
    );
}

#[test]
fn an_abandoned_flow_is_counted_and_is_in_no_latency() {
    let profile = record(Config::new(), |clock| {
        let begin = || Flow::begin("block").budget(Duration::from_nanos(100));
        stage(&begin(), clock, "filter", 49);
        let thrown_away = begin();
        stage(&thrown_away, clock, "filter", 500);
        thrown_away.abandon();
        begin().end();
    });
    let block = row(&profile, "block");
    assert_eq!(
        (block.calls(), block.abandoned(), block.overruns()),
        (3, 2, 0)
    );
    let times = [block.shortest(), block.percentile(0.5), block.longest()];
    assert_eq!(times, [Some(Duration::from_nanos(50)); 3]);
    assert!(profile.to_string().contains(" 3  50.0 ns "), "{profile}");
}

#[test]
fn a_flow_can_count_from_the_time_of_its_sample() {
    let (second, hour) = (Duration::from_secs(1), Duration::from_secs(3600));
    let profile = record(Config::new(), |clock| {
        clock.advance(hour.as_nanos() as u64);
        for sampled_at in [Instant::now() - second, Instant::now() + hour] {
            stage(
                &Flow::begin("block").since(sampled_at).budget(second),
                clock,
                "filter",
                9,
            );
        }
    });
    let block = row(&profile, "block");
    assert_eq!(
        (block.overruns(), block.shortest()),
        (1, Some(Duration::from_nanos(10)))
    );
    assert!((second..hour).contains(&block.queued().unwrap()));
    assert_eq!(
        block.total() - block.queued().unwrap(),
        Duration::from_nanos(20)
    );
}
